package tdset

import (
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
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
		// The operator has taken away the right to the kind, or its row.
		isWithheld := current.Selector != nil && current.Claims(kind) &&
			(workload.LacksRow(err) || status.Is(err, status.Forbidden) && !slices.Contains(current.Kinds, kind))
		switch isMissing := status.Is(err, status.TargetNotFound); {
		case err == nil:
			s.awaitsClaim = s.awaitsClaim || !current.Claims(kind)
		case isWithheld && listed < 0 && heldNothing(tds):
			// Its claim can go.
		case isWithheld:
			s.isPartial = true
			s.err = errors.Join(s.err, err, status.Stalled(status.Forbidden,
				"The TDSet may still hold objects of the kind %s. If the controller is not to have that kind again, wake them with: kubectl tdset release -n %s", kind, tds.Namespace))
		case !isMissing:
			s.isPartial = s.isPartial || current.Claims(kind)
			s.err = errors.Join(s.err, err)
		case current.Deleting:
			// If the kind is gone, so are its objects.
		case kind == current.Target.GroupKind:
			s.err = errors.Join(s.err, err)
		case listed >= 0 && table.Row(kind) != nil:
			s.warnings = append(s.warnings, fmt.Sprintf("spec.kinds[%d]: %v", listed, err))
		case listed >= 0:
			s.err = errors.Join(s.err, status.Stalled(status.TargetNotFound, "spec.kinds[%d]%s: %v The other kinds are scaled.", listed, validation.SuggestSelected(kind, table), err))
		}
	}

	if _, err := r.Workloads.Watches.Check(tds.Namespace, scaling.ScaledObject); status.Is(err, status.Forbidden) && !slices.Contains(needed, scaling.ScaledObject) {
		s.warnings = append(s.warnings, fmt.Sprintf("A workload whose ScaledObject is paused is not recognised as KEDA's. %v", err))
	}
	return s
}

// heldNothing reports whether the last status saw every kind, and found nothing held.
func heldNothing(tds *schedulev1.TDSet) bool {
	seen := tds.Status
	return seen.Workloads != nil && seen.Workloads.Held == 0 && !meta.IsStatusConditionTrue(seen.Conditions, status.TypeStalled)
}

// isFilling reports whether the first attempt at one of the watches is still under way.
func (s kindsState) isFilling() bool { return workload.IsFilling(s.err) }

// watchUser names a TDSet as the user of a watch.
func watchUser(tdset cache.ObjectName) scaling.Ref {
	return scaling.Ref{GroupKind: Kind.GroupKind(), Namespace: tdset.Namespace, Name: tdset.Name}
}
