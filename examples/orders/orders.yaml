# yaml-language-server: $schema=../process.schema.json
description: Validates each map order, posts it to an HTTP API, and answers the sender.

variables:
  broker_url: "embedded:"
  queue: orders
  api: http://127.0.0.1:8080

connections:
  broker:
    url: ${broker_url}

start:
  listen:
    destination: queue:${queue}
    destination_type: map
    use_transaction: true
    max_concurrent_executions: 4

steps:
  # An order that does not fit goes to the dead-letter queue at once.
  - name: check
    validate: order.schema.json

  # If the API is down, the order is tried again. The key lets the API tell a repeat from a new order.
  - name: post
    http:
      url: ${api}/customers/${body.customer}/orders
      headers:
        Idempotency-Key: ${body.orderId}
      body:
        id: ${body.orderId}
        sku: ${body.sku}
        quantity: ${body.qty}

  - name: confirm
    set:
      destination_type: map
      body:
        orderId: ${body.orderId}
        status: accepted
        reference: ${response.body.reference}

  # The answer leaves in the commit that takes the order off its queue.
  - name: answer
    reply:

track:
  order: ${body.orderId}
  reference: ${response.body.reference}
