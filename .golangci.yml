version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - exhaustive
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
  settings:
    errcheck:
      exclude-functions:
        - (*os.File).Close # Only ever deferred on files that were opened for reading.
    exhaustive:
      default-signifies-exhaustive: true
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        hosts-reach-the-connector-only-as-a-process:
          files: ["**/host-sim/**", "**/plugin/client/**", "!$test"]
          deny:
            - pkg: github.com/jms-connector/jms-connector/operations
            - pkg: github.com/jms-connector/jms-connector/providers
        the-core-knows-no-broker-and-no-grpc:
          files: ["**/jms/**", "**/schemas/**", "**/profiles/**", "**/operations/**", "!$test"]
          deny:
            - pkg: github.com/jms-connector/jms-connector/providers
            - pkg: github.com/jms-connector/jms-connector/plugin
            - pkg: google.golang.org/grpc
  exclusions:
    rules:
      - path: providers/solace/ccsmp/
        text: dupSubExpr # The comparison is in the code that cgo generates.

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
