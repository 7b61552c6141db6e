// Package scaling decides what size a workload should have, and which writes get
// it there without losing its own size. It is pure: it has no client and no clock.
package scaling

import "time"

// Decide finds the holder afresh each time. With no holder the objects get their
// own sizes back, so neither a deletion nor a hand-over is a special case.
func Decide(s Snapshot, now time.Time) Plan {
	plan := Plan{Unselectable: s.whyUnselectable(), template: s.templateChange(now)}
	plan.Holder, plan.Conflict = s.Holder()
	for _, o := range s.Objects() {
		if err := plan.addObject(s, o, now); err != nil {
			// Without the own size, no change to either object is safe.
			plan = Plan{Holder: plan.Holder, Conflict: plan.Conflict, Unselectable: plan.Unselectable, Err: err, Memory: s.Memory}
			if w := s.Workload; w != nil {
				plan.addSizes(withRecord{Object: w}, Write{To: w.Size})
			}
			return plan
		}
	}
	if s.Workload.losesData() {
		plan.reportDataLoss(s.Workload)
	}
	if s.Workload != nil {
		plan.trackStart(s, now)
		plan.warnOfIgnoredCount(s.Workload)
		plan.warnOfIgnoredPause(s.Workload, now)
	}
	// Until its kind is claimed the workload stays as it is, which must not pass for ready or fallen.
	if plan.Holder.HasStages() && plan.Holder.Claims(s.Ref.GroupKind) {
		plan.addStageState(s.Workload)
	}
	return plan
}

// addObject decides about the workload or one of its HPAs. It fails if that has a record which cannot be read.
func (plan *Plan) addObject(s Snapshot, o *Object, now time.Time) error {
	// 1. Read the record.
	stored, err := o.Record(now)
	if err != nil {
		return err
	}
	history := s.Memory.of(o.UID)
	if history.isAheadOfBoundary(stored, now) {
		stored = nil
	}
	current := withRecord{Object: o, record: history.recall(o, stored), autoscaler: s.autoscaler()}

	// 2. Work out where the object should end up.
	goal := s.goal(plan.Holder, current)
	goal = plan.applyGracePeriod(s, goal, current, now)
	if s.Workload.losesData() {
		goal = plan.protectData(goal, current, s.Workload.Replicas())
	}
	goal = plan.awaitStage(s, goal, current)
	history = history.observe(current, goal, plan.template, plan.Holder, now)
	if ends := history.pauseEnds(goal.To, plan.Holder); now.Before(ends) {
		goal = keep(current, plan.Holder)
		plan.wakeBy(ends)
	}
	if o == s.Workload && plan.Holder.scalesNow() && o.Kind.ViaScale() && !o.losesData() {
		var wakeAt time.Time
		goal, wakeAt = plan.Holder.addRecordAhead(goal, current, now)
		plan.wakeBy(wakeAt)
	}
	if o == s.Workload && goal.Record != nil && plan.Holder.scalesNow() && plan.Holder.GracePeriod > 0 {
		goal.Record.Template = plan.template
	}
	plan.Held = plan.Held || stored != nil && (goal.To != o.Size || goal.Record != nil && !now.Before(goal.Record.From))
	if o == s.Workload || o == s.autoscaler() {
		plan.addSizes(current, goal)
	}
	plan.addHealth(s, current, goal, now)

	// 3. List the requests that take it there.
	write := goal.withRequests(stored, now)
	if retryAt := history.retryOverruledAt(write, stored); now.Before(retryAt) {
		plan.addErr(write.VerifySize(o))
		write = keep(current, nil).withRequests(stored, now)
	}
	if (write.Patch || write.Scale) && !s.isLeftAlone(o, plan.Holder) {
		plan.Writes = append(plan.Writes, write)
	}
	if write.To != o.Size {
		history.wroteAt = now
	}
	history.reportRival(plan, o, now)
	plan.Memory = append(plan.Memory, history)
	return nil
}

// goal returns where one of the objects should end up.
func (s Snapshot) goal(holder *Policy, h withRecord) Write {
	isHPA := h.Object != s.Workload
	switch {
	case h.record != nil && (holder == nil || holder.Suspended) && s.staysHeld(h.record.By, holder):
		return keep(h, nil)
	case holder == nil || holder.Suspended:
		return release(h)
	case holder.Unclaimed || s.Workload != nil && !holder.Claims(s.Ref.GroupKind):
		// It changes no size yet, but must not keep another TDSet's deletion waiting.
		return keep(h, holder)
	case isHPA && s.Workload == nil:
		return keep(h, holder)
	case isHPA && s.Workload.Kind.ignoresHPAs:
		return release(h)
	case !isHPA && holder.OwnsTarget:
		// The TDSet controller sets the size of its own Deployment, which needs no record.
		return Write{Object: h.Object, To: h.Size}
	}
	return h.Kind.driver.goal(holder, h)
}

// isLeftAlone picks out an object that no TDSet holds, on which a user has written schedule.rs/own-size by hand.
func (s Snapshot) isLeftAlone(o *Object, holder *Policy) bool {
	return holder == nil && o.marks != nil && !o.marks.hasNote && o.marks.label == ""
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
