package test

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"schedule.rs/tdset-controller/internal/testenv"
)

func (e *env) file(path string) string {
	e.Helper()
	text, err := os.ReadFile(path)
	e.must(err)
	return string(text)
}

func TestTheAlertsFireWhenTheyShould(t *testing.T) {
	e := newEnv(t)
	var rule struct{ Spec json.RawMessage }
	e.must(json.Unmarshal([]byte(e.objectsIn(e.chart("tdset-controller", "a", "--set", "monitoring.enabled=true"))["PrometheusRule/tdset-controller"]), &rule))
	expect(e, "the chart's rules look at other jobs", strings.Contains(string(rule.Spec), "job=~"), false)

	plain := e.file("../artifacts/chart/alerts.yaml")
	for source, rules := range map[string]string{"the rule file": plain, "the chart": string(rule.Spec)} {
		dir := t.TempDir()
		e.must(os.WriteFile(filepath.Join(dir, "rules.yaml"), []byte(rules), 0o600))
		e.must(os.WriteFile(filepath.Join(dir, "cases.yaml"), []byte(e.file("testdata/alerts.yaml")), 0o600))
		if out, err := exec.Command(prometheus["promtool"], "test", "rules", filepath.Join(dir, "cases.yaml")).CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", source, err, out)
		}
	}

	// Whoever is on call must find each alert, and each reason of a stall.
	page := e.file("../docs/on-call.md")
	for _, found := range regexp.MustCompile(`alert: (\w+)|\t\w+ += "(\w+)"`).FindAllStringSubmatch(plain+e.file("../internal/kube/status/stall.go"), -1) {
		if name := found[1] + found[2]; !strings.Contains(page, "`"+name+"`") {
			t.Errorf("docs/on-call.md lacks %s", name)
		}
	}
}

// startLogged runs a program until the test ends.
func (e *env) startLogged(cmd *exec.Cmd) *testenv.Process {
	e.Helper()
	process, err := testenv.StartProcess(cmd, filepath.Join(e.TempDir(), "log"))
	e.must(err)
	e.Cleanup(func() {
		process.Signal(syscall.SIGTERM)
		process.Wait()
	})
	return process
}

// awaitOutput returns the first group of a pattern, once the program has printed it.
func (e *env) awaitOutput(process *testenv.Process, pattern string) (group string) {
	e.Helper()
	eventually(e, "the output has "+pattern, true, func() bool {
		e.must(process.Err())
		found := regexp.MustCompile(pattern).FindStringSubmatch(process.Log())
		if found != nil {
			group = found[1]
		}
		return found != nil
	})
	return group
}

// unusedAddress is for an old Prometheus, which does not say which port it was given. The port
// is below those that the system hands out, so no other test can take it meanwhile.
func (e *env) unusedAddress() string {
	for port := 19090; port < 19190; port++ {
		if listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			defer listener.Close()
			return listener.Addr().String()
		}
	}
	e.Fatal("no port is free")
	return ""
}

// startPrometheus scrapes a target with the project's alerts loaded. It returns a function that adds up a query's answer.
func (e *env) startPrometheus(target string) (sum func(query string) float64) {
	e.Helper()
	dir := e.TempDir()
	e.must(os.WriteFile(filepath.Join(dir, "prometheus.yml"), fmt.Appendf(nil, `{global: {scrape_interval: 2s, evaluation_interval: 2s}, rule_files: [%q],
  scrape_configs: [{job_name: demo, honor_labels: true, static_configs: [{targets: [%q]}]}]}`, filepath.Join(testenv.Root(), "artifacts/chart/alerts.yaml"), target), 0o600))
	address := e.unusedAddress()
	cmd := exec.Command(prometheus["prometheus"], "--web.listen-address="+address, "--config.file="+filepath.Join(dir, "prometheus.yml"), "--storage.tsdb.path="+filepath.Join(dir, "data"))
	e.awaitOutput(e.startLogged(cmd), "(Server is ready)")

	return func(query string) (sum float64) {
		e.Helper()
		response, err := http.Get("http://" + address + "/api/v1/query?query=" + url.QueryEscape(query))
		e.must(err)
		defer response.Body.Close()
		var answer struct {
			Error string
			Data  struct {
				Result []struct{ Value [2]json.Number }
			}
		}
		if e.must(json.NewDecoder(response.Body).Decode(&answer)); answer.Error != "" {
			e.Fatalf("%s: %s", query, answer.Error)
		}
		for _, series := range answer.Data.Result {
			value, err := series.Value[1].Float64()
			e.must(err)
			sum += value
		}
		return sum
	}
}

