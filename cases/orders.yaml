# A shop's help desk, with descriptions as careless as a first version's. `tune` rewrites them (docs/tuning.md).
system: You work at the help desk of an online shop. When a tool fits the customer's message, call it.
tools:
  - file: orders/tools.yaml
models:
  - model: ollama/smollm2-1.7b-q8
    name: smollm2-q8
    params: {temperature: 0, max_tokens: 80}
cases:
  - file: orders/requests.yaml
    sample: true
