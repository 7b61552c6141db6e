package workload

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/controller/policy"
	"schedule.rs/tdset-controller/internal/kube/fresh"
	"schedule.rs/tdset-controller/internal/scaling"
)

// Informer is an informer whose transform trims each object to a scaling.Object.
type Informer = cache.TypedSharedIndexInformer[*scaling.Object]

const (
	byRecord   = "record"
	byTarget   = "target"
	byReferent = "named"
)

var indexers = cache.TypedIndexers[*scaling.Object]{
	byRecord: func(o *scaling.Object) ([]string, error) {
		if tdset := o.RecordedBy(); tdset != "" {
			return []string{cache.NewObjectName(o.Namespace, tdset).String()}, nil
		}
		return nil, nil
	},
	byTarget: func(o *scaling.Object) ([]string, error) {
		if o.Target != nil {
			return []string{o.Target.String()}, nil
		}
		return nil, nil
	},
	byReferent: func(o *scaling.Object) ([]string, error) {
		if o.RefersTo != nil {
			return []string{o.RefersTo.String()}, nil
		}
		return nil, nil
	},
}

// kindCache is the objects of one kind.
type kindCache struct {
	*fresh.Cache[*scaling.Object]
	index cache.TypedIndexer[*scaling.Object]
}

var errNotCached = errors.New("not in the cache")

func newKindCache(informer Informer) (*kindCache, error) {
	// A generated lister would expect the whole type.
	objects, err := fresh.New(informer, func(name cache.ObjectName) (*scaling.Object, error) {
		if obj, found, _ := informer.GetStore().GetByKey(name.String()); found {
			return obj.(*scaling.Object), nil
		}
		return nil, errNotCached
	})
	return &kindCache{Cache: objects, index: informer.GetTypedIndexer()}, errors.Join(err, informer.AddTypedIndexers(indexers))
}

// get returns nil for an object that is missing or being deleted.
func (c *kindCache) get(namespace, name string) *scaling.Object {
	if o, found := c.Get(cache.NewObjectName(namespace, name)); found && o.DeletionTimestamp == nil {
		return o
	}
	return nil
}

// lookUp reads each object again, because the index may not have seen our last write.
func (c *kindCache) lookUp(index, value string) (objects []*scaling.Object) {
	// The only error is an unknown index.
	indexed, _ := c.index.ByTypedIndex(index, value)
	for _, o := range indexed {
		if o := c.get(o.Namespace, o.Name); o != nil {
			objects = append(objects, o)
		}
	}
	return objects
}

// matching returns the objects of a namespace that a selector matches, in no order.
func (c *kindCache) matching(namespace string, selector labels.Selector) []*scaling.Object {
	return slices.DeleteFunc(c.lookUp(cache.NamespaceIndex, namespace), func(o *scaling.Object) bool { return !selector.Matches(o.Labels) })
}

// Caches has what a snapshot is read from. Every replica keeps them full, leader or not.
type Caches struct {
	Policies *policy.Store
	builtIn  map[*scaling.Kind]*kindCache
	// self is the controller's own Deployment, if it runs in one.
	self cache.ObjectName
}

// NewCaches takes an informer for each built-in kind. Call it before they start.
func NewCaches(policies *policy.Store, informers map[*scaling.Kind]Informer, self cache.ObjectName) (*Caches, error) {
	c := &Caches{Policies: policies, builtIn: map[*scaling.Kind]*kindCache{}, self: self}
	for kind, informer := range informers {
		var err error
		if c.builtIn[kind], err = newKindCache(informer); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// Get returns a workload of a built-in kind, or nil.
func (c *Caches) Get(ref scaling.Ref) *scaling.Object {
	if kind := scaling.SelectableKind(ref.GroupKind); kind != nil {
		return c.builtIn[kind].get(ref.Namespace, ref.Name)
	}
	return nil
}

// Selected returns the workloads of the built-in kinds that a selector matches, in no order.
func (c *Caches) Selected(namespace string, scope scaling.Scope) (selected []*scaling.Object) {
	for _, kind := range scaling.Selectable {
		if slices.Contains(scope.Kinds, kind.GroupKind) {
			selected = append(selected, c.builtIn[kind].matching(namespace, scope.Selector)...)
		}
	}
	return selected
}

// Autoscalers returns the HPAs that target a workload, by name.
func (c *Caches) Autoscalers(ref scaling.Ref) []*scaling.Object {
	hpas := c.builtIn[scaling.HPA].lookUp(byTarget, ref.String())
	slices.SortFunc(hpas, func(a, b *scaling.Object) int { return cmp.Compare(a.Name, b.Name) })
	return hpas
}

// Snapshot adds what surrounds a workload, which is nil if it does not exist.
func (c *Caches) Snapshot(ref scaling.Ref, w *scaling.Object, now time.Time) scaling.Snapshot {
	s := scaling.Snapshot{Ref: ref, Workload: w, Autoscalers: c.Autoscalers(ref)}
	if w != nil && w.RefersTo != nil {
		s = s.WithReferent(c.Get(*w.RefersTo))
	}
	s.IsSelf = w != nil && s.Workload.PodOwner().Ref() == scaling.Ref{GroupKind: scaling.Deployment.GroupKind, Namespace: c.self.Namespace, Name: c.self.Name}
	return c.Policies.WithCandidates(s, now)
}

// All returns the workloads and HPAs of a namespace, or for "" of all, in no order. leader adds the custom kinds, and may be nil.
func (c *Caches) All(namespace string, leader *Reconciler) (all []*scaling.Object) {
	kinds := slices.Collect(maps.Values(c.builtIn))
	if leader != nil {
		kinds = append(kinds, leader.Watches.caches(namespace)...)
	}
	for _, kind := range kinds {
		if namespace != "" {
			all = append(all, kind.lookUp(cache.NamespaceIndex, namespace)...)
			continue
		}
		for _, o := range kind.index.List() {
			all = append(all, o.(*scaling.Object))
		}
	}
	return all
}
