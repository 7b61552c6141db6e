package survey

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"schedule.rs/tdset-controller/internal/controller/policy"
	"schedule.rs/tdset-controller/internal/controller/workload"
	"schedule.rs/tdset-controller/internal/kube/status"
	"schedule.rs/tdset-controller/internal/scaling"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

var errNeedsConfig = errors.New("only the controller's configuration file describes them: pass it with --config")

// wanted is what has to be read besides the built-in kinds.
type wanted struct {
	// Of kinds, the TDSets look through all of selected, and may hold objects of claimed.
	kinds, selected, claimed sets.Set[schema.GroupKind]
	targets                  sets.Set[scaling.Ref]
}

func (r Reader) wantedBy(f *facts, q Query, tdsets []schedulev1.TDSet) wanted {
	w := wanted{sets.New[schema.GroupKind](), sets.New[schema.GroupKind](), sets.New[schema.GroupKind](), sets.New[scaling.Ref]()}
	if slices.Contains(f.table.All(), scaling.ScaledObject) {
		w.kinds.Insert(scaling.ScaledObject)
	}
	for _, tds := range tdsets {
		scope, claimed := policy.ScopeOf(&tds, f.table), policy.ClaimOf(&tds).GroupKinds()
		w.kinds.Insert(scope.CustomKinds()...).Insert(claimed...)
		w.selected.Insert(scope.Kinds...)
		w.claimed.Insert(claimed...)
		w.targets.Insert(scope.Target)
	}
	if q.Also != nil && scaling.SelectableKind(q.Also.GroupKind) == nil && q.Also.GroupKind != scaling.HPA.GroupKind {
		w.kinds.Insert(q.Also.GroupKind)
		w.targets.Insert(*q.Also)
	}
	return w
}

// listing is the objects of one kind, or why they could not be read.
type listing struct {
	name    schema.GroupKind
	kind    *scaling.Kind
	objects []workload.Listed
	err     error
}

// readWorkloads lists the built-in kinds and the wanted ones, all at once.
func (r Reader) readWorkloads(ctx context.Context, f *facts, q Query, tdsets []schedulev1.TDSet) {
	w := r.wantedBy(f, q, tdsets)
	var listings []*listing
	for _, kind := range scaling.BuiltIn {
		listings = append(listings, &listing{name: kind.GroupKind, kind: kind})
	}
	for _, name := range slices.SortedFunc(slices.Values(w.kinds.UnsortedList()), func(a, b schema.GroupKind) int { return cmp.Compare(a.String(), b.String()) }) {
		listings = append(listings, &listing{name: name})
	}
	var reading sync.WaitGroup
	for _, l := range listings {
		reading.Go(func() {
			if l.kind == nil {
				l.kind, l.err = r.Workloads.Resolve(ctx, l.name)
			}
			if l.err == nil {
				l.objects, l.err = r.Workloads.List(ctx, l.kind, q.Namespace)
			}
		})
	}
	reading.Wait()

	for _, l := range listings {
		f.noteFailure(l, w.claimed.Has(l.name))
		for _, listed := range l.objects {
			if l.kind.IsGuessed && listed.Kind == l.kind && (w.targets.Has(listed.Ref()) || w.selected.Has(l.name)) {
				var err error
				if listed.Object, err = r.Workloads.ReadScale(ctx, listed.Object); err != nil {
					f.unread = append(f.unread, fmt.Sprintf("The size of %v is a guess, since its /scale could not be read", listed.Object))
				}
			}
			f.objects = append(f.objects, listed)
		}
	}
}

func (f *facts) noteFailure(l *listing, isClaimed bool) {
	err, so := l.err, "they are left out"
	switch {
	case err == nil:
		return
	case isClaimed && workload.LacksRow(err):
		err = errNeedsConfig
	case status.Is(err, status.TargetNotFound):
		// A kind that the cluster lacks has no objects.
		f.missing[l.name] = err
		return
	case l.kind == scaling.HPA:
		so = "a workload that has one is shown as if it had none"
	}
	f.unreadKinds[l.name] = err
	f.couldNotRead(l.name.Kind+"s", so, err)
}
