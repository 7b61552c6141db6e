// Package workload scales the workloads that TDSets name but do not own. Each
// workload is one key, so it has one writer, and a slow one delays no other.
package workload

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/kube/status"
	"schedule.rs/tdset-controller/internal/observe/trace"
	"schedule.rs/tdset-controller/internal/scaling"
)

// Reporter hears what becomes of each TDSet's workloads.
type Reporter interface {
	// OutcomeChanged says that the TDSet's Summary may be different now.
	OutcomeChanged(tdset cache.ObjectName)
	// PodsChanged says that it differs in nothing but the number of pods.
	PodsChanged(tdset cache.ObjectName)
	// StageChanged says that another of the TDSet's stages may be due.
	StageChanged(tdset cache.ObjectName)
	// Scaled tells of one change of size.
	Scaled(tdset cache.ObjectName, change *Change)
}

// Change is a change of size that was made.
type Change struct {
	// Text is, for example, "Deployment web from 3 to 0" or "CronJob report from off to on".
	Text   string
	Raises bool
	// Holder gave the new size. It is nil if no TDSet holds the object any more.
	Holder *scaling.Policy
	// These name the workload that the object is, or is the HPA of. Kind is nil if that does not exist.
	Kind *scaling.Kind
	Name string
	UID  types.UID
}

// NewChange describes a change of one object's size.
func NewChange(kind *scaling.Kind, name string, from, to scaling.Size) *Change {
	return &Change{Text: fmt.Sprintf("%s %s from %s to %s", kind.Kind, name, kind.Describe(from), kind.Describe(to)), Raises: to.Min > from.Min}
}

// Trace tells the inspector. by is the TDSet that holds the workload, or has released it.
func (c *Change) Trace(ctx context.Context, workload scaling.Ref, by *scaling.Policy, isOwnSize bool) {
	trace.Scaled(ctx, func() trace.Change {
		told := trace.Change{At: time.Now().In(by.Zone), Workload: workload.String(), TDSet: cache.NewObjectName(workload.Namespace, by.Name).String(), Text: c.Text}
		if isOwnSize {
			told.Text += ", its own size"
		}
		if c.Holder != nil {
			told.Rule = c.Holder.Rule
		}
		return told
	})
}

// policyNamed makes do with the name of a TDSet that is gone.
func policyNamed(name string, candidates []*scaling.Policy) *scaling.Policy {
	if i := slices.IndexFunc(candidates, func(p *scaling.Policy) bool { return p.Name == name }); i >= 0 {
		return candidates[i]
	}
	return &scaling.Policy{Name: name, Zone: time.UTC}
}

// Reconciler reconciles workloads, for one term of leadership.
type Reconciler struct {
	*Caches
	Client   Client
	Watches  *Watches
	Reporter Reporter

	mu sync.RWMutex
	// outcomes has the workloads that a TDSet asks for or that are still held.
	outcomes map[scaling.Ref]*outcome
	// gates maps the name of a TDSet with stages to its revisedGate.
	gates sync.Map
}

// Reconcile brings one workload and its HPA to the size that they should have at now.
func (r *Reconciler) Reconcile(ctx context.Context, ref scaling.Ref, now time.Time) (wakeAt time.Time, _ error) {
	// 1. Read.
	last := r.outcomeOf(ref)
	snapshot, readErr := r.read(ctx, ref, last, now)
	snapshot.Memory = last.memory
	// A kind that does not exist has no objects, so the snapshot is right without one.
	if readErr != nil && !status.Is(readErr, status.TargetNotFound) {
		r.setOutcome(ref, last, unreadable(snapshot, last, readErr))
		return status.Requeue(readErr, now, time.Time{})
	}

	// 2. Decide.
	plan := scaling.Decide(snapshot, now)
	if plan.Holder != nil {
		trace.HeldBy(ctx, cache.NewObjectName(ref.Namespace, plan.Holder.Name))
	}

	// 3. Write. An HPA that cannot be changed must not keep its workload asleep, so an error stops nothing.
	var writeErr error
	scaled := false
	for _, write := range plan.Writes {
		after, err := r.write(ctx, write, &plan, snapshot)
		snapshot = snapshot.With(after)
		writeErr = errors.Join(writeErr, err)
		scaled = scaled || after.Size != write.Object.Size
	}

	// 4. Report. Decide again, to see whether a record or a start is left to see to. The watch
	// event of our own write will requeue the key for that, behind all sizes that are waiting.
	if len(plan.Writes) > 0 {
		snapshot.Memory = plan.Memory
		plan = scaling.Decide(snapshot, now)
	}
	err := errors.Join(readErr, plan.Err, writeErr)
	r.setOutcome(ref, last, newOutcome(snapshot, plan, err, scaled && writeErr == nil && (len(plan.Writes) > 0 || plan.Starting != nil)))
	return status.Requeue(err, now, plan.WakeAt)
}

// read returns a workload's snapshot. With an error, it has as much as could be read.
func (r *Reconciler) read(ctx context.Context, ref scaling.Ref, last *outcome, now time.Time) (scaling.Snapshot, error) {
	_, err := r.cacheOf(ref.Namespace, ref.GroupKind)
	snapshot := r.snapshot(ref, r.get(ref), now)
	claimed := slices.ContainsFunc(snapshot.Candidates, func(p *scaling.Policy) bool { return !p.Unclaimed })
	switch w := snapshot.Workload; {
	case errors.Is(err, errNotWatched) && !claimed && !last.marked:
		// A custom kind is watched only while something needs it. An HPA alone is no reason.
		return snapshot, nil
	case w == nil || snapshot.Candidates == nil && !w.HasMarks():
		return snapshot, err
	case w.NeedsScale():
		if w, err = r.Client.ReadScale(ctx, w); err != nil {
			return snapshot, err
		}
		snapshot = snapshot.With(w)
	}
	snapshot.Gate = r.gateFor(snapshot)
	if !snapshot.HasMarks() {
		// What we hold already need not wait, and is released if it turns out to be another's.
		return snapshot, r.awaitScalers(snapshot)
	}
	return snapshot, nil
}

// write sends one Write, lets the cache show it at once, and reports a change of size.
func (r *Reconciler) write(ctx context.Context, write scaling.Write, plan *scaling.Plan, s scaling.Snapshot) (*scaling.Object, error) {
	before, holder, workload := write.Object, plan.Holder, s.Workload
	after, err := r.Client.Apply(ctx, write)
	if objects, cacheErr := r.cacheOf(after.Namespace, after.Kind.GroupKind); cacheErr == nil && after != before {
		objects.Wrote(cache.MetaObjectToName(after), after, nil)
	}
	if after.Size != before.Size {
		change, tdset := NewChange(after.Kind, after.Name, before.Size, after.Size), before.RecordedBy()
		if holder != nil && !holder.Suspended {
			change.Holder, tdset = holder, holder.Name
		}
		if workload != nil {
			change.Kind, change.Name, change.UID = workload.Kind, workload.Name, workload.UID
		}
		isOwn := after.Size == plan.Bounds.Own && plan.HasAutoscaler() || after.Target == nil && !plan.HasAutoscaler() && after.Replicas() == plan.Size.Own.Min
		change.Trace(ctx, s.Ref, policyNamed(tdset, s.Candidates), isOwn)
		r.Reporter.Scaled(cache.NewObjectName(after.Namespace, tdset), change)
	}
	return after, err
}
