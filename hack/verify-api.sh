#!/usr/bin/env bash
# Fails if a Go program that compiles against the last release would not compile
# against this checkout. It needs that commit, so a shallow clone will not do.
set -euo pipefail
cd "$(dirname "$0")/.."

release=4c264f4
module=schedule.rs/tdset-controller
apidiff=$PWD/.bin/apidiff

go -C hack/tools build -o "$apidiff" golang.org/x/exp/cmd/apidiff
old=$(mktemp -d)
trap 'rm -rf "$old"' EXIT
# The exported packages, and the one internal package that they import.
git archive "$release" pkg artifacts internal/suggest | tar -x -C "$old"
# With the release's own dependencies, client-go would be compiled a second time.
cp go.mod go.sum "$old"

# The tests are compiled with -race too, so the two share the build cache.
export GOFLAGS="$(go env GOFLAGS) -race"
(cd "$old" && "$apidiff" -m -w api "$module")
changes=$("$apidiff" -m -incompatible "$old/api" "$module" 2>"$old/log") || { cat "$old/log" >&2; exit 1; }

# A new kind adds methods to the generated interfaces, which only generated code implements.
if grep -vE -e '^- \./pkg/generated/.*: added$' -e '^$' <<<"$changes" >&2; then
  echo "These changes break programs written against $release." >&2
  exit 1
fi
