package test

import (
	"os"
	"os/exec"
	"testing"

	"schedule.rs/tdset-controller/internal/testenv"
)

func TestOnTheOldestKubernetes(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("micromamba"); err != nil {
		t.Skip("it comes from conda-forge, and micromamba is not on PATH")
	}
	oldest, err := testenv.WithOldestKubernetes(t.Context(), programs, os.Stderr)
	if err != nil {
		t.Fatal(err)
	}
	cluster, err := testenv.Start(t.Context(), oldest)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.Stop)
	e := newEnvOn(t, cluster)
	expect(e, "the server is newer than 1.30", e.serverIsAtLeast("1.31"), false)

	e.must(cluster.Install(t.Context()))
	e.expectSchemaVerdicts()
	e.helm("helm3", "install", "all-on", "../artifacts/chart", "--skip-crds", "--set", "webhook.guard=true,flowSchema.enabled=true,namespaces={default}")
	e.startController()
	e.asleepUntilSoon()
	e.awaitAwake()
}
