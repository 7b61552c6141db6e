#!/usr/bin/env bash
# Runs the golangci-lint that hack/lint/go.mod pins, built from source unless
# GOLANGCI_LINT is the path of one.
set -euo pipefail
cd "$(dirname "$0")/.."

pinned=$(awk '/golangci-lint\/v2 v/ { sub(/^v/, "", $2); print $2 }' hack/lint/go.mod)
if [[ ${1:-} == --version ]]; then
  echo "$pinned"
  exit
fi

linter=${GOLANGCI_LINT:-}
if [[ ! -x $linter ]]; then
  echo "Building golangci-lint $pinned (minutes the first time)"
  go -C hack/lint build -o "$PWD/.bin/" tool
  linter=$PWD/.bin/golangci-lint
fi
# The tests are compiled with -race too, so the two share the build cache.
export GOFLAGS="$(go env GOFLAGS) -race"
"$linter" run ./...
(cd hack/image && "$linter" run ./...)
# Flux's engine takes a client of controller-runtime, which depguard keeps out of the product.
(cd test/flux && "$linter" run --disable depguard ./...)
