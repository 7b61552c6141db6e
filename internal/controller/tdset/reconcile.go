// Package tdset reconciles TDSets: it asks the schedule for the count, makes
// the workloads match, and reports in status.
package tdset

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/app/clients"
	"schedule.rs/tdset-controller/internal/app/informers"
	"schedule.rs/tdset-controller/internal/controller/claim"
	"schedule.rs/tdset-controller/internal/controller/workload"
	"schedule.rs/tdset-controller/internal/kube/events"
	"schedule.rs/tdset-controller/internal/kube/fresh"
	"schedule.rs/tdset-controller/internal/kube/outbox"
	"schedule.rs/tdset-controller/internal/kube/owned"
	"schedule.rs/tdset-controller/internal/kube/status"
	"schedule.rs/tdset-controller/internal/observe/trace"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// Kind names TDSets in owner references and Events.
var Kind = schedulev1.SchemeGroupVersion.WithKind("TDSet")

// Config is what a Reconciler works with.
type Config struct {
	Clients   clients.Clients
	Children  owned.Kinds
	Workloads *workload.Caches
	// Self is the controller's own Deployment, if it runs in one.
	Self         cache.ObjectName
	UseFinalizer bool
}

// Reconciler reconciles TDSets.
type Reconciler struct {
	Config
	Calendars *Calendars
	tdsets    *fresh.Cache[*schedulev1.TDSet]
	index     cache.TypedIndexer[*schedulev1.TDSet]
	outbox    *outbox.Outbox
	// These map a TDSet's name to its histories, and to a boundary that is not yet written.
	memory, overdue sync.Map
}

// histories go by UID, so that an object that is made anew has no past.
type histories map[types.UID]*workload.History

// New returns a Reconciler. Call it before the informers start.
func New(shared *informers.Set, config Config) (*Reconciler, error) {
	informer, lister := shared.TDSets.TypedInformer(), shared.TDSets.Lister()
	tdsets, err := fresh.New(informer, func(name cache.ObjectName) (*schedulev1.TDSet, error) {
		return lister.TDSets(name.Namespace).Get(name.Name)
	})
	r := &Reconciler{Config: config, tdsets: tdsets, index: informer.GetTypedIndexer(),
		Calendars: &Calendars{lister: shared.Calendars.Lister(), parsed: map[string]parsedCalendar{}}}
	return r, errors.Join(err, informer.AddTypedIndexers(indexers))
}

// BeginTerm has reports go to box, and drops what earlier reconciles remembered:
// another leader may have worked since.
func (r *Reconciler) BeginTerm(box *outbox.Outbox) {
	r.outbox = box
	r.memory.Clear()
	r.overdue.Clear()
}

// pass is one reconcile of one TDSet.
type pass struct {
	*Reconciler
	name cache.ObjectName
	// tds is nil if it is gone.
	tds        *schedulev1.TDSet
	owner      owned.Owner
	now        time.Time
	contenders contenders
	// nextPass is when the alarm is to ring, on the monotonic clock.
	nextPass time.Time

	// wanted has the workloads that must not be released.
	wanted                map[workload.Ref]bool
	remembered, histories histories

	scaled bool
	events []func(context.Context)
	report status.Report
	status schedulev1.TDSetStatus
}

// Reconcile brings one TDSet's workloads to where they should be at now, and
// returns when to look again.
func (r *Reconciler) Reconcile(ctx context.Context, name cache.ObjectName, now time.Time) (wakeAt time.Time, err error) {
	p := r.begin(name, now)
	switch {
	case p.tds == nil:
		// The garbage collector removes children. What the TDSet only held is ours to give back.
		p.releaseUnwanted(ctx)
		r.overdue.Delete(name)
	case p.tds.DeletionTimestamp != nil:
		err = p.finish(ctx)
		p.post()
	default:
		started, plan := time.Now(), p.plan()
		trace.Note(ctx, "decision", "The schedule gives %v.", plan)
		p.nextPass = started.Add(plan.wakeAt.Sub(now))
		p.keep(ctx, plan)
		p.measureLateness(time.Since(started))
		p.post()
		wakeAt = plan.wakeAt
	}
	if len(p.histories) > 0 && !wakeAt.IsZero() {
		r.memory.Store(name, p.histories)
	}
	return p.report.Wake(now, wakeAt), errors.Join(p.report.Err(), err)
}

func (r *Reconciler) begin(name cache.ObjectName, now time.Time) *pass {
	p := &pass{Reconciler: r, name: name, now: now, contenders: r.contendersIn(name.Namespace), wanted: map[workload.Ref]bool{}, histories: histories{}}
	if remembered, ok := r.memory.LoadAndDelete(name); ok {
		p.remembered = remembered.(histories)
	}
	if tds, found := r.tdsets.Get(name); found {
		p.tds, p.owner = tds, owned.Owner{
			Object: tds, Kind: Kind, Events: events.About(r.Clients.Kube.CoreV1(), Kind, tds).Into(&p.events),
			Live: func(ctx context.Context) (metav1.Object, error) {
				return r.Clients.Custom.ScheduleV1().TDSets(name.Namespace).Get(ctx, name.Name, metav1.GetOptions{})
			},
		}
	}
	return p
}

// keep scales what the TDSet wants, and lets go of what it no longer does.
func (p *pass) keep(ctx context.Context, plan plan) {
	if plan.Suspended {
		p.report.Suspend()
	}
	spec := &p.tds.Spec
	// Setting the finalizer now saves a write at the boundary.
	if (spec.ScaleTargetRef != nil || spec.Selector != nil) && !p.report.Note(p.setClaim(ctx, claim.Of(p.tds).With(nil, p.UseFinalizer))) {
		return
	}
	switch {
	case spec.ScaleTargetRef != nil:
		p.keepTarget(ctx, plan.Decision)
	case spec.Selector == nil:
		p.keepChildren(ctx, plan)
	case !p.keepSelected(ctx, plan.Decision):
		return
	}
	if !plan.Suspended && p.releaseUnwanted(ctx) {
		now := claim.Of(p.tds)
		now.Kinds = slices.DeleteFunc(now.Kinds, func(kind metav1.TypeMeta) bool { return !slices.Contains(p.otherKind(), kind) })
		p.report.Note(p.setClaim(ctx, now))
	}
}
