// Package loop is the loop of a controller, with nothing else. Lesson 7 explains it, and the later lessons use it.
package loop

import (
	"context"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
)

// Reconcile makes the world match one object. It runs again after an error, or after requeueAfter if that is not 0.
type Reconcile func(ctx context.Context, key cache.ObjectName) (requeueAfter time.Duration, err error)

// Watch says which key to reconcile when an informer's object changes. A key with no name is ignored.
type Watch struct {
	Informer cache.SharedIndexInformer
	Key      func(changed metav1.Object) cache.ObjectName
}

// Itself is the Key for the kind that the controller reconciles.
func Itself(changed metav1.Object) cache.ObjectName { return cache.MetaObjectToName(changed) }

// Owner returns the Key for the children of a kind.
func Owner(kind string) func(metav1.Object) cache.ObjectName {
	return func(child metav1.Object) cache.ObjectName {
		if owner := metav1.GetControllerOf(child); owner != nil && owner.Kind == kind {
			return cache.NewObjectName(child.GetNamespace(), owner.Name)
		}
		return cache.ObjectName{}
	}
}

// Run starts the informers, and reconciles with one worker until ctx ends.
func Run(ctx context.Context, reconcile Reconcile, watches ...Watch) error {
	queue := workqueue.NewTypedRateLimitingQueue(workqueue.NewTypedItemExponentialFailureRateLimiter[cache.ObjectName](10*time.Millisecond, 5*time.Second))
	var informers sync.WaitGroup
	defer informers.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	context.AfterFunc(ctx, queue.ShutDown)

	// 1. Handlers turn changes into keys.
	var haveSynced []cache.InformerSynced
	for _, w := range watches {
		enqueue := func(obj any) {
			if tombstone, ok := obj.(cache.DeletedFinalStateUnknown); ok {
				obj = tombstone.Obj
			}
			if changed, ok := obj.(metav1.Object); ok && w.Key(changed).Name != "" {
				queue.Add(w.Key(changed))
			}
		}
		handler, err := w.Informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
			AddFunc: enqueue,
			// A child that has changed owners concerns both.
			UpdateFunc: func(old, obj any) { enqueue(old); enqueue(obj) },
			DeleteFunc: enqueue,
		})
		if err != nil {
			return err
		}
		haveSynced = append(haveSynced, handler.HasSynced)
		informers.Go(func() { w.Informer.RunWithContext(ctx) })
	}

	// 2. Until a cache has its first list, every object would seem to be missing.
	if !cache.WaitForCacheSync(ctx.Done(), haveSynced...) {
		return nil
	}

	// 3. The worker takes one key at a time.
	for {
		key, isShutDown := queue.Get()
		if isShutDown || ctx.Err() != nil {
			return nil
		}
		requeueAfter, err := reconcile(ctx, key)
		if err != nil {
			// A failure or two is routine, as caches lag.
			if queue.NumRequeues(key) >= 5 {
				klog.ErrorS(err, "A reconcile keeps failing", "key", key)
			}
			queue.AddRateLimited(key)
		} else {
			queue.Forget(key)
		}
		if requeueAfter > 0 {
			queue.AddAfter(key, requeueAfter)
		}
		queue.Done(key)
	}
}
