package test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const shop = `container: {image: "shop:1", port: 8000}, `

func TestScalesAtTheBoundary(t *testing.T) {
	e := newEnv(t)
	c := e.startController()
	e.apply(tdset("shop", shop+`defaultReplica: 1`))
	e.awaitTDSet("shop", "Reconciled")

	boundary := time.Now().Add(10 * time.Second).Truncate(time.Minute).Add(time.Minute)
	kathmandu := boundary.UTC().Add(5*time.Hour + 45*time.Minute)
	e.editTDSet("shop", fmt.Sprintf(`timeZone: Asia/Kathmandu, schedulingConfig: [{name: rush, startTime: %q, endTime: %q, replica: 3}]`,
		kathmandu.Format("15:04"), kathmandu.Add(time.Hour).Format("15:04")))
	before := e.awaitTDSet("shop", "Reconciled").Status
	expect(e, "next change", fmt.Sprint(before.NextChangeTime.Unix(), *before.NextReplicas), fmt.Sprint(boundary.Unix(), 3))
	expect(e, "rule before", before.ActiveRule, "default")

	c.inject(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if time.Now().Before(boundary) {
			t.Errorf("%s came before the boundary", summarize(r))
		}
		pass.ServeHTTP(w, r)
	})
	e.awaitSize("shop", 3)
	eventually(e, "ready pods", 3, func() int32 { return e.tdset("shop").Status.ReadyReplicas })
	e.awaitTDSet("shop", "Reconciled")
	expect(e, "Events", strings.Join(e.events("shop"), "; "), "Created: Created Deployment shop; Scaled: Scaled Deployment shop from 1 to 3 (rush)")
	table := regexp.MustCompile(` +`).ReplaceAllString(e.kubectl("get", "tds"), " ")
	e.expectText("the table", table, "NAME TARGET DESIRED READY RULE NEXT CHANGE AGE",
		"shop Deployment/shop 3 3 rush "+boundary.Add(time.Hour).UTC().Format(time.RFC3339))
}

func TestThePublishedExampleRuns(t *testing.T) {
	e := newEnv(t)
	e.apply(strings.Replace(e.example("office-hours.yaml"), "namespace: temp", "namespace: "+e.namespace, 1), e.example("shop.yaml"))
	e.startController()
	byHour := [24]int32{3, 2, 2, 2, 2, 2, 2, 3, 3, 5, 5, 5, 5, 5, 5, 5, 5, 3, 3, 2, 2, 2, 2, 2}
	eventually(e, "the ready pods match the hour", true, func() bool {
		return e.tdset("tdset-hello-world").Status.ReadyReplicas == byHour[time.Now().UTC().Hour()]
	})
	e.awaitTDSet("shop", "Reconciled")
}

func envOf(c corev1.Container) string {
	var pairs []string
	for _, variable := range c.Env {
		pairs = append(pairs, variable.Name+"="+variable.Value)
	}
	return strings.Join(pairs, " ")
}

func TestEveryChangeOfSpecArrives(t *testing.T) {
	e := newEnv(t)
	e.startController()
	e.apply(tdset("shop", `container: {image: "shop:1", port: 8000, args: [-v], env: [{name: A, value: a}, {name: B, value: b}], resources: {limits: {memory: 64Mi}}}, defaultReplica: 1`))
	expect(e, "the Service at first", e.awaitTDSet("shop", "Reconciled").Status.ServiceName, "")

	e.editTDSet("shop", `container: {image: "shop:2", port: 9000, args: null, env: [{name: C, value: c}, {name: A, value: $(C)}], resources: {limits: null, requests: {cpu: 1}}}, service: {port: 80}, defaultReplica: 2`)
	status := e.awaitTDSet("shop", "Reconciled").Status
	got := e.container("shop")
	expect(e, "status", fmt.Sprint(status.ReadyReplicas, " ", status.DeploymentName, " ", status.ServiceName), "2 shop shop")
	expect(e, "image, ports and args", fmt.Sprintf("%s %d %d %v", got.Image, len(got.Ports), got.Ports[0].ContainerPort, got.Args), "shop:2 1 9000 []")
	expect(e, "env", envOf(got), "C=c A=$(C)")
	expect(e, "resources", fmt.Sprintf("%d %s", len(got.Resources.Limits), got.Resources.Requests.Cpu()), "0 1")
	eventually(e, "the Service's endpoints", "9000", func() string {
		return e.kubectl("get", "endpointslices", "-o", "jsonpath={.items[*].ports[*].port}")
	})

	e.editTDSet("shop", `service: {port: 8080}`)
	eventually(e, "the Service's port", 8080, func() int32 { return e.service("shop").Spec.Ports[0].Port })
	e.editTDSet("shop", `service: {port: 0}`)
	awaitGone(e, e.kube.CoreV1().Services(e.namespace).Get, "shop")
	expect(e, "the Service at last", e.awaitTDSet("shop", "Reconciled").Status.ServiceName, "")
}

