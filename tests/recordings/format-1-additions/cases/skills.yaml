tools: skills/tools.json
skills: skills
repeats: 1
models:
- model: openai-chat/m
  headers:
    X-Team: search
cases:
- id: skill
  ask: Is this migration safe?
  expect: skill:sql-review
- id: where
  ask:
  - Where is order 7?
  - Hello, where is order 7?
  expect: get_order
