package scaling

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"schedule.rs/tdset-controller/internal/kube/alarm"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// Order is how far a TDSet's stages have come.
type Order struct {
	Gate
	// Awaited is status.stages. It is all that has to be remembered, since the rest is in the cluster.
	Awaited []schedulev1.AwaitedStage
	// WakeAt is when the next timeout ends, or zero.
	WakeAt time.Time
}

// NextGate works out which stages may rise and fall. last is the Awaited of the previous call.
func NextGate(stages []Stage, states []StageState, last []schedulev1.AwaitedStage, now time.Time) (o Order) {
	rise, fall := make([]turn, len(stages)), make([]turn, len(stages))
	for i, stage := range stages {
		rise[i], fall[i] = newTurn(stage, false, last), newTurn(stage, true, last)
	}
	for _, state := range states {
		rise[state.Stage].add(state.Ready, state.WaitsToRise, state.IsUnknown)
		fall[state.Stage].add(state.Fallen, state.WaitsToFall, state.IsUnknown)
	}
	slices.Reverse(fall)
	o.StagesReady = o.countPassed(rise, now)
	o.StagesFallen = o.countPassed(fall, now)
	return o
}

// turn is one stage in a rise, or in a fall.
type turn struct {
	// AwaitedStage is as it last was. Its Since is zero if the stage was not awaited.
	schedulev1.AwaitedStage
	timeout time.Duration
	// These say that one of its workloads is not there yet, is held back, or has yet to be decided.
	isBehind, waits, isUnknown bool
}

func newTurn(stage Stage, falling bool, last []schedulev1.AwaitedStage) turn {
	for _, awaited := range last {
		if awaited.Name == stage.Name && awaited.Falling == falling {
			return turn{AwaitedStage: awaited, timeout: stage.Timeout}
		}
	}
	return turn{AwaitedStage: schedulev1.AwaitedStage{Name: stage.Name, Falling: falling}, timeout: stage.Timeout}
}

func (t *turn) add(isThere, waits, isUnknown bool) {
	t.isBehind = t.isBehind || !isThere
	t.waits = t.waits || waits
	t.isUnknown = t.isUnknown || isUnknown
}

// clockRuns reports whether the first of these turns has had its timeout begun, and a later one may still wait for it.
// Counting unknown workloads keeps the clock running through a restart or a boundary.
func clockRuns(turns []turn) bool {
	return !turns[0].Since.IsZero() && !turns[0].TimedOut && slices.ContainsFunc(turns[1:], func(t turn) bool { return t.waits || t.isUnknown })
}

// countPassed returns how many turns, from the first on, no longer hold others back.
func (o *Order) countPassed(turns []turn, now time.Time) (passed int) {
	// A stage before the one whose clock runs has been passed, and is not awaited again.
	// If its pods came and went, it could otherwise put off the next stage's timeout for ever.
	for i := range turns {
		if clockRuns(turns[i:]) {
			passed = i
		}
	}
	for passed < len(turns) && !o.holdsBack(turns[passed:], now) {
		passed++
	}
	for _, t := range turns {
		if t.TimedOut && t.isBehind {
			o.Awaited = append(o.Awaited, t.AwaitedStage)
		}
	}
	if passed < len(turns) && clockRuns(turns[passed:]) {
		o.Awaited = append(o.Awaited, turns[passed].AwaitedStage)
	}
	return passed
}

// holdsBack reports whether the first of these turns keeps the later ones waiting. It starts that turn's clock, and notes its timeout.
func (o *Order) holdsBack(turns []turn, now time.Time) bool {
	t := &turns[0]
	if !t.isBehind || t.TimedOut {
		return false
	}
	if t.Since.IsZero() && slices.ContainsFunc(turns[1:], func(later turn) bool { return later.waits }) {
		// Status stores whole seconds. Rounding up cuts no wait short.
		t.Since = metav1.NewTime(now.Add(time.Second - 1).Truncate(time.Second))
	}
	if !clockRuns(turns) {
		// Nobody waits now, but whoever comes to will have to.
		return true
	}
	if deadline := t.Since.Add(t.timeout); now.Before(deadline) {
		o.WakeAt = alarm.Earliest(o.WakeAt, deadline)
		return true
	}
	t.TimedOut = true
	return false
}
