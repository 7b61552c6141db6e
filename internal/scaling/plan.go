package scaling

import (
	"errors"
	"fmt"
	"time"

	"schedule.rs/tdset-controller/internal/kube/alarm"
)

// Plan is what to do about a Snapshot.
type Plan struct {
	// Holder is the TDSet that decides the size, or nil. Conflict says why others cannot.
	Holder   *Policy
	Conflict error
	// Held says that the workload or its HPA is held now. PassedOver says that Holder leaves it alone, to protect its data.
	Held, PassedOver bool
	// Unselectable says why no selector scales the workload, whichever TDSet may hold it.
	Unselectable string
	// Size is the workload's replicas, and Bounds those of its HPA. A ScaledObject has both.
	Size, Bounds OwnAndGoal
	// StageState is set, and HasStageState true, if Holder has stages.
	StageState    StageState
	HasStageState bool
	// GraceEnds is set while the grace period keeps the workload from being lowered.
	GraceEnds time.Time
	// Starting is set while the pods of a workload that we raised are awaited.
	Starting *Progress
	// AwaitsStatus says that a record is kept until Holder's status lists the start.
	AwaitsStatus bool
	// Writes has the HPAs first, so that a workload wakes within its new bounds.
	Writes []Write
	// Err is what a person must cure, and Warnings what one should look at.
	Err      error
	Warnings []string
	Memory   Memory
	// WakeAt is when to decide again even if nothing changes; zero is never.
	WakeAt time.Time

	// blockedSize is the size that the workload was not lowered to, to protect its data.
	blockedSize *int32
	// before is how the workload was doing before it was lowered, by the objects' records.
	before   Health
	template TemplateChange
}

// OwnAndGoal is an object's own size, and the size that it is to have now.
type OwnAndGoal struct{ Own, Goal Size }

// WhyLeftAlone is for a TDSet that asks for a workload, and does not scale it.
// holder and unselectable are the Plan's.
func WhyLeftAlone(asker, holder *Policy, unselectable string) string {
	if holder != nil && holder.UID != asker.UID {
		return "TDSet " + holder.Name + " scales it"
	}
	return unselectable
}

func (plan *Plan) addErr(err error)    { plan.Err = errors.Join(plan.Err, err) }
func (plan *Plan) wakeBy(at time.Time) { plan.WakeAt = alarm.Earliest(plan.WakeAt, at) }

// addSizes notes the own size and the goal of the workload or of its HPA.
func (plan *Plan) addSizes(current withRecord, goal Write) {
	sizes := OwnAndGoal{Own: current.ownSize(), Goal: goal.To}
	if current.Target == nil {
		plan.Size = OwnAndGoal{Own: Size{Min: current.replicasAt(sizes.Own)}, Goal: Size{Min: current.replicasAt(sizes.Goal)}}
	}
	if sizes.Own.isBounds() && !sizes.Own.IsPaused() {
		plan.Bounds = sizes
	}
}

// warnOfIgnoredCount is for a named target that has a number of pods, and that we can only turn on and off.
func (plan *Plan) warnOfIgnoredCount(w *Object) {
	holder, own := plan.Holder, plan.Size.Own.Min
	if !holder.scalesNow() || holder.Selector != nil || !w.Kind.IsSwitch() || !w.Kind.IsCounted() {
		return
	}
	if size := holder.sizeFor(own); size > 0 && size != own && own > 0 {
		plan.Warnings = append(plan.Warnings, fmt.Sprintf("%v can only be turned on and off, so it runs its own %d pods and not %d.", w, own, size))
	}
}

// pausePatience is how long KEDA may take to act on a pause.
const pausePatience = 30 * time.Second

// warnOfIgnoredPause is for a ScaledObject that we have paused, and whose target runs all the same.
// KEDA scales that once, at the pause, and does not undo a later deploy. Nor may we.
func (plan *Plan) warnOfIgnoredPause(w *Object, now time.Time) {
	if !plan.Held || !w.IgnoresPause() {
		return
	}
	if due := plan.Memory.of(w.UID).wroteAt.Add(pausePatience); now.Before(due) {
		plan.wakeBy(due)
		return
	}
	plan.Warnings = append(plan.Warnings, fmt.Sprintf("%v is paused, but %v has a size of %d. KEDA does not undo a deploy while it is paused: take replicas out of that manifest, and scale it to 0. If there was no deploy, check that KEDA runs.",
		w, w.referent, w.referent.Size.Min))
}

// HasAutoscaler reports whether Bounds is set.
func (plan *Plan) HasAutoscaler() bool { return plan.Bounds != OwnAndGoal{} }

// FinalSize returns the workload's size once the writes are done, and its HPA has acted on them.
func (plan *Plan) FinalSize() int32 {
	size := plan.Size.Goal.Min
	if plan.HasAutoscaler() && size > 0 {
		return min(max(size, plan.Bounds.Goal.Min), plan.Bounds.Goal.Max)
	}
	return size
}
