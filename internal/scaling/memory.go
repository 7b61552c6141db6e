package scaling

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"schedule.rs/tdset-controller/internal/kube/status"
)

const (
	// A field manager whose changes we undo conflictThreshold times within conflictWindow is a rival.
	conflictThreshold = 3
	conflictWindow    = 30 * time.Minute
	// conflictBackoff is how long a rival's change then stays before we undo it.
	conflictBackoff = 5 * time.Minute
)

// Memory is what the process remembers of a workload and its HPAs. Losing it, as
// in a restart, loses no size: it only starts the count of a rival's changes anew.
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

type history struct {
	uid types.UID
	// record is the object's last record, and holder the policy under which we last acted.
	record *Record
	holder *Policy
	// atGoal says that the object had the size that we wanted when it was last seen.
	atGoal bool
	// released says that it has its own size back, and only the record is left to remove.
	released bool

	undone []undo
	rival  string
}

type undo struct {
	manager string
	at      time.Time
}

// isAheadOfBoundary reports whether a record is for a boundary that we know we have not acted on.
// The stored record cannot show that if someone has scaled to the very size that is coming.
func (h history) isAheadOfBoundary(stored *Record, now time.Time) bool {
	return stored != nil && now.Before(stored.From) && h.atGoal && h.record == nil
}

// recall returns the record to work from, which is nearly always the stored one.
func (h history) recall(o *Object, stored *Record) *Record {
	switch {
	case stored != nil && h.released:
		// The size is its owner's again, so a kubectl scale since the release must stay.
		return &Record{By: stored.By, Own: o.Size, Wrote: o.Size}
	case stored != nil || h.record == nil:
		return stored
	case o.Size != h.record.Wrote:
		// kubectl replace has dropped the record, and has stated a new size.
		return &Record{By: h.record.By, Own: o.Size, Wrote: h.record.Wrote}
	}
	return h.record
}

// observe adds what is seen now to the history, and reports whether the goal may be written.
func (h history) observe(current withRecord, goal Write, holder *Policy, now time.Time) (_ history, mayWrite bool) {
	if !h.isContested(now) {
		h.rival = ""
	}
	if h.atGoal && h.record != nil && goal.Record != nil && isUndo(h.record.Wrote, current.Size, goal.To) {
		// A boundary or an edit of the TDSet ends the wait.
		if h.rival != "" && h.holder.Revision == holder.Revision && now.Before(h.lastUndo().Add(conflictBackoff)) {
			return h, false
		}
		h = h.countUndo(cmp.Or(current.ownership.manager, "unknown, through /scale"), now)
	}
	h.record, h.holder, h.atGoal = current.record, holder, current.Size == goal.To
	h.released = h.atGoal && current.record != nil && goal.Record == nil
	if h.atGoal {
		h.record = goal.Record
	}
	return h, true
}

// isUndo reports whether going from current to goal takes back someone's change of what we wrote.
func isUndo(wrote, current, goal Size) bool {
	return current.Min != wrote.Min && goal.Min == wrote.Min || current.Max != wrote.Max && goal.Max == wrote.Max
}

func (h history) countUndo(manager string, now time.Time) history {
	h.undone = slices.DeleteFunc(slices.Clone(h.undone), func(u undo) bool { return now.Sub(u.at) >= conflictWindow })
	h.undone = append(h.undone, undo{manager: manager, at: now})
	times := 0
	for _, u := range h.undone {
		if u.manager == manager {
			times++
		}
	}
	if times >= conflictThreshold {
		h.rival = manager
	}
	return h
}

func (h history) lastUndo() time.Time { return h.undone[len(h.undone)-1].at }

func (h history) isContested(now time.Time) bool {
	return h.rival != "" && now.Sub(h.lastUndo()) < conflictWindow
}

// contest returns the Stall to report while there is a rival, and when to look again.
func (h history) contest(o *Object, now time.Time) (until time.Time, _ error) {
	if !h.isContested(now) {
		return time.Time{}, nil
	}
	if until = h.lastUndo().Add(conflictBackoff); !now.Before(until) {
		until = h.lastUndo().Add(conflictWindow)
	}
	return until, status.Stalled(status.Contested, "The field manager %q keeps changing the size of %v, so that is now undone only every five minutes. "+
		"Take the size out of what it applies, or have it ignore that field.", h.rival, o)
}
