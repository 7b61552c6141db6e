package workload

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/kube/status"
	"schedule.rs/tdset-controller/internal/scaling"
)

// Watches runs the informers of custom kinds. Each is for one namespace, so a Role
// there is all that it needs. It starts with its first user and stops with its last.
// A user is a TDSet that names the kind, or a workload that is still held.
type Watches struct {
	// term stops every informer when this process no longer leads.
	term    context.Context
	client  Client
	watcher dynamic.Interface
	enqueue func(*scaling.Object)

	mu sync.Mutex
	// running is by namespace.
	running map[string][]*watch
}

type watch struct {
	*kindCache
	kind     *scaling.Kind
	informer Informer
	stop     func()
	users    sets.Set[scaling.Ref]
}

// NewWatches returns Watches that call enqueue for each change. watcher must not time out.
func NewWatches(term context.Context, client Client, watcher dynamic.Interface, enqueue func(*scaling.Object)) *Watches {
	return &Watches{term: term, client: client, watcher: watcher, enqueue: enqueue, running: map[string][]*watch{}}
}

// Acquire makes sure that a kind is watched in the user's namespace. It does not
// wait for the cache to fill: until then it returns status.ErrOutdated, for a retry.
func (ws *Watches) Acquire(ctx context.Context, user scaling.Ref, name schema.GroupKind) error {
	// With no kind, join only looks for a watch that is running.
	w, err := ws.join(user, name, nil)
	if w == nil {
		kind, resolveErr := ws.client.Resolve(ctx, name)
		if resolveErr != nil {
			return resolveErr
		}
		// An informer that is refused would only retry, and tell no one.
		if err := ws.client.tryWatch(ctx, kind, user.Namespace); err != nil {
			return refusal(kind, "watch "+kind.Resource.GroupResource().String(), err)
		}
		w, err = ws.join(user, name, kind)
	}
	if err == nil && !w.informer.HasSynced() {
		return fmt.Errorf("the cache of %s is filling: %w", name.Kind, status.ErrOutdated)
	}
	return err
}

// Release takes a user off every watch in its namespace, except those of the kinds in keep.
func (ws *Watches) Release(user scaling.Ref, keep ...schema.GroupKind) {
	ws.stopIf(user.Namespace, func(w *watch) bool {
		if !slices.Contains(keep, w.kind.GroupKind) {
			w.users.Delete(user)
		}
		return w.users.Len() == 0
	})
}

func (ws *Watches) stopIf(namespace string, unwanted func(*watch) bool) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	var kept []*watch
	for _, w := range ws.running[namespace] {
		if unwanted(w) {
			w.stop()
		} else {
			kept = append(kept, w)
		}
	}
	if ws.running[namespace] = kept; kept == nil {
		delete(ws.running, namespace)
	}
}

// in returns the watches of a namespace. The slice is never changed in place.
func (ws *Watches) in(namespace string) []*watch {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	return ws.running[namespace]
}

// of returns the watch that has a workload, or nil.
func (ws *Watches) of(ref scaling.Ref) *watch { return find(ws.in(ref.Namespace), ref.GroupKind) }

func find(watches []*watch, name schema.GroupKind) *watch {
	for _, w := range watches {
		if w.kind.GroupKind == name {
			return w
		}
	}
	return nil
}

func (ws *Watches) join(user scaling.Ref, name schema.GroupKind, kind *scaling.Kind) (w *watch, err error) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	if w = find(ws.running[user.Namespace], name); w == nil {
		if kind == nil {
			return nil, nil
		}
		if w, err = ws.start(user.Namespace, kind); err != nil {
			return nil, err
		}
		ws.running[user.Namespace] = append(ws.running[user.Namespace], w)
	}
	w.users.Insert(user)
	return w, nil
}

func (ws *Watches) start(namespace string, kind *scaling.Kind) (*watch, error) {
	informer := cache.NewTypedSharedIndexInformer[*scaling.Object](
		dynamicinformer.NewFilteredDynamicInformer(ws.watcher, kind.Resource, namespace, 0, cache.Indexers{}, nil).Informer())
	objects, cacheErr := newKindCache(informer)
	w := &watch{kindCache: objects, kind: kind, informer: informer, users: sets.New[scaling.Ref]()}
	enqueueName := func(name string) {
		o := &scaling.Object{Kind: kind}
		o.Namespace, o.Name = namespace, name
		ws.enqueue(o)
	}
	_, handlerErr := informer.AddTypedEventHandler(cache.TypedResourceEventHandlerFuncs[*scaling.Object]{
		AddFunc:    ws.enqueue,
		UpdateFunc: func(_, o *scaling.Object) { ws.enqueue(o) },
		DeleteFunc: func(gone cache.DeletedObject[*scaling.Object]) { enqueueName(gone.GetName()) },
	})
	transformErr := informer.SetTransform(func(obj any) (any, error) {
		if whole, ok := obj.(*unstructured.Unstructured); ok {
			return scaling.FromCustom(kind, whole), nil
		}
		return obj, nil
	})
	watchErr := informer.SetWatchErrorHandlerWithContext(func(ctx context.Context, r *cache.Reflector, err error) {
		if !apierrors.IsForbidden(err) && !apierrors.IsNotFound(err) {
			cache.DefaultWatchErrorHandler(ctx, r, err)
			return
		}
		// The right, the CRD or this version of it is gone. The next reconcile of each
		// workload looks the kind up again, and finds another version or reports why not.
		ws.stopIf(namespace, func(other *watch) bool { return other == w })
		ws.mu.Lock()
		users := w.users.UnsortedList()
		ws.mu.Unlock()
		for _, user := range users {
			if user.GroupKind == kind.GroupKind {
				enqueueName(user.Name)
			}
		}
	})
	if err := errors.Join(cacheErr, handlerErr, transformErr, watchErr); err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(ws.term)
	w.stop = stop
	go informer.RunWithContext(ctx)
	return w, nil
}
