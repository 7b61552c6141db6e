package scaling

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// statesOf reads one workload for each stage: "ready", "starting", "stopping", "rises" or "falls" if it waits to, or "unknown".
func statesOf(text string) (states []StageState) {
	for stage, word := range strings.Fields(text) {
		states = append(states, StageState{
			Stage: stage, WaitsToRise: word == "rises", WaitsToFall: word == "falls", IsUnknown: word == "unknown",
			Ready: word == "ready" || word == "falls" || word == "stopping", Fallen: word == "ready" || word == "rises" || word == "starting",
		})
	}
	return states
}

// A row is a sequence of looks at three stages with a timeout of five minutes. Each has the minute, the workloads, and the stages that may then move.
func TestNextGate(t *testing.T) {
	type look struct {
		minute       time.Duration
		states, want string
	}
	for name, looks := range map[string][]look{
		"a morning": {
			{0, "starting rises rises", "rise a, fall abc, awaits a"}, {1, "ready rises rises", "rise ab, fall abc, awaits b"},
			{2, "ready ready rises", "rise abc, fall abc"},
		},
		"a night": {{0, "falls falls stopping", "rise abc, fall c, awaits c"}, {1, "falls stopping ready", "rise abc, fall bc, awaits b"}},
		"each stage has its own timeout": {
			{0, "starting rises rises", "rise a, fall abc, awaits a"}, {5, "starting rises rises", "rise ab, fall abc, gave up on a, awaits b"},
			{9, "starting starting rises", "rise ab, fall abc, gave up on a, awaits b"}, {10, "starting starting rises", "rise abc, fall abc, gave up on a, gave up on b"},
			{11, "ready starting ready", "rise abc, fall abc, gave up on b"},
		},
		"no time runs while nobody waits": {{0, "starting ready ready", "rise a, fall abc"}, {60, "starting rises ready", "rise a, fall abc, awaits a"}},
		"a restart or a boundary keeps the time": {
			{0, "starting rises rises", "rise a, fall abc, awaits a"}, {4, "unknown unknown unknown", "rise a, fall c, awaits a"},
			{5, "starting rises rises", "rise ab, fall abc, gave up on a, awaits b"},
		},
		"and skips no wait": {{0, "unknown rises rises", "rise a, fall abc, awaits a"}},
		"a stage whose pods come and go restarts no timeout": {
			{0, "ready starting rises", "rise ab, fall abc, awaits b"}, {3, "starting starting rises", "rise ab, fall abc, awaits b"},
			{5, "starting starting rises", "rise abc, fall abc, gave up on b"},
		},
		"the next morning waits again": {
			{0, "starting rises ready", "rise a, fall abc, awaits a"}, {5, "starting rises ready", "rise ab, fall abc, gave up on a"},
			{600, "ready ready ready", "rise abc, fall abc"}, {1440, "starting rises ready", "rise a, fall abc, awaits a"},
		},
	} {
		stages := []Stage{{Name: "a", Timeout: 5 * time.Minute}, {Name: "b", Timeout: 5 * time.Minute}, {Name: "c", Timeout: 5 * time.Minute}}
		var order Order
		for _, l := range looks {
			order = NextGate(stages, statesOf(l.states), order.Awaited, midnight.Add(l.minute*time.Minute))
			rise, fall, awaited := "", "", ""
			for i, stage := range stages {
				if order.MayRise(i) {
					rise += stage.Name
				}
				if order.MayFall(i, len(stages)) {
					fall += stage.Name
				}
			}
			for _, a := range order.Awaited {
				awaited += map[bool]string{false: ", awaits ", true: ", gave up on "}[a.TimedOut] + a.Name
			}
			if got := fmt.Sprintf("rise %s, fall %s%s", rise, fall, awaited); got != l.want || order.WakeAt.IsZero() == strings.Contains(got, "awaits") {
				t.Errorf("%s, at minute %d: got %q, want %q, with a wake-up at %v", name, l.minute, got, l.want, order.WakeAt)
			}
		}
	}
}

func TestAWorkloadOfAnUnclaimedKindHasNotFallen(t *testing.T) {
	o, p := custom(t, "CronJob", ``, `suspend: false`), count(0, selector)
	p.Stages = WithLastStages(nil, p.Kinds)
	if plan := Decide(Snapshot{Ref: o.Ref(), Candidates: []*Policy{p}}.With(o), midnight); plan.HasStageState || plan.Writes != nil {
		t.Errorf("got %+v and the writes %q", plan.StageState, requests(plan))
	}
}
