package tdset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"

	"schedule.rs/tdset-controller/internal/controller/workload"
	"schedule.rs/tdset-controller/internal/kube/events"
	"schedule.rs/tdset-controller/internal/kube/status"
	"schedule.rs/tdset-controller/internal/observe/metrics"
	"schedule.rs/tdset-controller/internal/scaling"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// A Report reads the outcome of each of a TDSet's workloads, so these let many changes merge into one.
const outcomeDelay, podsDelay = 250 * time.Millisecond, 1500 * time.Millisecond

// notes are what Report needs to know of a TDSet and cannot read from a cache.
// A crash loses them, which can cost an Event but never a size.
type notes struct {
	// revision is what the last Reconcile acted on, and err is how that ended.
	revision scaling.Revision
	err      error
	outdated status.OutdatedCount
	// These have not been sent yet.
	events  events.List
	changes []*workload.Change
	// raised says that a size has gone up since status was last stored.
	raised bool
	// diagnosis is set while starts have failed.
	diagnosis *diagnosis
	// stages is nil until Advance has run.
	stages *stageNotes
	// boundary is one whose write is still to come. scaledAt is the last change of size since the last Report.
	boundary, scaledAt time.Time
	statusWrittenAt    time.Time
}

// updateNotes calls update under the lock, and returns a copy of the result.
func (r *Reconciler) updateNotes(name cache.ObjectName, update func(*notes)) notes {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.notes == nil {
		r.notes = map[cache.ObjectName]*notes{}
	}
	if r.notes[name] == nil {
		r.notes[name] = &notes{}
	}
	update(r.notes[name])
	return *r.notes[name]
}

// forget drops the notes of a deleted TDSet, unless one of that name has been created since.
func (r *Reconciler) forget(name cache.ObjectName) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, found := r.Policies.TDSets.Get(name); !found {
		delete(r.notes, name)
	}
}

// OutcomeChanged implements workload.Reporter.
func (r *Reconciler) OutcomeChanged(name cache.ObjectName) { r.QueueReport(name, outcomeDelay) }

// PodsChanged implements workload.Reporter.
func (r *Reconciler) PodsChanged(name cache.ObjectName) { r.QueueReport(name, podsDelay) }

// Scaled implements workload.Reporter.
func (r *Reconciler) Scaled(name cache.ObjectName, change *workload.Change) {
	r.Announcer.add(name, change)
	if _, found := r.Policies.TDSets.Get(name); found {
		r.updateNotes(name, func(n *notes) {
			n.changes, n.scaledAt, n.raised = append(n.changes, change), r.Now(), n.raised || change.Raises
		})
	}
}

// sendEvents sends what has gathered. If the API server asks us to wait, the rest is kept.
func (r *Reconciler) sendEvents(ctx context.Context, tds *schedulev1.TDSet) error {
	name := cache.MetaObjectToName(tds)
	var gathered events.List
	var changes []*workload.Change
	r.updateNotes(name, func(n *notes) { gathered, changes, n.events, n.changes = n.events, n.changes, nil, nil })
	unsent, err := append(gathered, scaleEvents(changes)...).Send(ctx, r.Kube.CoreV1(), Kind, tds)
	r.updateNotes(name, func(n *notes) { n.events = append(unsent, n.events...) })
	return err
}

// scaleEvents makes one Event of all the changes by one rule.
func scaleEvents(changes []*workload.Change) (list events.List) {
	const listed = 5
	var rules []string
	byRule := map[string][]string{}
	for _, c := range changes {
		rule := ""
		if c.Holder != nil {
			rule = c.Holder.Rule
		}
		if byRule[rule] == nil {
			rules = append(rules, rule)
		}
		byRule[rule] = append(byRule[rule], c.Text)
	}
	for _, rule := range rules {
		texts, reason := byRule[rule], "Scaled"
		if len(texts) > listed {
			texts = append(texts[:listed], fmt.Sprintf("and %d more", len(texts)-listed))
		}
		if rule == "" {
			reason = "Released"
		}
		list.Normal(reason, "Scaled %s (%s)", strings.Join(texts, ", "), cmp.Or(rule, "own size"))
	}
	return list
}

// measureLateness observes how long after its boundary a TDSet's last workload was
// scaled. The boundary comes from the stored status, so a restart does not hide it.
// Status moves on even if the write failed, so the notes keep it while that is retried.
func (r *Reconciler) measureLateness(tds *schedulev1.TDSet, willRetry bool, now time.Time) {
	r.updateNotes(cache.MetaObjectToName(tds), func(n *notes) {
		if seen := tds.Status; n.boundary.IsZero() && seen.ObservedGeneration == tds.Generation && seen.NextChangeTime != nil && !seen.NextChangeTime.After(now) {
			n.boundary = seen.NextChangeTime.Time
		}
		scaled := !n.boundary.IsZero() && !n.scaledAt.Before(n.boundary)
		if scaled {
			metrics.Lateness.Observe(n.scaledAt.Sub(n.boundary).Seconds())
		}
		if n.scaledAt = (time.Time{}); scaled || !willRetry {
			n.boundary = time.Time{}
		}
	})
}

// Flush reports on each TDSet that has an Event to send. Call it when the controllers have stopped.
func (r *Reconciler) Flush(ctx context.Context, workers int) {
	r.mu.Lock()
	names := slices.DeleteFunc(slices.Collect(maps.Keys(r.notes)), func(name cache.ObjectName) bool {
		return r.notes[name].events == nil && r.notes[name].changes == nil
	})
	r.mu.Unlock()
	workqueue.ParallelizeUntil(ctx, workers, len(names), func(i int) {
		if tds, found := r.Policies.TDSets.Get(names[i]); found {
			ctx := klog.NewContext(ctx, klog.FromContext(ctx).WithValues("kind", Kind.Kind, "object", names[i].String()))
			// Report would keep the Events back if some workloads were never reached.
			eventsErr := r.sendEvents(ctx, tds)
			if _, err := r.Report(ctx, names[i], r.Now()); err != nil || eventsErr != nil {
				klog.FromContext(ctx).Error(errors.Join(eventsErr, err), "Could not report before stopping")
			}
		}
	})
	r.Announcer.flush(ctx, workers)
}
