package workload

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/kube/status"
)

// Caches has a Cache for each kind. Those of other kinds start when a TDSet first
// needs them, for its namespace alone, so a Role there is all that they need.
type Caches struct {
	Deployments, StatefulSets, HPAs *Cache

	// lifetime ends the informers of other kinds.
	lifetime context.Context
	client   Client
	watcher  dynamic.Interface
	onChange atomic.Pointer[func(metav1.Object)]

	mu     sync.Mutex
	others map[place]*other
}

type place struct {
	namespace string
	kind      schema.GroupKind
}

type other struct {
	*Cache
	synced func() bool
}

// Known are the informers of the kinds that are always watched.
type Known struct{ Deployments, StatefulSets, HPAs Informer }

// NewCaches returns Caches. Call it before the informers start. watcher must not time out.
func NewCaches(lifetime context.Context, client Client, watcher dynamic.Interface, known Known) (*Caches, error) {
	c := &Caches{lifetime: lifetime, client: client, watcher: watcher, others: map[place]*other{}}
	c.OnChange(func(metav1.Object) {})
	var errs [3]error
	c.Deployments, errs[0] = newCache(Deployment, client, known.Deployments)
	c.StatefulSets, errs[1] = newCache(StatefulSet, client, known.StatefulSets)
	c.HPAs, errs[2] = newCache(HPA, client, known.HPAs)
	return c, errors.Join(errs[:]...)
}

// OnChange sets the one handler for objects of other kinds.
func (c *Caches) OnChange(handler func(metav1.Object)) { c.onChange.Store(&handler) }

// Known returns the Cache of a Deployment or StatefulSet, and else nil.
func (c *Caches) Known(kind schema.GroupKind) *Cache {
	switch knownKind(kind) {
	case Deployment:
		return c.Deployments
	case StatefulSet:
		return c.StatefulSets
	}
	return nil
}

// Running returns the caches that can hold objects of a namespace, HPAs first.
func (c *Caches) Running(namespace string) []*Cache {
	running := []*Cache{c.HPAs, c.Deployments, c.StatefulSets}
	c.mu.Lock()
	defer c.mu.Unlock()
	for at, o := range c.others {
		if at.namespace == namespace {
			running = append(running, o.Cache)
		}
	}
	return running
}

// For returns the Cache of a kind. It never waits for one to fill: until then it
// asks for a retry, so no worker is held up.
func (c *Caches) For(ctx context.Context, namespace string, gvk schema.GroupVersionKind) (*Cache, error) {
	if known := c.Known(gvk.GroupKind()); known != nil {
		return known, nil
	}
	at := place{namespace: namespace, kind: gvk.GroupKind()}
	c.mu.Lock()
	o := c.others[at]
	c.mu.Unlock()
	if o == nil {
		kind, err := c.client.Resolve(ctx, gvk)
		if err != nil {
			return nil, err
		}
		// An informer that is refused would only retry in silence.
		if err := c.tryWatch(ctx, kind, namespace); err != nil {
			return nil, kind.refusal("watch "+kind.Resource.GroupResource().String(), err)
		}
		if o, err = c.start(at, kind); err != nil {
			return nil, err
		}
	}
	if !o.synced() {
		return nil, fmt.Errorf("the cache of %s is filling: %w", gvk.Kind, status.ErrOutdated)
	}
	return o.Cache, nil
}

// Peek returns an object, or nil, without starting an informer. One of another kind has no size.
func (c *Caches) Peek(ctx context.Context, gvk schema.GroupVersionKind, ref Ref) (*Object, error) {
	if known := c.Known(ref.GroupKind); known != nil {
		return known.Get(ctx, cache.NewObjectName(ref.Namespace, ref.Name))
	}
	kind, err := c.client.Resolve(ctx, gvk)
	if err != nil {
		return nil, err
	}
	obj, err := c.client.metadata.Resource(kind.Resource).Namespace(ref.Namespace).Get(ctx, ref.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, kind.refusal("read "+ref.String(), err)
	}
	return trim(obj, kind, Size{}), nil
}

func (c *Caches) tryWatch(ctx context.Context, kind *Kind, namespace string) error {
	client := c.client.dynamic.Resource(kind.Resource).Namespace(namespace)
	list, err := client.List(ctx, metav1.ListOptions{Limit: 1})
	if err != nil {
		return err
	}
	watch, err := client.Watch(ctx, metav1.ListOptions{ResourceVersion: list.GetResourceVersion()})
	if err == nil {
		watch.Stop()
	}
	return err
}

func (c *Caches) start(at place, kind *Kind) (*other, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if started := c.others[at]; started != nil {
		return started, nil
	}
	informer := cache.NewTypedSharedIndexInformer[*Object](
		dynamicinformer.NewFilteredDynamicInformer(c.watcher, kind.Resource, at.namespace, 0, cache.Indexers{}, nil).Informer())
	changed := func(o *Object) {
		if o != nil {
			(*c.onChange.Load())(o)
		}
	}
	ctx, stop := context.WithCancel(c.lifetime)
	objects, cacheErr := newCache(kind, c.client, informer)
	_, handlerErr := informer.AddTypedEventHandler(cache.TypedResourceEventHandlerFuncs[*Object]{
		AddFunc:    changed,
		UpdateFunc: func(_, o *Object) { changed(o) },
		DeleteFunc: func(gone cache.DeletedObject[*Object]) { changed(gone.OptionalObj) },
	})
	err := errors.Join(cacheErr, handlerErr,
		informer.SetTransform(func(obj any) (any, error) {
			if whole, ok := obj.(*unstructured.Unstructured); ok {
				return fromOther(kind, whole), nil
			}
			return obj, nil
		}),
		informer.SetWatchErrorHandlerWithContext(func(ctx context.Context, r *cache.Reflector, err error) {
			if !apierrors.IsForbidden(err) && !apierrors.IsNotFound(err) {
				cache.DefaultWatchErrorHandler(ctx, r, err)
				return
			}
			// The right or the CRD is gone. The next reconcile finds out which, and says so.
			stop()
			c.mu.Lock()
			delete(c.others, at)
			c.mu.Unlock()
			for _, obj := range informer.GetStore().List() {
				changed(obj.(*Object))
			}
		}),
	)
	if err != nil {
		stop()
		return nil, err
	}
	go informer.RunWithContext(ctx)
	c.others[at] = &other{Cache: objects, synced: informer.HasSynced}
	return c.others[at], nil
}
