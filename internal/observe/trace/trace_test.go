package trace

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
)

func TestOffItAllocatesNothing(t *testing.T) {
	recorder = nil
	name, base := cache.NewObjectName("ns", "shop"), t.Context()
	if n := testing.AllocsPerRun(100, func() {
		Note(With(base, "TDSet", mainQueue, name), "worker", "text")
		Rang("TDSet", mainQueue, name)
		Handled("TDSet", name, Event{Change: "added"}, "its name")
		HandedOn(base, name)
		HeldBy(base, name)
		Scaled(base, func() Change { return Change{Text: name.String()} })
		Wrote("1")
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestTheQueueIsObserved(t *testing.T) {
	r, name := Enable(), cache.NewObjectName("ns", "shop")
	q := NewQueue("TDSet", "queue", "test", workqueue.DefaultQueue[cache.ObjectName](), workqueue.DefaultTypedControllerRateLimiter[cache.ObjectName]())
	defer q.ShutDown()
	r.historyOf(Key{"TDSet", name.String()}, true)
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
	for i := range 2 * maxSteps {
		Handled(followed.Kind, cache.NewObjectName("ns", "shop"), Event{Change: "deleted", Obj: &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint(i)}}}, "its owner")
	}
	for i := range 3 * maxKeys {
		Rang("TDSet", mainQueue, cache.NewObjectName("ns", fmt.Sprint(i)))
		r.Steps(followed)
	}
	if steps := len(r.Steps(followed)); steps != maxSteps || len(r.Known()) != maxKeys {
		t.Errorf("%d steps and %d keys", steps, len(r.Known()))
	}
	if h := r.History(followed); len(h.Stories) != maxStories || h.IsWhole {
		t.Errorf("%d stories, and whole: %t", len(h.Stories), h.IsWhole)
	}
}

func TestAWorkloadsStepsGoToItsHolder(t *testing.T) {
	r, held, free := Enable(), cache.NewObjectName("ns", "web"), cache.NewObjectName("ns", "other")
	HeldBy(With(t.Context(), Workload, mainQueue, held), cache.NewObjectName("ns", "nights"))
	Rang(Workload, mainQueue, held)
	Rang(Workload, mainQueue, free)
	if steps := r.Steps(Key{"TDSet", "ns/nights"}); len(steps) != 1 || !strings.HasPrefix(steps[0].Text, "ns/web: ") || len(r.Known()) != 1 {
		t.Errorf("%d keys, and the holder has %+v", len(r.Known()), steps)
	}
}

func TestAnEchoThatOvertakesItsAnswerIsNoCause(t *testing.T) {
	r, name := Enable(), cache.NewObjectName("ns", "shop")
	edit := func(version string) {
		Handled("TDSet", name, Event{Change: "updated", Old: &corev1.Service{}, Obj: &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: version, ResourceVersion: version}}}, "its owner")
	}
	edit("theirs")
	With(t.Context(), "TDSet", mainQueue, name)
	edit("ours")
	Wrote("ours")
	Scaled(With(t.Context(), "TDSet", mainQueue, name), func() Change { return Change{Workload: "ns/web", TDSet: name.String()} })

	key := Key{"TDSet", name.String()}
	changes, _ := r.Changes(key, 1)
	if stories := r.History(key).Stories; len(stories) != 1 || stories[0].Counts["size"] != 1 || changes[0].Cause != "Service theirs was edited" {
		t.Errorf("the stories are %+v, and the change is %+v", stories, changes)
	}
}

func TestABusyWorkloadPushesOutOnlyItsOwnChanges(t *testing.T) {
	log := Enable().changes
	log.add(Change{Workload: "quiet"})
	for range 2 * maxChangesOfAnyOne {
		log.add(Change{Workload: "busy"})
	}
	if len(log.byWorkload["busy"]) != maxChangesOfAnyOne || len(log.byWorkload["quiet"]) != 1 {
		t.Errorf("%d changes in all", log.total)
	}
	for i := range maxChanges {
		log.add(Change{Workload: fmt.Sprint(i), At: time.Unix(int64(i), 0)})
	}
	if log.total > maxChanges || len(log.byWorkload) != log.total || log.byWorkload[fmt.Sprint(maxChanges-1)] == nil {
		t.Errorf("%d changes of %d workloads", log.total, len(log.byWorkload))
	}
}
