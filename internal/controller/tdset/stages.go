package tdset

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/controller/policy"
	"schedule.rs/tdset-controller/internal/controller/workload"
	"schedule.rs/tdset-controller/internal/kube/alarm"
	"schedule.rs/tdset-controller/internal/kube/status"
	"schedule.rs/tdset-controller/internal/observe/timeline"
	"schedule.rs/tdset-controller/internal/observe/trace"
	"schedule.rs/tdset-controller/internal/scaling"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
	"schedule.rs/tdset-controller/pkg/schedule"
)

const (
	// Advance reads the outcome of each of a TDSet's workloads, so advanceDelay lets many changes merge into one.
	advanceDelay = 100 * time.Millisecond
	// Pods are not watched, so those that are stopping are listed again from time to time.
	listPodsEvery = time.Second
)

// StageChanged implements workload.Reporter.
func (r *Reconciler) StageChanged(name cache.ObjectName) { r.QueueAdvance(name, advanceDelay) }

// Advance lets the next stages of one TDSet rise or fall, if those ahead of them are there or have had their timeout.
func (r *Reconciler) Advance(ctx context.Context, name cache.ObjectName, now time.Time) (wakeAt time.Time, _ error) {
	// 1. Read how far each workload is.
	tds, found := r.Policies.TDSets.Get(name)
	if !found {
		r.Workloads.ForgetGate(name)
		return time.Time{}, nil
	}
	current := r.Policies.For(tds, now)
	if !current.HasStages() || current.Deleting {
		r.Workloads.ForgetGate(name)
		r.noteAwaited(name, stageNotes{})
		return time.Time{}, nil
	}
	for _, kind := range current.CustomKinds() {
		if _, err := r.Workloads.Watches.Check(name.Namespace, kind); workload.IsFilling(err) {
			// Its workloads may be in the first stage.
			return time.Time{}, err
		}
	}
	// If pods cannot be listed, their stage has its timeout.
	states, podsErr := r.Workloads.StageStates(ctx, name, &current.Policy)

	// 2. Decide.
	order := scaling.NextGate(current.Stages, slices.Collect(maps.Values(states)), r.lastAwaited(tds, current, now), now)

	// 3. Queue the workloads whose turn has come.
	r.Workloads.SetGate(name, current.Revision, order.Gate)
	wakeAt = order.WakeAt
	for ref, state := range states {
		if state.WaitsToRise && order.MayRise(state.Stage) || state.WaitsToFall && order.MayFall(state.Stage, len(current.Stages)) {
			trace.HandedOn(ctx, ref)
			r.QueueWorkload(ref)
		} else if state.WaitsToFall && current.AwaitsPodsToStop {
			wakeAt = alarm.Earliest(wakeAt, now.Add(listPodsEvery))
		}
	}
	r.noteAwaited(name, stageNotes{order.Awaited, describeTimeouts(current.Stages, order.Awaited, states), countOf(current)})
	return status.Requeue(podsErr, now, wakeAt)
}

// lastAwaited returns status.stages as this process knows it. At first that is what the last
// process stored, unless the schedule has moved on since: a wait may be repeated, but never skipped.
func (r *Reconciler) lastAwaited(tds *schedulev1.TDSet, current *policy.Compiled, now time.Time) []schedulev1.AwaitedStage {
	if noted := r.updateNotes(cache.MetaObjectToName(tds), func(*notes) {}); noted.stages != nil {
		// A stage that timed out at another count is awaited anew.
		return slices.DeleteFunc(slices.Clone(noted.stages.awaited), func(a schedulev1.AwaitedStage) bool { return a.TimedOut && noted.stages.count != countOf(current) })
	}
	if seen := tds.Status; seen.ObservedGeneration == tds.Generation && (seen.NextChangeTime == nil || seen.NextChangeTime.After(now)) {
		return seen.Stages
	}
	return nil
}

// stageNotes is the result of the last Advance. It is replaced, never changed.
type stageNotes struct {
	awaited  []schedulev1.AwaitedStage
	warnings []string
	count    schedule.Decision
}

// countOf returns the decision without its rule's name.
func countOf(current *policy.Compiled) schedule.Decision {
	return scaling.DecisionOf(scaling.CountOf(current.Decision), scaling.RelativeOf(current.Decision))
}

func (r *Reconciler) noteAwaited(name cache.ObjectName, next stageNotes) {
	r.updateNotes(name, func(n *notes) {
		if n.stages == nil || !equality.Semantic.DeepEqual(n.stages.awaited, next.awaited) || !slices.Equal(n.stages.warnings, next.warnings) {
			r.QueueReport(name, 0)
		}
		n.stages = &next
	})
}

// stagesOf returns what to report of a TDSet's stages, which is not known until Advance has run.
func stagesOf(current *policy.Compiled, noted notes) (_ stageNotes, known bool) {
	switch {
	case !current.HasStages() || current.Deleting:
		return stageNotes{}, true
	case noted.stages == nil:
		return stageNotes{}, false
	}
	return *noted.stages, true
}

// describeTimeouts names each stage that has had its timeout, and the first of its workloads that are behind.
func describeTimeouts(stages []scaling.Stage, awaited []schedulev1.AwaitedStage, states map[scaling.Ref]scaling.StageState) (warnings []string) {
	const named = 3
	for _, a := range awaited {
		if !a.TimedOut {
			continue
		}
		i := slices.IndexFunc(stages, func(s scaling.Stage) bool { return s.Name == a.Name })
		var behind []string
		for ref, state := range states {
			if state.Stage == i && (a.Falling && !state.Fallen || !a.Falling && !state.Ready) {
				behind = append(behind, ref.Title())
			}
		}
		if slices.Sort(behind); len(behind) > named {
			behind = append(behind[:named], "and others")
		}
		what := "was not ready"
		if a.Falling {
			what = "had not stopped"
		}
		warnings = append(warnings, fmt.Sprintf("Stage %q %s within its timeout of %s, so the others have gone ahead. Still behind: %s.", a.Name, what, timeline.Duration(stages[i].Timeout), strings.Join(behind, ", ")))
	}
	return warnings
}

// describeWaits is for the message of the conditions.
func describeWaits(awaited []schedulev1.AwaitedStage) (message string) {
	for _, a := range awaited {
		if !a.TimedOut && a.Falling {
			message += fmt.Sprintf(" Waiting for stage %q to stop.", a.Name)
		} else if !a.TimedOut {
			message += fmt.Sprintf(" Waiting for stage %q to be ready.", a.Name)
		}
	}
	return message
}
