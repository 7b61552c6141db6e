package trace

import (
	"context"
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
	// Rule is "" for a release. Cause is the title of its story.
	Rule, Cause string
}

// changeLog has the oldest first.
type changeLog struct {
	all []Change
	// counts is by workload.
	counts map[string]int
}

func (l *changeLog) add(c Change) {
	if l.counts == nil {
		l.counts = map[string]int{}
	}
	l.all = append(l.all, c)
	l.counts[c.Workload]++
	// One workload that changes every minute must not push out the mornings of the others.
	if l.counts[c.Workload] > maxChangesOfAnyOne {
		oldest := slices.IndexFunc(l.all, func(other Change) bool { return other.Workload == c.Workload })
		l.all, l.counts[c.Workload] = slices.Delete(l.all, oldest, oldest+1), maxChangesOfAnyOne
	}
	if len(l.all) > maxChanges {
		oldest := l.all[0].Workload
		if l.all, l.counts[oldest] = l.all[1:], l.counts[oldest]-1; l.counts[oldest] == 0 {
			delete(l.counts, oldest)
		}
	}
}

// Scaled records a change that the work under ctx has made. describe is called only if recording is on.
func Scaled(ctx context.Context, describe func() Change) {
	if recorder == nil {
		return
	}
	c := describe()
	during(ctx, func(r *Recorder, w work) {
		s := w.story
		if h := r.historyOf(w.key, true); (s == nil || s.isEcho) && h != nil {
			// A retry, or a stage whose turn has come, finishes what the latest story began.
			s = h.latest()
		}
		if s != nil {
			c.Cause = s.Title
		}
		r.add(w.key, s, Step{Stage: "size", Text: c.Text + "."})
		r.changes.add(c)
	})
}

// Changes returns the latest of a workload or of a TDSet, newest first, and how many are kept in all.
func (r *Recorder) Changes(key Key, limit int) (latest []Change, kept int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, c := range slices.Backward(r.changes.all) {
		if key == (Key{Workload, c.Workload}) || key == (Key{"TDSet", c.TDSet}) {
			if kept++; kept <= limit {
				latest = append(latest, c)
			}
		}
	}
	return latest, kept
}
