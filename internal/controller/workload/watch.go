package workload

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"

	"schedule.rs/tdset-controller/internal/kube/status"
	"schedule.rs/tdset-controller/internal/scaling"
)

// This file is the life of one watch: look the kind up, run an informer, and after a failure try again.

const (
	// fillPatience is how long others wait for a watch's first attempt.
	fillPatience = 10 * time.Second
	// A watch that fails waits twice as long each time.
	firstRetry, slowestRetry = 250 * time.Millisecond, 30 * time.Second
	// Discovery lags behind a CRD, so a kind is looked for several times after its group has changed.
	triesAfterCRD = 6
)

var crds = apiextensionsv1.SchemeGroupVersion.WithResource("customresourcedefinitions")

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
		if tries--; tries < 0 && status.Is(err, status.TargetNotFound) && ws.Client.Table.Row(w.name) != nil {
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
		AddFunc: ws.ObjectChanged,
		UpdateFunc: func(old, o *scaling.Object) {
			if ws.ObjectChanged(o); old.Names != nil && (o.Names == nil || *o.Names != *old.Names) {
				ws.ObjectChanged(old)
			}
		},
		DeleteFunc: func(gone cache.DeletedObject[*scaling.Object]) {
			// A tombstone may have only a name.
			last := gone.OptionalObj
			if last == nil {
				last = &scaling.Object{Kind: kind, ObjectMeta: metav1.ObjectMeta{Namespace: gone.GetNamespace(), Name: gone.GetName()}}
			}
			ws.ObjectChanged(last)
		},
	}
}

func (ws *Watches) publish(w *watch, next *state) {
	if last := w.state.Swap(next); last == nil || fmt.Sprint(last.err) != fmt.Sprint(next.err) {
		ws.tellUsers(w, w.hasTried)
	}
	w.hasTried = true
}

// tellUsers spares Everyone the end of a first attempt. Whoever has met that attempt is retrying anyway.
func (ws *Watches) tellUsers(w *watch, everyoneToo bool) {
	ws.mu.RLock()
	users := w.users.UnsortedList()
	ws.mu.RUnlock()
	for _, user := range users {
		if user != Everyone || everyoneToo {
			ws.StateChanged(user)
		}
	}
}

// watchCRDs nudges the watches of a group whenever one of its CRDs changes. It needs the
// events and no cache, so it is no informer. Without the right to it, it nudges all once a minute.
func (ws *Watches) watchCRDs(ctx context.Context) {
	started := func() { close(ws.crdsWatched) }
	for {
		pause := time.Second
		if err := ws.followCRDs(ctx, started); err != nil {
			klog.FromContext(ctx).V(2).Info("Cannot watch CRDs, so new kinds are looked for once a minute", "cause", err)
			pause = time.Minute
		}
		select {
		case <-time.After(pause):
			started = func() { ws.nudge("", 0) }
		case <-ctx.Done():
			return
		}
	}
}

// followCRDs calls started once it knows where its watch begins, or that there will be none.
func (ws *Watches) followCRDs(ctx context.Context, started func()) error {
	list, err := ws.Client.metadata.Resource(crds).List(ctx, metav1.ListOptions{Limit: 1})
	if started(); err != nil {
		return err
	}
	events, err := ws.Metadata.Resource(crds).Watch(ctx, metav1.ListOptions{ResourceVersion: list.ResourceVersion})
	if err != nil {
		return err
	}
	defer events.Stop()
	for event := range events.ResultChan() {
		if crd, ok := event.Object.(*metav1.PartialObjectMetadata); ok {
			// A CRD's name is its plural, a dot and its group.
			_, group, _ := strings.Cut(crd.Name, ".")
			ws.nudge(group, triesAfterCRD)
		}
	}
	return nil
}

// nudge has the watches of a group, or with "" of all, try again if they have failed.
func (ws *Watches) nudge(group string, tries int) {
	ws.mu.RLock()
	defer ws.mu.RUnlock()
	for _, watches := range ws.running {
		for _, w := range watches {
			if group == "" || group == w.name.Group {
				select {
				case w.nudges <- tries:
				default:
				}
			}
		}
	}
}
