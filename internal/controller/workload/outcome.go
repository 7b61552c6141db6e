package workload

import (
	"cmp"
	"errors"
	"slices"

	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/kube/status"
	"schedule.rs/tdset-controller/internal/scaling"
)

// outcome is how the last reconcile of a workload ended. It is replaced, never changed.
type outcome struct {
	// candidates are the policies that it was decided with.
	candidates    []*scaling.Policy
	holder        *scaling.Policy
	conflict, err error
	recordedBy    []string
	warnings      []string
	memory        scaling.Memory

	// starting is set while the workload's pods are awaited.
	starting *scaling.Progress
	// unselectable is as in scaling.Plan.
	unselectable string
	saved        scaling.Pods
	// stageState is set if hasStageState is.
	stageState    scaling.StageState
	hasStageState bool

	size, ready              int32
	exists, held, settled    bool
	passedOver, awaitsStatus bool
	inGrace                  bool
	// unread says that the workload could not be read.
	unread bool
	// marked says that something of ours is on the workload or its HPA.
	marked bool
	// unfinished says that another reconcile is about to follow.
	unfinished bool
	outdated   status.OutdatedCount
}

func newOutcome(s scaling.Snapshot, plan scaling.Plan, err error, unfinished bool) *outcome {
	o := &outcome{
		candidates: s.Candidates, holder: plan.Holder, conflict: plan.Conflict, err: err, memory: plan.Memory,
		recordedBy: s.RecordedBy(), held: plan.Held, marked: s.HasMarks(), unfinished: unfinished,
		warnings: plan.Warnings, passedOver: plan.PassedOver, unselectable: plan.Unselectable,
		saved: plan.Saved(s.Workload), inGrace: !plan.GraceEnds.IsZero(), stageState: plan.StageState, hasStageState: plan.HasStageState,
	}
	// A start refers to the workload, and just after a write that would keep a second copy in memory.
	if !unfinished {
		o.starting, o.awaitsStatus = plan.Starting, plan.AwaitsStatus
	}
	if w := s.Workload; w != nil {
		o.exists, o.size, o.ready, o.settled = true, int32(w.PodsAt(w.Replicas()).Count), int32(w.PodsAt(w.Ready).Count), w.IsSettled()
	}
	return o
}

// unreadable is the outcome of a workload that could not be read. What was held still is.
func unreadable(s scaling.Snapshot, last *outcome, err error) *outcome {
	holder, conflict := s.Holder()
	o := newOutcome(s, scaling.Plan{Holder: holder, Conflict: conflict, Held: last.held, Memory: last.memory}, err, false)
	o.marked, o.saved, o.starting = o.marked || last.marked, last.saved, last.starting
	o.unread = true
	for _, p := range s.Candidates {
		// Any TDSet that has claimed the kind may be in its record, and has to keep its finalizer.
		if s.Workload == nil && !p.Unclaimed {
			o.recordedBy = append(o.recordedBy, p.Name)
		}
	}
	return o
}

var noOutcome = &outcome{}

func (r *Reconciler) outcomeOf(ref scaling.Ref) *outcome {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return cmp.Or(r.outcomes[ref], noOutcome)
}

// setOutcome keeps an outcome for as long as it is needed, and tells the TDSets that it concerns.
func (r *Reconciler) setOutcome(ref scaling.Ref, last, o *outcome) {
	o.outdated, o.err = last.outdated.Next(o.err)
	o.unfinished = o.unfinished || errors.Is(o.err, status.ErrOutdated)
	needed := len(o.candidates) > 0 || o.marked
	r.mu.Lock()
	if r.outcomes == nil {
		r.outcomes = map[scaling.Ref]*outcome{}
	}
	if r.outcomes[ref] = o; !needed {
		delete(r.outcomes, ref)
	}
	r.mu.Unlock()
	// A TDSet with no finalizer may go before its workloads are released, so those keep their watch themselves.
	if isCustom := scaling.SelectableKind(ref.GroupKind) == nil; isCustom && o.marked {
		r.Watches.Use(ref, ref.GroupKind)
	} else if isCustom && last.marked {
		r.Watches.Use(ref)
	}
	if o.stageState != last.stageState || o.hasStageState != last.hasStageState || o.holder != last.holder || !slices.Equal(o.candidates, last.candidates) {
		for _, p := range slices.Concat(last.candidates, o.candidates) {
			if p.HasStages() {
				r.Reporter.StageChanged(cache.NewObjectName(ref.Namespace, p.Name))
			}
		}
	}

	// Most events are pods that come and go, which only the holder reports.
	if o.holder != nil && o.holder == last.holder && slices.Equal(o.candidates, last.candidates) && slices.Equal(o.recordedBy, last.recordedBy) &&
		slices.Equal(o.warnings, last.warnings) && o.exists == last.exists && o.size == last.size && o.unfinished == last.unfinished && o.err == nil && last.err == nil &&
		o.unselectable == last.unselectable && o.stageState.Waits() == last.stageState.Waits() {
		r.Reporter.PodsChanged(cache.NewObjectName(ref.Namespace, o.holder.Name))
		return
	}
	for _, p := range slices.Concat(last.candidates, o.candidates) {
		r.Reporter.OutcomeChanged(cache.NewObjectName(ref.Namespace, p.Name))
	}
}

// isUnder reports whether the workload has been reconciled under the TDSet's present policy.
func (o *outcome) isUnder(p *scaling.Policy) bool {
	return slices.ContainsFunc(o.candidates, func(c *scaling.Policy) bool { return c.Revision == p.Revision })
}

// isFailing reports whether the last reconcile ended in an error that is being retried.
func (o *outcome) isFailing() bool {
	var report status.Report
	report.Add(o.err)
	return report.Err() != nil && !report.Outdated()
}
