package scaling

import (
	"fmt"
	"time"

	"schedule.rs/tdset-controller/internal/kube/status"
)

const (
	// A field manager contests a size once it has overturned conflictThreshold of our
	// writes in a row, each within conflictWindow.
	conflictThreshold = 5
	conflictWindow    = 30 * time.Second
	// We then pause before each write. The shorter pause restores missing pods within 30 seconds.
	pauseIfLarger, pauseIfSmaller = 5 * time.Minute, 25 * time.Second
	// One that overturns resetThreshold writes, at any pace and with no new own size, draws a warning, which lasts for warningLasts.
	resetThreshold = 2
	warningLasts   = 2 * time.Hour
)

// overturn is one change, by someone else, of a size that we wrote.
type overturn struct {
	manager       string
	at            time.Time
	sinceOurWrite time.Duration
	keptOwnSize   bool
	// revision is what the holder asked for at the time.
	revision Revision
}

// rival is the last overturn, and counts of those by the same manager. It is replaced, never changed.
type rival struct {
	overturn
	// inARow counts those that came within conflictWindow, and resets those that kept the own size.
	inARow, resets int
}

// count returns the rival after one more overturn. r may be nil.
func (r *rival) count(o overturn) *rival {
	next := rival{overturn: o}
	if r != nil && r.manager == o.manager {
		next.inARow, next.resets = r.inARow, r.resets
	}
	if next.inARow++; o.sinceOurWrite > conflictWindow {
		next.inARow = 0
	}
	if o.keptOwnSize {
		next.resets++
	}
	return &next
}

// pauseEnds returns when we may next undo the rival's change. A boundary or an edit of the TDSet ends the pause.
func (h history) pauseEnds(goal Size, holder *Policy) time.Time {
	switch r := h.rival; {
	case r == nil || r.inARow < conflictThreshold || h.atGoal || holder == nil || r.revision != holder.Revision:
		return time.Time{}
	case goal.IsAbove(h.size):
		return r.at.Add(pauseIfSmaller)
	}
	return h.rival.at.Add(pauseIfLarger)
}

// reportRival adds a Stall or a warning to the plan while there is a rival, and the time at which that ends.
func (h history) reportRival(plan *Plan, o *Object, now time.Time) {
	r := h.rival
	if r == nil {
		return
	}
	who, cure := fmt.Sprintf("The field manager %q", r.manager), "Take the size out of what it applies, or have it ignore that field."
	if r.manager == "" {
		// The API server does not record who wrote a size that has no owner.
		who, cure = "Something that writes through /scale, as kubectl scale does,", "To change the size for a while, use kubectl tdset override."
	}
	// The contest is over once a write of ours has stood for conflictWindow.
	over := h.wroteAt.Add(conflictWindow + time.Second)
	switch {
	case r.inARow >= conflictThreshold && (!h.atGoal || now.Before(over)):
		plan.addErr(status.Stalled(status.Contested, "%s keeps changing the size of %v, so the controller now pauses before it undoes that. %s", who, o, cure))
		if now.Before(over) {
			plan.wakeBy(over)
		}
	case r.resets >= resetThreshold && now.Before(r.at.Add(warningLasts)):
		plan.Warnings = append(plan.Warnings, fmt.Sprintf("%s resets the size of %v now and then, which starts or stops pods each time. %s", who, o, cure))
		plan.wakeBy(r.at.Add(warningLasts))
	}
}
