// Package policy says what each TDSet asks for at the moment. It compiles a
// schedule once for each generation, and evaluates it once for each boundary.
// Both the TDSet controller and the workload controller read from it.
package policy

import (
	"errors"
	"slices"
	"sync"
	"time"

	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/kube/fresh"
	"schedule.rs/tdset-controller/internal/scaling"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
	scheduleinformers "schedule.rs/tdset-controller/pkg/generated/informers/externalversions/schedule/v1"
	schedulelisters "schedule.rs/tdset-controller/pkg/generated/listers/schedule/v1"
	"schedule.rs/tdset-controller/pkg/schedule"
)

// Store has the TDSets and their policies. It compiles a policy when that is first
// asked for, so no answer depends on which controller has run first.
type Store struct {
	TDSets    *fresh.Cache[*schedulev1.TDSet]
	Calendars *Calendars
	// UseFinalizer is the --finalizer flag.
	UseFinalizer bool
	Table        scaling.Table
	// Owners is nil if ClusterTDSets are not served.
	Owners Owners

	index cache.TypedIndexer[*schedulev1.TDSet]
	// entries maps a TDSet's name to its *entry.
	entries sync.Map
}

// entry has a lock of its own, so that a large schedule delays no other TDSet.
type entry struct {
	sync.Mutex
	current *Compiled
}

// NewStore returns a Store. Call it before the informers start.
func NewStore(tdsets scheduleinformers.TypedTDSetInformer, calendars schedulelisters.CalendarLister, useFinalizer bool, table scaling.Table) (*Store, error) {
	informer, lister := tdsets.TypedInformer(), tdsets.Lister()
	cached, cacheErr := fresh.New(informer, func(name cache.ObjectName) (*schedulev1.TDSet, error) {
		return lister.TDSets(name.Namespace).Get(name.Name)
	})
	s := &Store{TDSets: cached, UseFinalizer: useFinalizer, Table: table, index: informer.GetTypedIndexer(), Calendars: NewCalendars(calendars)}
	_, handlerErr := informer.AddTypedEventHandler(cache.TypedResourceEventHandlerFuncs[*schedulev1.TDSet]{
		DeleteFunc: func(gone cache.DeletedObject[*schedulev1.TDSet]) {
			s.entries.Delete(cache.NewObjectName(gone.GetNamespace(), gone.GetName()))
		},
	})
	return s, errors.Join(cacheErr, handlerErr, informer.AddTypedIndexers(indexers))
}

// For returns a TDSet's policy at now. It is the same pointer until something changes.
func (s *Store) For(tds *schedulev1.TDSet, now time.Time) *Compiled {
	stored, _ := s.entries.LoadOrStore(cache.MetaObjectToName(tds), &entry{})
	e := stored.(*entry)
	e.Lock()
	defer e.Unlock()
	switch c := e.current; {
	case c == nil || !c.isFor(tds, s.Calendars):
		e.current = new(compile(tds, s.Calendars, s.Table).evaluate(&tds.Spec, s.Calendars, now))
	case now.Before(c.from) || !now.Before(c.Until):
		e.current = new(c.evaluate(&tds.Spec, s.Calendars, now))
	}

	// The rest comes from metadata, which changes without a new generation.
	c, kinds := *e.current, tds.Annotations[kindsAnnotation]
	if c.Claim != kinds {
		c.Claim, c.ClaimedKinds = kinds, ClaimOf(tds).GroupKinds()
	}
	c.Unclaimed = s.UseFinalizer && !slices.Contains(tds.Finalizers, finalizer) || c.HasCustomTarget() && !c.Claims(c.Target.GroupKind)
	c.Deleting, c.FromCluster = tds.DeletionTimestamp != nil, IsFromCluster(tds)
	if c.Revision != e.current.Revision {
		e.current = new(c)
	}
	return e.current
}

// Schedule returns a TDSet's schedule, or nil if it is missing or invalid.
func (s *Store) Schedule(name cache.ObjectName) *schedule.Schedule {
	if tds, found := s.TDSets.Get(name); found {
		if c := s.For(tds, time.Now()); !c.invalid {
			return c.rules
		}
	}
	return nil
}

// WithCandidates adds to a snapshot the TDSets that ask for its workload, and any that its records name.
func (s *Store) WithCandidates(snapshot scaling.Snapshot, now time.Time) scaling.Snapshot {
	ref, names := snapshot.Ref, snapshot.RecordedBy()
	for _, name := range append(s.lookUp(byTarget, ref.String()), s.WithSelectorIn(ref.Namespace)...) {
		names = append(names, name.Name)
	}
	if s.Owners != nil {
		names = append(names, s.Owners.Names()...)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		key := cache.NewObjectName(ref.Namespace, name)
		if standIn := s.StandIn(key, now); standIn != nil {
			snapshot = snapshot.WithCandidate(&standIn.Policy, &schedulev1.TDSetStatus{})
		} else if tds, found := s.TDSets.Get(key); found {
			snapshot = snapshot.WithCandidate(&s.For(tds, now).Policy, &tds.Status)
		}
	}
	return snapshot
}
