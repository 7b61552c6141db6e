package tdset

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/controller/policy"
	"schedule.rs/tdset-controller/internal/kube/status"
	"schedule.rs/tdset-controller/internal/scaling"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// claim adds the finalizer, and each custom kind in scope that is watched. It returns the TDSet as it then is.
func (r *Reconciler) claim(ctx context.Context, tds *schedulev1.TDSet) (*schedulev1.TDSet, error) {
	scope := policy.ScopeOf(tds, r.Policies.Table)
	r.Workloads.Watches.Use(watchUser(cache.MetaObjectToName(tds)), neededKinds(tds, scope)...)
	// A container holds nothing of anyone else's, unless an HPA targets its Deployment.
	if tds.DeletionTimestamp != nil || scope.OwnsTarget && len(r.Workloads.Autoscalers(scope.Target)) == 0 {
		return tds, nil
	}
	wanted := policy.ClaimOf(tds)
	wanted.Finalizer = wanted.Finalizer || r.Policies.UseFinalizer
	for _, name := range scope.CustomKinds() {
		// Claiming a kind that we may not watch would block the TDSet's deletion. A watch that starts later queues the TDSet again.
		if kind, err := r.Workloads.Watches.Check(tds.Namespace, name); err == nil && !slices.Contains(wanted.GroupKinds(), name) {
			wanted.Kinds = append(wanted.Kinds, metav1.TypeMeta{APIVersion: kind.Resource.GroupVersion().String(), Kind: kind.Kind})
		}
	}
	return r.setClaim(ctx, tds, wanted)
}

// dropUnusedKinds takes a kind that is no longer asked for out of the claim, once its objects have been released.
func (r *Reconciler) dropUnusedKinds(ctx context.Context, tds *schedulev1.TDSet, scope scaling.Scope, recorded []scaling.Ref) (*schedulev1.TDSet, error) {
	wanted := policy.ClaimOf(tds)
	wanted.Kinds = slices.DeleteFunc(wanted.Kinds, func(claimed metav1.TypeMeta) bool {
		kind := claimed.GroupVersionKind().GroupKind()
		return !slices.Contains(scope.CustomKinds(), kind) && !slices.ContainsFunc(recorded, func(ref scaling.Ref) bool { return ref.GroupKind == kind })
	})
	return r.setClaim(ctx, tds, wanted)
}

// finalize removes the finalizer if all is released. In a Terminating namespace it does so
// even if the release failed: the workloads are being deleted anyway.
func (r *Reconciler) finalize(ctx context.Context, tds *schedulev1.TDSet, released bool) (done bool, _ error) {
	if !policy.ClaimOf(tds).Finalizer {
		return released, nil
	}
	if !released {
		namespace, err := r.Kube.CoreV1().Namespaces().Get(ctx, tds.Namespace, metav1.GetOptions{})
		if terminating := apierrors.IsNotFound(err) || err == nil && namespace.DeletionTimestamp != nil; !terminating {
			return false, nil
		}
	}
	_, err := r.setClaim(ctx, tds, policy.Claim{})
	return err == nil, err
}

// setClaim sends nothing if the TDSet has that claim already. On failure it returns tds.
func (r *Reconciler) setClaim(ctx context.Context, tds *schedulev1.TDSet, wanted policy.Claim) (*schedulev1.TDSet, error) {
	if wanted.Equal(policy.ClaimOf(tds)) {
		return tds, nil
	}
	saved, err := policy.PatchClaim(ctx, r.Custom, tds, wanted)
	r.Policies.TDSets.Wrote(cache.MetaObjectToName(tds), saved, err)
	if err != nil {
		return tds, status.Refusal("set the finalizer", err)
	}
	return saved, nil
}
