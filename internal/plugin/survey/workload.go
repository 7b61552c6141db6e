package survey

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"schedule.rs/tdset-controller/internal/controller/workload"
	"schedule.rs/tdset-controller/internal/scaling"
	"schedule.rs/tdset-controller/internal/validation"
)

// describe returns the line about one workload in a TDSet's Report.
func (s *Survey) describe(t *tdset, w *subject) Workload {
	row, o := w.row(), w.Workload
	switch {
	case o == nil && t.policy.OwnsTarget:
		row.State, row.Goal = Due, t.policy.Replicas
	case o == nil:
		row.State, row.Cause = Blocked, cmp.Or(validation.TargetAdvice(w.Ref.GroupKind, s.table), "it does not exist")
	case w.plan.Holder == nil && w.plan.FinalSize() != row.Size:
		row.OwnSize, row.Goal = new(w.plan.Size.Own.Min), w.plan.FinalSize()
		row.State, row.Cause = Due, "no TDSet holds it any more"
	case !t.policy.Covers(w.Ref, o):
		row.State, row.Cause = LeftAlone, "the TDSet no longer asks for it"
	case !w.isScaledBy(t) && t.policy.Deleting:
		row.State, row.Cause = LeftAlone, "the TDSet is being deleted"
	case !w.isScaledBy(t) && t.policy.Selector != nil:
		row.State, row.Cause = LeftAlone, scaling.WhyLeftAlone(&t.policy.Policy, w.plan.Holder, w.plan.Unselectable)
	case !w.isScaledBy(t):
		row.State, row.Cause = Blocked, cmp.Or(scaling.WhyLeftAlone(&t.policy.Policy, w.plan.Holder, w.plan.Unselectable), "the TDSet does not own it")
	case t.policy.OwnsTarget:
		row.Goal = w.containerSize(t.policy.Decision)
		row.State, row.Cause = s.stateOf(w, row, scaling.Progress{Start: scaling.StartIn(&t.Status, w.Ref), Workload: o, Size: row.Goal, Timeout: t.policy.ReadyTimeout})
	default:
		row.OwnSize, row.Goal = new(w.plan.Size.Own.Min), w.plan.FinalSize()
		row.State, row.Cause = s.stateOf(w, row, ptr.Deref(w.plan.Starting, scaling.Progress{}))
		row.addWaits(t, w)
	}
	return row
}

// addWaits adds the workload's stage and grace period, and says so if one of them is why it has its size.
func (row *Workload) addWaits(t *tdset, w *subject) {
	if ends := w.plan.GraceEnds; !ends.IsZero() {
		row.GraceEnds = new(ends.In(t.policy.Zone))
		if row.State == Awake || row.State == Raised {
			row.Cause = "grace period until " + row.GraceEnds.Format(time.TimeOnly)
		}
	}
	if t.policy.Stages == nil {
		return
	}
	stage := t.policy.StageOf(w.Workload)
	row.Stage = t.policy.Stages[stage].Name
	rises := slices.ContainsFunc(w.plan.Writes, func(write scaling.Write) bool { return write.To.IsAbove(write.Object.Size) })
	for _, awaited := range t.Status.Stages {
		i := slices.IndexFunc(t.policy.Stages, func(s scaling.Stage) bool { return s.Name == awaited.Name })
		isBehindIt := !awaited.Falling && stage > i && rises || awaited.Falling && stage < i && !rises
		if row.State == Due && i >= 0 && isBehindIt && !awaited.TimedOut && !t.isTrial {
			row.WaitsFor = awaited.Name
			row.Cause = fmt.Sprintf("it waits for stage %q, at most until %s", awaited.Name, awaited.Since.Add(t.policy.Stages[i].Timeout).In(t.policy.Zone).Format(time.TimeOnly))
		}
	}
}

// row has what is true of a workload whoever scales it.
func (w *subject) row() Workload {
	row := Workload{Kind: w.Ref.Kind, Name: w.Ref.Name, Ref: w.Ref}
	if o := w.Workload; o != nil {
		// A workload's status does not count the pods that are stopping.
		row.Size, row.Goal, row.Ready, row.Pods = o.Replicas(), o.Replicas(), o.Ready, max(o.Pods, int32(len(w.pods)))
		row.OnOff = !o.Kind.IsCounted()
	}
	if w.Ref.GroupKind == scaling.ScaledObject && w.plan.HasAutoscaler() {
		row.Bounds = &Bounds{Own: w.plan.Bounds.Own.String(), Now: w.Workload.Size.String()}
	} else if len(w.Autoscalers) == 1 && w.plan.HasAutoscaler() {
		hpa := w.Autoscalers[0]
		row.HPA = &HPA{Name: hpa.Name, OwnBounds: w.plan.Bounds.Own.String(), Bounds: hpa.Size.String()}
	}
	return row
}

