package tdset

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/kube/events"
	"schedule.rs/tdset-controller/internal/kube/outbox"
	"schedule.rs/tdset-controller/internal/kube/status"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// podsDelay gathers pods that turn ready one by one into one write.
const podsDelay = 3 * time.Second

// post leaves the pass's Events and status in the outbox.
func (p *pass) post() {
	report, delay := outbox.Report{Events: p.events}, time.Duration(0)
	// A TDSet on its way out has only to say what holds that up.
	if !p.report.Outdated() && (p.tds.DeletionTimestamp == nil || p.report.HasTrouble()) {
		old, seen := p.tds.Status, p.status
		seen.ObservedGeneration = p.tds.Generation
		seen.Conditions = p.report.Conditions(old.Conditions, p.tds.Generation, p.now)
		if p.events == nil && onlyPodsDiffer(old, seen) {
			delay = podsDelay
		}
		// Even an unchanged status is posted, since it must replace any that still waits.
		r, tds := p.Reconciler, p.tds
		report.Status = func(ctx context.Context) error { return r.saveStatus(ctx, tds, seen) }
	}
	p.outbox.Post(p.name, report, delay)
}

// onlyPodsDiffer reports whether the news is just that more or fewer pods are ready, and not yet all.
func onlyPodsDiffer(old, seen schedulev1.TDSetStatus) bool {
	if old.ReadyReplicas == seen.ReadyReplicas || len(old.Conditions) == 0 || old.Conditions[0].Reason != seen.Conditions[0].Reason {
		return false
	}
	old.ReadyReplicas, old.Conditions = seen.ReadyReplicas, seen.Conditions
	return equality.Semantic.DeepEqual(old, seen)
}

// saveStatus writes status if it changed, and then tells of what is new in it.
// Tying Warnings to that write keeps them from repeating, after a restart too.
func (r *Reconciler) saveStatus(ctx context.Context, of *schedulev1.TDSet, seen schedulev1.TDSetStatus) error {
	tds, found := r.tdsets.Get(cache.MetaObjectToName(of))
	if !found || tds.UID != of.UID {
		return nil
	}
	seen.Conditions = status.KeepTransitionTimes(tds.Status.Conditions, seen.Conditions)
	if equality.Semantic.DeepEqual(tds.Status, seen) {
		return nil
	}
	changed := tds.DeepCopy()
	changed.Status = seen
	if err := r.tdsets.Update(ctx, changed, r.Clients.Custom.ScheduleV1().TDSets(tds.Namespace).UpdateStatus); err != nil {
		return status.Refusal("write status", err)
	}

	recorder := events.About(r.Clients.Kube.CoreV1(), Kind, tds)
	recorder.NewStall(ctx, tds.Status.Conditions, seen.Conditions)
	for _, warning := range seen.Warnings {
		if !slices.Contains(tds.Status.Warnings, warning) {
			recorder.Warning(ctx, "CheckSchedule", "%s", warning)
		}
	}
	return nil
}
