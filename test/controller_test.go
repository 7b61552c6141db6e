package test

import (
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"schedule.rs/tdset-controller/internal/testenv"
)

// controller is a running tdset-controller and the proxy that it talks through.
type controller struct {
	*testenv.Process
	*proxy
	e *env
}

// startController runs a controller for the test's namespace, and waits until
// its caches are full.
func (e *env) startController(args ...string) *controller {
	e.Helper()
	return e.startThrough(e.newProxy(), args...)
}

// startEverywhere is startController for all namespaces.
func (e *env) startEverywhere(args ...string) *controller {
	e.Helper()
	p := e.newProxy()
	c := &controller{Process: e.launch(p.config(e.token("tdset-system", "tdset-controller")), args...), proxy: p, e: e}
	c.awaitLog("Caches are full")
	return c
}

func (e *env) startThrough(p *proxy, args ...string) *controller {
	e.Helper()
	config := p.config(e.token("tdset-system", "tdset-controller"))
	c := &controller{Process: e.launch(config, append(args, "--namespace", e.namespace)...), proxy: p, e: e}
	c.awaitLog("Caches are full")
	return c
}

func (e *env) token(namespace, account string) string {
	e.Helper()
	token, err := e.kube.CoreV1().ServiceAccounts(namespace).CreateToken(e.Context(), account, &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	e.must(err)
	return token.Status.Token
}

func (e *env) kubeconfig(config *rest.Config) string {
	e.Helper()
	path := filepath.Join(e.TempDir(), "kubeconfig")
	e.must(testenv.WriteKubeconfig(path, config))
	return path
}

func (e *env) launch(config *rest.Config, args ...string) *testenv.Process {
	e.Helper()
	return e.launchIn(nil, append([]string{"--kubeconfig", e.kubeconfig(config), "-v=4"}, args...)...)
}

// launchIn gives the program an empty home and no environment but environ.
func (e *env) launchIn(environ []string, args ...string) *testenv.Process {
	e.Helper()
	home := e.TempDir()
	cmd := exec.Command(filepath.Join(binaries, "tdset-controller"), append([]string{"--metrics-bind-address=0", "--health-probe-bind-address=0"}, args...)...)
	cmd.Env = append([]string{"HOME=" + home, "TZ=Asia/Tokyo", "GORACE=atexit_sleep_ms=0"}, environ...)
	process, err := testenv.StartProcess(cmd, filepath.Join(home, "log"))
	e.must(err)
	e.Cleanup(func() {
		process.Kill()
		log := process.Log()
		if strings.Contains(log, "DATA RACE") || strings.Contains(log, "panic") {
			e.Error("the controller raced or panicked")
		}
		if e.Failed() {
			e.Logf("the end of the controller's log:\n%s", log[max(0, len(log)-6000):])
		}
	})
	return process
}

func (e *env) exitCode(process *testenv.Process) int {
	e.Helper()
	select {
	case <-process.Exited():
	case <-time.After(patience):
		e.Fatal("the controller did not exit")
	}
	return process.Wait()
}

func (c *controller) awaitLog(text string) {
	c.e.Helper()
	eventually(c.e, "the log says "+text, true, func() bool {
		ended := c.Err()
		found := strings.Contains(c.Log(), text)
		if !found {
			c.e.must(ended)
		}
		return found
	})
}

// reconciles counts the finished reconciles of a TDSet, a Book, or a Workload such as "Deployment.apps/web".
func (c *controller) reconciles(kind, name string) int {
	queue := kind
	if kind == "Workload" {
		queue = "TDSet-workloads"
	}
	return strings.Count(c.Log(), fmt.Sprintf(`"Reconciled" kind=%q object="%s/%s" queue=%q`, kind, c.e.namespace, name, queue))
}

// reconcileAfter does something and waits for a reconcile to follow. That is
// how a test knows that the controller chose to write nothing.
func (c *controller) reconcileAfter(kind, name string, do func()) {
	c.e.Helper()
	before := c.reconciles(kind, name)
	do()
	eventually(c.e, "a reconcile of "+name, true, func() bool { return c.reconciles(kind, name) > before })
}

// touch changes a Deployment in a way that concerns no one, and waits for the
// reconcile of the named object.
func (c *controller) touch(deployment, kind, name string) {
	c.e.Helper()
	c.reconcileAfter(kind, name, func() {
		c.e.editDeployment(deployment, "test", fmt.Sprintf(`{metadata: {labels: {touched: "%d"}}}`, time.Now().UnixNano()))
	})
}

func (c *controller) awaitFirstReconcile(kind, name string) {
	c.e.Helper()
	eventually(c.e, "a reconcile of "+name, true, func() bool { return c.reconciles(kind, name) > 0 })
}

// address returns where the server of a flag listens.
func (c *controller) address(flag string) string {
	c.e.Helper()
	address, found := c.Address(flag)
	if !found {
		c.e.Fatalf("nothing listens for %s", flag)
	}
	return address
}

func (c *controller) get(flag, path string) (code int, body string) {
	c.e.Helper()
	response, err := http.Get("http://" + c.address(flag) + path)
	c.e.must(err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	c.e.must(err)
	return response.StatusCode, string(text)
}
