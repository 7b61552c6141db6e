package test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

const (
	// memoryQuota refuses every pod that requests no memory.
	memoryQuota = `{apiVersion: v1, kind: ResourceQuota, metadata: {name: mem}, spec: {hard: {requests.memory: 1Gi}}}`
	noSuchNode  = `{spec: {template: {spec: {nodeSelector: {disk: none}}}}}`
	awake       = `override: {release: true, until: "2999-01-01T00:00:00Z"}`
)

func (e *env) addQuota() {
	e.Helper()
	e.apply(memoryQuota)
	eventually(e, "the quota is in force", true, func() bool {
		_, err := e.tryKubectl("", "run", "probe", "--image=app:1", "--dry-run=server")
		return strings.Contains(fmt.Sprint(err), "must specify requests.memory")
	})
}

func (e *env) awaitReady(deployment string, want int32) {
	e.Helper()
	eventually(e, "the ready pods of "+deployment, want, func() int32 { return e.deployment(deployment).Status.ReadyReplicas })
}

func (e *env) awaitStall(name string, parts ...string) (message string) {
	e.Helper()
	for _, part := range parts {
		eventually(e, "the stall", part, func() string {
			if message = stallMessage(e.tdset(name).Status.Conditions); strings.Contains(message, part) {
				return part
			}
			return message
		})
	}
	return message
}

func TestAQuotaThatIsAddedAtNightStallsTheMorning(t *testing.T) {
	e := newEnv(t)
	e.startController()
	// All come at once, so the workloads may sleep before they were ever ready.
	e.apply(plainDeployment("web", 3), plainDeployment("api", 3), workloadManifest("StatefulSet", "db", 1),
		tdset("api", e.targeting("deployments/api")+`defaultReplica: 0`), tdset("nights", `selector: {}, defaultReplica: 0`), tdset("shop", shop+`defaultReplica: 0`))
	for _, name := range []string{"api", "nights", "shop"} {
		e.awaitTDSet(name, "Reconciled")
	}
	e.addQuota()
	e.editTDSet("nights", awake)
	e.editTDSet("api", `defaultReplica: 3`)
	e.editTDSet("shop", `defaultReplica: 2`)

	// The time-out is ten minutes away, so only the ReplicaFailure can have stalled them.
	for name, workload := range map[string]string{"api": "api", "nights": "web", "shop": "shop"} {
		e.expectText("the stall of "+name, stallMessage(e.awaitTDSet(name, "PodsNotReady").Status.Conditions),
			"Deployment "+workload+" has not started, and has 0 of", "failed quota: mem: must specify requests.memory")
	}
	e.awaitEvent("nights", "PodsNotReady: Deployment web has not started")
	e.awaitState(web, "3")

	// Turning it off and on again must not make it look well.
	e.plugin("sleep nights --for 1h")
	e.awaitTDSet("nights", "Reconciled")
	e.plugin("wake nights --for 1h")
	e.awaitStall("nights", "Deployment web has not started")

	e.kubectl("delete", "resourcequota", "mem")
	for _, name := range []string{"api", "nights", "shop"} {
		expect(e, "starts of "+name, len(e.awaitTDSet(name, "Reconciled").Status.Starting), 0)
	}
}

func TestOnlyWhatWorkedBeforeTheNightStallsTheMorning(t *testing.T) {
	e := newEnv(t)
	e.apply(plainDeployment("web", 2), plainDeployment("fine", 1), plainDeployment("broken", 1))
	e.editDeployment("broken", "test", `{spec: {strategy: {type: Recreate, rollingUpdate: null}, template: {spec: {nodeSelector: {disk: none}}}}}`)
	e.awaitReady("web", 2)
	e.awaitReady("fine", 1)
	eventually(e, "the broken one has a pod that is not ready", true, func() bool {
		d := e.deployment("broken")
		return d.Status.UpdatedReplicas == 1 && d.Status.ReadyReplicas == 0 && d.Status.ObservedGeneration == d.Generation
	})
	c := e.startController()
	e.apply(tdset("nights", `selector: {}, defaultReplica: 0`))
	e.awaitCounts("nights", 3, 3, 0)
	e.awaitTDSet("nights", "Reconciled")
	e.editDeployment("web", "test", noSuchNode)

	// The first controller ends between its writes and its report.
	c.inject(failing("PUT tdsets/nights/status"))
	e.editTDSet("nights", awake)
	e.awaitSize("web", 2)
	e.awaitState("deployments/fine", "1")
	c.Kill()
	c = e.startController()
	e.awaitState(web, "2")
	e.awaitState("deployments/broken", "1")
	e.awaitTDSet("nights", "Progressing")

	// The second ends after the release, with nothing of ours left on the workload.
	c.Kill()
	e.editTDSet("nights", `readyTimeout: 1s`)
	e.startController()
	message := e.awaitStall("nights", "Deployment web has not started, and has 0 of 2 pods ready: pod web-", "Unschedulable", "didn't match Pod's node affinity/selector")
	expect(e, "the broken one is named", strings.Contains(message, "broken"), false)
	e.editDeployment("web", "test", `{spec: {template: {spec: {nodeSelector: null}}}}`)
	e.awaitTDSet("nights", "Reconciled")
}

