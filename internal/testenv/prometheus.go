package testenv

import (
	"context"
	"io"
	"os/exec"
	"path/filepath"
)

// FindPrometheus returns prometheus and promtool from PATH, or else builds the version
// in hack/prometheus/go.mod. conda-forge's package is old, and has no promtool.
func FindPrometheus(ctx context.Context, progress io.Writer) (Programs, error) {
	server, serverErr := exec.LookPath("prometheus")
	tool, toolErr := exec.LookPath("promtool")
	if serverErr == nil && toolErr == nil {
		return Programs{"prometheus": server, "promtool": tool}, nil
	}

	in, unlock, err := newInstaller(progress)
	if err != nil {
		return nil, err
	}
	defer unlock()
	module, dir, err := in.pinned("prometheus")
	if err != nil {
		return nil, err
	}
	err = in.once(dir, "Building Prometheus from Go modules, since PATH has none (minutes)", func() error { return build(ctx, module, "tool", dir+"/", "") })
	return Programs{"prometheus": filepath.Join(dir, "prometheus"), "promtool": filepath.Join(dir, "promtool")}, err
}
