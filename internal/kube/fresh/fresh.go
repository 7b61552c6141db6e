// Package fresh reads a lister without missing the controller's own writes.
//
// A write reaches the informer's cache only when the watch brings it back. A
// reconcile that ran before then would see the old object and write again.
//
// client-go's MutationCache does the same job, but forgets by size and age, and can
// bring back an object that was deleted. This asks the store how far its watch has come.
// Versions rise unless etcd is restored, and after that the whole cache is replaced.
package fresh

import (
	"context"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/observe/trace"
)

// Object is a pointer to a Kubernetes object.
type Object interface {
	comparable
	metav1.Object
}

// Cache is a lister, overlaid with the writes that it has not seen yet.
type Cache[T Object] struct {
	lister func(cache.ObjectName) (T, error)
	store  cache.Store

	mu      sync.Mutex
	written map[cache.ObjectName]T
}

// New overlays lister, which must read from informer.
func New[T Object](informer cache.SharedInformer, lister func(cache.ObjectName) (T, error)) (*Cache[T], error) {
	c := &Cache[T]{lister: lister, store: informer.GetStore(), written: map[cache.ObjectName]T{}}
	// unseen forgets a write once the watch has brought it back.
	look := func(obj any) {
		if name, err := cache.DeletionHandlingObjectToName(obj); err == nil {
			c.unseen(name)
		}
	}
	_, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: look, UpdateFunc: func(_, obj any) { look(obj) }, DeleteFunc: look})
	return c, err
}

// Get returns the newest known state of an object. Others share it: copy it
// before changing it.
func (c *Cache[T]) Get(name cache.ObjectName) (obj T, found bool) {
	if written, ok := c.unseen(name); ok {
		return written, true
	}
	// A lister's only error is NotFound.
	obj, err := c.lister(name)
	return obj, err == nil
}

// Update sends obj through a typed client's Update or UpdateStatus, and records the outcome.
func (c *Cache[T]) Update(ctx context.Context, obj T, send func(context.Context, T, metav1.UpdateOptions) (T, error)) error {
	result, err := send(ctx, obj, metav1.UpdateOptions{})
	c.Wrote(cache.MetaObjectToName(obj), result, err)
	return err
}

// Wrote records the outcome of a write to the named object.
func (c *Cache[T]) Wrote(name cache.ObjectName, result T, err error) {
	if err == nil {
		trace.Wrote(result.GetResourceVersion())
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if err == nil && c.ahead(result) {
		c.written[name] = result
	} else {
		delete(c.written, name)
	}
}

func (c *Cache[T]) unseen(name cache.ObjectName) (T, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	obj, ok := c.written[name]
	if ok && !c.ahead(obj) {
		delete(c.written, name)
		ok = false
	}
	return obj, ok
}

func (c *Cache[T]) ahead(obj T) bool {
	order, err := resourceversion.CompareResourceVersion(obj.GetResourceVersion(), c.store.LastStoreSyncResourceVersion())
	return err == nil && order > 0
}
