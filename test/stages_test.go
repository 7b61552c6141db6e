package test

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

const (
	api, report = "deployments/api", "cronjobs/report"
	twoStages   = everything + `stages: [{name: data, kinds: [StatefulSet]}, {name: backend, selector: {matchLabels: {app: api}}}], `
)

// gated gives a workload pods that stay Pending until letStart.
func gated(manifest string) string {
	return strings.Replace(manifest, "spec: {containers", "spec: {schedulingGates: [{name: test.test/wait}], containers", 1)
}

// patchPod merges a patch into the one pod of an app, once that exists.
func (e *env) patchPod(app, patch string) {
	e.Helper()
	pods := e.kube.CoreV1().Pods(e.namespace)
	eventually(e, "patching the pod of "+app, true, func() bool {
		list, err := pods.List(e.Context(), metav1.ListOptions{LabelSelector: "app=" + app})
		if e.must(err); len(list.Items) != 1 {
			return false
		}
		_, err = pods.Patch(e.Context(), list.Items[0].Name, types.MergePatchType, e.json(patch), metav1.PatchOptions{})
		return err == nil
	})
}

func (e *env) letStart(app string) { e.patchPod(app, `{spec: {schedulingGates: null}}`) }

// awaitStages waits for status.stages of the TDSet nights, as in "data timed out, backend".
func (e *env) awaitStages(want string) {
	e.Helper()
	eventually(e, "the awaited stages", want, func() string {
		tds := e.tdset("nights")
		if tds.Status.ObservedGeneration != tds.Generation {
			return "those of an earlier generation"
		}
		var stages []string
		for _, stage := range tds.Status.Stages {
			if stage.Falling {
				stage.Name += " falling"
			}
			if stage.TimedOut {
				stage.Name += " timed out"
			}
			stages = append(stages, stage.Name)
		}
		return strings.Join(stages, ", ")
	})
}

// running says which of the four are on.
func (e *env) running() string {
	var on []string
	for _, ref := range []string{db, api, web} {
		if !strings.HasPrefix(e.state(ref), "0") {
			on = append(on, ref[strings.Index(ref, "/")+1:])
		}
	}
	if e.field(report, "spec.suspend") == "false" {
		on = append(on, "report")
	}
	return strings.Join(on, " ")
}

func (e *env) applyShop() {
	e.apply(gated(workloadManifest("StatefulSet", "db", 1)), gated(plainDeployment("api", 1)), gated(plainDeployment("web", 1)),
		// Its label does not put it into the stage backend.
		withMetadata(e.object(report, ``, ``), `labels: {app: api}`))
}

func TestStagesRiseInOrderAndARestartSkipsNoWait(t *testing.T) {
	e := newEnv(t)
	e.applyShop()
	c := e.startController()
	e.apply(tdset("nights", twoStages+`defaultReplica: 0`))
	eventually(e, "at night", "", e.running)
	e.awaitTDSet("nights", "Reconciled")

	e.editTDSet("nights", awake)
	for _, step := range [][3]string{{"data", "db", "db"}, {"backend", "db api", "api"}, {"other workloads", "db api web", "web"}} {
		stage, running, app := step[0], step[1], step[2]
		e.awaitStages(stage)
		e.expectText("the message", e.awaitTDSet("nights", "Progressing").Status.Conditions[0].Message, fmt.Sprintf("Waiting for stage %q to be ready.", stage))
		since := e.tdset("nights").Status.Stages[0].Since

		c.Kill()
		c = e.startController()
		eventually(e, "the new controller has looked at the stages", true, func() bool { return strings.Contains(c.Log(), `queue="TDSet-stages" wakeAt="2`) })
		expect(e, "while "+stage+" is awaited", e.running(), running)
		expect(e, "its wait began at", e.tdset("nights").Status.Stages[0].Since, since)
		e.letStart(app)
	}
	eventually(e, "in the morning", "db api web report", e.running)
	e.awaitStages("")

	e.Log("They fall in reverse, and a pod that is shutting down counts.")
	e.patchPod("api", `{metadata: {finalizers: [test.test/stay]}}`)
	e.editTDSet("nights", `override: null`)
	e.awaitStages("backend falling")
	eventually(e, "the pods in the status of api", 0, func() int32 { return e.deployment("api").Status.Replicas })
	c.take()
	lists := 0
	eventually(e, "pods are listed twice more", true, func() bool {
		lists += strings.Count(fmt.Sprint(c.take()), "GET pods")
		return lists > 2
	})
	expect(e, "meanwhile", e.running(), "db")
	e.patchPod("api", `{metadata: {finalizers: null}}`)
	eventually(e, "at night", "", e.running)

	e.Log("A deletion does not wait.")
	e.kubectl("delete", "tds", "nights", "--timeout", patience.String())
	expect(e, "after it", e.running(), "db api web report")
}

