// Package scaling decides what size a workload should have, and which writes get
// it there without losing its own size. It is pure: it has no client and no clock.
package scaling

import (
	"errors"
	"time"

	"schedule.rs/tdset-controller/internal/kube/alarm"
)

// Plan is what to do about a Snapshot.
type Plan struct {
	// Holder is the TDSet that decides the size, or nil. Conflict says why others cannot.
	Holder   *Policy
	Conflict error
	// Held says that the workload or its HPA is held now.
	Held bool
	// Writes has the HPAs first, so that a workload wakes within its new bounds.
	Writes []Write
	// Err is what a person must cure.
	Err    error
	Memory Memory
	// WakeAt is when to decide again even if nothing changes; zero is never.
	WakeAt time.Time
}

// Decide finds the holder afresh each time. With no holder the objects get their
// own sizes back, so neither a deletion nor a hand-over is a special case.
func Decide(s Snapshot, now time.Time) Plan {
	var plan Plan
	plan.Holder, plan.Conflict = s.Holder()
	for _, o := range s.Objects() {
		stored, err := o.Record(now)
		if err != nil {
			// Without the own size, no change to either object is safe.
			return Plan{Holder: plan.Holder, Conflict: plan.Conflict, Err: err, Memory: s.Memory}
		}
		history := s.Memory.of(o.UID)
		if history.isAheadOfBoundary(stored, now) {
			stored = nil
		}
		plan.Held = plan.Held || stored != nil
		current := withRecord{o, history.recall(o, stored)}
		goal, ok := s.goal(plan.Holder, current)
		if !ok {
			continue
		}

		history, mayWrite := history.observe(current, goal, plan.Holder, now)
		if holder := plan.Holder; o == s.Workload && holder != nil && !holder.Suspended && !holder.Unclaimed && !holder.OwnsTarget {
			var wakeAt time.Time
			goal, wakeAt = holder.addRecordAhead(goal, len(s.Autoscalers) > 0, now)
			plan.WakeAt = alarm.Earliest(plan.WakeAt, wakeAt)
		}
		if write := o.Kind.driver.plan(goal, stored, now); mayWrite && (write.Patch || write.Scale) {
			plan.Writes = append(plan.Writes, write)
		}
		if until, err := history.contest(o, now); err != nil {
			plan.Err, plan.WakeAt = errors.Join(plan.Err, err), alarm.Earliest(plan.WakeAt, until)
		}
		plan.Memory = append(plan.Memory, history)
	}
	return plan
}

// goal returns where one of the objects should end up, or false to leave it as it is.
func (s Snapshot) goal(holder *Policy, h withRecord) (Write, bool) {
	hasHPA, isHPA := len(s.Autoscalers) > 0, h.Object != s.Workload
	switch {
	case holder == nil && h.marks != nil && !h.marks.hasNote && h.marks.label == "":
		// A user has written schedule.rs/own-size by hand, on an object that no TDSet holds.
		return Write{}, false
	case holder == nil || holder.Suspended:
		return release(h, hasHPA), h.record == nil || !s.staysHeld(h.record.By, holder)
	case holder.Unclaimed:
		// It changes no size yet, but must not keep another TDSet's deletion waiting.
		return holder.keep(h), h.record != nil && h.record.By != holder.Name
	case isHPA && s.Workload == nil:
		return holder.keep(h), true
	case isHPA:
		return holder.autoscalerGoal(h), true
	case holder.OwnsTarget:
		// The TDSet controller sets the size of its own Deployment, which needs no record.
		return Write{Object: h.Object, To: h.Size}, true
	}
	return holder.workloadGoal(h, hasHPA), true
}

// staysHeld reports whether a record outlasts a time in which no TDSet scales the
// workload. It does while its TDSet is suspended, or has lost to one that is.
func (s Snapshot) staysHeld(by string, suspendedHolder *Policy) bool {
	for _, p := range s.Candidates {
		if p.Name == by && !p.Deleting {
			return p.Suspended || suspendedHolder != nil && p.Covers(s.Ref, s.Workload)
		}
	}
	return by == "" && suspendedHolder != nil
}
