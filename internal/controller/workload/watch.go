package workload

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/kube/status"
	"schedule.rs/tdset-controller/internal/scaling"
)

// This file is the life of one watch: look the kind up, run an informer, and after a failure try again.

const (
	// fillPatience is how long others wait for a watch's first attempt.
	fillPatience = 10 * time.Second
	// A watch that fails waits twice as long each time.
	firstRetry, slowestRetry = 250 * time.Millisecond, 30 * time.Second
)

// watch is one kind, in one namespace or in all.
type watch struct {
	name      schema.GroupKind
	namespace string
	// users is guarded by the lock of Watches.
	users sets.Set[scaling.Ref]
	stop  func()
	// nudges has how often to look for a kind that is missing.
	nudges chan int
	// state is nil until the first attempt has ended, and again for a moment when a watch that worked has failed.
	state    atomic.Pointer[state]
	hasTried bool
}

// state has either a full cache or an error. It is replaced, never changed.
type state struct {
	kind    *scaling.Kind
	objects *kindCache
	err     error
}

func (w *watch) isForbidden() bool {
	s := w.state.Load()
	return s != nil && status.Is(s.err, status.Forbidden)
}

// run tries again and again, until the watch is stopped.
func (ws *Watches) run(ctx context.Context, w *watch) {
	slow := time.AfterFunc(fillPatience, func() {
		if w.state.CompareAndSwap(nil, &state{err: fmt.Errorf("the API server has not listed the kind %s within %v", w.name, fillPatience)}) {
			ws.tellUsers(w, true)
		}
	})
	defer slow.Stop()
	<-ws.crdsWatched

	delay, tries := firstRetry, 0
	for {
		err := ws.serve(ctx, w)
		if ctx.Err() != nil {
			return
		}
		switch last := w.state.Load(); {
		case last != nil && last.err == nil:
			// It has worked until now. The kind is not taken for gone before it has been looked up again, since another version may be served.
			w.state.Store(nil)
			slow.Reset(fillPatience)
			delay = firstRetry
		case !errors.Is(err, status.ErrOutdated):
			ws.publish(w, &state{err: err})
		}

		// A kind of the table that the cluster lacks costs no request until a CRD changes.
		retry := time.After(wait.Jitter(delay, 0.2))
		tries--
		if tries < 0 && status.Is(err, status.TargetNotFound) && ws.Client.Table.Row(w.name) != nil {
			retry = nil
		}
		select {
		case <-retry:
			delay = min(2*delay, slowestRetry)
		case tries = <-w.nudges:
			delay = firstRetry
		case <-ctx.Done():
			return
		}
	}
}

// serve keeps a cache of the kind. It returns why it could not, or no longer can.
func (ws *Watches) serve(ctx context.Context, w *watch) error {
	kind, err := ws.Client.Resolve(ctx, w.name)
	if err == nil {
		// An informer that is refused would only retry, and tell no one.
		err = ws.Client.tryWatch(ctx, kind, w.namespace)
	}
	if err != nil {
		return err
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	informer, objects, err := ws.newInformer(kind, w.namespace, fail)
	if err != nil {
		return err
	}
	go informer.RunWithContext(ctx)
	if cache.WaitFor(ctx, "", informer.HasSyncedChecker()) {
		ws.publish(w, &state{kind: kind, objects: objects})
		// Only now can a reconcile read the cache. A new handler first hears of all that is in it.
		if _, err := informer.AddTypedEventHandler(ws.handler(kind)); err != nil {
			return err
		}
	}
	<-ctx.Done()
	return context.Cause(ctx)
}

func (ws *Watches) newInformer(kind *scaling.Kind, namespace string, fail func(error)) (Informer, *kindCache, error) {
	byNamespace := cache.Indexers{cache.NamespaceIndex: cache.MetaNamespaceIndexFunc}
	informer := cache.NewTypedSharedIndexInformer[*scaling.Object](dynamicinformer.NewFilteredDynamicInformer(ws.Dynamic, kind.Resource, namespace, 0, byNamespace, nil).Informer())
	objects, cacheErr := newKindCache(informer)
	transformErr := informer.SetTransform(func(obj any) (any, error) {
		if whole, ok := obj.(*unstructured.Unstructured); ok {
			return scaling.FromCustom(kind, whole), nil
		}
		return obj, nil
	})
	watchErr := informer.SetWatchErrorHandlerWithContext(func(ctx context.Context, r *cache.Reflector, err error) {
		if apierrors.IsForbidden(err) || apierrors.IsNotFound(err) {
			// The right, the CRD or this version of it is gone.
			fail(watchRefusal(kind, err))
			return
		}
		cache.DefaultWatchErrorHandler(ctx, r, err)
	})
	return informer, objects, errors.Join(cacheErr, transformErr, watchErr)
}

func (ws *Watches) handler(kind *scaling.Kind) cache.TypedResourceEventHandlerFuncs[*scaling.Object] {
	return cache.TypedResourceEventHandlerFuncs[*scaling.Object]{
		AddFunc:    func(o *scaling.Object) { ws.ObjectChanged("added", nil, o) },
		UpdateFunc: func(old, o *scaling.Object) { ws.ObjectChanged("updated", old, o) },
		DeleteFunc: func(gone cache.DeletedObject[*scaling.Object]) {
			// A tombstone may have only a name.
			last := gone.OptionalObj
			if last == nil {
				last = &scaling.Object{Kind: kind, ObjectMeta: metav1.ObjectMeta{Namespace: gone.GetNamespace(), Name: gone.GetName()}}
			}
			ws.ObjectChanged("deleted", nil, last)
		},
	}
}

func (ws *Watches) publish(w *watch, next *state) {
	if last := w.state.Swap(next); last == nil || fmt.Sprint(last.err) != fmt.Sprint(next.err) {
		ws.tellUsers(w, w.hasTried)
	}
	w.hasTried = true
}

// tellUsers queues a watch's users. WholeTerm stands for all TDSets, and is left out after
// the first attempt: those that needed the kind are retrying already.
func (ws *Watches) tellUsers(w *watch, wholeTermToo bool) {
	ws.mu.RLock()
	users := w.users.UnsortedList()
	ws.mu.RUnlock()
	for _, user := range users {
		if user != WholeTerm || wholeTermToo {
			ws.StateChanged(user)
		}
	}
}
