package test

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestMetricsAndJSONLogs(t *testing.T) {
	e := newEnv(t)
	c := e.startController("--metrics-bind-address=127.0.0.1:0")
	c.inject(failing("PATCH " + web))
	e.apply(tdset("shop", shop+`defaultReplica: 1, override: {replica: 2, until: "2999-01-01T00:00:00Z"}`), tdset("bad", shop+`defaultReplica: 1, timeZone: Nowhere`),
		plainDeployment("web", 1), tdset("failing", target+`defaultReplica: 0`))
	var metrics string
	for _, line := range []string{
		`tdset_desired_replicas{name="shop",namespace=%q} 2`, `tdset_ready_replicas{name="shop",namespace=%q} 2`,
		`tdset_override_active{name="shop",namespace=%q} 1`, `tdset_stalled{name="bad",namespace=%q,reason="InvalidSchedule"} 1`,
		`tdset_retrying{name="failing",namespace=%q} 1`, `workqueue_adds_total{name="TDSet/%s"}`,
	} {
		eventually(e, line, true, func() bool {
			_, metrics = c.get("--metrics-bind-address", "/metrics")
			return strings.Contains(metrics, fmt.Sprintf(line, e.namespace))
		})
	}
	e.expectText("the metrics", metrics, `rest_client_requests_total{code="201",method="POST"}`, `tdset_reconcile_duration_seconds_count{kind="TDSet",result="retry"}`)
	alerts, err := os.ReadFile("../artifacts/chart/alerts.yaml")
	e.must(err)
	e.expectText("what the alerts use", metrics, regexp.MustCompile(`tdset_\w+`).FindAllString(string(alerts), -1)...)

	c.Kill()
	c = e.startController("--logging-format=json")
	c.awaitLog(`"object":"` + e.namespace + `/shop"`)
	c.Kill()
	for line := range strings.Lines(c.Log()) {
		expect(e, "is JSON: "+line, json.Valid([]byte(line)), true)
	}
}
