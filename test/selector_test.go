package test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

func (e *env) awaitCounts(name string, selected, held, passedOver int32) {
	e.Helper()
	eventually(e, "the counts", schedulev1.WorkloadCounts{Selected: selected, Held: held, PassedOver: passedOver}, func() (counts schedulev1.WorkloadCounts) {
		if seen := e.tdset(name).Status.Workloads; seen != nil {
			counts, counts.LeftAlone = *seen, nil
		}
		return counts
	})
}

func withMetadata(manifest, fields string) string {
	return strings.Replace(manifest, "metadata: {", "metadata: {"+fields+", ", 1)
}

func TestANamespaceSleepsAndWakes(t *testing.T) {
	e := newEnv(t)
	next := newEnvOn(t, shared)
	next.apply(plainDeployment("web", 1))
	e.apply(plainDeployment("web", 3), workloadManifest("StatefulSet", "db", 1), plainDeployment("idle", 0),
		withMetadata(plainDeployment("excluded", 1), `annotations: {schedule.rs/exclude: "true"}`),
		withMetadata(plainDeployment("owned", 1), e.ownedBy("operator")),
		plainDeployment("keda", 1), hpa("keda", e.ownedBy("keda"), 1, 5),
		strings.Replace(plainDeployment("self", 1), "labels: {", "labels: {app.kubernetes.io/name: tdset-controller, ", 1),
		tdset("nights", `selector: {}, defaultReplica: 0`))
	e.startController("--namespace", next.namespace)
	states := func() string {
		return strings.Join([]string{e.state(web), e.state("statefulsets/db"), e.state("deployments/idle"), e.state("deployments/late")}, ", ")
	}
	eventually(e, "at night", "0 own 3, 0 own 1, 0, missing", states)
	e.awaitCounts("nights", 7, 2, 4)
	expect(e, "what is left alone", fmt.Sprint(*e.tdset("nights").Status.Workloads.LeftAlone), "[{Deployment excluded it has the annotation schedule.rs/exclude} "+
		"{Deployment keda its HPA belongs to ConfigMap keda} {Deployment owned it belongs to ConfigMap operator} {Deployment self it is tdset-controller itself}]")
	e.apply(plainDeployment("late", 2))
	e.awaitState("deployments/late", "0 own 2")
	for _, name := range []string{"excluded", "owned", "keda", "self"} {
		expect(e, name, e.state("deployments/"+name), "1")
	}
	expect(e, "the next namespace", next.state(web), "1")

	e.editTDSet("nights", `defaultReplica: 1`)
	eventually(e, "capped at 1", "1 own 3, 1, 0, 1 own 2", states)
	e.kubectl("annotate", "deployments/late", "schedule.rs/exclude=true")
	e.awaitState("deployments/late", "2")
	e.editTDSet("nights", `selector: {matchLabels: {app: db}}, defaultReplica: 0`)
	eventually(e, "with a narrower selector", "3, 0 own 1, 0, 2", states)
	e.editTDSet("nights", `schedulingConfig: [{release: true}]`)
	eventually(e, "by day", "3, 1, 0, 2", states)
}

// forbidChanges makes an admission policy refuse the controller's writes to a Deployment.
func (e *env) forbidChanges(name string) {
	e.Helper()
	e.apply(fmt.Sprintf(`apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: %[1]s}
spec:
  matchConstraints:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}}
    resourceRules: [{apiGroups: [apps], apiVersions: [v1], resources: [deployments, deployments/scale], resourceNames: [%[2]s], operations: [UPDATE]}]
  validations: [{expression: "object.?spec.?replicas.orValue(0) == oldObject.?spec.?replicas.orValue(0)", message: frozen by policy}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: %[1]s}
spec: {policyName: %[1]s, validationActions: [Deny]}`, e.namespace, name))
	eventually(e, "the policy is in force", true, func() bool {
		_, err := e.tryKubectl("", "patch", "deployment", name, "--dry-run=server", "-p", `{"spec":{"replicas":99}}`)
		return err != nil
	})
}

func TestOneRefusedWorkloadHoldsUpNoOther(t *testing.T) {
	e := newEnv(t)
	e.apply(plainDeployment("frozen", 2), plainDeployment("web", 3))
	e.forbidChanges("frozen")
	e.startController()
	e.apply(tdset("nights", `selector: {}, defaultReplica: 0`))
	e.awaitState(web, "0 own 3")
	e.expectText("the stall", stallMessage(e.awaitTDSet("nights", "Rejected").Status.Conditions), "Deployment frozen", "frozen by policy")
	expect(e, "the frozen one", e.state("deployments/frozen"), "2 own 2")
	e.kubectl("delete", "validatingadmissionpolicybinding", e.namespace)
	e.awaitState("deployments/frozen", "0 own 2")
}

func TestAHangingRequestDelaysNoBoundaryOfItsSelector(t *testing.T) {
	e := newEnv(t)
	e.apply(plainDeployment("silent", 2), plainDeployment("web", 3))
	c := e.startController()
	c.inject(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if summarize(r) == "PATCH deployments/silent" {
			<-r.Context().Done()
			return
		}
		pass.ServeHTTP(w, r)
	})
	e.apply(tdset("nights", fmt.Sprintf(`selector: {}, defaultReplica: 0, exceptions: [{from: %q, to: "2999-01-01T00:00:00Z", replica: 1}]`, stamp(soon()))))
	e.awaitState(web, "1 own 3")
	e.expectText("the message", e.awaitTDSet("nights", "Retrying").Status.Conditions[0].Message, "cannot scale Deployment silent")
	c.inject(nil)
	e.awaitState("deployments/silent", "1 own 2")
}

func TestATerminatingNamespaceBlocksNoDeletion(t *testing.T) {
	e := newEnv(t)
	e.startController()
	// Its finalizer keeps the workload there until the TDSet has gone.
	e.apply(withMetadata(plainDeployment("web", 3), "finalizers: [test.test/stay]"), tdset("nights", `selector: {}, defaultReplica: 0`))
	e.awaitState(web, "0 own 3")
	e.forbidChanges("web")
	e.kubectl("delete", "tds", "nights", "--wait=false")
	e.awaitTDSet("nights", "Rejected")
	e.kubectl("delete", "namespace", e.namespace, "--wait=false")
	awaitGone(e, e.custom.ScheduleV1().TDSets(e.namespace).Get, "nights")
}

func TestStatusStaysSmallAtAThousandWorkloads(t *testing.T) {
	e := newBareEnv(t)
	e.createDeployments("web-", 1000, 2)
	c := e.startController()
	e.apply(tdset("nights", `selector: {}, defaultReplica: 0`))
	e.awaitCounts("nights", 1000, 1000, 0)
	e.awaitEvent("nights", "and 995 more")
	status, err := json.Marshal(e.tdset("nights").Status)
	e.must(err)
	expect(e, "status is under 1 KiB", len(status) < 1024, true)
	writes := c.takeWrites()
	expect(e, "records and sizes written", fmt.Sprint(strings.Count(writes, "PATCH deployments/"), strings.Count(writes, "PUT deployments/")), "1000 1000")
}
