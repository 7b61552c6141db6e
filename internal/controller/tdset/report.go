package tdset

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/controller/policy"
	"schedule.rs/tdset-controller/internal/controller/workload"
	"schedule.rs/tdset-controller/internal/kube/alarm"
	"schedule.rs/tdset-controller/internal/kube/owned"
	"schedule.rs/tdset-controller/internal/kube/status"
	"schedule.rs/tdset-controller/internal/scaling"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

const (
	// podsInterval gathers pods that turn ready one by one into one status write.
	podsInterval = 3 * time.Second
	// recheckAfter covers a workload that is deleted while we wait for its first outcome.
	recheckAfter = time.Second
)

// Report tells users what has become of one TDSet. It is the only writer of its status.
func (r *Reconciler) Report(ctx context.Context, name cache.ObjectName, now time.Time) (wakeAt time.Time, _ error) {
	tds, found := r.Policies.TDSets.Get(name)
	if !found {
		r.Workloads.Watches.Use(watchUser(name))
		r.forget(name)
		return time.Time{}, nil
	}

	// 1. Wait until Reconcile and every workload have acted on the current policy.
	// Each of them queues this key again.
	current := r.Policies.For(tds, now)
	noted := r.updateNotes(name, func(*notes) {})
	if noted.revision != current.Revision || errors.Is(noted.err, status.ErrOutdated) {
		return time.Time{}, nil
	}
	// The watches are checked on both sides, since one that starts or fails meanwhile leaves its workloads out of the summary.
	kinds := r.checkKinds(tds, current)
	summary, complete := r.Workloads.Summarize(name, &current.Policy)
	stages, stagesKnown := stagesOf(current, noted)
	if !complete || !stagesKnown || kinds.isFilling() || kinds.awaitsClaim && noted.err == nil || r.checkKinds(tds, current).isPartial != kinds.isPartial {
		return now.Add(recheckAfter), nil
	}
	summary.Warnings = slices.Concat(kinds.warnings, stages.warnings, summary.Warnings)
	var report status.Report
	if !current.Deleting {
		report.Add(current.Err)
	}
	report.Add(errors.Join(noted.err, kinds.err, errors.Join(summary.Errs...)))
	r.measureLateness(tds, report.WillRetry(), now)
	if err := r.sendEvents(ctx, tds); err != nil {
		return time.Time{}, err
	}

	// 2. Give up the claim on what has been released.
	var claimErr error
	if current.Deleting {
		var done bool
		done, claimErr = r.finalize(ctx, tds, !kinds.isPartial && len(summary.Recorded) == 0)
		if done {
			return time.Time{}, nil
		}
		// No event tells us that the namespace has become Terminating.
		wakeAt = now.Add(status.RetryEvery)
	} else if !kinds.isPartial {
		tds, claimErr = r.dropUnusedKinds(ctx, tds, current.Scope, summary.Recorded)
	}
	report.Add(claimErr)
	wakeAt, retryErr := status.Requeue(claimErr, now, wakeAt)
	// While it is being deleted, write status only if something blocks the deletion.
	if report.Outdated() || current.Deleting && !report.HasTrouble() {
		return wakeAt, retryErr
	}

	// 3. See whether the workloads that were raised have started.
	if current.OwnsTarget {
		summary.Starting = r.containerStart(tds, current, noted.raised, now)
	}
	starts := classifyStarts(summary, &tds.Status, now)
	report.AddAhead(r.explainFailures(ctx, tds, starts.failed, now))
	wakeAt = alarm.Earliest(wakeAt, starts.wakeAt)

	// 4. Write status, if it has changed.
	seen := r.statusOf(tds, current, summary, starts, stages.awaited, report, now)
	if next := noted.statusWrittenAt.Add(podsInterval); onlyPodsDiffer(tds.Status, seen) && now.Before(next) {
		return next, retryErr
	}
	writeErr := r.writeStatus(ctx, tds, seen, summary, now)
	if writeErr == nil && noted.raised {
		r.updateNotes(name, func(n *notes) { n.raised = false })
	}
	if stored, found := r.Policies.TDSets.Get(name); found {
		for _, one := range summary.AwaitingStatus {
			if !one.NeedsRecord(&stored.Status) || one.IsOver(now) {
				r.RequeueWorkload(one.Workload.Ref())
			}
		}
	}
	return wakeAt, errors.Join(retryErr, writeErr)
}

