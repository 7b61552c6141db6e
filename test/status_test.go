package test

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"schedule.rs/tdset-controller/internal/plugin/survey"
)

// sized is a Deployment whose pods each request half a core and 1 GiB.
func sized(name string, replicas int) string {
	return strings.Replace(plainDeployment(name, replicas), `"app:1"`, `"app:1", resources: {requests: {cpu: 500m, memory: 1Gi}}`, 1)
}

// words makes a table comparable whatever the width of its columns.
func words(text string) string { return strings.Join(strings.Fields(text), " ") }

func (e *env) reports(stdin, args string) (reports []survey.Report) {
	e.Helper()
	out, err := e.tryPlugin(stdin, strings.Fields("status -o json "+args)...)
	e.must(err)
	// Warnings come before the list.
	e.must(json.Unmarshal([]byte(out[max(0, strings.Index(out, "[\n")):]), &reports))
	return reports
}

// asReader returns the flag for an account that has a Role with these rules, and the proxy that sees its requests.
func (e *env) asReader(name, rules string) (flag string, _ *proxy) {
	e.Helper()
	e.apply(fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: %s}, rules: [%s]}`, name, rules))
	e.kubectl("create", "serviceaccount", name)
	e.kubectl("create", "rolebinding", name, "--role="+name, "--serviceaccount="+e.namespace+":"+name)
	eventually(e, "the role is in force", nil, func() error {
		_, err := e.tryKubectl("", "auth", "can-i", "list", "deployments", "--as=system:serviceaccount:"+e.namespace+":"+name)
		return err
	})
	p := e.newProxy()
	return "--kubeconfig=" + e.kubeconfig(p.config(e.token(e.namespace, name))), p
}

func TestATrialNeedsNoControllerAndNoCRD(t *testing.T) {
	t.Parallel()
	e := newEnvOn(t, ownCluster(t))
	e.kubectl("create", "serviceaccount", "default")
	e.apply(sized("web", 4), sized("api", 3), hpa("api", "", 3, 9), sized("keda", 2), hpa("keda", e.ownedBy("keda"), 1, 5), sized("idle", 0),
		`{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {minAvailable: 2, selector: {matchLabels: {app: web}}}}`,
		`{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: fine}, spec: {minAvailable: 1, selector: {}}}`,
		`{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: never}, spec: {minAvailable: 100%, selector: {matchLabels: {app: api}}}}`,
		`{apiVersion: v1, kind: Pod, metadata: {name: debug}, spec: {containers: [{name: app, image: "app:1"}]}}`)
	reader, p := e.asReader("reader", `{apiGroups: ["*"], resources: ["*"], verbs: [list]}`)
	// Any week has 7 times 6 hours at 0, and 7 times 2 at a cap of 2.
	file := tdset("nights", `selector: {}, schedulingConfig: [{name: night, startTime: 0, endTime: 6, replica: 0}, {name: evening, startTime: 20, endTime: 22, replica: 2}]`)

	report := e.reports(file, "-f - "+reader)[0]
	const podHours = 42*(4+3) + 14*(2+1)
	expect(e, "the week", *report.SavedInWeek, survey.Hours{Replicas: podHours, CPUCores: podHours / 2.0, MemoryGiB: podHours})
	expect(e, "requests", len(p.take()), 7)
	text, err := e.tryPlugin(file, "status", "-f", "-", reader)
	e.must(err)
	e.expectText("the trial", words(text), "Deployment/web 4 4 0 would ", "sleep ", "Deployment/keda - 2 0 would be left alone: its HPA belongs to ConfigMap keda",
		"Deployment/idle 0 0 0 turned off by its owner", "PodDisruptionBudget web has minAvailable 2, and the rule evening leaves 2 pods",
		"Would keep running, outside this TDSet: 1 pod", "Pod/debug (1)", "168 CPU hours, 336 GiB hours")
	expect(e, "budgets that are named", strings.Count(text, "PodDisruptionBudget"), 1)
	expect(e, "writes", p.takeWrites(), "")

	_, err = e.tryPlugin("", "status")
	e.expectText("status with no CRD", fmt.Sprint(err), "no TDSet CRD", "status -f FILE")
	limited, _ := e.asReader("limited", `{apiGroups: [apps], resources: [deployments], verbs: [list]}`)
	text, err = e.tryPlugin(file, "status", "-f", "-", limited)
	e.must(err)
	e.expectText("with fewer rights", words(text), "Deployment/web 4 4", "StatefulSets could not be read (you may not list them)",
		"HorizontalPodAutoscalers could not be read", "Pods could not be read", "PodDisruptionBudgets could not be read")
}

func TestThePluginAgreesWithTheController(t *testing.T) {
	e := newEnv(t)
	e.installWidgets()
	e.grantWidgets()
	e.applyCalendar(`{from: "2000-01-01T00:00:00Z", to: "2060-01-01T00:00:00Z"}`)
	e.apply(sized("web", 4), sized("api", 3), hpa("api", "", 3, 9), sized("small", 1), withMetadata(sized("vpn", 1), `annotations: {schedule.rs/exclude: "true"}`), e.widget("w", 5))
	file := tdset("nights", fmt.Sprintf(`selector: {}, exceptions: [{name: holiday, calendar: %s, replica: 1}]`, e.namespace))
	trial := e.reports(file, "-f -")[0]
	e.apply(file, tdset("widget", e.targeting("widgets/w")+`defaultReplica: 2`), tdset("shop", shop+`defaultReplica: 1`))
	e.expectText("with no controller", words(e.plugin("status nights")), "NotReported", "Deployment/web 4 4", "due to go to 1")

	e.startController()
	e.awaitSize("api", 1)
	eventually(e, "what the controller says is saved", `{"cpu":"2500m","memory":"5Gi","replicas":5}`, func() string { return e.kubectl("get", "tds", "nights", "-o", "jsonpath={.status.saved}") })
	e.awaitCounts("nights", 5, 2, 2)
	e.awaitTDSet("nights", "Reconciled")
	seen, report := e.tdset("nights").Status, e.reports("", "nights")[0]
	for source, r := range map[string]survey.Report{"status": report, "the trial": trial} {
		expect(e, "the CPU that is saved by "+source, r.Saved.CPU.String(), seen.Saved.CPU.String())
	}
	for i, left := range *seen.Workloads.LeftAlone {
		row := report.Workloads[3+i]
		expect(e, "what is left alone", fmt.Sprint(row.Name, row.State, row.Cause), fmt.Sprint(left.Name, survey.LeftAlone, left.Reason))
	}
	e.awaitState("widgets/w", "2 own 5")
	e.awaitTDSet("shop", "Reconciled")
	e.expectText("all of the namespace", words(e.plugin("status")), "Widget/w 5 2 0 lowered", "Deployment/shop - 1 1 awake")
	e.expectText("-A", words(e.plugin("status -A")), e.namespace+" nights 1 holiday Thu Jan 1 00:00 UTC 5 2 3/3 2.5 5 Reconciled")

	for args, parts := range map[string][]string{
		"deploy/web":                      {"has a size of 1", "Its own size is 4", "TDSet nights runs at most 1 replica a workload (holiday) until Thu 2060-01-01", "kubectl tdset wake nights -n " + e.namespace},
		"hpa api":                         {"Deployment api", "has the bounds 1-1, and its own are 3-9"},
		"Deployment/vpn":                  {"TDSet nights leaves it alone: it has the annotation", "No TDSet scales it"},
		"deploy/small":                    {"State: awake", "kubectl tdset sleep nights"},
		"deploy/shop":                     {"TDSet shop runs 1 replica (default)", "kubectl tdset override shop --replicas"},
		"widgets." + e.widgetGroup + "/w": {"TDSet widget runs 2 replicas", "kubectl tdset wake widget --for 2h"},
	} {
		e.expectText("why "+args, e.plugin("why "+args), parts...)
	}
	for args, part := range map[string]string{"deploy/nothing": "found no Deployment nothing", "gadget/web": `no kind "gadget"`, "pod/web": "a pod has no size"} {
		_, err := e.tryPlugin("", "why", args)
		e.expectText("why "+args, fmt.Sprint(err), part)
	}

	narrower := strings.Replace(file, "selector: {}", "selector: {matchLabels: {app: api}}", 1)
	text, err := e.tryPlugin(narrower, "status", "-f", "-")
	e.must(err)
	e.expectText("the trial of an edit", words(text), "Deployment/web 4 1 1 would go to 4 now: no TDSet holds it any more")

	developer, _ := e.asReader("developer", `{apiGroups: [apps], resources: [deployments], verbs: [list]}`)
	e.expectText("why with no right to TDSets", e.plugin("why deploy/web "+developer), "TDSets could not be read", "Its own size is 4", "TDSet nights holds it")
	partial, _ := e.asReader("partial", `{apiGroups: [apps, schedule.rs], resources: [deployments, tdsets], verbs: [list]}`)
	text = e.plugin("status nights " + partial)
	e.expectText("with some workloads unread", text, "StatefulSets could not be read", "Saved now: 5 pods, 2.5 CPU, 5 GiB.\n")
	_, err = e.tryPlugin("", "why", "sts/db", partial)
	e.expectText("why of a kind that is unread", fmt.Sprint(err), "cannot list resource")

	e.editTDSet("widget", `defaultReplica: 9`)
	e.awaitState("widgets/w", "9 own 5")
	e.expectText("a wake that lowers", e.plugin("wake widget --for 1h"), "warning: Widget w was awake already")
	for _, command := range []string{"suspend widget", "status widget", "why widgets." + e.widgetGroup + "/w"} {
		e.expectText(command+" under an override", e.plugin(command), "After that it changes no size")
	}

	// Someone with rights in one namespace cannot read Calendars.
	tenant, _ := e.asReader("tenant", `{apiGroups: ["*"], resources: ["*"], verbs: [get, list, patch]}`)
	e.expectText("a tenant's status", words(e.plugin("status nights "+tenant)), "Calendars could not be read", "(holiday) until Thu 2060-01-01", "Deployment/web 4 1 1 lowered")
	e.expectText("a tenant's wake", e.plugin("wake "+tenant), "(override) until Thu 2060-01-01 00:00 UTC")
}

func TestWakeAndSleep(t *testing.T) {
	e := newEnv(t)
	other := newEnvOn(t, shared)
	e.apply(plainDeployment("web", 2), withMetadata(plainDeployment("vpn", 1), `annotations: {schedule.rs/exclude: "true"}`))
	other.apply(plainDeployment("web", 1))
	e.awaitReady("web", 2)
	e.startController("--namespace", other.namespace)
	// The name is this test's own, since -A reaches the TDSets of all tests.
	name, morning := e.namespace, time.Now().UTC().AddDate(0, 0, 3).Format(time.DateOnly)
	e.apply(tdset(name, fmt.Sprintf(`selector: {}, defaultReplica: 0, leadTime: 1h, exceptions: [{from: %q, replica: 9}]`, morning)), tdset("shop", shop+`defaultReplica: 0`))
	other.apply(tdset(name, `selector: {}, defaultReplica: 0`))
	e.awaitState(web, "0 own 2")

	out := e.plugin("wake --wait")
	e.expectText("wake", out, "own size (override) until", morning+" 00:00 UTC", "The pods of 1 workload are ready")
	expect(e, "ready pods when it returns", e.deployment("web").Status.ReadyReplicas, 2)
	expect(e, "progress with no terminal", strings.Contains(out, "\r"), false)
	e.expectText("sleep, which keeps the lead", e.plugin("sleep --wait"), "runs 0 replicas (override) until", "23:00 UTC", "are gone", "Deployment/vpn (1)")
	expect(e, "pods when it returns", e.kubectl("get", "pods", "-l", "app=web", "-o", "name"), "")

	e.editDeployment("web", "test", noSuchNode)
	_, err := e.tryPlugin("", "wake", "--wait", "--timeout=15s")
	e.expectText("a time-out", fmt.Sprint(err), "exit status 1", "are not ready", "Deployment/web has", "0 of 2 ready")
	if runtime.GOOS == "linux" {
		// script gives the command a terminal.
		command := fmt.Sprintf("%s wake --wait --timeout=15s -n %s --kubeconfig %s", filepath.Join(binaries, "kubectl-tdset"), e.namespace, e.cluster.Kubeconfig)
		cmd := exec.Command("script", "--quiet", "--command", command, "/dev/null")
		cmd.Env = []string{"TERM=xterm"}
		screen, err := cmd.Output()
		e.must(err)
		e.expectText("on a terminal", string(screen), "0 of 1 workloads are ready. Waiting for web\x1b[K\r", "Unschedulable")
	}

	_, err = e.tryPlugin("", "wake", "--wait", "--for=8s")
	e.expectText("an override that ends first", fmt.Sprint(err), "exit status 1", "its override has ended")

	_, err = e.tryPlugin("", "wake", "web")
	e.expectText("wake with a workload's name", fmt.Sprint(err), "kubectl tdset why deployment/web")
	_, err = e.tryPlugin("", "wake", "shop")
	e.expectText("wake with a container", fmt.Sprint(err), "no size of its own")
	_, err = e.tryPlugin("", "sleep", name, "-A")
	e.expectText("one of two has no next change", fmt.Sprint(err), other.namespace+"/"+name+": the schedule has no next change", e.namespace+"/"+name+" runs 0 replicas")
	for _, verb := range []string{"wake --for 1h", "suspend", "resume", "override --clear"} {
		e.expectText(verb+" -A", e.plugin(verb+" -A "+name), e.namespace+"/"+name, other.namespace+"/"+name)
	}
	other.apply(tdset("second", `selector: {}`))
	_, err = other.tryPlugin("", "wake")
	e.expectText("two selectors", fmt.Sprint(err), "has 2 TDSets with a selector, so name one of: second, "+name)
}
