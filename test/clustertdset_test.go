package test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"schedule.rs/tdset-controller/internal/testenv"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// newClusterEnv has a cluster to itself, since its controller serves all namespaces.
func newClusterEnv(t *testing.T) *env {
	e := newBareEnv(t)
	e.must(e.cluster.StartControllers("garbagecollector,namespace,clusterrole-aggregation"))
	return e
}

// team makes a namespace that has the label env=dev and the Deployment web with three replicas.
func (e *env) team(name string) *env {
	e.Helper()
	team := *e
	team.namespace = name
	team.apply(fmt.Sprintf("---\n{apiVersion: v1, kind: Namespace, metadata: {name: %s, labels: {env: dev}}}", name), plainDeployment("web", 3))
	return &team
}

const devNamespaces = `namespaceSelector: {matchLabels: {env: dev}}, selector: {}, `

func clusterTDSet(name, spec string) string {
	return strings.Replace(tdset(name, spec), "kind: TDSet", "kind: ClusterTDSet", 1)
}

// awaitNights waits until the ClusterTDSet nights has a reason for Ready, and counts such as "2 selected, 0 overridden, 0 stalled, 0 conflicts".
func (e *env) awaitNights(reason, counts string) (ctds *schedulev1.ClusterTDSet) {
	e.Helper()
	eventually(e, "ClusterTDSet nights", reason+": "+counts, func() string {
		ctds = await(e, e.custom.ScheduleV1().ClusterTDSets().Get, "nights")
		n, ready := ctds.Status.Namespaces, meta.FindStatusCondition(ctds.Status.Conditions, "Ready")
		if ready == nil || ready.ObservedGeneration != ctds.Generation {
			return "no report"
		}
		return fmt.Sprintf("%s: %d selected, %d overridden, %d stalled, %d conflicts", ready.Reason, n.Selected, n.Overridden, n.Stalled, n.Conflicts)
	})
	return ctds
}

func (e *env) awaitNoTDSet(name string) {
	e.Helper()
	awaitGone(e, e.custom.ScheduleV1().TDSets(e.namespace).Get, name)
}

func (e *env) awaitReleased() {
	e.Helper()
	e.awaitState(web, "3")
	eventually(e, "what is left on web in "+e.namespace, "", func() string { return e.leftovers(web) })
}

