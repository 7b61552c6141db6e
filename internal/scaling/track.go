package scaling

import (
	"slices"
	"time"

	"k8s.io/utils/ptr"
)

// This file has the steps of Decide that begin and end a Start.

// health returns how the workload is doing now. One whose last start is not over is as it was
// before that, so that putting it to sleep again does not turn a failed start into an old fault.
func (s Snapshot) health(holder *Policy, now time.Time) Health {
	w := s.Workload
	if w == nil || holder == nil || w.hasNoStatus || w.Ready >= w.Replicas() {
		return Health{}
	}
	last := Progress{s.Memory.of(w.UID).start, w, w.Replicas(), holder.ReadyTimeout}
	if !s.Memory.has(w.UID) {
		last.Start = StartIn(s.statusOf(holder), s.Ref)
	}
	switch {
	case !last.IsOver(now):
		return last.Before
	case w.ReplicaFailure != "":
		return Health{Trouble: cannotCreatePods}
	}
	return Health{Trouble: podsNotReady, Ready: w.Ready}
}

// addHealth stores the workload's health in a new record, and reads it from an old one.
func (plan *Plan) addHealth(s Snapshot, current withRecord, goal Write, now time.Time) {
	old, next, size := current.record, goal.Record, current.Size
	// Only a count that falls updates it. After a deploy at night we lower the
	// workload again, and its new pods have had no time to turn ready.
	countFalls := old != nil && next != nil && next.Wrote != old.Wrote && size.IsAbove(next.Wrote)
	if countFalls || old == nil && next != nil {
		next.Before = s.health(plan.Holder, now)
	}
	// With an HPA, the last thing that we lowered was its bounds, unless the workload is at zero.
	if old != nil && (current.Target != nil || current.autoscaler == nil || size.Min == 0) {
		plan.before = old.Before
	}
}

// trackStart begins, continues or ends the workload's start.
func (plan *Plan) trackStart(s Snapshot, now time.Time) {
	// The workload is the last of the objects.
	history := &plan.Memory[len(plan.Memory)-1]
	if plan.Holder == nil || plan.Holder.OwnsTarget {
		// With no holder there is nobody to tell. The TDSet controller tracks its own Deployment.
		history.start = nil
		return
	}
	if !s.Memory.has(s.Workload.UID) {
		history.start = plan.resumeStart(s, now)
	}

	if record, _ := s.Workload.Record(now); record != nil && history.start == nil && !plan.GraceEnds.IsZero() {
		// A deploy has woken it. If its pods never turn ready, that must not pass for an old fault in the morning.
		history.start = NewStart(record.Before, now)
	}

	progress := Progress{history.start, s.Workload, plan.FinalSize(), plan.Holder.ReadyTimeout}
	switch {
	case plan.raises(s.Workload):
		// Each step of a ramp gets the full time, but does not hide a failure.
		// There is nothing to report until the write has succeeded.
		if progress.Size = s.Workload.Replicas(); !progress.HasFailed(now) {
			history.start = NewStart(plan.healthToRegain(s, now), now)
		}
	case progress.IsOver(now):
		history.start = nil
	default:
		plan.Starting = new(progress)
		plan.keepRecordUntilListed(s, now)
	}
}

// raises reports whether the writes give the workload more pods, directly or through its HPA.
func (plan *Plan) raises(w *Object) bool {
	return plan.FinalSize() > w.Replicas() && slices.ContainsFunc(plan.Writes, func(write Write) bool { return write.To.effective().Min > write.Object.Size.effective().Min })
}

// healthToRegain is nearly always that in the record.
func (plan *Plan) healthToRegain(s Snapshot, now time.Time) Health {
	present, size := s.health(plan.Holder, now), s.Workload.Replicas()
	isWellAtOwnSize := size > 0 && s.Workload.Ready >= size && plan.PodsSavedAt(size) == 0
	if !plan.Held || isWellAtOwnSize {
		return present
	}
	return plan.before
}

// keepRecordUntilListed puts off the end of a release. Until status lists
// the start, the record is all that the next process could know it by.
func (plan *Plan) keepRecordUntilListed(s Snapshot, now time.Time) {
	stored, _ := s.Workload.Record(now)
	// If its owner has scaled it since the release, the next process would undo that.
	if stored == nil || stored.Own != s.Workload.Size && !plan.HasAutoscaler() || !plan.Starting.NeedsRecord(s.statusOf(plan.Holder)) {
		return
	}
	removal := slices.IndexFunc(plan.Writes, func(write Write) bool { return write.Object == s.Workload && write.Record == nil })
	if removal >= 0 {
		plan.Writes, plan.AwaitsStatus = slices.Delete(plan.Writes, removal, removal+1), true
	}
}

// resumeStart returns the start that an earlier process was tracking, or nil.
func (plan *Plan) resumeStart(s Snapshot, now time.Time) *Start {
	seen := s.statusOf(plan.Holder)
	if start := StartIn(seen, s.Ref); start != nil {
		return start
	}
	// That process may have ended between the write and its report, or have had no room in the list. A record is then still there.
	record, _ := s.Workload.Record(now)
	isReported := ptr.Equal(seen.DesiredReplicas, CountOf(plan.Holder.Decision)) && ptr.Equal(seen.DesiredRelative, RelativeOf(plan.Holder.Decision))
	wouldBeListed := plan.Held && isReported && len(seen.Stages) == 0 && len(seen.Starting) < ListedStarts
	if record == nil && !plan.Held || wouldBeListed || plan.FinalSize() < s.Workload.Replicas() {
		return nil
	}
	if record != nil {
		return NewStart(record.Before, now)
	}
	return NewStart(plan.before, now)
}