func TestTheDemosFailedMorningIsExplainedChartedAndAlertedOn(t *testing.T) {
	e := newEnv(t)
	cmd := exec.Command(filepath.Join(binaries, "demo"), filepath.Join(binaries, "tdset-controller"))
	cmd.Env = append(os.Environ(), "DEMO_TROUBLE=1", "DEMO_SECONDS=")
	demo := e.startLogged(cmd)
	for _, step := range []string{"Installing the CRDs", "Starting tdset-controller"} {
		e.awaitOutput(demo, "("+step+")")
	}
	sum := e.startPrometheus(e.awaitOutput(demo, `curl http://(\S+)/metrics`))
	for _, step := range []string{"Putting it to sleep", "Waking it", "The morning has failed"} {
		e.awaitOutput(demo, "("+step+")")
	}

	kubeconfig := e.awaitOutput(demo, `KUBECONFIG="(\S+)"`)
	var screen string
	eventually(e, "only two have failed, and the rest has started", true, func() bool {
		screen = e.plugin("status nights -n staging --kubeconfig " + kubeconfig)
		return strings.Count(screen, "  failed to start") == 2 && strings.Count(screen, "has not started") == 2 && !strings.Contains(screen, "  starting") && !strings.Contains(screen, "  due")
	})
	t.Log("\n" + screen)
	e.expectText("the status", strings.Join(strings.Fields(screen), " "),
		"Stalled (PodsNotReady): Deployment mailer has not started", "exceeded quota: no-best-effort", "Deployment search has not started", "Unschedulable",
		"Deployment/prototype 1 1 0 not ready: pod prototype-", "Deployment/web 3 1 1 lowered", "Deployment/gateway HPA 2-10 1 (1-1) 1 lowered",
		"Deployment/legacy 0 0 0 turned off by its owner", "Deployment/worker - 2 2 left alone: its HPA belongs to ScaledObject worker",
		"left alone: it belongs to Book handbook", "left alone: TDSet reports scales it", "left alone: lowering it would delete its volumes", "left alone: it has the annotation",
		"PodDisruptionBudget web has minAvailable 2, and the rule override leaves 1 pod", "Pod/debug (1)", "DaemonSet/logs (1)", "Saved now: 20 pods, 4.75 CPU, 9.5 GiB")
	expect(e, "workloads", strings.Count(screen, "\n  Deployment/")+strings.Count(screen, "\n  StatefulSet/"), 30)
	rows := 0
	for line := range strings.Lines(screen) {
		rows += 1 + (len(line)-2)/120
	}
	expect(e, fmt.Sprintf("its %d rows fit a screen of 120 by 48", rows), rows <= 48, true)

	eventually(e, "the alerts that fire", "1 1", func() string {
		return fmt.Sprint(sum(`ALERTS{alertstate="firing"}`), sum(`ALERTS{alertstate="firing", alertname="TDSetMorningFailed", namespace="staging", name="nights"}`))
	})
	eventually(e, "the cores that staging saves", 5.75, func() float64 { return sum(`tdset_saved_cpu_cores{namespace="staging"}`) })

	var configMap corev1.ConfigMap
	e.must(json.Unmarshal([]byte(e.objectsIn(e.chart("tdset-controller", "a", "--set", "dashboard.enabled=true"))["ConfigMap/tdset-controller-dashboard"]), &configMap))
	expect(e, "the label for Grafana's sidecar", configMap.Labels["grafana_dashboard"], "1")
	var dashboard struct {
		Panels []struct {
			Title   string
			Targets []struct{ Expr string }
		}
	}
	e.must(json.Unmarshal([]byte(configMap.Data["tdset-controller.json"]), &dashboard))
	expect(e, "the dashboard has panels", len(dashboard.Panels) > 0, true)
	variables := strings.NewReplacer("$namespace", ".+", "$__range", "1h", "$__rate_interval", "10m")
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			// The demo has something of all that a panel shows, so even a fallback of 0 is wrong.
			eventually(e, panel.Title+" shows something: "+target.Expr, true, func() bool { return sum(variables.Replace(target.Expr)) > 0 })
		}
	}
}
