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
	failed, pending []workload.Starting
	// awaited counts the pending ones that have to turn ready.
	awaited int
	// wakeAt is when the next one runs out of time, or the causes are due to be read again.
	wakeAt time.Time
}

func sortStarts(all []workload.Starting, timeout time.Duration, now time.Time) (s starts) {
	slices.SortFunc(all, func(a, b workload.Starting) int {
		return cmp.Or(cmp.Compare(a.Workload.Kind.Kind, b.Workload.Kind.Kind), cmp.Compare(a.Workload.Name, b.Workload.Name))
	})
	for _, one := range all {
		if one.HasFailed(one.Workload, timeout, now) {
			s.failed, s.wakeAt = append(s.failed, one), alarm.Earliest(s.wakeAt, now.Add(diagnoseEvery))
			continue
		}
		s.pending, s.wakeAt = append(s.pending, one), alarm.Earliest(s.wakeAt, one.Deadline(timeout))
		if !one.UnreadyBefore {
			s.awaited++
		}
	}
	return s
}

// list returns status.starting. If it cannot hold them all, the failed ones matter most.
func (s starts) list() (listed []schedulev1.StartingWorkload) {
	all := slices.Concat(s.failed, s.pending)
	for _, one := range all[:min(len(all), scaling.ListedStarts)] {
		listed = append(listed, one.AsListed(one.Workload.Ref()))
	}
	return listed
}

// containerStart does for a TDSet's own Deployment what scaling.Decide does for any other workload.
// Those pods are the TDSet's own, so they are expected to start even if they were broken before.
func (r *Reconciler) containerStart(tds *schedulev1.TDSet, current *policy.Compiled, raised bool, now time.Time) []workload.Starting {
	d, found := r.Children.Deployments.Get(r.owner(tds, nil), current.Target.Name)
	if !found {
		return nil
	}
	w, start := scaling.FromDeployment(d), scaling.StartIn(&tds.Status, current.Target)
	// The stored count shows a rise that an earlier process made and did not report.
	if stored := tds.Status.DesiredReplicas; stored != nil && *stored < current.Replicas && !current.Suspended {
		raised = true
	}
	if raised && !start.HasFailed(w, current.ReadyTimeout, now) {
		start = scaling.NewStart(now)
	}
	size := w.Size.Min
	if !current.Suspended && size > 0 && len(r.Workloads.Autoscalers(current.Target)) > 0 {
		// The HPA is about to follow its new minimum.
		size = max(size, current.Replicas)
	}
	if start == nil || start.IsOver(w, size) {
		return nil
	}
	return []workload.Starting{{Start: start, Workload: w, Size: size}}
}

// diagnosis is why some starts have failed, as it was read at one time. It is replaced, never changed.
type diagnosis struct {
	at     time.Time
	causes map[scaling.Ref]string
}

// explainFailures returns the Stall for the starts that have failed, or nil if there are none.
func (r *Reconciler) explainFailures(ctx context.Context, tds *schedulev1.TDSet, failed []workload.Starting, now time.Time) *status.Stall {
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
	return status.Stalled(status.PodsNotReady, "%s See: kubectl tdset status %s -n %s", describeFailures(failed, next.causes), tds.Name, tds.Namespace)
}

func describeFailures(failed []workload.Starting, causes map[scaling.Ref]string) string {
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
