package trace

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
)

func TestOffItAllocatesNothing(t *testing.T) {
	recorder = nil
	name, base := cache.NewObjectName("ns", "shop"), t.Context()
	if n := testing.AllocsPerRun(100, func() {
		Note(With(base, "TDSet", name), "worker", "text")
		Rang("TDSet", name)
		HeldBy(name, name)
		Wrote("1")
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestTheQueueIsObserved(t *testing.T) {
	r, name := Enable(), cache.NewObjectName("ns", "shop")
	q := NewQueue("TDSet", "queue", "test", workqueue.DefaultQueue[cache.ObjectName](), workqueue.DefaultTypedControllerRateLimiter[cache.ObjectName]())
	defer q.ShutDown()
	q.Add(name)
	q.AddAfter(name, 0)
	q.Get()
	q.Add(name)
	if got, want := r.Queues()[0], (QueueState{Name: "test", InWork: 1, Merged: 1}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	q.Done(name)
	steps := r.Steps(Key{"TDSet", name.String()})
	for i, want := range []string{"is queued", "merge", "took the key", "only marked", "is queued"} {
		if len(steps) != 5 || !strings.Contains(steps[i].Text, want) {
			t.Fatalf("step %d should say %q: %+v", i, want, steps)
		}
	}
}

func TestMemoryIsBoundedAndAFollowedKeyStays(t *testing.T) {
	r, followed := Enable(), Key{"TDSet", "ns/shop"}
	for range 2 * maxSteps {
		Rang(followed.Kind, cache.NewObjectName("ns", "shop"))
	}
	for i := range 3 * maxKeys {
		Rang("TDSet", cache.NewObjectName("ns", fmt.Sprint(i)))
		r.Steps(followed)
	}
	if steps := len(r.Steps(followed)); steps != maxSteps || r.steps.Len() != maxKeys {
		t.Errorf("%d steps and %d keys", steps, r.steps.Len())
	}
}

func TestAWorkloadsStepsGoToItsHolder(t *testing.T) {
	r, held, free := Enable(), cache.NewObjectName("ns", "web"), cache.NewObjectName("ns", "other")
	HeldBy(held, cache.NewObjectName("ns", "nights"))
	Rang(Workload, held)
	Rang(Workload, free)
	if steps := r.Steps(Key{"TDSet", "ns/nights"}); len(steps) != 1 || !strings.HasPrefix(steps[0].Text, "ns/web: ") || r.steps.Len() != 1 {
		t.Errorf("%d keys, and the holder has %+v", r.steps.Len(), steps)
	}
}
