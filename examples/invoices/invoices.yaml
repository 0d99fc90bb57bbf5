# yaml-language-server: $schema=../process.schema.json
description: Sends XML files in transaction batches. A file that is not well formed fails its whole batch, and no other.

variables:
  broker_url: "embedded:"
  folder: outbox
  batch: 2

connections:
  broker:
    url: ${broker_url}

start:
  files:
    paths: ${folder}/*.xml
    destination_type: xml

steps:
  - name: send
    send:
      destination: queue:invoices
      use_transaction: true
      transaction_batch_size: ${batch}
      custom_properties:
        fileName: ${file.name}

  # This runs only once the file's batch is committed, so it could as well move the file away.
  - name: report
    exec: echo sent ${file.name}
