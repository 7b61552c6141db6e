package clustertdset

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/controller/policy"
	"schedule.rs/tdset-controller/internal/kube/status"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// This file makes the TDSet of one namespace what it should be.

// change is the reason of an Event.
type change string

const created, updated, deleted change = "Created", "Updated", "Deleted"

// result is what has become of one namespace.
type result struct {
	namespace          string
	selected, conflict bool
	// tds is nil while the namespace has no TDSet of ours.
	tds    *schedulev1.TDSet
	change change
	err    error
	// wakeAt is set if there is more to do at that time.
	wakeAt time.Time
}

// lingerFor lets kubectl delete start its watch. If the next TDSet came before that, kubectl would wait for it to go too.
const lingerFor = 2 * time.Second

// ensure creates the TDSet of a selected namespace, or undoes its drift.
func (r *Reconciler) ensure(ctx context.Context, ctds *schedulev1.ClusterTDSet, namespace string, now time.Time) result {
	res, wanted := result{namespace: namespace, selected: true}, Child(ctds, namespace)
	live, found := r.policies.TDSets.Get(cache.MetaObjectToName(wanted))
	switch {
	case !found:
		res.tds, res.err = r.create(ctx, wanted)
		if res.tds != nil {
			res.change = created
		}
	case live.DeletionTimestamp != nil && now.Before(live.DeletionTimestamp.Add(lingerFor)):
		res.wakeAt = live.DeletionTimestamp.Add(lingerFor)
	case live.DeletionTimestamp != nil:
		// Its deletion event will bring us back here, to create the next one.
		res.err = r.letGo(ctx, live)
		res.conflict = !IsOurs(live) && !policy.ClaimOf(live).Finalizer
	case !IsOurs(live):
		res.conflict = true
	default:
		res.tds, res.err = r.update(ctx, ctds, live, putBack(live, wanted, now))
		if res.tds.ResourceVersion != live.ResourceVersion {
			res.change = updated
		}
	}
	return res
}

// remove deletes our TDSet from a namespace that is not selected.
func (r *Reconciler) remove(ctx context.Context, ctds *schedulev1.ClusterTDSet, namespace string) result {
	res := result{namespace: namespace}
	live, found := r.policies.TDSets.Get(cache.NewObjectName(namespace, ctds.Name))
	if !found || !IsOurs(live) || live.DeletionTimestamp != nil {
		return res
	}
	// With the UID, the request cannot hit a person's TDSet that has taken the name since.
	err := r.custom.ScheduleV1().TDSets(namespace).Delete(ctx, live.Name, *metav1.NewPreconditionDeleteOptions(string(live.UID)))
	if err == nil {
		res.change = deleted
	} else if !apierrors.IsNotFound(err) {
		res.err = status.Refusal("delete the TDSet in "+namespace, err)
	}
	return res
}

// observe only finds our TDSet, for status. Without a valid spec, nothing says what it should be.
func (r *Reconciler) observe(ctds *schedulev1.ClusterTDSet, namespace string) result {
	if live, found := r.policies.TDSets.Get(cache.NewObjectName(namespace, ctds.Name)); found && IsOurs(live) {
		return result{namespace: namespace, selected: true, tds: live}
	}
	return result{namespace: namespace}
}

func (r *Reconciler) create(ctx context.Context, wanted *schedulev1.TDSet) (*schedulev1.TDSet, error) {
	tds, err := r.custom.ScheduleV1().TDSets(wanted.Namespace).Create(ctx, wanted, metav1.CreateOptions{})
	r.policies.TDSets.Wrote(cache.MetaObjectToName(wanted), tds, err)
	switch {
	case apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		// The cache of namespaces is about to hear of that too.
		return nil, nil
	case err != nil:
		return nil, status.Refusal("create the TDSet in "+wanted.Namespace, err)
	}
	return tds, nil
}

// update sends edited if it differs from live, and returns the TDSet as it then is.
func (r *Reconciler) update(ctx context.Context, ctds *schedulev1.ClusterTDSet, live, edited *schedulev1.TDSet) (*schedulev1.TDSet, error) {
	if equality.Semantic.DeepEqual(live, edited) {
		return live, nil
	}
	if !metav1.IsControlledBy(live, ctds) {
		// Ask the API server before adopting. After kubectl delete --cascade=orphan, the cache may still have the owner.
		owner, err := r.custom.ScheduleV1().ClusterTDSets().Get(ctx, ctds.Name, metav1.GetOptions{})
		if err != nil {
			return live, status.Refusal("read the ClusterTDSet", err)
		} else if owner.UID != ctds.UID || owner.DeletionTimestamp != nil {
			return live, status.ErrOutdated
		}
	}
	// The copy has the resourceVersion that we read, so this fails if a tenant has set an override since.
	tds, err := r.custom.ScheduleV1().TDSets(live.Namespace).Update(ctx, edited, metav1.UpdateOptions{})
	r.policies.TDSets.Wrote(cache.MetaObjectToName(live), tds, err)
	if err != nil {
		return live, status.Refusal("change the TDSet in "+live.Namespace, err)
	}
	return tds, nil
}

// letGo removes the finalizers of a TDSet that is being deleted, to free its name. It does not wait for a release,
// which would wake the workloads that pass to the next TDSet. Any others are released just after.
func (r *Reconciler) letGo(ctx context.Context, live *schedulev1.TDSet) error {
	var tds *schedulev1.TDSet
	var err error
	switch {
	case IsOurs(live):
		// All go, or a tenant could stop the schedule with a finalizer that nobody removes.
		edited := live.DeepCopy()
		edited.Finalizers = nil
		tds, err = r.custom.ScheduleV1().TDSets(live.Namespace).Update(ctx, edited, metav1.UpdateOptions{})
	case policy.ClaimOf(live).Finalizer:
		tds, err = policy.PatchClaim(ctx, r.custom, live, policy.Claim{})
	default:
		return nil
	}
	r.policies.TDSets.Wrote(cache.MetaObjectToName(live), tds, err)
	return status.Refusal("remove the finalizers of the TDSet in "+live.Namespace, err)
}