func TestAClusterTDSetFollowsTheNamespaces(t *testing.T) {
	e := newClusterEnv(t)
	red, blue, reserved, own := e.team("red"), e.team("blue"), e.team("kube-tools"), e.team("tdset-system")
	e.apply(plainDeployment("web", 3), clusterTDSet("nights", devNamespaces+`defaultReplica: 0, stagger: 10m, leadTime: 1h`))
	// In a pod, the controller's namespace is that of its service account.
	p := e.newProxy()
	kubeconfig := e.kubeconfig(p.config(e.token("tdset-system", "tdset-controller")))
	e.kubectl("config", "set-context", "--current", "--namespace=tdset-system", "--kubeconfig", kubeconfig)
	c := &controller{Process: e.launchIn([]string{"KUBERNETES_SERVICE_HOST=127.0.0.1"}, "--kubeconfig", kubeconfig, metricsFlag+"=127.0.0.1:0"), proxy: p, e: e}

	red.awaitState(web, "0 own 3")
	blue.awaitState(web, "0 own 3")
	e.awaitNights("Reconciled", "2 selected, 0 overridden, 0 stalled, 0 conflicts")
	c.awaitMetric(`tdset_cluster_namespaces{name="nights",state="selected"}`, "2")
	for _, other := range []*env{e, reserved, own} {
		expect(e, "web in "+other.namespace, other.state(web), "3")
	}
	if a, b := red.tdset("nights").Spec.LeadTime, blue.tdset("nights").Spec.LeadTime; a == b || !strings.HasPrefix(a, "1h") {
		t.Errorf("the leads are %s and %s", a, b)
	}

	green := e.team("green")
	green.awaitState(web, "0 own 3")
	eventually(e, "the pods saved", "9", func() string { return e.kubectl("get", "ctds", "nights", "-o", "jsonpath={.status.saved.replicas}") })
	e.expectText("status -A", e.plugin("status -A"), "ClusterTDSet nights: Reconciled", "Saved now: 9 pods")

	e.kubectl("patch", "ctds", "nights", "--type=merge", "-p", `{"spec":{"defaultReplica":1,"timeZone":"Mars/Olympus"}}`)
	ctds := e.awaitNights("InvalidSchedule", "3 selected, 0 overridden, 0 stalled, 0 conflicts")
	e.expectText("the stall", stallMessage(ctds.Status.Conditions), "Mars/Olympus")
	c.awaitMetric(`tdset_cluster_stalled{name="nights",reason="InvalidSchedule"}`, "1")
	red.kubectl("delete", "tds", "nights")
	expect(e, "the zone that red gets again", await(e, e.custom.ScheduleV1().TDSets("red").Get, "nights").Spec.TimeZone, "")
	expect(e, "web in red meanwhile", red.state(web), "0 own 3")
	e.kubectl("patch", "ctds", "nights", "--type=merge", "-p", `{"spec":{"timeZone":null}}`)
	red.awaitState(web, "1 own 3")

	e.kubectl("label", "namespace", "red", "env-")
	red.awaitReleased()
	red.awaitNoTDSet("nights")

	e.kubectl("delete", "namespace", "green", "--timeout", patience.String())

	e.apply(clusterTDSet("nowhere", `namespaceSelector: {matchLabels: {env: moon}}, selector: {}`))
	eventually(e, "a warning", true, func() bool {
		return strings.Contains(e.kubectl("get", "ctds", "nowhere", "-o", "yaml"), "It selects no namespace")
	})

	e.kubectl("delete", "ctds", "nights", "--cascade=foreground", "--timeout", patience.String())
	expect(e, "web in blue, as the deletion ends", blue.state(web), "3")
	blue.awaitReleased()
	blue.awaitNoTDSet("nights")
}

