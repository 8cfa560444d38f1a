# Answered by the tests' scripted provider. It pins keys, name mapping, tool order and the lines of format 1.
system: Be brief.
tools:
  - {name: orders.get, description: Get an order., parameters: {type: object, properties: {id: {type: integer}}}}
  - {name: refund, strict: true, parameters: {type: object, properties: {id: {type: integer, minimum: 1.0}}}}
distractors: [{name: extra}]
repeats: 2
models:
  - {model: openai-chat/scripted, params: {top_p: 0.5, max_tokens: 50}}
  - openai/scripted
  - anthropic/scripted
  - gemini/scripted
  - bedrock/scripted
cases:
  - {id: text, ask: Hi, expect: none}
  - id: history
    history: [{user: Earlier}, {call: orders.get, with: {id: 7}, error: Lost.}]
    tool_choice: required
    expect: {tool: refund, with: {id: 7}}
  - {id: steps, ask: Refund 7, expect: refund, accept: [orders.get], steps: 3, results: {orders.get: {late: true}}}
