version: "2"
linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable: [unconvert]
  exclusions:
    paths: [node_modules]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
run:
  build-tags: [interop]
