BIN := $(CURDIR)/.bin
KUBECTL ?= kubectl
# Flags for the controller under make run, and for go test under make test.
ARGS ?=

.PHONY: help build demo install run test verify generate

help: ## List these targets.
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-10s %s\n", $$1, $$2 }' Makefile

build: ## Build the programs into .bin.
	go build -o "$(BIN)/" . ./cmd/...

demo: ## Start a local cluster and watch the controller scale. DEMO_SECONDS=n ends it.
	@echo "Building the controller (two minutes the first time)"
	go build -o "$(BIN)/" . ./hack/demo
	@exec "$(BIN)/demo" "$(BIN)/tdset-controller"

install: ## Install the CRDs into the cluster of your kubeconfig.
	$(KUBECTL) apply -f artifacts/crds

run: ## Run the controller against the cluster of your kubeconfig.
	go build -o "$(BIN)/" .
	exec "$(BIN)/tdset-controller" --metrics-bind-address=127.0.0.1:8080 --health-probe-bind-address=127.0.0.1:8081 $(ARGS)

test: ## Run the unit, property and integration tests.
	go run ./hack/programs
	go test -race -parallel 8 -timeout 15m $(ARGS) ./...

verify: ## Check generated code, go.mod and formatting, then vet and lint.
	hack/verify-codegen.sh
	go mod tidy -diff
	@unformatted=$$(gofmt -l .); test -z "$$unformatted" || { echo "Run gofmt -w on: $$unformatted"; exit 1; }
	go vet ./...
	hack/lint.sh

generate: ## Regenerate the clients and CRDs after a change in pkg/apis.
	hack/update-codegen.sh
