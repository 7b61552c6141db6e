package clustertdset

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/controller/policy"
	"schedule.rs/tdset-controller/internal/kube/status"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// statusOf adds up the namespaces. report has the errors of the reconcile.
func statusOf(ctds *schedulev1.ClusterTDSet, current *policy.Compiled, results []result, report status.Report, now time.Time) schedulev1.ClusterTDSetStatus {
	seen := schedulev1.ClusterTDSetStatus{ObservedGeneration: ctds.Generation, ActiveRule: current.Rule, Saved: &schedulev1.Savings{}, Warnings: current.Warnings}
	if current.Next != nil {
		seen.NextChangeTime = new(metav1.NewTime(current.Next.From))
	}

	var conflicts, stalled, behind []string
	for _, res := range results {
		if !res.selected {
			continue
		}
		seen.Namespaces.Selected++
		switch tds := res.tds; {
		case res.conflict:
			conflicts = append(conflicts, res.namespace)
		case tds != nil && meta.IsStatusConditionTrue(tds.Status.Conditions, status.TypeStalled):
			stalled = append(stalled, res.namespace)
		case tds == nil || !isReady(tds, now):
			behind = append(behind, res.namespace)
		}
		if res.tds != nil && policy.IsOverridden(res.tds, now) {
			seen.Namespaces.Overridden++
		}
		if res.tds != nil && res.tds.Status.Saved != nil {
			AddSavings(seen.Saved, res.tds.Status.Saved)
		}
	}
	seen.Namespaces.Conflicts, seen.Namespaces.Stalled = int32(len(conflicts)), int32(len(stalled))

	if seen.Namespaces.Selected == 0 {
		seen.Warnings = append(slices.Clone(seen.Warnings), "It selects no namespace: compare namespaceSelector with kubectl get namespaces --show-labels.")
	}
	if conflicts != nil {
		report.Add(status.Stalled(status.Conflict, "Someone else's TDSet is named %s in %s, so this schedule does not apply there. Delete that TDSet, or leave the namespace out of namespaceSelector.", ctds.Name, abridge(conflicts)))
	}
	if stalled != nil {
		report.Add(status.Stalled(status.TDSetsStalled, "The TDSet is stalled in %s. See: kubectl tdset status %s -n %s", abridge(stalled), ctds.Name, stalled[0]))
	}
	message := fmt.Sprintf("Namespaces: %d selected and %d overridden.", seen.Namespaces.Selected, seen.Namespaces.Overridden)
	if behind != nil {
		message += " Waiting for " + abridge(behind) + "."
	}
	report.Progress(message, behind != nil)
	if ctds.Spec.Suspend {
		report.Suspend()
	}
	seen.Conditions = report.Conditions(ctds.Status.Conditions, ctds.Generation, now)
	return seen
}

// isReady reports whether a TDSet says that it is Ready, about its present spec and count.
func isReady(tds *schedulev1.TDSet, now time.Time) bool {
	return policy.IsReported(tds, now) && meta.IsStatusConditionTrue(tds.Status.Conditions, status.TypeReady)
}

// AddSavings adds more to sum.
func AddSavings(sum, more *schedulev1.Savings) {
	sum.Replicas += more.Replicas
	sum.CPU.Add(more.CPU)
	sum.Memory.Add(more.Memory)
}

// abridge names the first few of some namespaces.
func abridge(names []string) string {
	const listed = 5
	if len(names) > listed {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:listed], ", "), len(names)-listed)
	}
	return strings.Join(names, ", ")
}

// overlaps warns of each other ClusterTDSet that wins in some of the namespaces.
func (r *Reconciler) overlaps(ctds *schedulev1.ClusterTDSet, results []result) (warnings []string) {
	for _, other := range slices.Sorted(slices.Values(r.Names())) {
		var shared []string
		for _, res := range results {
			if other < ctds.Name && res.selected && r.Wanted(cache.NewObjectName(res.namespace, other)) != nil {
				shared = append(shared, res.namespace)
			}
		}
		if shared != nil {
			warnings = append(warnings, fmt.Sprintf("ClusterTDSet %s also selects %s. It comes first by name, and so has each workload that both ask for.", other, abridge(shared)))
		}
	}
	return warnings
}
