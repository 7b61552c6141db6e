// Package test holds the tests that need a cluster. They run the controller's
// real binary, under its own service account, on a real control plane.
package test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"

	"schedule.rs/tdset-controller/internal/testenv"
)

var (
	programs, helms, prometheus testenv.Programs
	// crds has the file of each real CRD of the table's kinds.
	crds map[string]string
	// shared is the cluster of every test that does not need one to itself.
	shared *testenv.Cluster
	// binaries is the folder of the programs under test.
	binaries string
)

func TestMain(m *testing.M) {
	if err := setUpAndRun(context.Background(), m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func setUpAndRun(ctx context.Context, m *testing.M) (err error) {
	if programs, err = testenv.FindPrograms(ctx, os.Stderr); err != nil {
		return err
	}
	if helms, err = testenv.FindHelms(ctx, os.Stderr); err != nil {
		return err
	}
	if prometheus, err = testenv.FindPrometheus(ctx, os.Stderr); err != nil {
		return err
	}
	if crds, err = testenv.FindCRDs(ctx, os.Stderr); err != nil {
		return err
	}
	if shared, err = testenv.Start(ctx, programs); err != nil {
		return err
	}
	defer shared.Stop()

	binaries = filepath.Join(shared.Dir, "bin")
	build := goBuild(ctx, testenv.Root(), ".", "./cmd/...", "./hack/demo")
	build.Stderr = os.Stderr
	if err := build.Start(); err != nil {
		return err
	}
	if err = shared.Install(ctx); err == nil {
		err = shared.StartWorkloads(ctx)
	}
	if err = errors.Join(err, build.Wait()); err != nil {
		return err
	}
	m.Run()
	return nil
}

// goBuild builds programs into binaries. They have the race detector if the tests do.
func goBuild(ctx context.Context, module string, packages ...string) *exec.Cmd {
	info, _ := debug.ReadBuildInfo()
	race := slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	cmd := exec.CommandContext(ctx, "go", append([]string{"build", fmt.Sprint("-race=", race), "-o", binaries + "/"}, packages...)...)
	cmd.Dir = module
	return cmd
}

// ownCluster starts an API server with nothing installed, for a test that would
// disturb the others.
func ownCluster(t *testing.T) *testenv.Cluster {
	t.Helper()
	cluster, err := testenv.Start(t.Context(), programs)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.Stop)
	return cluster
}
