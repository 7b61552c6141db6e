// Package tdset reconciles TDSets: it asks the schedule for the count, makes
// the workload match, and reports in status.
package tdset

import (
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/connect"
	"schedule.rs/tdset-controller/internal/events"
	"schedule.rs/tdset-controller/internal/fresh"
	"schedule.rs/tdset-controller/internal/informers"
	"schedule.rs/tdset-controller/internal/owned"
	"schedule.rs/tdset-controller/internal/status"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// Kind names TDSets in owner references and Events.
var Kind = schedulev1.SchemeGroupVersion.WithKind("TDSet")

// Reconciler reconciles TDSets.
type Reconciler struct {
	clients   connect.Clients
	tdsets    *fresh.Cache[*schedulev1.TDSet]
	index     cache.TypedIndexer[*schedulev1.TDSet]
	children  owned.Kinds
	Calendars *Calendars
}

// New returns a Reconciler. Call it before the informers start.
func New(clients connect.Clients, shared *informers.Set, children owned.Kinds) (*Reconciler, error) {
	informer, lister := shared.TDSets.TypedInformer(), shared.TDSets.Lister()
	tdsets, err := fresh.New(informer, func(name cache.ObjectName) (*schedulev1.TDSet, error) {
		return lister.TDSets(name.Namespace).Get(name.Name)
	})
	r := &Reconciler{clients: clients, tdsets: tdsets, index: informer.GetTypedIndexer(), children: children,
		Calendars: &Calendars{lister: shared.Calendars.Lister(), parsed: map[string]parsedCalendar{}}}
	return r, errors.Join(err, informer.AddTypedIndexers(indexers))
}

// pass is one reconcile of one TDSet.
type pass struct {
	*Reconciler
	tds   *schedulev1.TDSet
	owner owned.Owner
	now   time.Time

	report status.Report
	status schedulev1.TDSetStatus
}

// Reconcile brings one TDSet's workload to where it should be at now, and
// returns when to look again.
func (r *Reconciler) Reconcile(ctx context.Context, name cache.ObjectName, now time.Time) (time.Time, error) {
	tds, found := r.tdsets.Get(name)
	if !found || tds.DeletionTimestamp != nil {
		// The garbage collector removes the children, by their owner references.
		return time.Time{}, nil
	}
	p := &pass{Reconciler: r, tds: tds, now: now, owner: owned.Owner{
		Object: tds, Kind: Kind, Events: events.About(r.clients.Kube.CoreV1(), Kind, tds),
		Live: func(ctx context.Context) (metav1.Object, error) {
			return r.clients.Custom.ScheduleV1().TDSets(name.Namespace).Get(ctx, name.Name, metav1.GetOptions{})
		},
	}}

	plan := p.plan()
	if plan.Suspended {
		p.report.Suspend()
	}
	p.keepChildren(ctx, plan)
	err := p.saveStatus(ctx)
	return p.report.Wake(now, plan.wakeAt), errors.Join(p.report.Err(), err)
}

// saveStatus writes status if it changed, and then tells of what is new in it.
// Tying Warnings to that write keeps them from repeating, after a restart too.
func (p *pass) saveStatus(ctx context.Context) error {
	if p.report.Outdated() {
		return nil
	}
	old := p.tds.Status
	p.status.ObservedGeneration = p.tds.Generation
	p.status.Conditions = p.report.Conditions(old.Conditions, p.tds.Generation, p.now)
	if equality.Semantic.DeepEqual(old, p.status) {
		return nil
	}
	changed := p.tds.DeepCopy()
	changed.Status = p.status
	if err := p.tdsets.Update(ctx, changed, p.clients.Custom.ScheduleV1().TDSets(changed.Namespace).UpdateStatus); err != nil {
		return status.Refusal("write status", err)
	}

	p.owner.Events.NewStall(ctx, old.Conditions, p.status.Conditions)
	for _, warning := range p.status.Warnings {
		if !slices.Contains(old.Warnings, warning) {
			p.owner.Events.Warning(ctx, "CheckSchedule", "%s", warning)
		}
	}
	return nil
}
