version: "2"
run:
  tests: true
  build-tags: [browser, cluster]
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, misspell, nilerr, revive, unconvert, unparam, usetesting]
  # make verify runs go vet itself.
  disable: [govet]
  settings:
    depguard:
      rules:
        hand-written-loop:
          deny:
            - pkg: sigs.k8s.io/controller-runtime
              desc: the loop is written on client-go alone
  exclusions:
    generated: strict
    presets: [std-error-handling]
formatters:
  enable: [goimports]
  settings:
    goimports:
      local-prefixes: [schedule.rs/tdset-controller]
