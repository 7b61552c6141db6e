package test

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

const sleepInfoCRD = "../hack/demo/sleepinfo-crd.yaml"

func dayAfterTomorrow() time.Weekday { return time.Now().UTC().AddDate(0, 0, 2).Weekday() }

// asKubeGreenLeavesIt is a SleepInfo that sleeps for all but two minutes of the week, and its Secret.
func asKubeGreenLeavesIt(name, more, saved string) string {
	return fmt.Sprintf(`---
{apiVersion: kube-green.com/v1alpha1, kind: SleepInfo, metadata: {name: %s}, spec: {weekdays: "%d", wakeUpAt: "12:00", sleepAt: "12:02", %s}}
---
{apiVersion: v1, kind: Secret, metadata: {name: sleepinfo-%[1]s}, stringData: {operation-type: SLEEP, %[4]s}}`, name, dayAfterTomorrow(), more, saved)
}

// takeOver returns the TDSets, and apart from them the messages.
func (e *env) takeOver(args ...string) (tdsets, messages string, _ error) {
	out, err := e.tryPlugin("", append([]string{"import", "--take-over"}, args...)...)
	for line := range strings.Lines(out) {
		if strings.HasPrefix(line, "note: ") || strings.HasPrefix(line, "error: ") || strings.HasPrefix(line, e.namespace+": ") {
			messages += line
		} else {
			tdsets += line
		}
	}
	return tdsets, messages, err
}

func TestTakingOverFromKubeGreenAtNight(t *testing.T) {
	e := newEnv(t)
	e.kubectl("apply", "--server-side", "-f", sleepInfoCRD)
	e.kubectl("wait", "--for=condition=Established", "-f", sleepInfoCRD)
	e.apply(plainDeployment("web", 0), plainDeployment("unused", 0), plainDeployment("woken", 2), workloadManifest("StatefulSet", "db", 0), e.manifest("cronjobs/report", "true", 1),
		asKubeGreenLeavesIt("nights", "suspendCronJobs: true", `original-resource-info: '{
			"Deployment.apps": {"web": "{\"spec\":{\"replicas\":3}}", "woken": "{\"spec\":{\"replicas\":5}}", "deleted": "{\"spec\":{\"replicas\":1}}"},
			"StatefulSet.apps": {"db": "{\"spec\":{\"replicas\":2}}"}, "CronJob.batch": {"report": "{\"spec\":{\"suspend\":false}}"}}'`))
	c := e.startController()

	// The first run is interrupted at its last write.
	p := e.newProxy()
	p.inject(failing("PATCH statefulsets/db"))
	_, messages, err := e.takeOver("--from=kube-green", "--kubeconfig="+e.kubeconfig(p.config(e.cluster.Config.BearerToken)))
	expect(e, "the interrupted run fails", err != nil, true)
	e.expectText("its messages", messages, "The size of StatefulSet db in "+e.namespace+" was not taken over")
	tdsets, messages, err := e.takeOver("--from=kube-green")
	e.must(err)
	e.expectText("the messages", messages, "Deployment web will wake to 3", "3 sizes taken over")

	e.kubectl("delete", "sleepinfo", "nights")
	e.apply(tdsets)
	e.awaitTDSet("nights", "Reconciled")
	for ref, want := range map[string]string{web: "0 own 3", "statefulsets/db": "0 own 2", "deployments/woken": "0 own 2"} {
		e.awaitState(ref, want)
	}
	expect(e, "web was scaled", strings.Contains(c.takeWrites(), "deployments/web/scale"), false)

	e.plugin("wake --for 1h --wait")
	for ref, want := range map[string]string{web: "3", "statefulsets/db": "2", "deployments/woken": "2", "deployments/unused": "0", "cronjobs/report": "false"} {
		e.awaitState(ref, want)
	}
}

func TestTakingOverFromADownscalerAtNight(t *testing.T) {
	e := newEnv(t)
	uptime := fmt.Sprintf("downscaler/uptime=%.3s-%.3[1]s 12:00-12:02 UTC", dayAfterTomorrow())
	e.kubectl("annotate", "namespace", e.namespace, uptime)
	e.apply(plainDeployment("web", 0), plainDeployment("small", 1), plainDeployment("damaged", 0))
	e.kubectl("annotate", "deployment", "web", "downscaler/original-replicas=3")
	e.kubectl("annotate", "deployment", "small", "downscaler/original-replicas=4", "downscaler/downscale-replicas=1")
	e.kubectl("annotate", "deployment", "damaged", "downscaler/original-replicas=many")
	e.startController()

	// The TDSet comes too soon, and takes the sleeping sizes for the workloads' own.
	e.apply(tdset("downscaler", `selector: {matchLabels: {app: web}}, defaultReplica: 0`))
	e.awaitTDSet("downscaler", "Reconciled")

	tdsets, messages, err := e.takeOver("--from=go-kube-downscaler")
	expect(e, "a size that cannot be read fails", err != nil, true)
	e.expectText("the messages", messages, `Deployment `+e.namespace+`/damaged cannot be read: downscaler/original-replicas is "many"`, "2 sizes taken over")
	e.apply(tdsets)
	e.awaitTDSet("downscaler", "Reconciled")
	e.awaitState(web, "0 own 3")
	e.awaitState("deployments/small", "1 own 4")

	// The other tool's annotation stays, so a later run must not bring its old size back.
	e.apply(plainDeployment("web", 5))
	e.awaitState(web, "0 own 5")
	_, _, _ = e.takeOver("--from=go-kube-downscaler")
	e.kubectl("delete", "tds", "--all")
	e.awaitState(web, "5")
	eventually(e, "what is left on web", "", func() string { return e.leftovers(web) })
	e.awaitState("deployments/small", "4")
}
