package testenv

import (
	"context"
	"io"
	"os/exec"
	"path/filepath"
)

// helms are the two Helms in use. Helm 3 patches objects, while Helm 4 applies them on the server.
// Each version is also pinned in the go.mod of hack/<name>.
var helms = []struct{ name, version, pkg string }{
	{"helm3", "3.19.0", "helm.sh/helm/v3/cmd/helm"},
	{"helm4", "4.2.0", "helm.sh/helm/v4/cmd/helm"},
}

// FindHelms is FindPrograms for helm3 and helm4.
func FindHelms(ctx context.Context, progress io.Writer) (Programs, error) {
	in, unlock, err := newInstaller(progress)
	if err != nil {
		return nil, err
	}
	defer unlock()
	found := Programs{}
	for _, helm := range helms {
		if found[helm.name], err = in.helm(ctx, helm.name, helm.version, helm.pkg); err != nil {
			return nil, err
		}
	}
	return found, nil
}

func (in installer) helm(ctx context.Context, name, version, pkg string) (string, error) {
	prefix := filepath.Join(in.cache, "helm-conda-"+version)
	if _, err := exec.LookPath("micromamba"); err == nil && in.fromConda(ctx, prefix, "Helm", version, "kubernetes-helm") == nil {
		return filepath.Join(prefix, "bin", "helm"), nil
	}
	module, dir, err := in.pinned(name)
	if err != nil {
		return "", err
	}
	helm := filepath.Join(dir, "helm")
	return helm, in.once(dir, "Building Helm "+version+" from Go modules (minutes)", func() error { return build(ctx, module, pkg, helm, "") })
}
