// Package tdset reconciles TDSets, in four steps that each have a queue.
//
// Reconcile runs at a boundary or an edit. It scales the Deployment of a container
// itself, and hands every other workload to the workload controller. With stages, Advance
// tells that whose turn it is. Report runs when it has answered: it writes status and Events, and removes the finalizer.
// Announce comes last, and gives each scaled workload an Event of its own.
package tdset

import (
	"context"
	"errors"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/controller/policy"
	"schedule.rs/tdset-controller/internal/controller/workload"
	"schedule.rs/tdset-controller/internal/kube/events"
	"schedule.rs/tdset-controller/internal/kube/owned"
	"schedule.rs/tdset-controller/internal/kube/status"
	"schedule.rs/tdset-controller/internal/observe/timeline"
	"schedule.rs/tdset-controller/internal/observe/trace"
	"schedule.rs/tdset-controller/internal/scaling"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
	"schedule.rs/tdset-controller/pkg/generated/clientset/versioned"
)

// Kind names TDSets in owner references and Events.
var Kind = schedulev1.SchemeGroupVersion.WithKind("TDSet")

// Reconciler reconciles TDSets, for one term of leadership.
type Reconciler struct {
	Kube      kubernetes.Interface
	Custom    versioned.Interface
	Children  owned.Kinds
	Policies  *policy.Store
	Workloads *workload.Reconciler
	Announcer *Announcer
	// These add a key to the queue of the next step. QueueWorkload puts it first, and RequeueWorkload last.
	QueueWorkload, RequeueWorkload func(scaling.Ref)
	QueueAdvance, QueueReport      func(tdset cache.ObjectName, delay time.Duration)
	// Now is the clock by which lateness is measured.
	Now func() time.Time

	mu    sync.Mutex
	notes map[cache.ObjectName]*notes
}

// Reconcile acts on what one TDSet asks for at now, and returns its next boundary.
func (r *Reconciler) Reconcile(ctx context.Context, name cache.ObjectName, now time.Time) (wakeAt time.Time, err error) {
	defer r.QueueReport(name, 0)

	// 1. Read, from the cache.
	if standIn := r.Policies.StandIn(name, now); standIn != nil {
		// A ClusterTDSet is about to create the TDSet. Should that fail, this alarm still gives own sizes back.
		r.queueWorkloads(ctx, name, standIn.Scope)
		return standIn.Until, nil
	}
	tds, found := r.Policies.TDSets.Get(name)
	if !found {
		// The garbage collector removes the children. Workloads that it held now have no holder.
		trace.Note(ctx, "decision", "It does not exist, so any workload that it held gets its own size back.")
		r.queueWorkloads(ctx, name, scaling.Scope{})
		r.Workloads.ForgetGate(name)
		return time.Time{}, nil
	}

	// 2. Claim what it is about to hold, so that deleting it will wait for the release.
	tds, claimErr := r.claim(ctx, tds)

	// 3. Ask the schedule, and queue each workload. Only its key travels: the
	// workload controller gets the same answer from Policies, which has kept it.
	current := r.Policies.For(tds, now)
	trace.Note(ctx, "decision", "%v", current)
	r.queueWorkloads(ctx, name, current.Scope)
	if current.Stages != nil || tds.Status.Stages != nil {
		r.StageChanged(name)
	}

	// 4. Sync the children of a container.
	var changes events.List
	var childrenErr error
	if current.OwnsTarget && !current.Deleting {
		childrenErr = r.syncContainer(ctx, r.owner(tds, &changes), tds, current)
	}

	// 5. Leave the result for Report.
	err = errors.Join(claimErr, childrenErr)
	r.updateNotes(name, func(n *notes) {
		n.revision, n.events = current.Revision, append(n.events, changes...)
		n.outdated, n.err = n.outdated.Next(err)
	})
	return status.Requeue(err, now, current.Until)
}

func (r *Reconciler) queueWorkloads(ctx context.Context, name cache.ObjectName, scope scaling.Scope) {
	keys := r.Workloads.KeysFor(name, scope)
	if len(keys) > 0 {
		trace.Note(ctx, "decision", "It queues %s.", timeline.Plural(len(keys), "workload"))
	}
	for _, key := range keys {
		trace.HandedOn(ctx, key)
		r.QueueWorkload(key)
	}
}

func (r *Reconciler) owner(tds *schedulev1.TDSet, changes *events.List) owned.Owner {
	return owned.Owner{Object: tds, Kind: Kind, Events: changes, Live: func(ctx context.Context) (metav1.Object, error) {
		return r.Custom.ScheduleV1().TDSets(tds.Namespace).Get(ctx, tds.Name, metav1.GetOptions{})
	}}
}

// OnlyStatusWritten reports whether an update is just our own status coming back,
// which calls for no reconcile.
func OnlyStatusWritten(old, tds *schedulev1.TDSet) bool {
	return old.UID == tds.UID && old.Generation == tds.Generation && tds.Status.ObservedGeneration == tds.Generation &&
		policy.ClaimOf(old).Equal(policy.ClaimOf(tds)) && policy.IsFromCluster(old) == policy.IsFromCluster(tds)
}
