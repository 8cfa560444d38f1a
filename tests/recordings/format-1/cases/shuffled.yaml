# Answered by the tests' scripted provider. It pins the shuffle, --fresh and confirming draws.
tools: [{name: orders.get}, {name: refund}, {name: cancel}]
distractors: [{name: extra}]
order: shuffled
models: [openai-chat/scripted]
cases: [{id: text, ask: Hi, expect: none}]