func TestAStatefulSetsCauseComesFromItsEvents(t *testing.T) {
	e := newEnv(t)
	e.apply(workloadManifest("StatefulSet", "db", 1))
	e.kubectl("rollout", "status", "statefulset/db")
	e.startController()
	e.apply(tdset("db", e.targeting("statefulsets/db")+`defaultReplica: 0`))
	e.awaitTDSet("db", "Reconciled")
	e.addQuota()
	e.editTDSet("db", awake)
	eventually(e, "the refusal is recorded", true, func() bool { return strings.Contains(e.kubectl("get", "events"), "FailedCreate") })
	e.editTDSet("db", `readyTimeout: 1s`)
	e.awaitStall("db", "StatefulSet db has not started", "failed quota: mem")
	e.expectText("why", e.plugin("why sts/db"), "State: failed to start: ", "failed quota: mem", "kubectl describe statefulset/db")
}

func TestEachScaledWorkloadGetsAnEvent(t *testing.T) {
	e := newEnv(t)
	e.apply(plainDeployment("web", 3), plainDeployment("api", 2), hpa("api", "", 2, 5))
	c := e.startController()
	// No size and no status may wait for an Event about a workload.
	release := make(chan struct{})
	c.inject(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if summarize(r) == "POST events" && strings.Contains(peek(r), "TDSet nights scaled") {
			select {
			case <-release:
			case <-r.Context().Done():
			}
		}
		pass.ServeHTTP(w, r)
	})
	e.apply(tdset("nights", `selector: {}, timeZone: Asia/Tokyo, exceptions: [{name: quiet, from: "2000-01-01T00:00:00Z", to: "2060-01-01T00:00:00Z", replica: 1}]`))
	e.awaitCounts("nights", 2, 2, 0)
	close(release)
	described := func(deployment, want string) {
		e.Helper()
		eventually(e, "kubectl describe says "+want, true, func() bool { return strings.Contains(e.kubectl("describe", "deployment", deployment), want) })
	}
	described("web", "TDSet nights scaled Deployment web from 3 to 1 (quiet) until Thu 2060-01-01 09:00 JST")
	described("api", "TDSet nights scaled HorizontalPodAutoscaler api from 2-5 to 1-1 (quiet)")
	e.kubectl("delete", "tds", "nights")
	described("web", "Scaled Deployment web from 1 to 3, its own size, since TDSet nights no longer holds it")
	expect(e, "the Events of web", len(e.eventsOf("involvedObject.name=web")), 2)
}

func TestPodEventsDoNotEachWriteStatus(t *testing.T) {
	e := newBareEnv(t)
	e.apply(strings.Replace(plainDeployment("web", 100), `"app:1"`, `"app:1", resources: {requests: {cpu: 250m, memory: 64Mi}}`, 1))
	c := e.startController("--metrics-bind-address=127.0.0.1:0")
	e.apply(tdset("nights", `selector: {}, defaultReplica: 60`))
	eventually(e, "what is saved", `{"cpu":"10","memory":"2560Mi","replicas":40}`, func() string { return e.kubectl("get", "tds", "nights", "-o", "jsonpath={.status.saved}") })
	e.awaitEvent("nights", "from 100 to 60")
	eventually(e, "the gauges", true, func() bool {
		_, metrics := c.get("--metrics-bind-address", "/metrics")
		series := fmt.Sprintf(`{name="nights",namespace=%q} `, e.namespace)
		return strings.Contains(metrics, "tdset_saved_replicas"+series+"40\n") && strings.Contains(metrics, "tdset_saved_cpu_cores"+series+"10\n") &&
			strings.Contains(metrics, "tdset_saved_memory_bytes"+series+"2.68435456e+09\n")
	})

	report := func(status appsv1.DeploymentStatus) {
		c.reconcileAfter("Workload", "Deployment.apps/web", func() {
			patch := fmt.Appendf(nil, `{"status":{"replicas":%d,"readyReplicas":%d}}`, status.Replicas, status.ReadyReplicas)
			_, err := e.kube.AppsV1().Deployments(e.namespace).Patch(t.Context(), "web", types.MergePatchType, patch, metav1.PatchOptions{}, "status")
			e.must(err)
		})
	}
	// Pods that stop change neither the size nor, here, the ready count.
	c.take()
	for left := int32(99); left > 80; left-- {
		report(appsv1.DeploymentStatus{Replicas: left})
	}
	report(appsv1.DeploymentStatus{Replicas: 60, ReadyReplicas: 60})
	e.awaitTDSet("nights", "Reconciled")
	expect(e, "status writes for twenty pod events", strings.Count(c.takeWrites(), "tdsets/nights/status"), 1)

	// Under a cap an HPA changes the size, and so what is saved. Those changes are gathered too.
	e.apply(hpa("web", "", 80, 100))
	e.awaitState(webHPA, "60-60 own 80-100")
	c.take()
	const changes = 30
	for size := range int32(changes) {
		c.reconcileAfter("Workload", "Deployment.apps/web", func() {
			scale := &autoscalingv1.Scale{ObjectMeta: metav1.ObjectMeta{Name: "web"}, Spec: autoscalingv1.ScaleSpec{Replicas: 59 - size}}
			_, err := e.kube.AppsV1().Deployments(e.namespace).UpdateScale(t.Context(), "web", scale, metav1.UpdateOptions{})
			e.must(err)
		})
	}
	eventually(e, "the pods that are saved", 80-60+changes, func() int64 { return e.tdset("nights").Status.Saved.Replicas })
	writes := strings.Count(c.takeWrites(), "tdsets/nights/status")
	expect(e, fmt.Sprintf("%d status writes are far fewer than changes", writes), writes <= changes/2, true)
}
