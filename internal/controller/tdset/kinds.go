package tdset

import (
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/controller/policy"
	"schedule.rs/tdset-controller/internal/controller/workload"
	"schedule.rs/tdset-controller/internal/kube/status"
	"schedule.rs/tdset-controller/internal/scaling"
	"schedule.rs/tdset-controller/internal/validation"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// neededKinds returns the custom kinds that a TDSet asks for, and those of which it may still hold an object.
func neededKinds(tds *schedulev1.TDSet, scope scaling.Scope) []schema.GroupKind {
	var kinds []schema.GroupKind
	if tds.DeletionTimestamp == nil {
		kinds = scope.CustomKinds()
	}
	for _, claimed := range policy.ClaimOf(tds).GroupKinds() {
		if !slices.Contains(kinds, claimed) {
			kinds = append(kinds, claimed)
		}
	}
	return kinds
}

// kindsState is what has become of the watches that a TDSet needs.
type kindsState struct {
	err      error
	warnings []string
	// isPartial says that a kind is not watched of which objects may be held. awaitsClaim says that one is watched, and not claimed yet.
	isPartial, awaitsClaim bool
}

func (r *Reconciler) checkKinds(tds *schedulev1.TDSet, current *policy.Compiled) (s kindsState) {
	needed, table := neededKinds(tds, current.Scope), r.Policies.Table
	for _, kind := range needed {
		_, err := r.Workloads.Watches.Check(tds.Namespace, kind)
		listed := slices.IndexFunc(tds.Spec.Kinds, func(entry string) bool { return scaling.ParseKind(entry) == kind })
		switch isMissing := status.Is(err, status.TargetNotFound); {
		case err == nil:
			s.awaitsClaim = s.awaitsClaim || !current.Claims(kind)
		case !isMissing:
			s.err, s.isPartial = errors.Join(s.err, err), s.isPartial || current.Claims(kind)
		case current.Deleting:
			// If the kind is gone, so are its objects.
		case kind == current.Target.GroupKind:
			s.err = errors.Join(s.err, err)
		case listed >= 0 && table.Row(kind) != nil:
			s.warnings = append(s.warnings, fmt.Sprintf("spec.kinds[%d]: the cluster has no kind %s: it is taken in once its CRD is installed", listed, kind))
		case listed >= 0:
			s.err = errors.Join(s.err, status.Stalled(status.TargetNotFound, "spec.kinds[%d]%s: %v The other kinds are scaled.", listed, validation.SuggestSelected(kind, table), err))
		}
	}

	if _, err := r.Workloads.Watches.Check(tds.Namespace, scaling.ScaledObject); status.Is(err, status.Forbidden) && !slices.Contains(needed, scaling.ScaledObject) {
		s.warnings = append(s.warnings, fmt.Sprintf("A workload whose ScaledObject is paused is not recognised as KEDA's. %v", err))
	}
	return s
}

// isFilling reports whether the first attempt at one of the watches is still under way.
func (s kindsState) isFilling() bool { return workload.IsFilling(s.err) }

// watchUser names a TDSet as the user of a watch.
func watchUser(tdset cache.ObjectName) scaling.Ref {
	return scaling.Ref{GroupKind: Kind.GroupKind(), Namespace: tdset.Namespace, Name: tdset.Name}
}
