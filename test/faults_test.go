package test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var shortLease = []string{"--leader-elect", "--leader-elect-resource-namespace=tdset-system",
	"--leader-elect-lease-duration=6s", "--leader-elect-renew-deadline=4s", "--leader-elect-retry-period=500ms"}

// asleepUntilSoon has the TDSets shop and nights at zero, to wake at the instant returned.
func (e *env) asleepUntilSoon() time.Time {
	e.Helper()
	e.apply(plainDeployment("web", 3), tdset("shop", shop+`defaultReplica: 0`), tdset("nights", target+`defaultReplica: 0`))
	e.awaitSize("shop", 0)
	e.awaitState(web, "0 own 3")
	morning := soon()
	rule := fmt.Sprintf(`from: %q, to: "2999-01-01T00:00:00Z"`, stamp(morning))
	e.editTDSet("shop", `exceptions: [{replica: 2, `+rule+`}]`)
	e.editTDSet("nights", `exceptions: [{release: true, `+rule+`}]`)
	for _, name := range []string{"shop", "nights"} {
		eventually(e, name+" knows of the morning", true, func() bool {
			tds := e.tdset(name)
			return tds.Status.ObservedGeneration == tds.Generation
		})
	}
	return morning
}

func (e *env) awaitAwake() {
	e.Helper()
	e.awaitSize("shop", 2)
	e.awaitState(web, "3")
}

func (e *env) awaitTime(t time.Time) {
	e.Helper()
	eventually(e, "the boundary has passed", true, func() bool { return time.Now().After(t) })
}

func TestKilledAcrossABoundary(t *testing.T) {
	e := newEnv(t)
	c := e.startController()
	morning := e.asleepUntilSoon()
	c.Kill()
	e.awaitTime(morning)
	c = e.startController("--metrics-bind-address=127.0.0.1:0")
	e.awaitAwake()
	eventually(e, "both boundaries were measured", true, func() bool {
		_, metrics := c.get("--metrics-bind-address", "/metrics")
		return strings.Contains(metrics, "tdset_boundary_lateness_seconds_count 2\n")
	})
}

func TestTheAPIServerIsDownAcrossABoundary(t *testing.T) {
	e := newBareEnv(t)
	c := e.startController(shortLease...)
	morning := e.asleepUntilSoon()
	e.cluster.KillAPIServer()
	c.awaitLog("Lost the Lease")
	e.awaitTime(morning)
	e.must(e.cluster.StartAPIServer(t.Context()))
	e.awaitAwake()
}

func TestWatchesAreCutAndHistoryIsLost(t *testing.T) {
	e := newBareEnv(t)
	c := e.startController()
	e.apply(plainDeployment("web", 3), tdset("shop", shop+`defaultReplica: 1`), tdset("nights", target+`defaultReplica: 0`))
	e.awaitSize("shop", 1)
	e.awaitState(web, "0 own 3")

	c.inject(unavailable)
	c.server.CloseClientConnections()
	e.kubectl("delete", "deployment", "shop")
	e.kubectl("delete", "tds", "nights", "--wait=false")
	e.editTDSet("shop", `defaultReplica: 2`)
	// A new API server has no history, so it answers a resumed watch with 410 Gone.
	e.cluster.KillAPIServer()
	e.must(e.cluster.StartAPIServer(t.Context()))
	var relists atomic.Int32
	c.inject(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if query := r.URL.Query(); strings.HasSuffix(r.URL.Path, "/deployments") && r.Method == http.MethodGet && (!query.Has("watch") || query.Has("sendInitialEvents")) {
			relists.Add(1)
		}
		pass.ServeHTTP(w, r)
	})
	e.awaitAwake()
	expect(e, "Deployments were listed anew", relists.Load() > 0, true)
}

