package test

import (
	"fmt"
	"strings"
	"testing"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"schedule.rs/tdset-controller/internal/testenv"
)

// startGuard runs a controller, and has the API server call its guard as the chart configures it.
func (e *env) startGuard() *controller {
	e.Helper()
	certDir := e.TempDir()
	caBundle, err := testenv.WriteWebhookCertificate(certDir)
	e.must(err)
	c := e.startController("--webhook-bind-address=127.0.0.1:0", "--webhook-cert-dir", certDir)

	var config admissionregistrationv1.MutatingWebhookConfiguration
	rendered := e.chart("tdset-controller", "tdset-system", "--set", fmt.Sprintf("webhook.guard=true,namespaces={%s},otherKinds[0].apiGroup=%s,otherKinds[0].resource=widgets", e.namespace, e.widgetGroup))
	e.must(yaml.Unmarshal([]byte(e.objectsIn(rendered)["MutatingWebhookConfiguration/tdset-controller-own-ca"]), &config))
	config.Name, config.Webhooks = e.namespace, config.Webhooks[1:]
	config.Webhooks[0].ClientConfig = admissionregistrationv1.WebhookClientConfig{
		URL: new("https://" + c.address("--webhook-bind-address") + *config.Webhooks[0].ClientConfig.Service.Path), CABundle: caBundle,
	}
	// On a busy machine, a time-out would let a deploy through.
	config.Webhooks[0].TimeoutSeconds = new(int32(30))
	_, err = e.kube.AdmissionregistrationV1().MutatingWebhookConfigurations().Create(e.Context(), &config, metav1.CreateOptions{})
	e.must(err)
	return c
}

func (a *app) awaitGuard() {
	a.Helper()
	eventually(a.env, "the guard answers", true, func() bool {
		return strings.Contains(a.kubectl("scale", web, "--replicas=7", "--dry-run=server"), "Warning")
	})
}

func (a *app) expectStates(workloads, hpa string) {
	a.Helper()
	for _, ref := range appWorkloads {
		expect(a.env, ref, a.state(ref), workloads)
	}
	expect(a.env, apiHPA, a.state(apiHPA), hpa)
}

func TestTheGuardKeepsTheSizeWithinTheRequest(t *testing.T) {
	forEachTool(t, func(a *app) {
		c := a.startGuard()
		a.deployAt("1", "2-10")
		a.createTDSets(2)
		a.awaitStates("2 own 1", "4-10 own 2-10")
		a.awaitGuard()

		// From here on, whatever happens to a size is the guard's doing.
		c.inject(failingWrites)
		for _, size := range []string{"1", "3", "0"} {
			a.deployAt(size, "3-12")
			a.expectStates("2 own "+size, "4-12 own 3-12")
		}
		if !a.tool.patches {
			a.deployAt("", "-12")
			a.expectStates("2 own 0", "4-12 own 3-12")
		}

		a.Log("With the guard down.")
		c.Kill()
		a.deployAt("3", "2-5")
		a.startController()
		a.awaitStates("2 own 3", "4-5 own 2-5")
		a.release("3", "2-5")
	})
}

func TestTheGuardAnswersKubectlScaleAndSeesOnlyWhatIsHeld(t *testing.T) {
	a := newApp(t, clientSideApply)
	c := a.startGuard()
	a.deployAt("1", "2-10")
	a.createTDSets(0)
	a.awaitStates("0 own 1", "4-10 own 2-10")
	a.awaitGuard()
	for _, ref := range appWorkloads {
		name := ref[strings.Index(ref, "/")+1:]
		a.expectText("kubectl scale", a.kubectl("scale", a.qualified(ref), "--replicas=3"),
			"Warning: TDSet "+name+" holds", "kubectl tdset override "+name+" -n "+a.namespace+" --replicas 3 --for 1h")
	}
	a.awaitStates("0 own 1", "4-10 own 2-10")

	a.awaitRevision("web")
	a.deployAt("2", "2-10")
	a.awaitRevision("web")
	c.inject(failingWrites)
	a.kubectl("rollout", "undo", web)
	expect(a.env, "after kubectl rollout undo", a.state(web), "0 own 2")

	// With the guard down and made to fail closed, a request fails if it is sent there.
	c.Kill()
	a.kubectl("patch", "mutatingwebhookconfiguration", a.namespace, "--type=json", "-p", `[{"op":"replace","path":"/webhooks/0/failurePolicy","value":"Fail"}]`)
	eventually(a.env, "what is held is sent to the guard", true, func() bool {
		return strings.Contains(a.dryRun(a.manifest(web, "5", 9)), "failed calling webhook")
	})
	a.apply(plainDeployment("free", 1))
	a.apply(plainDeployment("free", 2))
	a.kubectl("scale", "deployments/free", "--replicas=1")
}
