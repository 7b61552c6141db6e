BIN := $(CURDIR)/.bin
KUBECTL ?= kubectl
# Flags for the controller under make run, and for go test under make test.
ARGS ?=
VERSION ?= $(shell awk '/^appVersion:/ { print $$2 }' artifacts/chart/Chart.yaml)
IMAGE ?= tdset-controller:$(VERSION)
ARCHES ?= amd64 arm64
SYSTEMS ?= linux darwin

.PHONY: help build demo install run image dist bench monkey lesson test test-browser test-image test-cluster verify generate

help: ## List these targets.
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-13s %s\n", $$1, $$2 }' Makefile

# The compiler, the linter and the API server all run faster with fewer collections.
demo test verify test-browser test-image test-cluster: export GOGC ?= 400

# Nothing here runs a debugger, and without its data the compiler is about a seventh faster.
demo test verify test-browser test-image test-cluster: export GOFLAGS := $(shell go env GOFLAGS) -gcflags=all=-dwarf=false

build: ## Build the controller and the plugin into .bin.
	go build -o "$(BIN)/" . ./cmd/...

# The demo's few objects need no optimised code. etcd is built later, with optimisation, and shares the standard library.
demo: ## Start a local cluster and watch the controller scale. docs/development.md has its variables.
	@hack/progress.sh "Building the controller, for about two minutes the first time" \
		go build -gcflags='k8s.io/...=-N -l -dwarf=false' -gcflags='schedule.rs/...=-N -l -dwarf=false' -ldflags=-w -o "$(BIN)/" . ./hack/demo $(if $(DEMO_TROUBLE)$(DEMO_KUBE_GREEN),./cmd/...)
	@exec "$(BIN)/demo" "$(BIN)/tdset-controller"

install: ## Install the CRDs into the cluster of your kubeconfig.
	$(KUBECTL) apply -f artifacts/crds

run: ## Run the controller against the cluster of your kubeconfig.
	go build -o "$(BIN)/" .
	exec "$(BIN)/tdset-controller" --metrics-bind-address=127.0.0.1:8080 --health-probe-bind-address=127.0.0.1:8081 $(ARGS)

image: ## Build the image as tarballs in dist. With IMAGE=registry/name:tag PUSH=1, push it too.
	@for arch in $(ARCHES); do hack/dist.sh "$(VERSION)" linux $$arch . || exit; done
	go -C hack/image run . -dir "$(CURDIR)/dist" -image "$(IMAGE)" -push=$(or $(PUSH),0) $(ARCHES)

dist: ## Build archives of both programs in dist.
	@for os in $(SYSTEMS); do for arch in $(ARCHES); do \
		hack/dist.sh "$(VERSION)" $$os $$arch . ./cmd/... && \
		tar -czf "dist/tdset-controller-$(VERSION)-$$os-$$arch.tar.gz" -C dist/$$os-$$arch tdset-controller kubectl-tdset || exit; \
	done; done

bench: ## Measure lateness, requests and memory beside a bare client. ARGS=-h lists the options.
	hack/dist.sh "$(VERSION)" linux $$(go env GOARCH) . ./cmd/...
	go run ./hack/bench $(ARGS) dist/linux-$$(go env GOARCH)/tdset-controller

monkey: ## Follow requests through the three kinds of webhook, on a local cluster.
	go run ./docs/monkey

lesson: ## Run lesson N, or list them. KEEP=1 leaves its cluster up.
	@exec hack/lesson.sh "$(N)"

# make verify runs vet. Here it would analyse every dependency a second time.
# go test's cache does not notice a change of Kubernetes.
# The page's slowest tests run without the race detector, with the image's flags so that they share its compiled code.
test: ## Run the unit, property and integration tests.
	@hack/progress.sh "Building the test cluster's tools" sh -c 'go build -race -o "$(BIN)/" ./hack/programs && go -C test/flux build -race -o /dev/null .'
	"$(BIN)/programs"
	hack/progress.sh "Testing" go test -race -vet=off -parallel 8 -timeout 20m $(if $(TDSET_KUBERNETES_VERSION),-count 1) $(ARGS) ./...
	CGO_ENABLED=0 hack/progress.sh "Testing the costliest pages" go test -trimpath -vet=off $(ARGS) ./internal/controller/book/page
	hack/progress.sh "Testing the image's builder" go -C hack/image test -race -vet=off ./...

test-browser: ## Test the inspector's page. Needs chromium on PATH.
	go test -race -vet=off -tags browser -run InABrowser ./test $(ARGS)

test-image:
	$(MAKE) image ARCHES=$$(go env GOARCH) IMAGE=tdset-controller:test PUSH=0

test-cluster: test-image ## Install the chart on a real kubelet and test real pods. Needs Linux and root.
	go run -race ./hack/programs
	go test -race -vet=off -count 1 -tags cluster -v -exec "$(CURDIR)/hack/isolate.sh" ./test/cluster

# -race wherever the tests' packages are compiled, so that they are compiled once.
verify: ## Check generated code, the exported API, go.mod and formatting, then vet and lint.
	hack/verify-codegen.sh
	hack/verify-api.sh
	go mod tidy -diff
	go -C hack/image mod tidy -diff
	go -C test/flux mod tidy -diff
	@unformatted=$$(gofmt -l .); test -z "$$unformatted" || { echo "Run gofmt -w on: $$unformatted"; exit 1; }
	go vet -race -tags browser,cluster,exercise ./...
	go -C hack/image vet -race ./...
	go -C test/flux vet -race .
	hack/lint.sh

generate: ## Regenerate the clients and CRDs after a change in pkg/apis.
	hack/update-codegen.sh
