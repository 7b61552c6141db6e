package test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"k8s.io/client-go/rest"

	"schedule.rs/tdset-controller/internal/testenv"
)

func (e *env) expectOneMessage(process *testenv.Process, parts ...string) {
	e.Helper()
	expect(e, "the exit code", e.exitCode(process), 1)
	expect(e, "lines printed", strings.Count(process.Log(), "\n"), 1)
	e.expectText("the message", process.Log(), parts...)
}

func closedServer() *rest.Config {
	server := httptest.NewServer(nil)
	server.Close()
	return &rest.Config{Host: server.URL}
}

func TestAFailedStartNamesTheCure(t *testing.T) {
	e := newEnv(t)
	e.kubectl("create", "serviceaccount", "powerless")
	powerless := e.kubeconfig(e.newProxy().config(e.token(e.namespace, "powerless")))
	e.expectOneMessage(e.launchIn(nil), "no cluster is configured", "--kubeconfig")
	e.expectOneMessage(e.launchIn(nil, "--kubeconfig", "missing.yaml"), "missing.yaml")
	e.expectOneMessage(e.launchIn(nil, "--kubeconfig", powerless, "--context", "typo"), "typo")
	e.expectOneMessage(e.launchIn(nil, "--kubeconfig", e.kubeconfig(closedServer())), "cannot reach the API server", "check that the cluster is up")
	e.expectOneMessage(e.launchIn(nil, "--kubeconfig", e.kubeconfig(e.newProxy().config("expired"))), "log in again")
	e.expectOneMessage(e.launchIn(nil, "--kubeconfig", powerless), "cannot list", "rbac.yaml")

	silent := e.newProxy()
	silent.inject(func(_ http.ResponseWriter, r *http.Request, _ http.Handler) { <-r.Context().Done() })
	e.expectOneMessage(e.launchIn(nil, "--kubeconfig", e.kubeconfig(silent.config("token"))), "cannot reach the API server")
}

func TestTheFlagBeatsTheEnvironmentWhichBeatsHome(t *testing.T) {
	e := newEnv(t)
	flag, variable, home := closedServer(), closedServer(), closedServer()
	dir := t.TempDir()
	e.must(os.Mkdir(filepath.Join(dir, ".kube"), 0o700))
	e.must(testenv.WriteKubeconfig(filepath.Join(dir, ".kube", "config"), home))
	environ := []string{"HOME=" + dir, "KUBECONFIG=" + e.kubeconfig(variable)}
	e.expectOneMessage(e.launchIn(environ, "-kubeconfig", e.kubeconfig(flag)), flag.Host)
	e.expectOneMessage(e.launchIn(environ), variable.Host)
	e.expectOneMessage(e.launchIn(environ[:1]), home.Host)
}

func TestProbes(t *testing.T) {
	e := newEnv(t)
	p, release := e.newProxy(), make(chan struct{})
	p.inject(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		<-release
		pass.ServeHTTP(w, r)
	})
	const probes, metrics = "--health-probe-bind-address", "--metrics-bind-address"
	c := &controller{e: e, Process: e.launch(p.config(e.cluster.Config.BearerToken), "--namespace", e.namespace, probes+"=127.0.0.1:0", metrics+"=127.0.0.1:0")}
	code := func(flag, path string) int {
		code, _ := c.get(flag, path)
		return code
	}
	c.awaitLog(metrics)
	expect(e, "/healthz", code(probes, "/healthz"), http.StatusOK)
	expect(e, "/readyz with empty caches", code(probes, "/readyz"), http.StatusServiceUnavailable)
	close(release)
	eventually(e, "/readyz", http.StatusOK, func() int { return code(probes, "/readyz") })
	expect(e, "/metrics", code(metrics, "/metrics"), http.StatusOK)
}

func TestSIGTERMFinishesTheWorkInHand(t *testing.T) {
	e := newEnv(t)
	c := e.startController()
	c.inject(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if summarize(r) == "POST deployments" {
			c.Signal(syscall.SIGTERM)
		}
		pass.ServeHTTP(w, r)
	})
	e.apply(tdset("shop", shop+`service: {port: 80}, defaultReplica: 1`))
	expect(e, "the exit code", e.exitCode(c.Process), 0)
	expect(e, "writes", c.takeWrites(), "POST deployments, POST services, POST events, POST events, PUT tdsets/shop/status")
}

func TestAStandbyTakesOver(t *testing.T) {
	e := newEnv(t)
	// With so long a Lease, only a release lets the standby in.
	flags := []string{"--leader-elect", "--leader-elect-resource-namespace=tdset-system", "--leader-elect-lease-duration=1h"}
	leader := e.startController(flags...)
	e.apply(tdset("shop", shop+`defaultReplica: 1`))
	e.awaitTDSet("shop", "Reconciled")
	standby := e.startController(flags...)
	e.editTDSet("shop", `defaultReplica: 2`)
	e.awaitTDSet("shop", "Reconciled")
	expect(e, "the standby's writes", standby.takeWrites(), "")
	shard := newEnvOn(t, shared)
	shard.startController(flags...)
	shard.apply(tdset("shop", shop+`defaultReplica: 1`))
	shard.awaitSize("shop", 1)

	leader.Signal(syscall.SIGTERM)
	expect(e, "the exit code", e.exitCode(leader.Process), 0)
	e.editTDSet("shop", `defaultReplica: 3`)
	e.awaitSize("shop", 3)
	expect(e, "the standby filled its caches anew", strings.Contains(fmt.Sprint(standby.take()), "WATCH deployments"), false)
}
