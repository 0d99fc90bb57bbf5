# yaml-language-server: $schema=../process.schema.json
description: Saves each byte message as a file, which is whole and on the disk before the message is acknowledged.

variables:
  broker_url: "embedded:"
  folder: saved

connections:
  broker:
    url: ${broker_url}

start:
  listen:
    destination: queue:images
    destination_type: bytes

steps:
  - name: save
    write:
      folder: ${folder}
      name: ${properties.fileName ?? (replace(headers.messageId, ":", "-") + ".bin")}

track:
  file: ${properties.fileName}
