package test

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// tryPlugin runs the plugin the way users do, through kubectl.
func (e *env) tryPlugin(stdin string, args ...string) (string, error) {
	cmd := exec.CommandContext(e.Context(), programs["kubectl"], append([]string{"tdset", args[0], "--namespace", e.namespace}, args[1:]...)...)
	cmd.Env = []string{"PATH=" + binaries, "KUBECONFIG=" + e.cluster.Kubeconfig, "HOME=" + e.cluster.Dir, "GORACE=atexit_sleep_ms=0"}
	cmd.Stdin = strings.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%w: %s", err, out)
	}
	return string(out), err
}

func (e *env) plugin(args string) string {
	e.Helper()
	out, err := e.tryPlugin("", strings.Fields(args)...)
	e.must(err)
	return out
}

func TestWhoeverIsOnCall(t *testing.T) {
	e := newEnv(t)
	sale := time.Now().UTC().AddDate(0, 0, 3).Format(time.DateOnly)
	manifest := tdset("shop", shop+`timeZone: Asia/Tokyo, defaultReplica: 1, leadTime: 1h, exceptions: [{name: sale, from: `+sale+`, replica: 9}]`)
	gitOps := func() {
		_, err := e.tryKubectl(manifest, "apply", "--server-side", "--force-conflicts", "--field-manager=kustomize-controller", "-f", "-")
		e.must(err)
	}
	size := func() int32 { return *e.deployment("shop").Spec.Replicas }
	gitOps()
	_, err := e.tryPlugin("", "resume", "shop", "--timeout=300ms")
	e.expectText("the error with no controller", fmt.Sprint(err), "the change is saved", "check that it runs")
	e.startController()

	e.expectText("override", e.plugin("override shop --replicas 4 --max-replicas 6 --until next"), "runs 4 replicas (override) until", sale+" 00:00 JST")
	expect(e, "the size when the command returns", size(), 4)
	e.expectText("the managers", e.kubectl("get", "tds", "shop", "-o", "jsonpath={.metadata.managedFields[*].manager}"), "tdset-cli", "tdset-controller")
	gitOps()
	e.expectText("plan", e.plugin("plan shop"), "4 to 6", "override", "sale")
	e.expectText("plan -A", func() string { out, _ := e.tryPlugin("", "plan", "-A", "--for=1h"); return out }(), e.namespace+"/shop")

	e.plugin("suspend shop")
	e.expectText("clear", e.plugin("override shop --clear"), "is suspended")
	expect(e, "the size while suspended", size(), 4)
	e.expectText("resume", e.plugin("resume shop"), "runs 1 replica (default) until", "23:00 JST, then 9 replicas")
	expect(e, "the size after resume", size(), 1)

	e.plugin("override shop --replicas 2 --for 8s")
	e.awaitEvent("shop", "from 2 to 1 (default)")
	_, err = e.tryPlugin("", "override", "shop", "--release", "--for=1h")
	e.expectText("release with container", fmt.Sprint(err), "write replica instead")

	completer := filepath.Join(t.TempDir(), "kubectl_complete-tdset")
	e.must(os.Symlink(filepath.Join(binaries, "kubectl-tdset"), completer))
	names, err := exec.Command(completer, "plan", "--kubeconfig", e.cluster.Kubeconfig, "-n", e.namespace, "").Output()
	e.must(err)
	e.expectText("completion", string(names), "shop\n")
}

// validate must refuse exactly what the API server refuses or the controller stalls on.
func TestValidateAgreesWithTheCluster(t *testing.T) {
	e := newEnv(t)
	e.startController()
	specs := append(slices.Sorted(maps.Keys(schemaCases)),
		shop+`defaultReplica: 1, timeZone: Nowhere`,
		shop+`defaultReplica: 1, exceptions: [{from: 2027-02-29, replica: 1}]`,
		shop+`defaultReplica: 1, exceptions: [{from: "2027-02-02T10:00", to: "2027-02-02T09:00", replica: 1}]`,
		shop+`defaultReplica: 0, ramp: {step: 1, every: 1h}, exceptions: [{from: 2020-01-01, replica: 99}]`,
		`container: {image: a, port: 1, resources: {requests: {cpu: 2}, limits: {cpu: 1}}}, defaultReplica: 1`,
		`selector: {matchLabels: {"a b": c}}`,
	)
	var manifests []string
	for i, spec := range specs {
		// Suspended, so that a legal count of 100,000 starts no pod.
		manifests = append(manifests, tdset(fmt.Sprint("case-", i), "suspend: true, "+spec))
	}
	report, _ := e.tryPlugin(strings.Join(manifests, "\n---\n"), "validate", "-f", "-")
	for i, manifest := range manifests {
		name := fmt.Sprint("case-", i)
		refused := e.admit("schedule.rs", "tdsets", manifest) != nil
		if !refused {
			e.must(e.create("schedule.rs", "tdsets", manifest).Do(t.Context()).Error())
			eventually(e, name+" has a status", true, func() bool { return len(e.tdset(name).Status.Conditions) > 0 })
			refused = strings.HasPrefix(e.tdset(name).Status.Conditions[0].Reason, "Invalid")
		}
		expect(e, fmt.Sprintf("validate refuses %.150s", specs[i]), strings.Contains(report, fmt.Sprintf("error: stdin: document %d ", i+1)), refused)
	}
}
