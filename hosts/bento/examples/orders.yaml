# Prices each order from one queue, and sends it to another with its headers and properties.
http:
  enabled: false

input:
  jms:
    connection:
      url: "${JMS_URL:embedded:}"
    destination: "queue:${ORDERS:orders}"
    max_concurrent_executions: 64
    max_deliveries: 2

pipeline:
  processors:
    - mapping: |
        root = this
        root.total = this.qty * this.price

output:
  # Without reject_errored, an order that the mapping fails on would be sent on as it is.
  reject_errored:
    jms:
      connection:
        url: "${JMS_URL:embedded:}"
      destination: "queue:${ORDERS:orders}.priced"