// stateOf is for a workload that the TDSet scales.
func (s *Survey) stateOf(w *subject, row Workload, progress scaling.Progress) (_ State, cause string) {
	o := w.Workload
	trouble := cmp.Or(o.ReplicaFailure, workload.FirstTrouble(w.pods), workload.LastMessage(s.warnings, o.PodOwner()))
	switch {
	case w.plan.Err != nil:
		return Blocked, w.plan.Err.Error()
	case row.Goal != row.Size || row.Bounds != nil && o.Size != w.plan.Bounds.Goal:
		return Due, ""
	case o.IgnoresPause():
		return Stopping, fmt.Sprintf("KEDA has not taken %v to %d", o.PodOwner(), row.Size)
	case progress.HasFailed(s.now):
		return Failed, trouble
	case !progress.IsOver(s.now) && progress.AwaitsReadyPods():
		return Starting, trouble
	case row.Ready < row.Size && !o.IsSettled():
		return NotReady, trouble
	case row.Size == 0 && row.Pods > 0:
		return Stopping, ""
	case row.Bounds != nil && row.Size == 0 && !w.Workload.Size.IsPaused():
		return Awake, "KEDA finds no work for it"
	case row.Bounds == nil && row.OwnSize != nil && *row.OwnSize == 0 && row.Size == 0:
		return Off, ""
	case row.Size == 0:
		return Asleep, ""
	case row.OwnSize == nil:
		return Awake, ""
	}
	return compareWithOwn(w.plan, row.Size), ""
}

func compareWithOwn(plan scaling.Plan, size int32) State {
	own, now := plan.Size.Own, scaling.Size{Min: size}
	if plan.HasAutoscaler() {
		own, now = plan.Bounds.Own, plan.Bounds.Goal
	}
	switch {
	case now.Min > own.Min:
		return Raised
	case now.Min < own.Min || now.Max < own.Max:
		return Lowered
	}
	return Awake
}

// Unsettled returns the workloads whose pods have yet to be ready or gone. One in its grace period has yet to be lowered.
func (r Report) Unsettled() []Workload {
	return slices.DeleteFunc(slices.Clone(r.Workloads), func(w Workload) bool {
		return !slices.Contains([]State{Failed, Blocked, NotReady, Due, Starting, Stopping}, w.State) && w.GraceEnds == nil
	})
}

// Explanation is why one workload has its size.
type Explanation struct {
	Workload
	// By is the TDSet that scales it, without its workloads. It is nil if none does.
	By *Report
	// Others are the TDSets that name or select it in vain.
	Others []Refusal
	// Owner controls the workload, as in "Book guide". It is "" if nothing does.
	Owner string
	// ViaScale says that kubectl scale sets the size that we do.
	ViaScale bool
	// RecordedBy names the TDSets in its records. It is all that is known of them if TDSetsUnread is set.
	RecordedBy   []string
	TDSetsUnread bool
}

// Refusal is why a TDSet does not scale a workload.
type Refusal struct{ TDSet, Cause string }

// Explain fails if the workload does not exist or could not be read.
func (s *Survey) Explain(ref scaling.Ref) (e Explanation, _ error) {
	if err := s.unreadKinds[ref.GroupKind]; err != nil {
		return e, err
	}
	w := s.in(ref.Namespace).workloads[ref]
	if w == nil || w.Workload == nil {
		return e, fmt.Errorf("found no %s in namespace %s, or it is of a kind that cannot be scaled", ref.Title(), ref.Namespace)
	}
	e.Workload, e.RecordedBy, e.TDSetsUnread = w.row(), w.RecordedBy(), s.tdsetsUnread
	e.ViaScale = w.Workload.Kind.ViaScale()
	for _, scaler := range w.Scalers {
		e.Owner = scaler.String()
	}
	for _, owner := range w.Workload.OwnerReferences {
		e.Owner = owner.Kind + " " + owner.Name
	}
	for _, t := range s.all {
		switch {
		case t.Namespace != ref.Namespace || !t.policy.Covers(ref, w.Workload):
		case w.isScaledBy(t):
			e.Workload, e.By = s.describe(t, w), new(s.heading(t))
		default:
			e.Others = append(e.Others, Refusal{TDSet: t.Name, Cause: s.describe(t, w).Cause})
		}
	}
	if e.By == nil && w.plan.Held {
		// A record is left, of a TDSet that is gone, is suspended or asks for it no longer.
		e.OwnSize, e.Goal = new(w.plan.Size.Own.Min), w.plan.FinalSize()
	}
	return e, nil
}

// TargetOf returns the workload that an HPA scales.
func (s *Survey) TargetOf(hpa scaling.Ref) (_ scaling.Ref, found bool) {
	for _, o := range s.objects {
		if o.Ref() == hpa {
			return o.Key(), true
		}
	}
	return scaling.Ref{}, false
}
