package workload

import (
	"cmp"
	"slices"
	"time"

	"schedule.rs/tdset-controller/internal/kube/status"
)

const (
	// A manager whose changes are undone this often within peace is a rival.
	strikes = 3
	peace   = 30 * time.Minute
	// truce is the time between tries while a workload is contested.
	truce = 5 * time.Minute
)

// History is what this process remembers of one held object. Losing it, as in a
// restart, loses no size: it only starts the count of a rival's changes anew.
type History struct {
	record *Record

	undone []undo
	rival  string
	// order is what was asked at the last write. A new one is carried out at once.
	order Order
}

// Order stands for a decision and a generation of the spec.
type Order struct {
	Want
	Generation int64
}

type undo struct {
	manager string
	at      time.Time
}

// Recall pairs an object with its record. If the record has vanished, as after
// kubectl replace or kubectl rollout undo, it supplies the last one.
func (h *History) Recall(o *Object) (Held, error) {
	record, err := o.Record()
	if record == nil && h.record != nil {
		record = new(*h.record)
		if record.Wrote != o.Size {
			record.Own = o.Size
		}
	}
	return Held{Object: o, Was: record}, err
}

// MayWrite reports whether a step may be taken now.
func (h *History) MayWrite(step Step, order Order, now time.Time) bool {
	if h.Contest(step.Object, now) == nil || order != h.order || !undoes(step) {
		return true
	}
	return !now.Before(h.lastUndo().Add(truce))
}

// Took notes a step that was taken, or that needed no write.
func (h *History) Took(step Step, order Order, now time.Time) {
	h.record, h.order = step.Record, order
	if !undoes(step) {
		return
	}
	manager := cmp.Or(step.Writer, "unknown, through /scale")
	h.undone = slices.DeleteFunc(h.undone, func(u undo) bool { return now.Sub(u.at) >= peace })
	h.undone = append(h.undone, undo{manager: manager, at: now})
	if others := slices.DeleteFunc(slices.Clone(h.undone), func(u undo) bool { return u.manager == manager }); len(h.undone)-len(others) >= strikes {
		h.rival = manager
	}
}

// Contest returns the Stall to report while a rival keeps changing the object.
func (h *History) Contest(o *Object, now time.Time) error {
	if h.rival != "" && now.Sub(h.lastUndo()) >= peace {
		h.rival = ""
	}
	if h.rival == "" {
		return nil
	}
	stall := status.Stalled(status.Contested, "The field manager %q keeps changing the size of %v, so that is now undone only every five minutes. "+
		"Take the size out of what it applies, or have it ignore that field.", h.rival, o)
	stall.Retry = true
	return stall
}

func (h *History) lastUndo() time.Time { return h.undone[len(h.undone)-1].at }

// undoes reports whether a step takes back what another writer did.
func undoes(s Step) bool {
	if s.Was == nil || s.Record == nil || s.Writer == FieldManager {
		return false
	}
	back := func(wrote, is, to int32) bool { return is != wrote && to == wrote }
	return back(s.Was.Wrote.Min, s.Size.Min, s.To.Min) || back(s.Was.Wrote.Max, s.Size.Max, s.To.Max)
}
