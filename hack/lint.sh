#!/usr/bin/env bash
# Runs the golangci-lint that hack/lint/go.mod pins: the one on PATH if it is that
# version, else one built from source.
set -euo pipefail
cd "$(dirname "$0")/.."

pinned=$(awk '/golangci-lint\/v2 v/ { sub(/^v/, "", $2); print $2 }' hack/lint/go.mod)
if [[ ${1:-} == --version ]]; then
  echo "$pinned"
  exit
fi

linter=golangci-lint
if [[ $("$linter" version --short 2>/dev/null) != "$pinned" ]]; then
  echo "Building golangci-lint $pinned (minutes the first time)"
  go -C hack/lint build -o "$PWD/.bin/" tool
  linter=$PWD/.bin/golangci-lint
fi
# The tests are compiled with -race too, so the two share the build cache.
export GOFLAGS="$(go env GOFLAGS) -race"
"$linter" run ./...
cd hack/image
"$linter" run ./...
