package test

import (
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

const metricsFlag = "--metrics-bind-address"

// awaitMetric waits until a series has a value, or with "" until it is absent.
func (c *controller) awaitMetric(series, want string) {
	c.e.Helper()
	eventually(c.e, series, want, func() string {
		_, metrics := c.get(metricsFlag, "/metrics")
		_, rest, _ := strings.Cut(metrics, "\n"+series+" ")
		value, _, _ := strings.Cut(rest, "\n")
		return value
	})
}

// endingWatchesCleanly makes a server that is killed look like one that shuts down. The proxy would reset the stream.
func endingWatchesCleanly(w http.ResponseWriter, r *http.Request, pass http.Handler) {
	defer func() { _ = recover() }()
	pass.ServeHTTP(w, r)
}

func TestARestoreOfEtcd(t *testing.T) {
	e := newBareEnv(t)
	p := e.newProxy()
	p.inject(endingWatchesCleanly)
	c := e.startThrough(p, metricsFlag+"=127.0.0.1:0")
	stale := fmt.Sprintf("tdset_caches_stale{namespace=%q}", e.namespace)
	e.apply(plainDeployment("web", 3), tdset("nights", target+`defaultReplica: 0`), tdset("shop", shop+`defaultReplica: 1`))
	e.awaitState(web, "0 own 3")
	e.awaitSize("shop", 1)
	backup := filepath.Join(t.TempDir(), "backup")
	e.must(e.cluster.BackUpEtcd(backup))

	// The caches come to hold what the backup lacks, at versions that it has not reached.
	moveOn := func() {
		e.createDeployments("later", 200, 1)
		e.kubectl("delete", "tds", "nights")
		e.editTDSet("shop", `defaultReplica: 5`)
		e.awaitState(web, "3")
		e.awaitSize("shop", 5)
	}
	expectToBeSeen := func() {
		e.editTDSet("nights", `defaultReplica: 2`)
		e.editTDSet("shop", `defaultReplica: 4`)
		e.awaitState(web, "2 own 3")
		e.awaitSize("shop", 4)
		c.awaitMetric(stale, "0")
	}

	t.Log("The controller is frozen throughout, and its watches end without an error.")
	moveOn()
	c.Signal(syscall.SIGSTOP)
	e.must(e.cluster.RestoreEtcd(t.Context(), backup))
	c.Signal(syscall.SIGCONT)
	expectToBeSeen()
	c.awaitLog("etcd seems to have been restored")

	t.Log("It is frozen until the versions are higher than its own, and a TDSet has another spec under the same generation.")
	moveOn()
	generation := e.tdset("shop").Generation
	c.Signal(syscall.SIGSTOP)
	e.must(e.cluster.RestoreEtcd(t.Context(), backup))
	for count := 10; e.tdset("shop").Generation < generation; count++ {
		e.editTDSet("shop", fmt.Sprint("defaultReplica: ", count))
	}
	e.createDeployments("other", 300, 1)
	e.cluster.KillAPIServer()
	e.must(e.cluster.StartAPIServer(t.Context()))
	c.Signal(syscall.SIGCONT)
	e.awaitSize("shop", int32(*e.tdset("shop").Spec.DefaultReplica))
	expectToBeSeen()

	t.Log("It sees the outage, but the new history has overtaken its versions before it is let back in.")
	moveOn()
	c.inject(unavailable)
	e.must(e.cluster.RestoreEtcd(t.Context(), backup))
	c.awaitMetric(stale, "1")
	c.awaitLog("503 Service Unavailable")
	e.createDeployments("other", 300, 1)
	c.inject(nil)
	expectToBeSeen()
}

func TestAListedNamespaceGoesAndReturns(t *testing.T) {
	e := newEnv(t)
	other := newEnvOn(t, shared)
	release := "tdset-controller-" + e.namespace
	install := []string{"upgrade", "--install", release, "../artifacts/chart", "--skip-crds", "--set", fmt.Sprintf("replicas=0,namespaces={%s,%s}", e.namespace, other.namespace)}
	e.helm("helm4", install...)
	start := func() *controller {
		p := e.newProxy()
		c := &controller{e: e, proxy: p, Process: e.launch(p.config(e.token(e.namespace, release)), append(e.container(release).Args[1:], metricsFlag+"=127.0.0.1:0")...)}
		c.awaitLog("Caches are full")
		return c
	}
	forbidden := fmt.Sprintf("tdset_namespace_forbidden{namespace=%q}", other.namespace)
	c := start()
	e.apply(plainDeployment("web", 3), tdset("nights", target+`defaultReplica: 0`))
	e.awaitState(web, "0 own 3")

	// An open watch outlasts its permission, until it is renewed.
	e.kubectl("delete", "namespace", other.namespace)
	c.server.CloseClientConnections()
	c.awaitMetric(forbidden, "1")

	c.Kill()
	c = start()
	c.awaitLog("A namespace is deleted or forbidden")
	c.awaitMetric(forbidden, "1")
	e.editTDSet("nights", `defaultReplica: null`)
	e.awaitState(web, "3")

	e.kubectl("create", "namespace", other.namespace)
	e.helm("helm4", install...)
	other.apply(plainDeployment("web", 2), tdset("nights", target+`defaultReplica: 0`))
	other.awaitState(web, "0 own 2")
	c.awaitMetric(forbidden, "")
}

func TestTroubleWithOneKindStopsNoScaling(t *testing.T) {
	e := newEnv(t)
	other := newEnvOn(t, shared)
	p := e.newProxy()
	var booksAreForbidden atomic.Bool
	p.inject(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		switch {
		case strings.HasSuffix(r.URL.Path, other.namespace+"/deployments"):
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, `{"kind":"DeploymentList","apiVersion":"apps/v1","items":[{"spec":7}]}`)
		case strings.HasSuffix(r.URL.Path, "/books") && booksAreForbidden.Load():
			refuse(w, apierrors.NewForbidden(schema.GroupResource{Resource: "books"}, "", errors.New("injected")))
		default:
			pass.ServeHTTP(w, r)
		}
	})
	c := e.startThrough(p, "--namespace", other.namespace, metricsFlag+"=127.0.0.1:0")
	c.awaitMetric(fmt.Sprintf("tdset_caches_stale{namespace=%q}", other.namespace), "1")
	e.apply(tdset("shop", shop+`defaultReplica: 1`))
	e.awaitSize("shop", 1)

	stale := fmt.Sprintf("tdset_caches_stale{namespace=%q}", e.namespace)
	booksAreForbidden.Store(true)
	c.server.CloseClientConnections()
	c.awaitMetric(stale, "1")
	e.editTDSet("shop", `defaultReplica: 2`)
	e.awaitSize("shop", 2)
	booksAreForbidden.Store(false)
	c.awaitMetric(stale, "0")
}
