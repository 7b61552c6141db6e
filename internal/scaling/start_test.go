package scaling

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

func ownSize(p *Policy) { p.Released = true }

// pods sets how many pods the workload has, and how many are ready.
func pods(all, ready int32) func(*Object) { return func(o *Object) { o.Pods, o.Ready = all, ready } }

func overQuota(o *Object)          { o.Pods, o.Ready, o.ReplicaFailure = 0, 0, "exceeded quota" }
func asItIs(*Object)               {}
func was(h Health) func(o *Object) { return func(o *Object) { o.marks.note.Before = h } }

var (
	healthy  = Health{}
	unready  = Health{Trouble: podsNotReady}
	twoReady = Health{Trouble: podsNotReady, Ready: 2}
	failing  = Health{Trouble: cannotCreatePods}
)

func describeStart(plan Plan, now time.Time) string {
	switch progress := plan.Starting; {
	case progress == nil:
		return "none"
	case progress.HasFailed(now):
		return "failed"
	case progress.AwaitsReadyPods():
		return "awaits readiness"
	}
	return "awaits pods"
}

func TestTheRecordSaysHowTheWorkloadWasDoing(t *testing.T) {
	for name, c := range map[string]struct {
		workload string
		edit     func(*Object)
		want     Health
	}{
		"ready":                          {"3", asItIs, healthy},
		"one pod short":                  {"3", pods(3, 2), twoReady},
		"over its quota":                 {"3", overQuota, failing},
		"broken at the count of the day": {"5 own 3 wrote 5", pods(5, 0), unready},
		"mended since the last night":    {"5 own 3 wrote 5", was(failing), healthy},
		"deployed while it sleeps":       {"3 own 3 wrote 0 helm", pods(3, 0), healthy},
	} {
		s := snapshot(c.workload, "", count(0))
		c.edit(s.Workload)
		write := Decide(s, midnight).Writes[0]
		if write.Record.Before != c.want || !write.Patch {
			t.Errorf("%s: the record says %+v, and is written first: %t", name, write.Record.Before, write.Patch)
		}
	}
}

// Each row wakes a workload at midnight, and then looks at it once more.
func TestAStartIsTracked(t *testing.T) {
	for name, c := range map[string]struct {
		before Health
		then   func(*Object)
		after  time.Duration
		want   string
	}{
		"its pods are on their way":        {healthy, pods(3, 2), 9 * time.Minute, "awaits readiness"},
		"they are ready":                   {healthy, pods(3, 3), time.Minute, "none"},
		"they take too long":               {healthy, pods(3, 2), 10 * time.Minute, "failed"},
		"they cannot be created":           {healthy, overQuota, time.Second, "failed"},
		"status is from before the night":  {healthy, func(o *Object) { o.StatusLags = true }, time.Second, "awaits readiness"},
		"its owner turns it off":           {healthy, func(o *Object) { o.Size.Min, o.Ready = 0, 0 }, time.Hour, "none"},
		"unready before, and again":        {unready, pods(3, 0), time.Hour, "none"},
		"unready before, with no pod yet":  {unready, pods(0, 0), time.Minute, "awaits pods"},
		"a StatefulSet stuck at its first": {unready, pods(1, 0), 10 * time.Minute, "none"},
		"one short before, and again":      {twoReady, pods(3, 2), time.Minute, "none"},
		"one short before, and now all":    {twoReady, pods(3, 0), 10 * time.Minute, "failed"},
		"unready before, and now worse":    {unready, overQuota, time.Second, "failed"},
		"over its quota before":            {failing, overQuota, time.Hour, "none"},
	} {
		day := count(0, selector, ownSize)
		s := snapshot("0 own 3 wrote 0", "", day)
		was(c.before)(s.Workload)
		woken := Decide(s, midnight)
		if woken.Starting != nil {
			t.Errorf("%s: a start is reported before the write has succeeded", name)
		}
		s = snapshot("3", "", day)
		c.then(s.Workload)
		s.Memory = woken.Memory
		s.Memory[0].record = nil
		now := midnight.Add(c.after)
		if got := describeStart(Decide(s, now), now); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAnHPAIsGivenTimeToFollowItsNewMinimum(t *testing.T) {
	raised := Decide(snapshot("2", "2-10", count(6)), midnight)
	for size, want := range map[string]string{"2": "awaits readiness", "6": "none"} {
		s := snapshot(size, "6-10 own 2-10 wrote 6-10", count(6))
		s.Memory = raised.Memory
		if got := describeStart(Decide(s, midnight), midnight); got != want {
			t.Errorf("at %s: got %q, want %q", size, got, want)
		}
	}
}

func TestAtZeroTheWorkloadsRecordBeatsItsHPAs(t *testing.T) {
	day := count(0, selector, ownSize)
	s := snapshot("0 own 3 wrote 0", "1-1 own 2-10 wrote 1-1", day)
	was(failing)(s.Autoscalers[0])
	woken := Decide(s, midnight)
	s = snapshot("3 own 3 wrote 0", "2-10", day)
	s.Memory, s.Workload.Ready = woken.Memory, 0
	if got := describeStart(Decide(s, midnight), midnight); got != "awaits readiness" {
		t.Errorf("got %q", got)
	}
}

// Each row is what a new process finds, with no pod ready.
func TestAStartSurvivesARestart(t *testing.T) {
	listed := []schedulev1.StartingWorkload{{Kind: "Deployment", Name: "web", Since: metav1.NewTime(midnight.Add(-time.Hour))}}
	full := make([]schedulev1.StartingWorkload, ListedStarts)
	for name, c := range map[string]struct {
		workload       string
		policy         *Policy
		status         schedulev1.TDSetStatus
		want, requests string
	}{
		"status lists it":                 {"3", count(0, ownSize), schedulev1.TDSetStatus{Starting: listed}, "failed", ""},
		"it has broken since":             {"3", count(0, ownSize), schedulev1.TDSetStatus{}, "none", ""},
		"the record waits for status":     {"3 own 3 wrote 0", count(0, ownSize), schedulev1.TDSetStatus{}, "awaits readiness", ""},
		"and goes once that lists it":     {"3 own 3 wrote 0", count(0, ownSize), schedulev1.TDSetStatus{Starting: listed}, "failed", "no record"},
		"or for room in it":               {"3 own 3 wrote 0", count(0, ownSize), schedulev1.TDSetStatus{Starting: full}, "awaits readiness", ""},
		"a held one that found no room":   {"2 own 3 wrote 2", count(2, selector), schedulev1.TDSetStatus{DesiredReplicas: new(int32(2)), Starting: full}, "awaits readiness", ""},
		"a rise that was not reported":    {"5 own 3 wrote 5", count(5), schedulev1.TDSetStatus{DesiredReplicas: new(int32(0))}, "awaits readiness", ""},
		"one that was, and had succeeded": {"5 own 3 wrote 5", count(5), schedulev1.TDSetStatus{DesiredReplicas: new(int32(5))}, "none", ""},
		"a deleted TDSet tracks no start": {"3 own 3 wrote 0", count(0, deleting), schedulev1.TDSetStatus{}, "none", "no record"},
	} {
		s := snapshot(c.workload, "").WithCandidate(c.policy, &c.status)
		s.Workload.Ready = 0
		plan := Decide(s, midnight)
		if got := describeStart(plan, midnight); got != c.want || requests(plan) != c.requests {
			t.Errorf("%s: got %q and the requests %q, want %q and %q", name, got, requests(plan), c.want, c.requests)
		}
	}
}
