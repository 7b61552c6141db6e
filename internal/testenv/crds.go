package testenv

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"sigs.k8s.io/yaml"
)

// crdSources are the CRDs of the table's kinds, by resource, as their projects publish them in Go modules.
var crdSources = map[string]struct{ module, file string }{
	"rollouts":        {"github.com/argoproj/argo-rollouts@v1.10.0", "manifests/crds/rollout-crd.yaml"},
	"cronworkflows":   {"github.com/argoproj/argo-workflows/v3@v3.7.3", "manifests/base/crds/minimal/argoproj.io_cronworkflows.yaml"},
	"scaledobjects":   {keda, "config/crd/bases/keda.sh_scaledobjects.yaml"},
	"scaledjobs":      {keda, "config/crd/bases/keda.sh_scaledjobs.yaml"},
	"clusters":        {"github.com/cloudnative-pg/cloudnative-pg@v1.30.2", "config/crd/bases/postgresql.cnpg.io_clusters.yaml"},
	"virtualmachines": {"kubevirt.io/kubevirt@v1.6.0", "pkg/virt-operator/resource/generate/components/validations_generated.go"},
	"prometheuses":    {prometheusOperator, "example/prometheus-operator-crd/monitoring.coreos.com_prometheuses.yaml"},
	"alertmanagers":   {prometheusOperator, "example/prometheus-operator-crd/monitoring.coreos.com_alertmanagers.yaml"},
	"postgresqls":     {"github.com/zalando/postgres-operator@v1.15.1", "manifests/postgresql.crd.yaml"},
}

const keda, prometheusOperator = "github.com/kedacore/keda/v2@v2.20.2", "github.com/prometheus-operator/prometheus-operator@v0.92.1"

// FindCRDs maps each resource of the table, such as rollouts, to the file with its CRD. It downloads them first if the cache lacks them.
func FindCRDs(ctx context.Context, progress io.Writer) (map[string]string, error) {
	in, unlock, err := newInstaller(progress)
	if err != nil {
		return nil, err
	}
	defer unlock()
	files := map[string]string{}
	for resource, source := range crdSources {
		_, version, _ := strings.Cut(source.module, "@")
		dir := filepath.Join(in.cache, "crds", resource+"-"+version)
		files[resource] = filepath.Join(dir, "crd.yaml")
		err := in.once(dir, "Downloading the CRD of "+resource+" (seconds)", func() error {
			text, err := readFromModule(ctx, in.cache, source.module, source.file)
			if err == nil && resource == "virtualmachines" {
				text, err = virtualMachineCRD(text)
			}
			if err != nil {
				return err
			}
			return errors.Join(os.MkdirAll(dir, 0o755), os.WriteFile(files[resource], text, 0o644))
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// readFromModule runs go outside any module, so that no go.mod gains a requirement.
func readFromModule(ctx context.Context, outside, module, file string) ([]byte, error) {
	answer, err := output(ctx, outside, "go", "mod", "download", "-json", module)
	if err != nil {
		return nil, err
	}
	var downloaded struct{ Dir string }
	if err := json.Unmarshal([]byte(answer), &downloaded); err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(downloaded.Dir, file))
}

// virtualMachineCRD takes the schema out of KubeVirt's source. Its operator makes the CRDs, so there is no manifest.
func virtualMachineCRD(source []byte) ([]byte, error) {
	_, rest, _ := strings.Cut(string(source), "\"virtualmachine\": `")
	text, _, _ := strings.Cut(rest, "`")
	schema, err := yaml.YAMLToJSON([]byte(text))
	return fmt.Appendf(nil, `{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": "virtualmachines.kubevirt.io"},
		"spec": {"group": "kubevirt.io", "scope": "Namespaced", "names": {"kind": "VirtualMachine", "plural": "virtualmachines"},
		"versions": [{"name": "v1", "served": true, "storage": true, "subresources": {"status": {}}, "schema": %s}]}}`, schema), err
}
