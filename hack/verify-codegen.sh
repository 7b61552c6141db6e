#!/usr/bin/env bash
# Fails if hack/update-codegen.sh would change anything. It works on a copy, so
# the checkout stays as it is.
set -euo pipefail
cd "$(dirname "$0")/.."

copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
cp -R go.mod go.sum artifacts hack pkg "$copy"
TOOLS_BIN=$PWD/.bin "$copy/hack/update-codegen.sh"

if ! diff -ru pkg "$copy/pkg" || ! diff -ru artifacts "$copy/artifacts"; then
  echo "Generated files are out of date: run make generate." >&2
  exit 1
fi
