package test

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"

	"schedule.rs/tdset-controller/pkg/webhook"
)

// raiseToTwo installs a mutating webhook that lets no scale and no HPA of the namespace go below 2.
func (e *env) raiseToTwo() {
	e.Helper()
	server := httptest.NewTLSServer(webhook.Admit(func(_ context.Context, request *admissionv1.AdmissionRequest) webhook.Verdict {
		var obj struct {
			Spec struct{ Replicas, MinReplicas int }
		}
		if err := json.Unmarshal(request.Object.Raw, &obj); err != nil || max(obj.Spec.Replicas, obj.Spec.MinReplicas) >= 2 {
			return webhook.Verdict{Refusal: err}
		}
		if request.SubResource == "scale" {
			return webhook.Verdict{Patch: []webhook.Operation{{Op: "add", Path: "/spec/replicas", Value: 2}}}
		}
		return webhook.Verdict{Patch: []webhook.Operation{{Op: "add", Path: "/spec/minReplicas", Value: 2}}}
	}))
	e.Cleanup(server.Close)
	e.apply(fmt.Sprintf(`{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: %s}, webhooks: [{
		name: clamp.test.test, admissionReviewVersions: [v1], sideEffects: None, clientConfig: %s,
		namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}},
		rules: [{apiGroups: [apps, autoscaling], apiVersions: [v1, v2], resources: [deployments/scale, horizontalpodautoscalers], operations: [CREATE, UPDATE]}]}]}`,
		e.namespace, clientConfig(server)))
	eventually(e, "the webhook is in force", "2", func() string { return e.dryRun(hpa("probe", "", 1, 5), "-o", "jsonpath={.spec.minReplicas}") })
}

// clientConfig tells the API server how to call a test's webhook.
func clientConfig(server *httptest.Server) string {
	caBundle := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	return fmt.Sprintf("{url: %q, caBundle: %s}", server.URL, base64.StdEncoding.EncodeToString(caBundle))
}

func TestAPolicyThatChangesOurWriteCostsNoOwnSize(t *testing.T) {
	e := newEnv(t)
	e.apply(plainDeployment("web", 6), plainDeployment("api", 4), hpa("api", "", 4, 10))
	e.raiseToTwo()
	e.startController()
	e.apply(tdset("web", target+`defaultReplica: 0`), tdset("api", e.targeting("deployments/api")+`defaultReplica: 1`))
	e.expectText("the stall", stallMessage(e.awaitTDSet("web", "Overruled").Status.Conditions), "Deployment web from the 0 that was asked for to 2")
	e.expectText("the stall", stallMessage(e.awaitTDSet("api", "Overruled").Status.Conditions), "from the 1-10 that was asked for to 2-10")
	e.kubectl("delete", "tds", "web", "api")
	expect(e, "after the release", e.state(web)+", "+e.state("horizontalpodautoscalers/api"), "6, 4-10")
}

func TestAnOwnSizeThatTheServerRefusesIsNamed(t *testing.T) {
	e := newEnv(t)
	e.startController()
	e.apply(plainDeployment("web", 2), hpa("web", "", 2, 10), tdset("day", target+`defaultReplica: 3`))
	e.awaitState(webHPA, "3-10 own 2-10")
	e.kubectl("annotate", webHPA, "--overwrite", "schedule.rs/own-size=0-2")
	e.kubectl("delete", "tds", "day", "--wait=false")
	e.expectText("the stall", stallMessage(e.awaitTDSet("day", "Rejected").Status.Conditions), "0-2 in its annotation schedule.rs/own-size")
	e.kubectl("annotate", webHPA, "--overwrite", "schedule.rs/own-size=1-2")
	e.awaitState(webHPA, "1-2")
}