func TestEveryWriteMeetsEveryBadAnswer(t *testing.T) {
	e := newEnv(t)
	c := e.startController()
	var mu sync.Mutex
	attempts := map[string]int{}
	c.inject(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		request := summarize(r)
		if !isWrite(request) {
			pass.ServeHTTP(w, r)
			return
		}
		mu.Lock()
		attempts[request]++
		attempt := attempts[request]
		mu.Unlock()
		switch attempt % 5 {
		case 1:
			refuse(w, apierrors.NewConflict(schema.GroupResource{}, "it", errors.New("injected")))
		case 2:
			w.Header().Set("Retry-After", "1")
			refuse(w, apierrors.NewTooManyRequests("injected", 1))
		case 3:
			refuse(w, apierrors.NewInternalError(errors.New("injected")))
		case 4:
			pass.ServeHTTP(httptest.NewRecorder(), r)
			refuse(w, apierrors.NewInternalError(errors.New("stored, but injected")))
		default:
			slow, cancel := context.WithTimeout(r.Context(), 500*time.Millisecond)
			defer cancel()
			<-slow.Done()
			pass.ServeHTTP(w, r)
		}
	})
	e.asleepUntilSoon()
	e.awaitAwake()
	e.awaitTDSet("shop", "Reconciled")
}

func TestARequestThatIsNeverAnswered(t *testing.T) {
	e := newEnv(t)
	c := e.startController()
	var swallowed atomic.Bool
	c.inject(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if summarize(r) == "PATCH "+web && !swallowed.Swap(true) {
			<-r.Context().Done()
			return
		}
		pass.ServeHTTP(w, r)
	})
	e.apply(plainDeployment("web", 3), tdset("nights", target+`defaultReplica: 0`))
	e.awaitState(web, "0 own 3")
}

func TestALeaderFrozenPastItsLease(t *testing.T) {
	e := newEnv(t)
	first := e.startController(shortLease...)
	e.asleepUntilSoon()
	second := e.startController(shortLease...)
	first.Signal(syscall.SIGSTOP)
	e.awaitAwake()

	// Its alarms are overdue, so it would write the moment that it runs.
	first.take()
	losses := strings.Count(first.Log(), "Lost the Lease")
	first.Signal(syscall.SIGCONT)
	eventually(e, "it has lost the Lease", true, func() bool { return strings.Count(first.Log(), "Lost the Lease") > losses })
	expect(e, "its writes after the thaw", first.takeWrites(), "")

	second.Kill()
	e.editTDSet("shop", `exceptions: null, defaultReplica: 4`)
	e.awaitSize("shop", 4)
}

func TestANamespaceIsDeletedInMidWork(t *testing.T) {
	e := newEnv(t)
	doomed := newEnvOn(t, shared)
	c := e.startController("--namespace", doomed.namespace)
	var once sync.Once
	c.inject(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if summarize(r) == "POST deployments" {
			once.Do(func() {
				if _, err := doomed.tryKubectl("", "delete", "namespace", doomed.namespace, "--wait=false"); err != nil {
					t.Error(err)
				}
			})
		}
		pass.ServeHTTP(w, r)
	})
	doomed.apply(plainDeployment("web", 3), tdset("nights", `selector: {}, defaultReplica: 0`))
	doomed.awaitState(web, "0 own 3")
	doomed.apply(tdset("shop", shop+`service: {port: 80}, defaultReplica: 1`))
	awaitGone(e, e.kube.CoreV1().Namespaces().Get, doomed.namespace)
	e.apply(tdset("shop", shop+`defaultReplica: 2`))
	e.awaitSize("shop", 2)
}

func TestAConflictThatNeverEndsShowsInStatus(t *testing.T) {
	e := newEnv(t)
	c := e.startController()
	e.apply(plainDeployment("web", 3), tdset("nights", target+`defaultReplica: 0`), tdset("shop", shop+`defaultReplica: 0`))
	e.awaitTDSet("nights", "Reconciled")
	e.awaitTDSet("shop", "Reconciled")
	c.inject(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/scale") {
			refuse(w, apierrors.NewConflict(schema.GroupResource{}, "it", errors.New("injected")))
		} else {
			pass.ServeHTTP(w, r)
		}
	})
	for _, name := range []string{"nights", "shop"} {
		e.editTDSet(name, `defaultReplica: 1`)
		e.expectText("the message", e.awaitTDSet(name, "Retrying").Status.Conditions[0].Message, "injected")
	}
}
