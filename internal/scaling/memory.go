package scaling

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"schedule.rs/tdset-controller/internal/kube/status"
)

// Memory is what the process remembers of a workload and its HPAs: a rival's changes, a start
// that is not over, and the last record, in case kubectl replace removes it. All else is stored on the objects.
type Memory []history

// of goes by UID, so that an object that is created anew has no history.
func (m Memory) of(uid types.UID) history {
	for _, h := range m {
		if h.uid == uid {
			return h
		}
	}
	return history{uid: uid}
}

func (m Memory) has(uid types.UID) bool {
	return slices.ContainsFunc(m, func(h history) bool { return h.uid == uid })
}

type history struct {
	uid  types.UID
	kind *Kind
	// record is the object's last record, and size its last size.
	record *Record
	size   Size
	// found is its last size that no deploy had set.
	found *Size
	// template is the workload's last pod template.
	template TemplateChange
	// atGoal says that the object had the size that we wanted when it was last seen.
	atGoal bool
	// released says that it has its own size back, and only the record is left to remove.
	released bool
	// wroteAt is when we last set out to change the size.
	wroteAt time.Time
	rival   *rival
	// start is set while the workload's pods are awaited.
	start *Start
}

// isAheadOfBoundary reports whether a record is for a boundary that we know we have not acted on.
// The stored record cannot show that if someone has scaled to the very size that is coming.
func (h history) isAheadOfBoundary(stored *Record, now time.Time) bool {
	return stored != nil && now.Before(stored.From) && h.atGoal && h.record == nil
}

// recall returns the record to work from, which is nearly always the stored one.
func (h history) recall(o *Object, stored *Record) *Record {
	switch {
	case h.kind != nil && h.kind.noteField != o.Kind.noteField:
		// What is remembered is of another field.
	case stored != nil && h.released:
		// The size is its owner's again, so a kubectl scale since the release must stay.
		return &Record{By: stored.By, Own: o.Size, Wrote: o.Size}
	case h.record != nil && (stored == nil || stored.By == "" && stored.Own == h.record.Own):
		// kubectl replace has dropped the record, or kubectl rollout undo all but its label.
		return h.record
	case stored != nil:
		stored.found = h.found
	}
	return stored
}

// observe adds what is seen now to the history.
func (h history) observe(current withRecord, goal Write, template TemplateChange, holder *Policy, now time.Time) history {
	switch {
	case template.Checksum != h.template.Checksum || goal.Record == nil:
		// A write that changes the pod template is a deploy, and never a rival's.
		h.rival = nil
	case h.atGoal && h.record != nil && isUndo(h.size.effective(), current.Size.effective(), goal.To.effective()):
		h.rival = h.rival.count(overturn{
			manager: current.ownership.manager, at: now, sinceOurWrite: now.Sub(h.wroteAt),
			keptOwnSize: goal.Record.Own == h.record.Own, revision: holder.Revision,
		})
	}
	if current.record != nil && !current.ownership.isDeployed() {
		h.found = new(current.Size)
	}
	// The record is remembered with its own size up to date, because our next write erases the deploy's trace.
	h.record = keep(current, nil).Record
	h.kind, h.size, h.template, h.atGoal = current.Kind, current.Size, template, current.Size == goal.To
	h.released = h.atGoal && current.record != nil && goal.Record == nil
	if h.atGoal {
		h.record = goal.Record
	}
	return h
}

// isUndo reports whether going from current to goal takes back someone's change of what we wrote.
func isUndo(wrote, current, goal Size) bool {
	return current.Min != wrote.Min && goal.Min == wrote.Min || current.Max != wrote.Max && goal.Max == wrote.Max
}

// retryOverruledAt returns when to try again if a policy has changed the size in our last patch, or else zero.
// Each try changes managedFields, so its own watch event would otherwise start the next.
func (h history) retryOverruledAt(w Write, stored *Record) time.Time {
	if w.SetsSize && stored != nil && stored.Wrote == w.To && !w.Object.ownership.isDeployed() && !h.wroteAt.IsZero() {
		return h.wroteAt.Add(status.RetryEvery)
	}
	return time.Time{}
}
