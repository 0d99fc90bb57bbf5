connections:
  broker:
    url: ${url}
start:
  listen:
    destination: ${source}
    use_transaction: true
    max_concurrent_executions: ${concurrency}
    stop_after: ${count}
steps:
  - send: ${target}
