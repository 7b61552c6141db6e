package scaling

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// A write that succeeds does not mean that pods run. So a workload that we raise is
// watched until it is doing as well as before we lowered it. Its record says how well
// that was. The record goes at a release, so the watch itself is stored in the TDSet's status.

// ListedStarts is how many starts a TDSet's status lists, so that it stays small.
const ListedStarts = 50

// Health is how far a workload's pods have come. The values are stored in records.
type Health string

const (
	// healthy has all its pods ready. A record that says nothing means this.
	healthy Health = ""
	unready Health = "unready"
	// failing cannot create its pods.
	failing Health = "failing"
)

// Start is the watch over a workload that we raised. It is replaced, never changed.
type Start struct {
	Since time.Time
	// UnreadyBefore says that its pods only have to be created, and need not turn ready.
	UnreadyBefore bool
}

// NewStart begins a watch, at a time that status can store exactly.
func NewStart(now time.Time) *Start { return &Start{Since: now.Truncate(time.Second)} }

// StartIn returns the watch over a workload that a status lists, or nil.
func StartIn(seen *schedulev1.TDSetStatus, ref Ref) *Start {
	for _, listed := range seen.Starting {
		if listed.Kind == ref.Kind && listed.Name == ref.Name {
			return &Start{Since: listed.Since.Time, UnreadyBefore: listed.UnreadyBefore}
		}
	}
	return nil
}

// AsListed spells the watch as status does.
func (start *Start) AsListed(ref Ref) schedulev1.StartingWorkload {
	return schedulev1.StartingWorkload{Kind: ref.Kind, Name: ref.Name, Since: metav1.NewTime(start.Since), UnreadyBefore: start.UnreadyBefore}
}

// IsOver reports whether w has come as far as it has to, for this size.
func (start *Start) IsOver(w *Object, size int32) bool {
	switch {
	case size == 0 || w.hasNoStatus:
		return true
	case w.StatusLags:
		return false
	case start.UnreadyBefore:
		return w.Pods >= size
	}
	return w.Ready >= size
}

// Deadline returns when the start has failed unless it is over; zero is never.
func (start *Start) Deadline(timeout time.Duration) time.Time {
	if start.UnreadyBefore {
		return time.Time{}
	}
	return start.Since.Add(timeout)
}

// HasFailed reports whether w cannot create its pods, or has run out of time. start may be nil.
func (start *Start) HasFailed(w *Object, timeout time.Duration, now time.Time) bool {
	return start != nil && (w.ReplicaFailure != "" || !start.UnreadyBefore && !now.Before(start.Deadline(timeout)))
}

// health returns how the workload is doing now. One that is still starting in good time counts as healthy.
func (s Snapshot) health(holder *Policy, now time.Time) Health {
	w := s.Workload
	if w == nil || holder == nil || w.hasNoStatus || w.Ready >= w.Size.Min {
		return healthy
	}
	switch start := s.Memory.of(w.UID).start; {
	case w.ReplicaFailure != "":
		return failing
	case start != nil && !start.UnreadyBefore && !start.HasFailed(w, holder.ReadyTimeout, now):
		return healthy
	}
	return unready
}

// addHealth stores the workload's health in a record that lowers it, and reads it from one that has.
func (plan *Plan) addHealth(s Snapshot, current withRecord, goal Write, now time.Time) {
	old, next, size := current.record, goal.Record, current.Size
	// Undoing a deploy at night lowers it too, but to the same size as before. Its new pods tell us nothing.
	if next != nil && (old == nil || next.Wrote != old.Wrote && (next.Wrote.Min < size.Min || next.Wrote.Max < size.Max)) {
		next.Before = s.health(plan.Holder, now)
	}
	if old != nil {
		plan.before = cmp.Or(old.Before, plan.before)
	}
}

// watchStart begins, continues or ends the watch over the workload's pods.
func (plan *Plan) watchStart(s Snapshot, now time.Time) {
	// The workload is the last of the objects.
	history := &plan.Memory[len(plan.Memory)-1]
	if plan.Holder == nil || plan.Holder.OwnsTarget {
		// With no holder there is nobody to tell. The TDSet controller watches its own Deployment.
		history.start = nil
		return
	}
	w, timeout := s.Workload, plan.Holder.ReadyTimeout
	if !s.Memory.has(w.UID) {
		history.start = plan.resumeStart(s, now)
	}

	if plan.raises(w) {
		// Each step of a ramp gets the full time, but does not hide a failure. There is nothing to report until the write has succeeded.
		if !history.start.HasFailed(w, timeout, now) {
			history.start = plan.newStart(s, now)
		}
		return
	}
	if history.start == nil || history.start.IsOver(w, plan.FinalSize()) {
		history.start = nil
		return
	}
	plan.Start = history.start
	if deadline := plan.Start.Deadline(timeout); now.Before(deadline) {
		plan.wakeBy(deadline)
	}

	// Until status lists the start, the record is its only trace, so a crash now must still find that.
	if seen := s.statusOf(plan.Holder); StartIn(seen, s.Ref) == nil && len(seen.Starting) < ListedStarts {
		plan.Writes = slices.DeleteFunc(plan.Writes, func(write Write) bool {
			removesRecord := write.Object == w && write.Record == nil
			plan.AwaitsStatus = plan.AwaitsStatus || removesRecord
			return removesRecord
		})
	}
}

// raises reports whether the writes give the workload more pods, directly or through its HPA.
func (plan *Plan) raises(w *Object) bool {
	return plan.FinalSize() > w.Size.Min && slices.ContainsFunc(plan.Writes, func(write Write) bool { return write.To.Min > write.Object.Size.Min })
}

// newStart returns nil for a workload of which nothing can be expected.
func (plan *Plan) newStart(s Snapshot, now time.Time) *Start {
	before, present := plan.before, s.health(plan.Holder, now)
	if size := s.Workload.Size.Min; !plan.Held || present == healthy && size > 0 && plan.PodsSavedAt(size) == 0 {
		// It runs its own size or more, so its health now says more than an old record.
		before = present
	}
	return startAfter(before, now)
}

func startAfter(before Health, now time.Time) *Start {
	if before == failing {
		return nil
	}
	start := NewStart(now)
	start.UnreadyBefore = before == unready
	return start
}

// resumeStart returns the watch that an earlier process had on the workload, or nil.
func (plan *Plan) resumeStart(s Snapshot, now time.Time) *Start {
	seen := s.statusOf(plan.Holder)
	if start := StartIn(seen, s.Ref); start != nil {
		return start
	}
	// That process may have ended between the write and its report. The record is then still there.
	isReported := plan.Held && ptr.Equal(seen.DesiredReplicas, CountOf(plan.Holder.Decision))
	if record, _ := s.Workload.Record(now); record == nil || isReported || plan.FinalSize() < s.Workload.Size.Min {
		return nil
	}
	return startAfter(plan.before, now)
}
