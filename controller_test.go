package main

// These tests run the loop inside the test, because they need what the binary
// does not offer: a clock to step, and another reconciler.

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/app/clients"
	"schedule.rs/tdset-controller/internal/app/options"
	"schedule.rs/tdset-controller/internal/app/scopes"
	"schedule.rs/tdset-controller/internal/kube/status"
	"schedule.rs/tdset-controller/internal/scaling"
	"schedule.rs/tdset-controller/internal/testenv"
)

var local *testenv.Cluster

func TestMain(m *testing.M) {
	if err := setUpAndRun(context.Background(), m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func setUpAndRun(ctx context.Context, m *testing.M) error {
	programs, err := testenv.FindPrograms(ctx, os.Stderr)
	if err != nil {
		return err
	}
	if local, err = testenv.Start(ctx, programs); err != nil {
		return err
	}
	defer local.Stop()
	if err := local.Install(ctx); err != nil {
		return err
	}
	m.Run()
	return nil
}

// loop is the controllers of one namespace, on a wall clock that can be set.
type loop struct {
	*testing.T
	namespace string
	*controllers
	offset atomic.Int64
}

func newLoop(t *testing.T) *loop {
	t.Parallel()
	l := &loop{T: t}
	namespace, err := local.Kube.CoreV1().Namespaces().Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "test-"}}, metav1.CreateOptions{})
	l.must(err)
	l.namespace = namespace.Name
	cluster, err := clients.New(clients.Options{Kubeconfig: local.Kubeconfig}, scaling.Table{})
	l.must(err)
	s, err := scopes.Start(t.Context(), cluster, l.namespace, options.Options{Finalizer: true})
	l.must(err)
	l.controllers, err = newControllers(t.Context(), s, func() time.Time { return time.Now().Add(time.Duration(l.offset.Load())) })
	l.must(err)
	return l
}

func (l *loop) must(err error) {
	l.Helper()
	if err != nil {
		l.Fatal(err)
	}
}

func (l *loop) start() {
	var running sync.WaitGroup
	l.Cleanup(running.Wait)
	running.Go(func() { l.run(l.Context(), l.Context(), 1) })
}

func (l *loop) setClock(hour int) {
	l.offset.Store(int64(time.Until(time.Date(2027, 3, 1, hour, 0, 0, 0, time.UTC))))
}

func (l *loop) kubectl(stdin string, args ...string) {
	l.Helper()
	_, err := local.Kubectl(l.Context(), stdin, append(args, "--namespace", l.namespace)...)
	l.must(err)
}

func (l *loop) applyTDSet(name, schedule string) {
	l.Helper()
	l.kubectl(fmt.Sprintf("apiVersion: schedule.rs/v1\nkind: TDSet\nmetadata: {name: %s}\nspec: {container: {image: shop, port: 80}, %s}", name, schedule), "apply", "-f", "-")
}

func (l *loop) awaitSize(name string, want int32) {
	l.Helper()
	l.await("deployment/"+name, "{.spec.replicas}", fmt.Sprint(want))
}

func (l *loop) await(object, field, want string) {
	l.Helper()
	var got string
	err := wait.PollUntilContextTimeout(l.Context(), 500*time.Millisecond, 2*time.Minute, true, func(ctx context.Context) (bool, error) {
		got, _ = local.Kubectl(ctx, "", "get", object, "--namespace", l.namespace, "-o", "jsonpath="+field)
		return got == want, nil
	})
	if err != nil {
		l.Fatalf("%s has %s, want %s", object, got, want)
	}
}

func TestADayOfThePublishedExample(t *testing.T) {
	l := newLoop(t)
	example, err := os.ReadFile("artifacts/examples/office-hours.yaml")
	l.must(err)
	l.kubectl(strings.Replace(string(example), "namespace: temp", "", 1), "apply", "-f", "-")
	l.setClock(0)
	l.start()
	for _, step := range []struct {
		hour int
		want int32
	}{{0, 3}, {1, 2}, {7, 3}, {9, 5}, {17, 3}, {19, 2}} {
		l.setClock(step.hour)
		l.awaitSize("tdset-hello-world", step.want)
	}
}

