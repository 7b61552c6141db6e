package test

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
)

func TestTheChartAsASubchart(t *testing.T) {
	e := newEnv(t)
	parent := t.TempDir()
	e.must(os.CopyFS(filepath.Join(parent, "charts", "tdset-controller"), os.DirFS("../artifacts/chart")))
	e.must(os.Mkdir(filepath.Join(parent, "templates"), 0o700))
	for name, text := range map[string]string{
		"Chart.yaml":             "{apiVersion: v2, name: platform, version: 1.0.0, dependencies: [{name: tdset-controller, version: '*', condition: tdset-controller.enabled}]}",
		"values.yaml":            "{global: {team: a}, tdset-controller: {enabled: true, webhook: {guard: true, certManager: true}}}",
		"templates/_helpers.tpl": `{{ define "name" }}theirs{{ end }}{{ define "labels" }}theirs{{ end }}{{ define "webhook" }}{{ end }}{{ define "called" }}theirs{{ end }}`,
	} {
		e.must(os.WriteFile(filepath.Join(parent, name), []byte(text), 0o600))
	}
	alone := fmt.Sprint(e.objectsIn(e.chart("platform", e.namespace, "--set", "webhook.guard=true,webhook.certManager=true")))
	for helm := range helms {
		rendered, err := e.tryHelm(helm, "", "template", "platform", parent)
		e.must(err)
		expect(e, "the objects under "+helm, fmt.Sprint(e.objectsIn(rendered)), alone)
		rendered, err = e.tryHelm(helm, "", "template", "platform", parent, "--set", "tdset-controller.enabled=false")
		e.must(err)
		expect(e, "objects when it is off", len(e.objectsIn(rendered)), 0)
	}
}

func TestEverySwitchOfTheWebhooksIsAnUpgrade(t *testing.T) {
	// The webhooks that it registers have no server, and would slow other tests down.
	e := newBareEnv(t)
	for _, kind := range []string{"Issuer", "Certificate"} {
		e.apply(fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %[1]ss.cert-manager.io}, spec: {group: cert-manager.io, scope: Namespaced,
			names: {kind: %[2]s, plural: %[1]ss}, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`, strings.ToLower(kind), kind))
	}
	e.kubectl("wait", "--for=condition=Established", "crds", "--all")
	issued := base64.StdEncoding.EncodeToString([]byte("issued"))

	for helm := range helms {
		name := helm + "-tdset-controller"
		// upgrade returns the CA that the API server is given, once it is seen to be the one that the pods mount.
		upgrade := func(values string) (ca string) {
			e.helm(helm, "upgrade", "--install", helm, "../artifacts/chart", "--skip-crds", "--set", cmp.Or(values, "replicas=2"))
			if strings.Contains(values, "certManager") {
				// cert-manager makes the Secret and injects the CA. It removes neither when its Certificate goes.
				_, err := e.tryKubectl(fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: %s}, data: {ca.crt: %s}}`,
					e.kubectl("get", "certificate", name, "-o", "jsonpath={.spec.secretName}"), issued), "apply", "--server-side", "--field-manager=cert-manager", "-f", "-")
				e.must(err)
				e.kubectl("patch", "mutatingwebhookconfiguration", name, "--field-manager=cainjector", "-p",
					`{"webhooks":[{"name":"mutate.tdsets.schedule.rs","clientConfig":{"caBundle":"`+issued+`"}}]}`)
			}
			ca = e.kubectl("get", "mutatingwebhookconfigurations", "-o", "jsonpath={.items[*].webhooks[0].clientConfig.caBundle}")
			mounted := ""
			for _, volume := range e.deployment(name).Spec.Template.Spec.Volumes {
				mounted = e.kubectl("get", "secret", volume.Secret.SecretName, "-o", `jsonpath={.data.ca\.crt}`)
			}
			expect(e, helm+" with "+values+" mounts the CA", mounted, ca)
			return ca
		}
		own := upgrade("webhook.enabled=true")
		expect(e, "the guard keeps the certificate", upgrade("webhook.guard=true"), own)
		expect(e, "with cert-manager", upgrade("webhook.guard=true,webhook.certManager=true"), issued)
		own = upgrade("webhook.enabled=true")
		expect(e, "back from cert-manager, it has a CA of its own", len(own) > len(issued), true)
		expect(e, "with no webhooks", upgrade(""), "")

		// An earlier chart kept its own certificate under the name that is cert-manager's now.
		e.kubectl("annotate", "secret", name+"-tls", "meta.helm.sh/release-name="+helm)
		e.kubectl("patch", "secret", name+"-tls", "-p", `{"stringData":{"tls.crt":"a","tls.key":"b"}}`)
		expect(e, "an earlier chart's certificate is kept", upgrade("webhook.enabled=true"), issued)
		e.helm(helm, "uninstall", helm)
	}
}

func TestTheLeaseHasItsOwnPriorityLevel(t *testing.T) {
	e := newEnv(t)
	release := "tdset-controller-" + e.namespace
	e.apply(e.chart(release, e.namespace, "--set", "replicas=0,flowSchema.enabled=true"))
	config := e.newProxy().config(e.token(e.namespace, release))
	client, err := rest.HTTPClientFor(config)
	e.must(err)
	levelOf := func(path string) string {
		response, err := client.Get(config.Host + fmt.Sprintf(path, e.namespace))
		e.must(err)
		defer response.Body.Close()
		return response.Header.Get(flowcontrolv1.ResponseHeaderMatchedPriorityLevelConfigurationUID)
	}
	election, err := e.kube.FlowcontrolV1().PriorityLevelConfigurations().Get(t.Context(), "leader-election", metav1.GetOptions{})
	e.must(err)
	eventually(e, "the Lease's level", string(election.UID), func() string { return levelOf("/apis/coordination.k8s.io/v1/namespaces/%s/leases/it") })
	expect(e, "other requests share it", levelOf("/apis/apps/v1/namespaces/%s/deployments/it") == string(election.UID), false)
}

func TestBooksCanLeaveTheUserToTheCluster(t *testing.T) {
	e := newEnv(t)
	user := func() string {
		return e.kubectl("get", "deployment", "guide-book", "-o", "jsonpath={..runAsNonRoot} {..runAsUser}")
	}
	c := e.startController()
	e.apply(book("guide", `title: T, author: A`))
	e.awaitBook("guide", "Reconciled")
	expect(e, "by default", user(), "true 65534")

	c.Kill()
	const flag = "--book-fixed-user=false"
	e.expectText("the chart", e.chart("a", "a", "--set", "openShift=true"), flag)
	e.startController(flag)
	eventually(e, "for OpenShift", "true ", user)
}
