#!/usr/bin/env bash
# Builds static programs that know their version: dist.sh VERSION OS ARCH PACKAGE...
set -euo pipefail
cd "$(dirname "$0")/.."

version=$1 os=$2 arch=$3
shift 3
echo "Building for $os/$arch"
CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -trimpath -o "dist/$os-$arch/" \
  -ldflags "-s -w -X schedule.rs/tdset-controller/internal/app/version.stamped=$version" "$@"
