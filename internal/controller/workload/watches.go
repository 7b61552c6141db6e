package workload

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"

	"schedule.rs/tdset-controller/internal/kube/status"
	"schedule.rs/tdset-controller/internal/scaling"
)

// Watches runs the informers of custom kinds, for one term of leadership. Each starts with its
// first user and stops with its last. A user is a TDSet that names the kind, or a workload that is still held.
//
// No method sends a request or waits, so a kind in trouble holds up no other. Each watch
// has a goroutine for that, in watch.go, and its users are told when its state changes.
type Watches struct {
	Client Client
	// These two must not time out.
	Dynamic  dynamic.Interface
	Metadata metadata.Interface
	// Namespace is the controller's, or "" for all.
	Namespace string
	// ObjectChanged is called for each event, with a *scaling.Object, and for an update the old one too. StateChanged is called for each user of a watch that has started, stopped or failed.
	ObjectChanged func(change string, old, obj metav1.Object)
	StateChanged  func(user scaling.Ref)

	term context.Context
	// crdsWatched is closed after the first attempt to watch CRDs, so that none is missed that comes after a look-up.
	crdsWatched chan struct{}

	mu sync.RWMutex
	// running is by namespace. Its slices are never changed in place.
	running map[string][]*watch
	// used has the watches of each user.
	used map[scaling.Ref][]*watch
}

// WholeTerm is the user of the watches that last for the whole term.
var WholeTerm = scaling.Ref{}

// Start lets watches run until term ends. ScaledObjects are always watched, since what they name is not ours.
// Without finalizers so is all of the table, since a TDSet may have gone while no controller ran.
func (ws *Watches) Start(term context.Context, usesFinalizers bool) {
	always := slices.DeleteFunc(ws.Client.Table.All(), func(kind schema.GroupKind) bool {
		return scaling.SelectableKind(kind) != nil || usesFinalizers && kind != scaling.ScaledObject
	})
	ws.term, ws.crdsWatched = term, make(chan struct{})
	ws.running, ws.used = map[string][]*watch{}, map[scaling.Ref][]*watch{}
	go ws.watchCRDs(term)
	ws.Use(WholeTerm, always...)
}

// Use says which kinds a user needs, in place of those that it needed before.
func (ws *Watches) Use(user scaling.Ref, kinds ...schema.GroupKind) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	var needed []*watch
	for _, kind := range kinds {
		// A kind in the table may be wanted in hundreds of namespaces, so they share a watch.
		// Any other is watched in the user's namespace, where a Role is enough. So is one that we may not watch everywhere.
		var shared *watch
		if ws.Client.Table.Row(kind) != nil {
			shared = ws.join(user, ws.Namespace, kind)
			needed = append(needed, shared)
		}
		if user != WholeTerm && (shared == nil || ws.Namespace == metav1.NamespaceAll && shared.isForbidden()) {
			needed = append(needed, ws.join(user, user.Namespace, kind))
		}
	}
	for _, w := range ws.used[user] {
		if !slices.Contains(needed, w) {
			ws.leave(user, w)
		}
	}
	delete(ws.used, user)
	if needed != nil {
		ws.used[user] = needed
	}
}

func (ws *Watches) join(user scaling.Ref, namespace string, kind schema.GroupKind) *watch {
	w := find(ws.running[namespace], kind)
	if w == nil {
		ctx, stop := context.WithCancel(ws.term)
		w = &watch{name: kind, namespace: namespace, users: sets.New[scaling.Ref](), stop: stop, nudges: make(chan int, 1)}
		ws.running[namespace] = append(slices.Clip(ws.running[namespace]), w)
		go ws.run(ctx, w)
	}
	w.users.Insert(user)
	return w
}

func (ws *Watches) leave(user scaling.Ref, w *watch) {
	w.users.Delete(user)
	if w.users.Len() > 0 {
		return
	}
	w.stop()
	ws.running[w.namespace] = slices.DeleteFunc(slices.Clone(ws.running[w.namespace]), func(other *watch) bool { return other == w })
	if len(ws.running[w.namespace]) == 0 {
		delete(ws.running, w.namespace)
	}
}

func find(watches []*watch, name schema.GroupKind) *watch {
	if i := slices.IndexFunc(watches, func(w *watch) bool { return w.name == name }); i >= 0 {
		return watches[i]
	}
	return nil
}

// in returns the one watch of each kind that covers a namespace. Its own beat the shared ones.
func (ws *Watches) in(namespace string) []*watch {
	ws.mu.RLock()
	defer ws.mu.RUnlock()
	own, shared := ws.running[namespace], ws.running[metav1.NamespaceAll]
	if own == nil {
		return shared
	}
	return append(slices.DeleteFunc(slices.Clone(shared), func(w *watch) bool { return find(own, w.name) != nil }), own...)
}

// caches returns those that are full in a namespace.
func (ws *Watches) caches(namespace string) (caches []*kindCache) {
	for _, w := range ws.in(namespace) {
		if s := w.state.Load(); s != nil && s.err == nil {
			caches = append(caches, s.objects)
		}
	}
	return caches
}

// errNotWatched is for a kind that nobody uses.
var errNotWatched = fmt.Errorf("its kind is not watched yet: %w", status.ErrOutdated)

// cacheOf returns the objects of a kind in a namespace. While the first attempt lasts, the error is status.ErrOutdated.
func (ws *Watches) cacheOf(namespace string, kind schema.GroupKind) (*kindCache, error) {
	s, err := ws.stateOf(namespace, kind)
	return s.objects, err
}

// Check returns a kind as the API server has described it, or why it is not watched in a namespace.
func (ws *Watches) Check(namespace string, kind schema.GroupKind) (*scaling.Kind, error) {
	s, err := ws.stateOf(namespace, kind)
	return s.kind, err
}

func (ws *Watches) stateOf(namespace string, kind schema.GroupKind) (state, error) {
	w := find(ws.in(namespace), kind)
	if w == nil {
		return state{}, errNotWatched
	}
	s := w.state.Load()
	if s == nil {
		return state{}, fmt.Errorf("the cache of %s is filling: %w", kind.Kind, status.ErrOutdated)
	}
	return *s, s.err
}

// IsFilling reports whether an error of Check only means "not yet".
func IsFilling(err error) bool { return errors.Is(err, status.ErrOutdated) }