func TestWhatATenantDoesToTheirTDSetDoesNotLast(t *testing.T) {
	e := newClusterEnv(t)
	e = e.team("red")
	e.apply(clusterTDSet("nights", devNamespaces+`defaultReplica: 0, maxOverride: 2h`))
	e.kubectl("apply", "-f", "../artifacts/deploy/user-roles.yaml")
	e.kubectl("create", "rolebinding", "tenant", "--clusterrole=edit", "--user=tenant")
	c := e.startEverywhere()
	e.awaitState(web, "0 own 3")
	asTenant := func(args ...string) { e.kubectl(append(args, "--as=tenant")...) }
	eventually(e, "the tenant may edit TDSets", nil, func() error {
		_, err := e.tryKubectl("", "auth", "can-i", "patch", "tdsets", "--as=tenant")
		return err
	})
	if out, err := e.tryKubectl("", "delete", "ctds", "nights", "--as=tenant"); err == nil {
		t.Fatal("the tenant has deleted the ClusterTDSet:", out)
	}
	isWhole := func() bool {
		tds, err := e.custom.ScheduleV1().TDSets(e.namespace).Get(e.Context(), "nights", metav1.GetOptions{})
		return err == nil && tds.DeletionTimestamp == nil && len(tds.OwnerReferences) == 1 && !tds.Spec.Suspend &&
			tds.Spec.DefaultReplica != nil && *tds.Spec.DefaultReplica == 0 && tds.Annotations["schedule.rs/max-override"] == "2h"
	}

	// While the TDSet cannot return, nothing may wake.
	c.take()
	c.inject(failing("POST tdsets"))
	asTenant("delete", "tds", "nights")
	e.apply(plainDeployment("late", 2))
	c.touch("web", "Workload", "Deployment.apps/web")
	expect(e, "web with no TDSet", e.state(web), "0 own 3")
	c.inject(nil)
	e.awaitState("deployments/late", "0 own 2")

	asTenant("patch", "tds", "nights", "--type=json", "-p", `[{"op":"add","path":"/metadata/finalizers/-","value":"example.com/for-ever"}]`)
	asTenant("delete", "tds", "nights", "--wait=false")
	eventually(e, "the TDSet has returned", true, isWhole)
	e.awaitTDSet("nights", "Reconciled")
	asTenant("delete", "tds", "nights", "--timeout", patience.String())
	eventually(e, "the TDSet has returned again", true, isWhole)
	expect(e, "web was scaled meanwhile", strings.Contains(c.takeWrites(), "deployments/web/scale"), false)

	for _, patch := range []string{
		`{"spec":{"defaultReplica":3}}`, `{"spec":{"suspend":true}}`, `{"metadata":{"annotations":{"schedule.rs/max-override":"999h"}}}`,
		`{"metadata":{"ownerReferences":null,"labels":null},"spec":{"defaultReplica":null}}`,
	} {
		asTenant("patch", "tds", "nights", "--type=merge", "-p", patch)
		eventually(e, "undoing "+patch, true, isWhole)
		e.awaitState(web, "0 own 3")
	}

	e.expectText("wake", e.plugin("wake --for 1h --as=tenant"), "own size")
	e.awaitState(web, "3")
	e.awaitNights("Progressing", "1 selected, 1 overridden, 0 stalled, 0 conflicts")
	e.expectText("a longer wake", e.plugin("wake --for 9h --as=tenant"), "2h")
	asTenant("patch", "tds", "nights", "--type=merge", "-p", `{"spec":{"override":{"until":"2999-01-01T00:00:00Z"}}}`)
	eventually(e, "the override ends within two hours", true, func() bool {
		until, err := time.Parse(time.RFC3339, e.tdset("nights").Spec.Override.Until)
		return err == nil && time.Until(until) <= 2*time.Hour && time.Until(until) > time.Hour
	})
	e.kubectl("patch", "ctds", "nights", "--type=merge", "-p", `{"spec":{"timeZone":"Asia/Tokyo"}}`)
	eventually(e, "the new zone", "Asia/Tokyo", func() string { return e.tdset("nights").Spec.TimeZone })
	expect(e, "the override outlasts an edit of the ClusterTDSet", e.tdset("nights").Spec.Override != nil, true)
}

