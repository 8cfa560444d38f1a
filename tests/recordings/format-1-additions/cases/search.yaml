tools:
- name: find_parcel
  description: Look up one parcel by its code.
  parameters:
    type: object
    properties: {}
- name: get_weather
  description: The forecast for a city.
  parameters:
    type: object
    properties: {}
search: bm25
repeats: 1
models:
- openai-chat/m
- openai/m
- anthropic/m
cases:
- id: found
  ask: Where is my parcel?
  expect: find_parcel
- id: missed
  ask: Track my package.
  expect: find_parcel
