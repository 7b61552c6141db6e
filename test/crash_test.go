package test

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A trial is one workload with its TDSets. In the phase under test the
// controller gets `allowed` writes to them, never hears the answer to the last,
// and then dies. Trials run side by side, so one restart serves them all.
type trial struct {
	number  int
	kind    string
	phase   string
	allowed int32
	// abandoned trials lose their TDSets before the restart, so that the release
	// starts from whatever the crash left.
	abandoned bool

	writing sync.Mutex
	// writes counts those that the server stored.
	writes atomic.Int32
	isCut  atomic.Bool
}

// mostWrites is more than any phase takes, which the test checks.
const mostWrites = 6

func (t *trial) name(role string) string { return fmt.Sprintf("%s-%d", role, t.number) }

func (t *trial) ref() string {
	if t.kind == "widget" {
		return "widgets/" + t.name("w")
	}
	return "deployments/" + t.name("w")
}

func (t *trial) state(e *env) string {
	if t.kind == "hpa" {
		return e.state(t.ref()) + ", " + e.state("horizontalpodautoscalers/"+t.name("w"))
	}
	return e.state(t.ref())
}

func (t *trial) await(e *env, plain, withHPA string) {
	e.Helper()
	if t.kind == "hpa" {
		plain = withHPA
	}
	eventually(e, fmt.Sprintf("%s cut after %d writes of %s", t.kind, t.allowed, t.phase), plain, func() string { return t.state(e) })
}

func (t *trial) createTDSet(e *env, role string, count int) {
	e.must(e.create("schedule.rs", "tdsets", tdset(t.name(role), fmt.Sprint(e.targeting(t.ref()), "defaultReplica: ", count))).Do(e.Context()).Error())
}

func (t *trial) deleteTDSets(e *env, roles ...string) {
	for _, role := range roles {
		if err := e.custom.ScheduleV1().TDSets(e.namespace).Delete(e.Context(), t.name(role), metav1.DeleteOptions{}); !apierrors.IsNotFound(err) {
			e.must(err)
		}
	}
}

// isThrough reports whether the controller has finished the phase.
func (t *trial) isThrough(e *env) bool {
	for _, role := range []string{"a", "b"} {
		tds, err := e.custom.ScheduleV1().TDSets(e.namespace).Get(e.Context(), t.name(role), metav1.GetOptions{})
		if err == nil && (tds.DeletionTimestamp != nil || tds.Status.ObservedGeneration != tds.Generation || stallMessage(tds.Status.Conditions) != "") {
			return false
		}
	}
	return true
}

func TestNoSizeIsLostWhereverTheControllerDies(t *testing.T) {
	e := newBareEnv(t)
	e.installWidgets()
	e.grantWidgets()
	var trials []*trial
	for _, kind := range []string{"plain", "hpa", "widget"} {
		for _, phase := range []string{"hold", "change", "hand-over", "release"} {
			for allowed := range int32(mostWrites + 1) {
				for _, abandoned := range []bool{false, true} {
					trials = append(trials, &trial{number: len(trials), kind: kind, phase: phase, allowed: allowed, abandoned: abandoned})
				}
			}
		}
	}

	c := e.startController()
	putToSleep(e, trials)
	cutWrites(c, trials)
	for _, t := range trials {
		switch t.phase {
		case "hold":
			t.createTDSet(e, "a", 5)
		case "change":
			e.editTDSet(t.name("a"), `defaultReplica: 5`)
		default:
			t.deleteTDSets(e, "a")
		}
	}
	for _, t := range trials {
		eventually(e, "the cut or the end of "+t.phase, true, func() bool { return t.isCut.Load() || t.isThrough(e) })
		if t.allowed == mostWrites && t.isCut.Load() {
			e.Errorf("%s of %s takes %d writes or more, so some gaps were not tried", t.phase, t.kind, mostWrites)
		}
	}
	c.Kill()

	for _, t := range trials {
		if t.abandoned {
			t.deleteTDSets(e, "a", "b")
		}
	}
	e.startController()
	for _, t := range trials {
		switch {
		case t.abandoned || t.phase == "release":
		case t.phase == "hold":
			t.await(e, "5 own 3", "3, 5-10 own 2-10")
		default:
			t.await(e, "5 own 3", "5 own 3, 5-10 own 2-10")
		}
		t.deleteTDSets(e, "a", "b")
	}
	eventually(e, "TDSets left", "", func() string { return e.kubectl("get", "tds", "-o", "name") })
	for _, t := range trials {
		// A workload that was woken keeps the size at which its HPA found it.
		if t.kind != "hpa" || t.phase == "hold" || t.phase == "release" || t.state(e) != "5, 2-10" {
			t.await(e, "3", "3, 2-10")
		}
	}
}

// putToSleep makes the workloads and, for all phases but the first, holds and parks them.
func putToSleep(e *env, trials []*trial) {
	var later []*trial
	for _, t := range trials {
		if t.kind == "widget" {
			e.put(t.ref(), "helm", e.widget(t.name("w"), 3))
		} else {
			e.put(t.ref(), "helm", plainDeployment(t.name("w"), 3))
		}
		if t.kind == "hpa" {
			e.put("horizontalpodautoscalers/"+t.name("w"), "helm", hpa(t.name("w"), "", 2, 10))
		}
		if t.phase != "hold" {
			later = append(later, t)
		}
	}
	for _, t := range later {
		t.createTDSet(e, "a", 4)
	}
	for _, t := range later {
		t.await(e, "4 own 3", "3, 4-10 own 2-10")
		e.editTDSet(t.name("a"), `defaultReplica: 0`)
		if t.phase == "hand-over" {
			t.createTDSet(e, "b", 5)
		}
	}
	for _, t := range later {
		t.await(e, "0 own 3", "0 own 3, 4-10 own 2-10")
		if t.phase == "hand-over" {
			e.awaitTDSet(t.name("b"), "Conflict")
		}
	}
}

func cutWrites(c *controller, trials []*trial) {
	// Only what changes a size, a record or a finalizer is a write that counts.
	counted := regexp.MustCompile(`^(?:PATCH|PUT) \w+/[abw]-(\d+)(/scale)?$`)
	c.inject(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		found := counted.FindStringSubmatch(summarize(r))
		if found == nil {
			pass.ServeHTTP(w, r)
			return
		}
		number, _ := strconv.Atoi(found[1])
		t := trials[number]
		// One at a time, or two writes could both be the last that is allowed.
		t.writing.Lock()
		defer t.writing.Unlock()
		if t.writes.Load() >= t.allowed {
			t.isCut.Store(true)
			refuse(w, apierrors.NewInternalError(errors.New("cut")))
			return
		}
		answer := httptest.NewRecorder()
		pass.ServeHTTP(answer, r)
		// A write that the server refuses, as for a stale resourceVersion, leaves no new state to die in.
		if answer.Code < http.StatusMultipleChoices && t.writes.Add(1) == t.allowed {
			t.isCut.Store(true)
			refuse(w, apierrors.NewInternalError(errors.New("cut")))
			return
		}
		maps.Copy(w.Header(), answer.Header())
		w.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(w)
	})
}
