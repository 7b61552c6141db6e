package scaling

import (
	"cmp"
	"fmt"
	"time"

	"schedule.rs/tdset-controller/internal/kube/status"
)

const (
	// A field manager contests a size once it has overturned conflictThreshold of our
	// writes in a row, each within conflictWindow.
	conflictThreshold = 5
	conflictWindow    = 30 * time.Second
	// We then pause before each write. Too many pods only cost money, while too few cost
	// users, so that pause leaves time to get the write done within half a minute.
	pauseIfLarger, pauseIfSmaller = 5 * time.Minute, 25 * time.Second
	// One that restates the own size resetThreshold times draws a warning, which lasts for warningLasts.
	resetThreshold = 2
	warningLasts   = 2 * time.Hour
)

// rival is the field manager that last overturned one of our writes. It is replaced, never changed.
type rival struct {
	manager string
	// inARow counts the writes that it overturned within conflictWindow, and resets those after which the own size was the same.
	inARow, resets int
	// at is the last time, and under is what the holder then asked for.
	at    time.Time
	under Revision
}

// overturned counts one more write, which had stood for so long. r may be nil.
func (r *rival) overturned(manager string, stood time.Duration, isReset bool, holder *Policy, now time.Time) *rival {
	next := rival{manager: cmp.Or(manager, "unknown, through /scale"), at: now, under: holder.Revision}
	if r != nil && r.manager == next.manager {
		next.inARow, next.resets = r.inARow, r.resets
	}
	if next.inARow++; stood > conflictWindow {
		next.inARow = 0
	}
	if isReset {
		next.resets++
	}
	return &next
}

// pauseEnds returns when we may next undo the rival's change. A boundary or an edit of the TDSet ends the pause.
func (h history) pauseEnds(goal Size, holder *Policy) time.Time {
	switch r := h.rival; {
	case r == nil || r.inARow < conflictThreshold || h.atGoal || holder == nil || r.under != holder.Revision:
		return time.Time{}
	case h.size.Min < goal.Min || h.size.Max < goal.Max:
		return r.at.Add(pauseIfSmaller)
	}
	return h.rival.at.Add(pauseIfLarger)
}

// reportRival adds a Stall or a warning to the plan while there is a rival, and the time at which that ends.
func (h history) reportRival(plan *Plan, o *Object, now time.Time) {
	const cure = "Take the size out of what it applies, or have it ignore that field. To change the size by hand, use kubectl tdset override."
	r := h.rival
	if r == nil {
		return
	}
	// The contest is over once a write of ours has stood for conflictWindow.
	over := h.wroteAt.Add(conflictWindow + time.Second)
	switch {
	case r.inARow >= conflictThreshold && (!h.atGoal || now.Before(over)):
		plan.addErr(status.Stalled(status.Contested, "The field manager %q keeps changing the size of %v, so the controller now pauses before it undoes that. %s", r.manager, o, cure))
		if now.Before(over) {
			plan.wakeBy(over)
		}
	case r.resets >= resetThreshold && now.Before(r.at.Add(warningLasts)):
		plan.Warnings = append(plan.Warnings, fmt.Sprintf("The field manager %q resets the size of %v now and then, which starts or stops pods each time. %s", r.manager, o, cure))
		plan.wakeBy(r.at.Add(warningLasts))
	}
}
