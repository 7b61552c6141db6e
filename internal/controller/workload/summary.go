package workload

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/kube/status"
	"schedule.rs/tdset-controller/internal/scaling"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// Summary adds up the outcomes of one TDSet's workloads.
type Summary struct {
	schedulev1.WorkloadCounts
	// Size and Ready count the pods of the workloads that the TDSet holds.
	Size, Ready int32
	// InGrace counts the workloads that their grace period keeps from being lowered.
	InGrace int
	// Waiting says that pods of a held workload have yet to start or stop.
	Waiting bool
	// Recorded are the workloads that still have the TDSet's name in a record.
	Recorded []scaling.Ref
	// Starting are those that were raised, and do not have their pods yet. The
	// records of AwaitingStatus can go once status lists their starts.
	Starting, AwaitingStatus []scaling.Progress
	// Unread are those of which nothing is known.
	Unread   []scaling.Ref
	Saved    scaling.Pods
	Errs     []error
	Warnings []string

	leftAlone []schedulev1.LeftAloneWorkload
}

// These keep status small however many workloads there are.
const listedWarnings, listedLeftAlone = 5, 20

// Summarize returns false while a workload has yet to be reconciled under the TDSet's policy.
func (r *Reconciler) Summarize(tdset cache.ObjectName, p *scaling.Policy) (s Summary, complete bool) {
	for _, ref := range r.KeysFor(tdset, p.Scope) {
		o := r.outcomeOf(ref)
		current := !o.unfinished && o.isUnder(p)
		// Report a failing workload without waiting for its next try, which may hang again.
		if !current && (p.Deleting || !o.isFailing()) {
			return s, false
		}
		holds, recorded := o.holder != nil && o.holder.UID == p.UID, slices.Contains(o.recordedBy, p.Name)
		if recorded {
			s.Recorded = append(s.Recorded, ref)
		}
		if o.err != nil && (holds || recorded) {
			s.Errs = append(s.Errs, o.err)
		}
		if holds {
			s.Warnings = append(s.Warnings, o.warnings...)
		}
		if p.Covers(ref, r.get(ref)) {
			s.add(ref, o, p, holds && !o.passedOver)
		}
	}
	// The keys come in any order, and the message in status must not change with it.
	slices.SortFunc(s.Errs, func(a, b error) int { return cmp.Compare(a.Error(), b.Error()) })
	slices.Sort(s.Warnings)
	if more := len(s.Warnings) - listedWarnings; more > 0 {
		s.Warnings = append(s.Warnings[:listedWarnings], fmt.Sprintf("There are %d more warnings about workloads.", more))
	}
	if s.leftAlone != nil {
		slices.SortFunc(s.leftAlone, func(a, b schedulev1.LeftAloneWorkload) int {
			return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
		})
		s.LeftAlone = new(slices.Clone(s.leftAlone[:min(len(s.leftAlone), listedLeftAlone)]))
	}
	return s, true
}

func (s *Summary) add(ref scaling.Ref, o *outcome, p *scaling.Policy, holds bool) {
	s.Selected++
	if o.unread {
		s.Unread = append(s.Unread, ref)
	}
	if holds && o.starting != nil {
		s.Starting = append(s.Starting, *o.starting)
	}
	switch {
	case holds && o.exists:
		s.Size, s.Ready = s.Size+o.size, s.Ready+o.ready
		if o.held {
			s.Held++
		}
		if o.inGrace {
			s.InGrace++
		}
		s.Saved.Add(o.saved)
		if o.awaitsStatus {
			s.AwaitingStatus = append(s.AwaitingStatus, *o.starting)
		}
		// A selector answers only for the workloads that it has changed.
		s.Waiting = s.Waiting || o.stageState.Waits() || !o.settled && (o.held && !p.IsOwnSize() || p.Selector == nil && !p.Released)
	case p.Deleting:
		if slices.Contains(o.recordedBy, p.Name) {
			s.Held++
		}
	case p.Selector != nil:
		s.PassedOver++
		s.leftAlone = append(s.leftAlone, schedulev1.LeftAloneWorkload{Kind: ref.Kind, Name: ref.Name, Reason: scaling.WhyLeftAlone(p, o.holder, o.unselectable)})
	case p.OwnsTarget || p.Unclaimed || holds && o.err != nil:
		// The cause is reported elsewhere.
	case !o.exists && o.err == nil:
		s.Errs = append(s.Errs, status.Stalled(status.TargetNotFound, "There is no %s in this namespace: create it, or correct spec.scaleTargetRef.", ref.Title()))
	case o.holder != nil && o.conflict == nil:
		s.Errs = append(s.Errs, status.Stalled(status.Conflict, "%s is held by TDSet %s. Delete one of the two, or give it another target.", ref.Title(), o.holder.Name))
	case o.conflict != nil:
		s.Errs = append(s.Errs, o.conflict)
	}
}