func TestAStepOfTheClockEitherWay(t *testing.T) {
	l := newLoop(t)
	l.setClock(8)
	l.applyTDSet("shop", `defaultReplica: 1, schedulingConfig: [{startTime: 9, endTime: 17, replica: 5}]`)
	l.start()
	l.awaitSize("shop", 1)
	l.setClock(12)
	l.awaitSize("shop", 5)
	l.setClock(8)
	l.awaitSize("shop", 1)
}

func TestAPanicStopsNeitherOthersNorRetries(t *testing.T) {
	l := newLoop(t)
	var cured atomic.Bool
	reconcile := l.tdsets.reconcile
	l.tdsets.reconcile = func(ctx context.Context, key cache.ObjectName, now time.Time) (time.Time, error) {
		if key.Name == "bad" && !cured.Load() {
			panic("a bug")
		}
		return reconcile(ctx, key, now)
	}
	l.applyTDSet("bad", `defaultReplica: 2`)
	l.start()
	l.applyTDSet("good", `defaultReplica: 3`)
	l.awaitSize("good", 3)
	cured.Store(true)
	l.awaitSize("bad", 2)
}

func TestScalingGoesBeforeReportsButDoesNotStarveThem(t *testing.T) {
	const workers = 2
	for _, c := range []struct{ keys, earlyReports int }{{keys: 100, earlyReports: 0}, {keys: 1000, earlyReports: workers}} {
		// The bubble's clock makes that half a second of scaling, or five.
		synctest.Test(t, func(t *testing.T) {
			writes := make(chan string, 2*c.keys)
			reports := newController(reportsQueue, "", func(context.Context, cache.ObjectName, time.Time) (time.Time, error) {
				writes <- "status"
				return time.Time{}, nil
			}, time.Now)
			scaler := newController(tdsetsQueue, "", func(_ context.Context, key cache.ObjectName, _ time.Time) (time.Time, error) {
				time.Sleep(10 * time.Millisecond)
				writes <- "scale"
				reports.queue.Add(key)
				return time.Time{}, nil
			}, time.Now)
			reports.giveWayWhile = func() bool { return scaler.queue.Len() > 0 }
			for i := range c.keys {
				scaler.queue.Add(cache.NewObjectName("ns", fmt.Sprint(i)))
			}
			go scaler.run(t.Context(), t.Context(), workers)
			go reports.run(t.Context(), t.Context(), workers)

			counts := map[string]int{}
			for counts["scale"] < c.keys-workers {
				counts[<-writes]++
			}
			if counts["status"] != c.earlyReports {
				t.Errorf("%d reports went while some of %d keys waited, want %d", counts["status"], c.keys, c.earlyReports)
			}
			for counts["status"] < c.keys {
				counts[<-writes]++
			}
		})
	}
}

// The bubble's clock is exact, so these are the loop's own delays and not the machine's.
func TestHangingReconcilesDelayOthersByLittle(t *testing.T) {
	for _, c := range []struct {
		hanging   int
		namespace string
		late      time.Duration
	}{{48, "other", 600 * time.Millisecond}, {64, "team", 800 * time.Millisecond}, {5000, "other", 1400 * time.Millisecond}} {
		synctest.Test(t, func(t *testing.T) {
			var open atomic.Int32
			reached, started := make(chan time.Time), time.Now()
			loop := newController(tdsetsQueue, "", func(ctx context.Context, key cache.ObjectName, now time.Time) (time.Time, error) {
				if key.Name == "healthy" {
					reached <- now
				} else {
					open.Add(1)
					<-ctx.Done()
				}
				return time.Time{}, nil
			}, time.Now)
			for i := range c.hanging {
				loop.queue.Add(cache.NewObjectName("team", fmt.Sprint(i)))
			}
			loop.queue.Add(cache.NewObjectName(c.namespace, "healthy"))
			go loop.run(t.Context(), t.Context(), 16)
			late := (<-reached).Sub(started)
			time.Sleep(10 * time.Second)
			if late > c.late || open.Load() > 116 {
				t.Errorf("behind %d that hang, a key was %v late, and %d requests were open", c.hanging, late, open.Load())
			}
		})
	}
}

func TestASlowServerGetsALimitedNumberOfRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var open atomic.Int32
		loop := newController(tdsetsQueue, "", func(ctx context.Context, _ cache.ObjectName, _ time.Time) (time.Time, error) {
			open.Add(1)
			<-ctx.Done()
			return time.Time{}, nil
		}, time.Now)
		for i := range 1000 {
			loop.queue.Add(cache.NewObjectName(fmt.Sprint("team-", i), "shop"))
		}
		go loop.run(t.Context(), t.Context(), 16)
		time.Sleep(time.Minute)
		if open.Load() != 316 {
			t.Errorf("%d requests are open", open.Load())
		}
	})
}

func TestNothingRetriesAThrottledKeySooner(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tries := make(chan time.Time)
		loop := newController(tdsetsQueue, "", func(_ context.Context, _ cache.ObjectName, now time.Time) (time.Time, error) {
			tries <- now
			return now.Add(time.Second), status.Refusal("scale", apierrors.NewTooManyRequests("wait", 32))
		}, time.Now)
		go loop.run(t.Context(), t.Context(), 2)
		key := cache.NewObjectName("ns", "shop")
		loop.queue.Add(key)
		first := <-tries
		loop.addUrgent(key)
		if waited := (<-tries).Sub(first); waited != 32*time.Second {
			t.Errorf("the next try came after %v", waited)
		}
	})
}

// Each recipe runs on a real API server, with the clock set to the times that
// its comment speaks of. The Deployment web has two replicas of its own.
func TestRecipes(t *testing.T) {
	const hpa = "{.spec.minReplicas}-{.spec.maxReplicas}"
	for file, c := range map[string]struct {
		object, field string
		steps         []string
	}{
		"nights-and-weekends": {"deployment/web", "{.spec.replicas}", []string{"2027-03-05T19:00:00Z 0", "2027-03-08T06:00:00Z 2", "2027-03-13T12:00:00Z 0"}},
		"whole-namespace":     {"deployment/web", "{.spec.replicas}", []string{"2127-03-03T05:00:00Z 0", "2127-03-03T06:50:00Z 2", "2127-03-03T18:00:00Z 1", "2127-03-03T21:00:00Z 0"}},
		"morning-peak":        {"hpa/web", hpa, []string{"2027-03-01T05:00:00Z 1-4", "2027-03-01T12:50:00Z 10-20", "2027-03-01T13:00:00Z 10-40", "2027-03-01T16:00:00Z 3-20"}},
		"sale":                {"deployment/web", "{.spec.replicas}", []string{"2027-11-26T05:52:00Z 10", "2027-11-26T06:00:00Z 30", "2027-11-29T12:00:00Z 25"}},
		"holidays":            {"deployment/web", "{.spec.replicas}", []string{"2027-03-29T10:00:00Z 1", "2027-03-30T10:00:00Z 4", "2027-12-28T10:00:00Z 1"}},
		"gitops":              {"deployment/api", "{.spec.replicas}", []string{"2027-03-01T06:00:00Z 4", "2027-03-01T22:00:00Z 2"}},
	} {
		t.Run(file, func(t *testing.T) {
			l := newLoop(t)
			l.kubectl("", "create", "deployment", "web", "--image=web", "--replicas=2")
			if c.field == hpa {
				l.kubectl("", "autoscale", "deployment", "web", "--min=2", "--max=20")
			}
			l.start()
			for _, step := range c.steps {
				instant, want, _ := strings.Cut(step, " ")
				at, err := time.Parse(time.RFC3339, instant)
				l.must(err)
				l.offset.Store(int64(time.Until(at)))
				// A sync in between must change nothing.
				l.kubectl("", "apply", "--server-side", "-f", "artifacts/examples/"+file+".yaml")
				l.await(c.object, c.field, want)
			}
		})
	}
}
