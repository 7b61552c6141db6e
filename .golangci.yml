version: "2"
run:
  tests: true
  build-tags: [browser, cluster, exercise]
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
        # A group under internal imports only the groups below it: see docs/architecture.md.
        app:
          files: ["**/internal/app/**", "${base-path}/*.go", "!$test"]
          deny:
            - {pkg: schedule.rs/tdset-controller/internal/plugin/holidays, desc: it stays out of the controller's binary}
            - {pkg: schedule.rs/tdset-controller/internal/plugin/importer, desc: it stays out of the controller's binary}
        plugin:
          files: ["**/internal/plugin/**", "!$test"]
          list-mode: lax
          allow: [schedule.rs/tdset-controller/internal/app/version]
          deny:
            - pkg: schedule.rs/tdset-controller/internal/app
        controller:
          files: ["**/internal/controller/**", "!$test"]
          deny:
            - pkg: schedule.rs/tdset-controller/internal/app
            - pkg: schedule.rs/tdset-controller/internal/plugin
        validation:
          files: ["**/internal/validation/**", "!$test"]
          deny:
            - pkg: schedule.rs/tdset-controller/internal/app
            - pkg: schedule.rs/tdset-controller/internal/plugin
            - pkg: schedule.rs/tdset-controller/internal/controller
        scaling:
          files: ["**/internal/scaling/**", "!$test"]
          deny:
            - pkg: schedule.rs/tdset-controller/internal/app
            - pkg: schedule.rs/tdset-controller/internal/plugin
            - pkg: schedule.rs/tdset-controller/internal/controller
            - pkg: schedule.rs/tdset-controller/internal/validation
            - {pkg: k8s.io/client-go, desc: Decide is pure}
        kube:
          files: ["**/internal/kube/**", "!$test"]
          deny:
            - pkg: schedule.rs/tdset-controller/internal/app
            - pkg: schedule.rs/tdset-controller/internal/plugin
            - pkg: schedule.rs/tdset-controller/internal/controller
            - pkg: schedule.rs/tdset-controller/internal/validation
            - pkg: schedule.rs/tdset-controller/internal/scaling
        observe:
          files: ["**/internal/observe/**", "!$test"]
          deny:
            - pkg: schedule.rs/tdset-controller/internal/app
            - pkg: schedule.rs/tdset-controller/internal/plugin
            - pkg: schedule.rs/tdset-controller/internal/controller
            - pkg: schedule.rs/tdset-controller/internal/validation
            - pkg: schedule.rs/tdset-controller/internal/scaling
            - pkg: schedule.rs/tdset-controller/internal/kube
        testenv:
          files: ["**/internal/testenv/**", "!$test"]
          deny:
            - pkg: schedule.rs/tdset-controller/internal/app
            - pkg: schedule.rs/tdset-controller/internal/plugin
            - pkg: schedule.rs/tdset-controller/internal/controller
            - pkg: schedule.rs/tdset-controller/internal/validation
            - pkg: schedule.rs/tdset-controller/internal/scaling
            - pkg: schedule.rs/tdset-controller/internal/kube
            - pkg: schedule.rs/tdset-controller/internal/observe
  exclusions:
    generated: strict
    presets: [std-error-handling]
formatters:
  enable: [goimports]
  settings:
    goimports:
      local-prefixes: [schedule.rs/tdset-controller]