func TestAStageThatTimesOutIsNamedAndTheRestWake(t *testing.T) {
	e := newEnv(t)
	e.applyShop()
	e.startController()
	e.apply(tdset("nights", everything+`stages: [{name: data, kinds: [StatefulSet], timeout: 2s}], defaultReplica: 0`))
	eventually(e, "at night", "", e.running)

	e.editTDSet("nights", awake)
	e.awaitStages("data timed out, other workloads")
	eventually(e, "in spite of it", "db api web", e.running)
	e.awaitEvent("nights", `Stage "data" was not ready within its timeout of 2s, so the others have gone ahead. Still behind: StatefulSet db.`)
	e.letStart("api")
	e.letStart("web")
	eventually(e, "at last", "db api web report", e.running)
	e.awaitStages("data timed out")

	e.Log("At the next rise it is awaited again, although it was never ready in between.")
	e.editTDSet("nights", `stages: [{name: data, kinds: [StatefulSet]}], override: {release: null, percent: 200}`)
	e.awaitStages("data")
	expect(e, "meanwhile", e.state(web), "1")
	e.editTDSet("nights", `override: {release: true, percent: null}`)
	e.letStart("db")
	e.awaitStages("")
	expect(e, "warnings", len(e.awaitTDSet("nights", "Reconciled").Status.Warnings), 0)
}

func TestWithoutStagesCronJobsStillComeLast(t *testing.T) {
	e := newEnv(t)
	e.applyShop()
	c := e.startController()
	e.apply(tdset("nights", everything+`defaultReplica: 0`))
	eventually(e, "at night", "", e.running)
	writes := c.takeWrites()
	before, _, _ := strings.Cut(writes, "/scale")
	e.expectText("the writes before the first size", before, "PATCH cronjobs/report")

	e.editTDSet("nights", awake)
	e.awaitStages("other workloads")
	eventually(e, "at once", "db api web", e.running)
	for _, app := range []string{"db", "api", "web"} {
		expect(e, "the CronJob before "+app+" is ready", e.field(report, "spec.suspend"), "true")
		e.letStart(app)
	}
	eventually(e, "at last", "db api web report", e.running)
}

func TestWithStagesARunningJobKeepsItsDatabase(t *testing.T) {
	e := newEnv(t)
	e.apply(workloadManifest("StatefulSet", "db", 1), e.object(report, ``, ``))
	e.kubectl("create", "job", "now", "--from", report)
	e.setStatus(report, fmt.Sprintf(`active: [{apiVersion: batch/v1, kind: Job, name: now, namespace: %s, uid: %s}]`, e.namespace, e.kubectl("get", "job", "now", "-o", "jsonpath={.metadata.uid}")))
	e.startController()
	e.apply(tdset("nights", twoStages+`defaultReplica: 0`))
	e.awaitField(report, "spec.suspend", "true")
	e.awaitStages("CronJobs falling")
	expect(e, "the database", e.state(db), "1")
	eventually(e, "status names the Job", true, func() bool { return strings.Contains(e.plugin("status"), "Job/now (1)") })
	e.kubectl("delete", "job", "now")
	e.awaitState(db, "0 own 1")
}
