package test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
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
	e.expectText("what the alerts use", metrics, slices.DeleteFunc(regexp.MustCompile(`(tdset|process)_\w+`).FindAllString(string(alerts), -1), func(name string) bool {
		// Other tests have a morning that fails, a namespace that goes, and ClusterTDSets.
		return name == "tdset_start_failed" || name == "tdset_namespace_forbidden" || name == "tdset_cluster_stalled"
	})...)

	c.Kill()
	c = e.startController("--logging-format=json")
	c.awaitLog(`"object":"` + e.namespace + `/shop"`)
	c.Kill()
	for line := range strings.Lines(c.Log()) {
		expect(e, "is JSON: "+line, json.Valid([]byte(line)), true)
	}
}

func TestWatchesThatFailAreCounted(t *testing.T) {
	e := newEnv(t)
	c := e.startController("--metrics-bind-address=127.0.0.1:0")
	count := func() (n int) {
		_, metrics := c.get("--metrics-bind-address", "/metrics")
		_, value, _ := strings.Cut(metrics, "\ntdset_watch_errors_total ")
		_, err := fmt.Sscan(value, &n)
		e.must(err)
		return n
	}
	expect(e, "errors while all is well", count(), 0)

	for name, answer := range map[string]func(http.ResponseWriter){
		"a lost right": func(w http.ResponseWriter) {
			refuse(w, apierrors.NewForbidden(appsv1.Resource("deployments"), "", errors.New("injected")))
		},
		"a kind that is gone": func(w http.ResponseWriter) { refuse(w, apierrors.NewNotFound(appsv1.Resource("deployments"), "")) },
		"an outage":           func(w http.ResponseWriter) { refuse(w, apierrors.NewServiceUnavailable("injected")) },
		"an object that does not decode": func(w http.ResponseWriter) {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, `{"kind":"DeploymentList","apiVersion":"apps/v1","items":[{"spec":7}]}`)
		},
	} {
		c.Kill()
		c = e.startController("--metrics-bind-address=127.0.0.1:0")
		c.inject(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
			if strings.HasSuffix(r.URL.Path, "/deployments") {
				answer(w)
			} else {
				pass.ServeHTTP(w, r)
			}
		})
		c.server.CloseClientConnections()
		eventually(e, "the count rises after "+name, true, func() bool { return count() > 0 })
		seen := count()
		eventually(e, "and keeps rising after "+name, true, func() bool { return count() > seen })
	}
}
