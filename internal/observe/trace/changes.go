package trace

import (
	"context"
	"maps"
	"slices"
	"time"
)

// This file keeps the changes of size apart from all steps, so that no noise can push them out.

const (
	maxChanges         = 100_000
	maxChangesOfAnyOne = 200
)

// Change is one change of a workload's size.
type Change struct {
	// At is in the TDSet's zone.
	At time.Time
	// Workload is its key, and TDSet that of the TDSet which has made the change.
	Workload, TDSet string
	// Text is such as "Deployment web from 0 to 3, its own size".
	Text string
	// Rule is "" for a release. Cause is the title of its story, or "" if that is not known.
	Rule, Cause string
}

// changeLog has the oldest of each workload first.
type changeLog struct {
	byWorkload map[string][]Change
	total      int
}

func (l *changeLog) add(c Change) {
	// One workload that changes every minute must not push out the mornings of the others.
	if kept := l.byWorkload[c.Workload]; len(kept) == maxChangesOfAnyOne {
		l.byWorkload[c.Workload] = slices.Delete(kept, 0, 1)
		l.total--
	}
	l.byWorkload[c.Workload] = append(l.byWorkload[c.Workload], c)
	if l.total++; l.total > maxChanges {
		l.dropOldestTenth()
	}
}

func (l *changeLog) dropOldestTenth() {
	all := slices.Concat(slices.Collect(maps.Values(l.byWorkload))...)
	slices.SortStableFunc(all, func(a, b Change) int { return a.At.Compare(b.At) })
	l.byWorkload, l.total = map[string][]Change{}, 0
	for _, c := range all[len(all)/10:] {
		l.add(c)
	}
}

// Scaled records a change that the work under ctx has made. describe is called only if recording is on.
func Scaled(ctx context.Context, describe func() Change) {
	if recorder == nil {
		return
	}
	change := describe()
	during(ctx, func(r *Recorder, w work) {
		r.holders.Add(change.Workload, change.TDSet)
		if c := r.historyOf(w.key, true).originOf(w.cause); c != nil {
			change.Cause = c.title
		}
		r.add(Key{Workload, change.Workload}, w.cause, Step{Stage: "size", Text: change.Text + "."})
		r.changes.add(change)
	})
}

// Changes returns the latest of a workload or of a TDSet, newest first, and how many are kept in all.
func (r *Recorder) Changes(key Key, limit int) (latest []Change, kept int) {
	r.mu.Lock()
	for _, changes := range r.changes.byWorkload {
		for _, c := range changes {
			if key == (Key{Workload, c.Workload}) || key == (Key{"TDSet", c.TDSet}) {
				latest = append(latest, c)
			}
		}
	}
	r.mu.Unlock()
	slices.SortFunc(latest, func(a, b Change) int { return b.At.Compare(a.At) })
	return latest[:min(len(latest), limit)], len(latest)
}
