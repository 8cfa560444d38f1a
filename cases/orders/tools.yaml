- name: order_info
  description: Returns info.
  parameters: &order
    type: object
    properties:
      order_id: {type: string}
    required: [order_id]
- name: order_status
  description: Gets the order.
  parameters: *order
- name: order_void
  description: Handles an order problem.
  parameters: *order
- name: order_rma
  description: RMA endpoint.
  parameters: *order
- name: kb_query
  description: Runs a query.
  parameters:
    type: object
    properties:
      query: {type: string}
    required: [query]
- name: ticket_new
  description: Creates a record.
  parameters:
    type: object
    properties:
      summary: {type: string}
    required: [summary]
