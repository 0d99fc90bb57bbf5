# yaml-language-server: $schema=../process.schema.json
description: Subscribes durably to one region's large price changes, and queues an alert for each.

variables:
  broker_url: "embedded:"
  region: eu
  threshold: 5

connections:
  broker:
    url: ${broker_url}
    client_id: price-alerts

start:
  listen:
    destination: topic:prices
    durable_subscription: true
    subscription_name: alerts-${region}
    message_selector: region = ${region} AND change >= ${threshold}
    use_transaction: true

steps:
  - name: describe
    set:
      body: ${text} moved by ${properties.change}%

  - name: alert
    send:
      destination: queue:alerts.${region}
      priority: "${properties.change >= 20 ? 9 : 4}"

archive: true
