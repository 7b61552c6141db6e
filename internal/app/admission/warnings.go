package admission

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"schedule.rs/tdset-controller/internal/controller/policy"
	"schedule.rs/tdset-controller/internal/controller/workload"
	"schedule.rs/tdset-controller/internal/kube/status"
	"schedule.rs/tdset-controller/internal/scaling"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// clusterWarnings says what a TDSet that is not stored yet would meet in the cluster.
// It changes nothing, and starts no informer.
func clusterWarnings(ctx context.Context, client workload.Client, caches *workload.Caches, tds *schedulev1.TDSet) (warnings []string) {
	// check returns why the TDSet could not hold a workload.
	check := func(w *scaling.Object) (heldByAnother string, conflict error) {
		holder, conflict := caches.Snapshot(w.Ref(), w, time.Now()).Holder()
		if holder != nil && holder.Name != tds.Name {
			heldByAnother = fmt.Sprintf("%v is held by TDSet %s, and only one of the two can scale it", w, holder.Name)
		}
		return heldByAnother, conflict
	}

	scope := policy.ScopeOf(tds, client.Table)
	if scope.OwnsTarget {
		return nil
	}
	if scope.Selector != nil {
		const listed = 3
		selected := caches.Selected(tds.Namespace, scope)
		slices.SortFunc(selected, func(a, b *scaling.Object) int { return cmp.Compare(a.Name, b.Name) })
		for _, w := range selected {
			if held, _ := check(w); held != "" && len(warnings) < listed {
				warnings = append(warnings, "spec.selector: "+held)
			}
		}
		return append(warnings, missingKinds(ctx, client, tds, scope)...)
	}

	var warning string
	w, err := lookUp(ctx, client, caches, scope.Target)
	if w != nil {
		warning, err = check(w)
	} else if err == nil {
		warning = fmt.Sprintf("there is no %s in this namespace yet", scope.Target.Title())
	}
	if stall, ok := errors.AsType[*status.Stall](err); ok {
		warning = cmp.Or(warning, stall.Message)
	}
	if warning != "" {
		warnings = append(warnings, "spec.scaleTargetRef: "+warning)
	}
	return warnings
}

// missingKinds warns of each kind that a selector lists by name, and that the cluster cannot scale.
func missingKinds(ctx context.Context, client workload.Client, tds *schedulev1.TDSet, scope scaling.Scope) (warnings []string) {
	for i, entry := range tds.Spec.Kinds {
		if kind := scaling.ParseKind(entry); slices.Contains(scope.CustomKinds(), kind) {
			if _, err := client.Resolve(ctx, kind); status.Is(err, status.TargetNotFound) {
				warnings = append(warnings, fmt.Sprintf("spec.kinds[%d]: %v", i, err))
			}
		}
	}
	return warnings
}

// lookUp returns a workload, or nil. Only the leader watches custom kinds, so those are read from the API server.
func lookUp(ctx context.Context, client workload.Client, caches *workload.Caches, ref scaling.Ref) (*scaling.Object, error) {
	if scaling.SelectableKind(ref.GroupKind) != nil {
		return caches.Get(ref), nil
	}
	return client.Get(ctx, ref)
}
