package workload

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/kube/fresh"
)

// Informer is an informer whose transform makes Objects.
type Informer = cache.TypedSharedIndexInformer[*Object]

const (
	byHolder = "holder"
	byTarget = "target"
)

var indexers = cache.TypedIndexers[*Object]{
	byHolder: func(o *Object) ([]string, error) {
		if holder := o.Holder(); holder != "" {
			return []string{o.Namespace + "/" + holder}, nil
		}
		return nil, nil
	},
	byTarget: func(o *Object) ([]string, error) {
		if o.Target != nil {
			return []string{o.Target.Key()}, nil
		}
		return nil, nil
	},
}

// Cache is the objects of one kind.
type Cache struct {
	kind   *Kind
	client Client
	index  cache.TypedIndexer[*Object]
	fresh  *fresh.Cache[*Object]
	// sized has the objects of another kind whose /scale has been read.
	sized sync.Map
}

func newCache(kind *Kind, client Client, informer Informer) (*Cache, error) {
	c := &Cache{kind: kind, client: client, index: informer.GetTypedIndexer()}
	var err error
	c.fresh, err = fresh.New(informer, Lister(informer))
	return c, errors.Join(err, informer.AddTypedIndexers(indexers))
}

var errNotCached = errors.New("not in the cache")

// Lister reads an Informer's cache. A generated lister expects the whole type.
func Lister(informer Informer) func(cache.ObjectName) (*Object, error) {
	return func(name cache.ObjectName) (*Object, error) {
		if obj, found, _ := informer.GetStore().GetByKey(name.String()); found {
			return obj.(*Object), nil
		}
		return nil, errNotCached
	}
}

// Get returns nil for an object that is missing or on its way out. For another
// kind, it reads /scale once for each version of the object.
func (c *Cache) Get(ctx context.Context, name cache.ObjectName) (*Object, error) {
	o, found := c.fresh.Get(name)
	switch {
	case !found || o.DeletionTimestamp != nil:
		c.sized.Delete(name)
		return nil, nil
	case c.kind.isKnown():
		return o, nil
	}
	if known, ok := c.sized.Load(name); ok && known.(*Object).ResourceVersion == o.ResourceVersion {
		return known.(*Object), nil
	}
	o, err := c.client.withSize(ctx, o)
	if err == nil {
		c.sized.Store(name, o)
	}
	return o, err
}

// InNamespace returns the objects in a namespace.
func (c *Cache) InNamespace(namespace string) []*Object {
	return c.lookUp(cache.NamespaceIndex, namespace)
}

// HeldBy returns the objects whose record names a TDSet.
func (c *Cache) HeldBy(tdset cache.ObjectName) []*Object { return c.lookUp(byHolder, tdset.String()) }

// Targeting returns the HPAs of a workload.
func (c *Cache) Targeting(workload Ref) []*Object { return c.lookUp(byTarget, workload.Key()) }

// lookUp sorts by name, so that messages about many objects do not change at random.
func (c *Cache) lookUp(index, value string) (objects []*Object) {
	// The only error is an unknown index.
	indexed, _ := c.index.ByTypedIndex(index, value)
	for _, o := range indexed {
		if o, found := c.fresh.Get(cache.MetaObjectToName(o)); found && o.DeletionTimestamp == nil {
			objects = append(objects, o)
		}
	}
	slices.SortFunc(objects, func(a, b *Object) int { return cmp.Compare(a.Name, b.Name) })
	return objects
}

// Apply carries out a step, and has the cache show its outcome at once.
func (c *Cache) Apply(ctx context.Context, step Step) (*Object, error) {
	result, err := c.client.Apply(ctx, step)
	name := cache.MetaObjectToName(result)
	c.fresh.Wrote(name, result, err)
	if err == nil && !c.kind.isKnown() {
		c.sized.Store(name, result)
	}
	return result, err
}
