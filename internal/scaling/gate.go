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
func NextGate(stages []Stage, steps []Step, last []schedulev1.AwaitedStage, now time.Time) (o Order) {
	rise, fall := make([]turn, len(stages)), make([]turn, len(stages))
	for i, stage := range stages {
		rise[i], fall[i] = turn{Stage: stage}, turn{Stage: stage, falling: true}
	}
	for _, step := range steps {
		rise[step.Stage].add(step.Ready, step.WaitsToRise, step.IsUnknown)
		fall[step.Stage].add(step.Fallen, step.WaitsToFall, step.IsUnknown)
	}
	slices.Reverse(fall)
	o.Ready, o.Fallen = o.pass(rise, last, now), o.pass(fall, last, now)
	return o
}

// turn is one stage, in a rise or in a fall.
type turn struct {
	Stage
	falling bool
	// isBehind says that one of its workloads is not there yet, waits that one is held back, and mayWait that one might be.
	isBehind, waits, mayWait bool
}

func (t *turn) add(isThere, waits, isUnknown bool) {
	t.isBehind, t.waits, t.mayWait = t.isBehind || !isThere, t.waits || waits, t.mayWait || waits || isUnknown
}

func (t turn) in(list []schedulev1.AwaitedStage) (_ schedulev1.AwaitedStage, found bool) {
	for _, awaited := range list {
		if awaited.Name == t.Name && awaited.Falling == t.falling {
			return awaited, true
		}
	}
	return schedulev1.AwaitedStage{Name: t.Name, Falling: t.falling}, false
}

// pass returns how many turns, from the first on, no longer hold others back.
func (o *Order) pass(turns []turn, last []schedulev1.AwaitedStage, now time.Time) (passed int) {
	// A stage that was passed is not awaited again. One whose pods come and go could otherwise restart the next one's timeout for ever.
	lastWaiting, lastMayWait, reached := -1, -1, 0
	for i, t := range slices.Backward(turns) {
		if awaited, found := t.in(last); found && !awaited.TimedOut && i < lastMayWait {
			reached = max(reached, i)
		}
		if t.waits {
			lastWaiting = max(lastWaiting, i)
		}
		if t.mayWait {
			lastMayWait = max(lastMayWait, i)
		}
	}

	passed = len(turns)
	for i, t := range turns {
		awaited, found := t.in(last)
		switch {
		case !t.isBehind:
		case awaited.TimedOut:
			o.Awaited = append(o.Awaited, awaited)
		case i < reached || i > passed:
		case i >= lastMayWait || i >= lastWaiting && !found:
			// Nobody waits, so no time runs. One that is running goes on through a restart or a boundary.
			passed = i
		default:
			if !found {
				// Status stores whole seconds. Rounding up cuts no wait short.
				awaited.Since = metav1.NewTime(now.Add(time.Second - 1).Truncate(time.Second))
			}
			deadline := awaited.Since.Add(t.Timeout)
			if awaited.TimedOut = !now.Before(deadline); !awaited.TimedOut {
				passed, o.WakeAt = i, alarm.Earliest(o.WakeAt, deadline)
			}
			o.Awaited = append(o.Awaited, awaited)
		}
	}
	return passed
}
