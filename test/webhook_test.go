package test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"schedule.rs/tdset-controller/internal/testenv"
)

// callWebhooks has the API server call a controller for the test's namespace, and waits until it does.
func (e *env) callWebhooks(c *controller, caBundle []byte) {
	e.Helper()
	for verb, kind := range map[string]string{"mutate": "Mutating", "validate": "Validating"} {
		resources := map[string]string{"mutate": "tdsets", "validate": "tdsets, clustertdsets"}[verb]
		e.apply(fmt.Sprintf(`{apiVersion: admissionregistration.k8s.io/v1, kind: %sWebhookConfiguration, metadata: {name: %s}, webhooks: [{
			name: tdsets.schedule.rs, admissionReviewVersions: [v1], sideEffects: None, failurePolicy: Ignore,
			namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[2]s}},
			rules: [{apiGroups: [schedule.rs], apiVersions: [v1], resources: [%s], operations: ["*"]}],
			clientConfig: {url: "https://%s/%s-tdset", caBundle: %s}}]}`,
			kind, e.namespace, resources, c.address("--webhook-bind-address"), verb, base64.StdEncoding.EncodeToString(caBundle)))
	}
	eventually(e, "both webhooks answer", true, func() bool {
		out := e.dryRun(tdset("probe", e.targeting("deployments/none")+`suspend: true`), "-o", "yaml")
		return strings.Contains(out, "override-by") && strings.Contains(out, "Warning")
	})
}

func (e *env) dryRun(manifest string, args ...string) string {
	out, _ := e.tryKubectl(manifest, append([]string{"apply", "--dry-run=server", "-f", "-"}, args...)...)
	return out
}

func TestTheWebhooks(t *testing.T) {
	e := newEnv(t)
	e.apply(plainDeployment("web", 3), tdset("stored", target+`defaultReplica: 0, timeZone: Nowhere`))
	certDir := t.TempDir()
	caBundle, err := testenv.WriteWebhookCertificate(certDir)
	e.must(err)
	election := []string{"--leader-elect", "--leader-elect-resource-namespace=tdset-system", "--leader-elect-lease-duration=1h"}
	e.startController(election...)
	e.awaitTDSet("stored", "InvalidSchedule")
	standby := e.startController(append(election, "--webhook-bind-address=127.0.0.1:0", "--webhook-cert-dir", certDir)...)
	e.callWebhooks(standby, caBundle)

	for spec, want := range map[string]string{
		shop + `defaultReplica: 1, timeZone: Europe/Berln`:                           `is invalid: spec.timeZone: Invalid value: "Europe/Berln"`,
		shop + `defaultReplica: 1, schedulingConfig: [{replica: 1}, {replica: 2}]`:   "Warning: spec.schedulingConfig[1]: this window never decides",
		shop + `defaultReplica: 1, exceptions: [{calendar: missing, replica: 1}]`:    `Calendar "missing" was not found`,
		shop + `defaultReplica: 1, schedulingConfig: [{startTime: 9.3, replica: 1}]`: "must be of type",
		e.targeting("books/none"): "there is no Book none",
		e.targeting("widgets/w"):  "install its CRD",
		target:                    "Deployment web is held by TDSet stored",
		`selector: {}`:            "Deployment web is held by TDSet stored",
	} {
		e.expectText(spec, e.dryRun(tdset("new", spec)), want)
	}

	const note = "schedule.rs/override-by"
	asAda := []string{"--as=ada", "--as-group=system:masters"}
	e.kubectl("annotate", "tds", "stored", note+"=mallory")
	expect(e, "a claim with no change", e.tdset("stored").Annotations[note], "")
	e.kubectl(append(asAda, "patch", "tds", "stored", "--type=merge", "-p", `{"metadata":{"annotations":{"`+note+`":"mallory"}},"spec":{"suspend":true}}`)...)
	e.kubectl("annotate", "tds", "stored", note+"-")
	expect(e, "who suspended", e.tdset("stored").Annotations[note], "ada")
	e.plugin("override stored --replicas 1 --for 1h")
	expect(e, "who overrode", e.tdset("stored").Annotations[note], "admin")
	e.apply(tdset("shown", shop+`defaultReplica: 0, suspend: true`))
	e.expectText("plan", e.plugin("plan shown"), "last changed by admin")

	// The API server now trusts only the new certificate.
	caBundle, err = testenv.WriteWebhookCertificate(certDir)
	e.must(err)
	e.kubectl("delete", "validatingwebhookconfiguration,mutatingwebhookconfiguration", e.namespace)
	invalid := tdset("new", shop+`defaultReplica: 1, timeZone: Nowhere`)
	eventually(e, "the webhooks are off", nil, func() error { return e.admit("schedule.rs", "tdsets", invalid) })
	e.callWebhooks(standby, caBundle)
	e.kubectl("delete", "tds", "stored")
	expect(e, "the standby's writes", standby.takeWrites(), "")

	standby.Kill()
	e.apply(invalid)
}