// statusOf returns the status that a TDSet should have. report has its errors.
func (r *Reconciler) statusOf(tds *schedulev1.TDSet, current *policy.Compiled, summary workload.Summary, starts starts, awaited []schedulev1.AwaitedStage, report status.Report, now time.Time) schedulev1.TDSetStatus {
	seen := schedulev1.TDSetStatus{
		ObservedGeneration: tds.Generation, ActiveRule: current.Rule, DesiredReplicas: scaling.CountOf(current.Decision), DesiredRelative: scaling.RelativeOf(current.Decision),
		Starting: starts.listed, Stages: awaited,
		Target: current.Target.Kind + "/" + current.Target.Name, ReadyReplicas: summary.Ready, Warnings: slices.Concat(current.Warnings, summary.Warnings),
	}
	if next := current.Next; next != nil {
		seen.NextChangeTime, seen.NextReplicas, seen.NextRelative = new(metav1.NewTime(next.From)), scaling.CountOf(next.Decision), scaling.RelativeOf(next.Decision)
	}
	// This outlasts an owner reference that a tenant removes, so that the ClusterTDSet still knows its TDSet.
	if current.FromCluster || tds.Status.ClusterTDSet != "" && r.Policies.Wanted(cache.MetaObjectToName(tds)) != nil {
		seen.ClusterTDSet = tds.Name
	}
	if !current.OwnsTarget {
		seen.Saved = new(summary.Saved.AsSavings())
	}

	waiting, inGrace := summary.Waiting || starts.awaited > 0, ""
	if summary.InGrace > 0 {
		inGrace = fmt.Sprintf(" In a grace period: %d.", summary.InGrace)
	}
	switch {
	case current.Selector != nil:
		if seen.Target = status.Shorten(current.Selector.String(), 60); current.Selector.Empty() {
			seen.Target = "all workloads"
		}
		seen.Workloads = new(summary.WorkloadCounts)
		message := fmt.Sprintf("Workloads: %d selected, %d held and %d passed over.", summary.Selected, summary.Held, summary.PassedOver)
		if starts.awaited > 0 {
			message += fmt.Sprintf(" Still starting: %d.", starts.awaited)
		}
		report.Progress(message+inGrace+describeWaits(awaited), waiting)
	case !current.OwnsTarget:
		report.Progress(fmt.Sprintf("%d of %d pods are ready.", summary.Ready, summary.Size)+inGrace, waiting)
	default:
		owner := r.owner(tds, nil)
		report.Progress("The Deployment does not exist yet.", true)
		if d, found := r.Children.Deployments.Get(owner, current.Target.Name); found {
			seen.DeploymentName, seen.ReadyReplicas = d.Name, d.Status.ReadyReplicas
			report.Rollout(d)
		}
		if s, found := r.Children.Services.Get(owner, owned.ServiceName(tds.Name)); found && (current.Released || tds.Spec.Service != nil && tds.Spec.Service.Port != 0) {
			seen.ServiceName = s.Name
		}
	}

	if current.Suspended {
		report.Suspend()
	}
	seen.Conditions = report.Conditions(tds.Status.Conditions, tds.Generation, now)
	return seen
}

// onlyPodsDiffer reports whether the news is just that pods have come or gone, with no new reason in the conditions.
func onlyPodsDiffer(old, seen schedulev1.TDSetStatus) bool {
	samePods := old.ReadyReplicas == seen.ReadyReplicas && equality.Semantic.DeepEqual(old.Saved, seen.Saved) && len(old.Starting) <= len(seen.Starting)
	if samePods || len(old.Conditions) == 0 || old.Conditions[0].Reason != seen.Conditions[0].Reason {
		return false
	}
	old.ReadyReplicas, old.Saved, old.Starting, old.Conditions = seen.ReadyReplicas, seen.Saved, seen.Starting, seen.Conditions
	return equality.Semantic.DeepEqual(old, seen)
}

// writeStatus writes status if it changed, and then warns of what is new in it.
// Tying Warnings to that write keeps them from repeating, even across a restart.
func (r *Reconciler) writeStatus(ctx context.Context, tds *schedulev1.TDSet, seen schedulev1.TDSetStatus, summary workload.Summary, now time.Time) error {
	if equality.Semantic.DeepEqual(tds.Status, seen) {
		return nil
	}
	// The cache shares its TDSet, so edit a copy.
	changed := tds.DeepCopy()
	changed.Status = seen
	if err := r.Policies.TDSets.Update(ctx, changed, r.Custom.ScheduleV1().TDSets(tds.Namespace).UpdateStatus); err != nil {
		return status.Refusal("write status", err)
	}
	r.updateNotes(cache.MetaObjectToName(tds), func(n *notes) {
		n.statusWrittenAt = now
		n.events.NewStall(tds.Status.Conditions, seen.Conditions)
		for _, warning := range seen.Warnings {
			switch {
			case slices.Contains(tds.Status.Warnings, warning):
			case slices.Contains(summary.Warnings, warning):
				n.events.Warning("CheckWorkload", warning)
			default:
				n.events.Warning("CheckSchedule", warning)
			}
		}
	})
	return r.sendEvents(ctx, tds)
}
