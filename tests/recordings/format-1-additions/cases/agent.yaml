agent:
  file: request.json
repeats: 1
models:
- openai/m
cases:
- id: depot
  ask: Look in the depot.
  expect: depot__find
- id: shop
  ask: Look in the shop.
  expect: shop__find
