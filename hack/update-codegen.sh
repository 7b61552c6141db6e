#!/usr/bin/env bash
# Regenerates all that derives from the types in pkg/apis: deep copies, the
# clientset, listers, informers and the CRDs.
set -euo pipefail
cd "$(dirname "$0")/.."

bin=${TOOLS_BIN:-$PWD/.bin}
module=schedule.rs/tdset-controller
out=pkg/generated
apis=(pkg/apis/*/v*)
packages=("${apis[@]/#/$module/}")

go -C hack/tools build -o "$bin/" tool
rm -rf "$out" artifacts/crds/*.yaml pkg/apis/*/v*/zz_generated.*.go

"$bin/deepcopy-gen" --output-file zz_generated.deepcopy.go "${packages[@]}"
"$bin/client-gen" --clientset-name versioned --input-base "$module/pkg/apis" \
  --input "$(IFS=,; echo "${apis[*]#pkg/apis/}")" \
  --output-dir "$out/clientset" --output-pkg "$module/$out/clientset"
"$bin/lister-gen" --output-dir "$out/listers" --output-pkg "$module/$out/listers" "${packages[@]}"
"$bin/informer-gen" --output-dir "$out/informers" --output-pkg "$module/$out/informers" \
  --versioned-clientset-package "$module/$out/clientset/versioned" \
  --listers-package "$module/$out/listers" "${packages[@]}"
"$bin/controller-gen" crd paths=./pkg/apis/... output:crd:dir=artifacts/crds

# Helm wants the CRDs inside the chart, and kustomize a list of them.
rm -f artifacts/chart/crds/*.yaml
cp artifacts/crds/*.yaml artifacts/chart/crds
(cd artifacts/crds && echo "resources:" && printf '  - %s\n' *.yaml) >artifacts/crds/Kustomization