func TestWhoWinsOverAClusterTDSet(t *testing.T) {
	e := newClusterEnv(t)
	red, blue := e.team("red"), e.team("blue")
	blue.apply(tdset("nights", `selector: {matchLabels: {app: other}}, defaultReplica: 2`))
	e.apply(clusterTDSet("nights", devNamespaces+`defaultReplica: 0`))
	e.expectText("a trial", e.plugin("status -A -f "+e.saved(clusterTDSet("nights", devNamespaces+`defaultReplica: 0`))), "red ", "The namespace blue has a TDSet named nights already")
	certDir := t.TempDir()
	caBundle, err := testenv.WriteWebhookCertificate(certDir)
	e.must(err)
	c := e.startEverywhere("--webhook-bind-address=127.0.0.1:0", "--webhook-cert-dir", certDir)

	red.awaitState(web, "0 own 3")
	ctds := e.awaitNights("Conflict", "2 selected, 0 overridden, 0 stalled, 1 conflicts")
	e.expectText("the stall", stallMessage(ctds.Status.Conditions), "named nights in blue")
	expect(e, "the count of blue's own TDSet", *blue.tdset("nights").Spec.DefaultReplica, 2)
	blue.kubectl("patch", "tds", "nights", "--type=json", "-p", `[{"op":"add","path":"/metadata/finalizers/-","value":"example.com/slow"}]`)
	blue.kubectl("delete", "tds", "nights", "--wait=false")
	eventually(e, "the finalizers that are left", "[example.com/slow]", func() string { return fmt.Sprint(blue.tdset("nights").Finalizers) })
	e.awaitNights("Conflict", "2 selected, 0 overridden, 0 stalled, 1 conflicts")
	blue.kubectl("patch", "tds", "nights", "--type=merge", "-p", `{"metadata":{"finalizers":null}}`)
	blue.awaitState(web, "0 own 3")

	// The younger of each pair wins, so age does not decide.
	e.apply(clusterTDSet("evenings", devNamespaces+`defaultReplica: 1`))
	red.awaitState(web, "1 own 3")
	eventually(e, "status -A warns of the overlap", true, func() bool {
		return strings.Contains(e.plugin("status -A"), "ClusterTDSet evenings also selects blue, red")
	})
	out, _ := red.tryPlugin("", "wake", "nights", "--for=1h", "--wait")
	e.expectText("waking the loser", out, "error: the change is saved, but", "TDSet evenings scales it")
	red.apply(tdset("ours", `selector: {}, defaultReplica: 2`))
	red.awaitState(web, "2 own 3")
	expect(e, "web in blue", blue.state(web), "1 own 3")

	red.callWebhooks(c, caBundle)
	e.expectText("a bad zone", red.dryRun(clusterTDSet("new", devNamespaces+`defaultReplica: 0, timeZone: Europe/Berln`)), `did you mean "Europe/Berlin"`)
	e.expectText("a tenant's edit", red.kubectl("patch", "tds", "nights", "--type=merge", "-p", `{"spec":{"suspend":true}}`), "puts back every edit but spec.override")

	// After a restore from backup, or a deletion with --cascade=orphan, the TDSets are adopted.
	e.kubectl("delete", "ctds", "evenings", "--cascade=orphan", "--timeout", patience.String())
	e.apply(clusterTDSet("evenings", `namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: blue}}, selector: {}, defaultReplica: 2`))
	red.awaitNoTDSet("evenings")
	blue.awaitState(web, "2 own 3")
	expect(e, "the owners of blue's TDSet", len(blue.tdset("evenings").OwnerReferences), 1)
}

func TestAnUpgradeWithoutTheNewCRDOrRights(t *testing.T) {
	e := newBareEnv(t)
	red := e.team("red")
	e.kubectl("delete", "crd", "clustertdsets.schedule.rs")
	e.kubectl("delete", "clusterrolebinding", "tdset-controller-clustertdsets")
	e.apply(plainDeployment("web", 3), tdset("nights", `selector: {}, defaultReplica: 0`))
	c := e.startEverywhere()
	e.expectText("the log", c.Log(), "Running without ClusterTDSets")
	e.awaitState(web, "0 own 3")
	e.expectText("status -A", e.plugin("status -A"), "Saved now: 3 pods")

	generation := e.deployment("web").Generation
	e.must(e.cluster.Install(t.Context()))
	e.apply(clusterTDSet("all", devNamespaces+`defaultReplica: 1`))
	red.awaitState(web, "1 own 3")
	expect(e, "changes of the size that was held", e.deployment("web").Generation, generation)

	c.Kill()
	e.expectText("the log with --namespace", e.startController().Log(), "confined by --namespace")
}

func TestARefusalInOneNamespaceHoldsUpNoOther(t *testing.T) {
	e := newBareEnv(t)
	red, blue := e.team("red"), e.team("blue")
	c := e.startEverywhere()
	c.inject(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if strings.Contains(r.URL.Path, "/namespaces/blue/tdsets") {
			failingWrites(w, r, pass)
		} else {
			pass.ServeHTTP(w, r)
		}
	})
	e.apply(clusterTDSet("nights", devNamespaces+`defaultReplica: 0`))
	red.awaitState(web, "0 own 3")
	eventually(e, "Ready names the failure", true, func() bool {
		ready := meta.FindStatusCondition(await(e, e.custom.ScheduleV1().ClusterTDSets().Get, "nights").Status.Conditions, "Ready")
		return ready != nil && ready.Status == metav1.ConditionFalse && strings.Contains(ready.Message, "create the TDSet in blue")
	})
	c.inject(nil)
	blue.awaitState(web, "0 own 3")
}
