package tdset

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/controller/policy"
	"schedule.rs/tdset-controller/internal/controller/workload"
	"schedule.rs/tdset-controller/internal/kube/alarm"
	"schedule.rs/tdset-controller/internal/kube/status"
	"schedule.rs/tdset-controller/internal/scaling"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

const (
	// A Stall quotes the causes of the first few failed starts, and names some more.
	quotedStarts, namedStarts = 3, 20
	// Pods are not watched, so the causes are read again from time to time.
	diagnoseEvery = time.Minute
)

// starts is the workloads that a TDSet has raised, and that do not have their pods yet.
type starts struct {
	failed []scaling.Progress
	// awaited counts those that still have time for their pods to turn ready.
	awaited int
	// listed is status.starting.
	listed []schedulev1.StartingWorkload
	// wakeAt is when the next one runs out of time, or the causes are due to be read again.
	wakeAt time.Time
}

func classifyStarts(summary workload.Summary, stored *schedulev1.TDSetStatus, now time.Time) (s starts) {
	slices.SortFunc(summary.Starting, func(a, b scaling.Progress) int {
		return cmp.Or(cmp.Compare(a.Workload.Kind.Kind, b.Workload.Kind.Kind), cmp.Compare(a.Workload.Name, b.Workload.Name))
	})
	var pending []scaling.Progress
	for _, one := range summary.Starting {
		switch {
		case one.IsOver(now):
		case one.HasFailed(now):
			s.failed, s.wakeAt = append(s.failed, one), alarm.Earliest(s.wakeAt, now.Add(diagnoseEvery))
		default:
			pending = append(pending, one)
			if now.Before(one.Deadline()) {
				s.wakeAt = alarm.Earliest(s.wakeAt, one.Deadline())
			}
			if one.AwaitsReadyPods() {
				s.awaited++
			}
		}
	}

	s.listed = listStarts(slices.Concat(s.failed, pending), summary.Unread, stored, now)
	return s
}

// listStarts returns status.starting. What it lists already keeps its place, since that workload's
// record may be gone. So does a workload that could not be read.
func listStarts(all []scaling.Progress, unread []scaling.Ref, stored *schedulev1.TDSetStatus, now time.Time) (listed []schedulev1.StartingWorkload) {
	for _, old := range stored.Starting {
		isOld := func(ref scaling.Ref) bool { return ref.Kind == old.Kind && ref.Name == old.Name }
		if i := slices.IndexFunc(all, func(one scaling.Progress) bool { return isOld(one.Workload.Ref()) }); i >= 0 {
			listed = append(listed, all[i].AsListed(now))
		} else if slices.ContainsFunc(unread, isOld) {
			listed = append(listed, old)
		}
	}
	for _, one := range all {
		if len(listed) < scaling.ListedStarts && scaling.StartIn(stored, one.Workload.Ref()) == nil {
			listed = append(listed, one.AsListed(now))
		}
	}
	return listed
}

// containerStart does for a TDSet's own Deployment what scaling.Decide does for any other workload.
// Those pods are the TDSet's own, so they are expected to start even if they were broken before.
func (r *Reconciler) containerStart(tds *schedulev1.TDSet, current *policy.Compiled, raised bool, now time.Time) []scaling.Progress {
	start := scaling.StartIn(&tds.Status, current.Target)
	// The stored count shows a rise that an earlier process made and did not report.
	if stored := tds.Status.DesiredReplicas; stored != nil && *stored < current.Replicas && !current.Suspended {
		raised = true
	}
	if start == nil && !raised {
		return nil
	}
	d, found := r.Children.Deployments.Get(r.owner(tds, nil), current.Target.Name)
	if !found {
		return nil
	}
	progress := scaling.Progress{Start: start, Workload: scaling.FromDeployment(d), Size: *d.Spec.Replicas, Timeout: current.ReadyTimeout}
	if !current.Suspended && progress.Size > 0 && len(r.Workloads.Autoscalers(current.Target)) > 0 {
		// The HPA is about to follow its new minimum.
		progress.Size = max(progress.Size, current.Replicas)
	}
	if raised && !progress.HasFailed(now) {
		progress.Start = scaling.NewStart(scaling.Health{}, now)
	}
	return []scaling.Progress{progress}
}

// diagnosis is why some starts have failed, as it was read at one time. It is replaced, never changed.
type diagnosis struct {
	at     time.Time
	causes map[scaling.Ref]string
}

// explainFailures returns the Stall for the starts that have failed, or nil if there are none.
func (r *Reconciler) explainFailures(ctx context.Context, tds *schedulev1.TDSet, failed []scaling.Progress, now time.Time) *status.Stall {
	name := cache.MetaObjectToName(tds)
	if len(failed) == 0 {
		r.updateNotes(name, func(n *notes) { n.diagnosis = nil })
		return nil
	}
	known := r.updateNotes(name, func(*notes) {}).diagnosis
	if known == nil || !now.Before(known.at.Add(diagnoseEvery)) {
		known = &diagnosis{at: now}
	}
	next := &diagnosis{at: known.at, causes: map[scaling.Ref]string{}}
	for _, one := range failed[:min(len(failed), quotedStarts)] {
		if w := one.Workload; w.ReplicaFailure == "" {
			cause, isKnown := known.causes[w.Ref()]
			if !isKnown {
				cause = r.Workloads.Client.Diagnose(ctx, w)
			}
			next.causes[w.Ref()] = cause
		}
	}
	r.updateNotes(name, func(n *notes) { n.diagnosis = next })
	return status.Stalled(status.PodsNotReady, "%s%s", describeFailures(failed, next.causes), StatusHint(tds.Namespace, tds.Name))
}

// StatusHint ends the message about failed starts.
func StatusHint(namespace, name string) string {
	return fmt.Sprintf(" See: kubectl tdset status %s -n %s", name, namespace)
}

func describeFailures(failed []scaling.Progress, causes map[scaling.Ref]string) string {
	var sentences, others []string
	for i, one := range failed[:min(len(failed), namedStarts)] {
		w := one.Workload
		if i >= quotedStarts {
			others = append(others, w.String())
			continue
		}
		cause := status.Shorten(cmp.Or(w.ReplicaFailure, causes[w.Ref()], "no cause is given"), 600)
		sentences = append(sentences, fmt.Sprintf("%v has not started, and has %d of %d pods ready: %s.", w, w.Ready, one.Size, strings.TrimSuffix(cause, ".")))
	}
	if more := len(failed) - namedStarts; more > 0 {
		others = append(others, fmt.Sprintf("and %d more", more))
	}
	if others != nil {
		sentences = append(sentences, "Also not started: "+strings.Join(others, ", ")+".")
	}
	return strings.Join(sentences, " ")
}