func TestDriftIsMendedAndOthersFieldsSurvive(t *testing.T) {
	e := newEnv(t)
	e.startController()
	e.apply(tdset("shop", `container: {image: "shop:1", port: 8000, env: [{name: A, value: a}]}, service: {port: 80}, defaultReplica: 1`))
	e.awaitTDSet("shop", "Reconciled")

	e.kubectl("rollout", "restart", "deployment/shop")
	e.editDeployment("shop", "someone", `{spec: {replicas: 4, template: {spec: {containers: [
		{name: shop, image: "wrong:1", env: [{name: A, value: wrong}, {name: THEIRS, value: t}]}, {name: sidecar, image: "mesh:1"}]}}}}`)
	e.kubectl("patch", "service", "shop", "-p", `{"spec":{"type":"NodePort","selector":{"extra":"wrong"}}}`)
	e.awaitSize("shop", 1)
	eventually(e, "the image", "shop:1", func() string { return e.container("shop").Image })
	eventually(e, "the Service's selector", "", func() string { return e.service("shop").Spec.Selector["extra"] })
	template := e.deployment("shop").Spec.Template
	expect(e, "env", envOf(template.Spec.Containers[0]), "A=a THEIRS=t")
	expect(e, "containers", len(template.Spec.Containers), 2)
	expect(e, "the restart annotation is there", template.Annotations["kubectl.kubernetes.io/restartedAt"] != "", true)
	expect(e, "the Service's type", e.service("shop").Spec.Type, corev1.ServiceTypeNodePort)

	deployment, service := e.deployment("shop").UID, e.service("shop").UID
	e.kubectl("delete", "deployment/shop", "service/shop", "--wait=false")
	eventually(e, "both are back", true, func() bool { return e.deployment("shop").UID != deployment && e.service("shop").UID != service })

	e.kubectl("delete", "tds", "shop", "--cascade=foreground")
	awaitGone(e, e.kube.AppsV1().Deployments(e.namespace).Get, "shop")
	awaitGone(e, e.kube.CoreV1().Services(e.namespace).Get, "shop")
}

func TestAnyLegalNameWorks(t *testing.T) {
	e := newEnv(t)
	e.startController()
	long := strings.Repeat("a", 252)
	for _, name := range []string{"shop.example.com", "shop-example-com", "24-7", long[:64], long + "b", long + "c"} {
		e.apply(tdset(name, shop+`service: {port: 80}, defaultReplica: 1`))
		tds := e.awaitTDSet(name, "Reconciled")
		expect(e, name+" owns its Deployment", metav1.IsControlledBy(e.deployment(tds.Status.DeploymentName), tds), true)
		expect(e, name+" owns its Service", metav1.IsControlledBy(e.service(tds.Status.ServiceName), tds), true)
		e.awaitEvent(name, "Created Service")
	}
}

func TestNothingIsSentAtRest(t *testing.T) {
	e := newEnv(t)
	first := e.startController()
	// The server stores each of these values in another form than the one written.
	e.apply(tdset("shop", `service: {port: 80}, defaultReplica: 1, container: {image: shop, port: 8000,
		resources: {requests: {cpu: "0.0005", memory: 1024Mi}}, env: [{name: EMPTY, value: ""},
		{name: IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}, {name: CPU, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}]}`))
	e.awaitTDSet("shop", "Reconciled")
	first.touch("shop", "TDSet", "shop")
	first.take()
	first.touch("shop", "TDSet", "shop")
	expect(e, "requests at rest", fmt.Sprint(first.take()), "[]")
	first.Kill()

	second := e.startController()
	second.awaitFirstReconcile("TDSet", "shop")
	expect(e, "writes after a restart", second.takeWrites(), "")
}

func TestABadTDSetHarmsNothing(t *testing.T) {
	e := newEnv(t)
	e.startController()
	e.apply(tdset("bad", shop+`defaultReplica: 2`), tdset("good", shop+`defaultReplica: 1`))
	e.awaitTDSet("bad", "Reconciled")

	e.editTDSet("bad", `timeZone: Europe/Berln, defaultReplica: 0`)
	e.expectText("the stall", stallMessage(e.awaitTDSet("bad", "InvalidSchedule").Status.Conditions), "spec.timeZone", "Europe/Berln", "IANA")
	e.awaitEvent("bad", "InvalidSchedule")
	e.editTDSet("good", `defaultReplica: 3`)
	e.awaitSize("good", 3)
	expect(e, "the size of bad", *e.deployment("bad").Spec.Replicas, 2)

	// The server refuses this container, and the count still applies.
	e.editTDSet("bad", `timeZone: null, container: {env: [{name: A, valueFrom: {fieldRef: {fieldPath: no.such}}}]}`)
	e.expectText("the stall", stallMessage(e.awaitTDSet("bad", "Rejected").Status.Conditions), "no.such")
	e.awaitSize("bad", 0)
	e.editTDSet("bad", `container: {env: null}`)
	expect(e, "conditions once cured", len(e.awaitTDSet("bad", "Reconciled").Status.Conditions), 1)
}

func TestStrangersOfTheSameNameAreLeftAlone(t *testing.T) {
	e := newEnv(t)
	e.apply(plainDeployment("shop", 2), plainService("shop"), tdset("shop", shop+`service: {port: 80}, defaultReplica: 1`))
	e.startController()
	e.expectText("the stall", stallMessage(e.awaitTDSet("shop", "Conflict").Status.Conditions), "Deployment shop", "Delete it")
	expect(e, "the stranger's size", *e.deployment("shop").Spec.Replicas, 2)

	e.kubectl("delete", "deployment", "shop")
	e.editTDSet("shop", `defaultReplica: 3`)
	e.awaitSize("shop", 3)
	e.expectText("the stall", stallMessage(e.awaitTDSet("shop", "Conflict").Status.Conditions), "Service shop")
	expect(e, "the stranger's port", e.service("shop").Spec.Ports[0].Port, 99)

	e.kubectl("delete", "service", "shop")
	expect(e, "the Service", e.awaitTDSet("shop", "Reconciled").Status.ServiceName, "shop")
}
