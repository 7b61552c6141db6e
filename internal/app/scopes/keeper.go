package scopes

import (
	"context"
	"errors"
	"math"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/klog/v2"

	"schedule.rs/tdset-controller/internal/app/clients"
	"schedule.rs/tdset-controller/internal/app/options"
	"schedule.rs/tdset-controller/internal/observe/metrics"
)

// Keeper has the current Scope of one namespace, or of all.
//
// An informer resumes its watch after an outage, from the last resourceVersion that it
// saw. If etcd was restored meanwhile, that skips changes and keeps objects that are
// gone, and nothing tells us. So after any outage the Keeper fills new caches.
// The old ones are used until then, so that a boundary does not wait.
type Keeper struct {
	cluster   *clients.Cluster
	namespace string
	opts      options.Options
	stopped   <-chan struct{}

	// tried says that the first attempt has ended, well or not.
	tried    atomic.Bool
	logged   string
	loggedAt time.Time

	mu sync.Mutex
	// current is nil at first, and while the namespace is forbidden.
	current *Scope
	// changed is closed, and made anew, whenever current is set.
	changed chan struct{}
}

// Await returns the current Scope as soon as there is one. It returns nil when ctx has ended, or the Keeper has stopped.
func (k *Keeper) Await(ctx context.Context) *Scope {
	for ctx.Err() == nil {
		s, changed := k.get()
		if s != nil && s.InUse.Err() == nil {
			return s
		}
		select {
		case <-changed:
		case <-ctx.Done():
		case <-k.stopped:
			return nil
		}
	}
	return nil
}

func (k *Keeper) run(ctx context.Context) {
	backOff := newBackOff()
	for k.awaitAccess(ctx) {
		s, err := Start(ctx, k.cluster, k.namespace, k.opts)
		if err == nil {
			k.use(s)
			filled := time.Now()
			<-s.trusted.Done()
			if err = context.Cause(s.trusted); time.Since(filled) > time.Minute {
				backOff = newBackOff()
			}
		}
		if ctx.Err() != nil {
			return
		}
		if errors.Is(err, errClusterTDSetsCame) {
			klog.InfoS(err.Error())
		} else {
			k.reportStale(err)
		}
		pause(ctx, backOff.Step())
	}
}

// newBackOff spares the server when new caches keep failing too, as with an object that does not decode.
func newBackOff() wait.Backoff {
	return wait.Backoff{Duration: 250 * time.Millisecond, Factor: 2, Jitter: 0.2, Cap: 30 * time.Second, Steps: math.MaxInt}
}

// awaitAccess returns true once the server answers and lets us watch every kind, or false when ctx has ended.
// Asking is cheap, so it can be done often, which filling caches cannot.
func (k *Keeper) awaitAccess(ctx context.Context) bool {
	for {
		switch err := k.cluster.CheckNamespace(ctx, k.namespace); {
		case ctx.Err() != nil:
			return false
		case err == nil:
			return true
		case k.isShutOut(err):
			k.giveUp(err)
			pause(ctx, 5*time.Second)
		default:
			metrics.WatchErrors.Inc()
			k.reportStale(err)
			pause(ctx, wait.Jitter(time.Second, 1))
		}
	}
}

// isShutOut reports whether a listed namespace cannot be served at all. One that is deleted takes our
// RoleBinding with it. If only another kind than TDSet is forbidden, the old caches can go on scaling.
func (k *Keeper) isShutOut(err error) bool {
	refusal, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok || !apierrors.IsForbidden(err) || k.namespace == metav1.NamespaceAll {
		return false
	}
	current, _ := k.get()
	return current == nil || refusal.ErrStatus.Details != nil && refusal.ErrStatus.Details.Kind == "tdsets"
}

func (k *Keeper) use(s *Scope) {
	metrics.CachesStale.WithLabelValues(k.namespace).Set(0)
	metrics.NamespaceForbidden.DeleteLabelValues(k.namespace)
	if k.tried.Load() {
		klog.InfoS("Filled the caches anew", "namespace", k.namespace)
	}
	k.set(s)
	k.tried.Store(true)
	k.loggedAt = time.Time{}
}

func (k *Keeper) giveUp(err error) {
	metrics.CachesStale.DeleteLabelValues(k.namespace)
	metrics.NamespaceForbidden.WithLabelValues(k.namespace).Set(1)
	k.set(nil)
	k.log(err, "A namespace is deleted or forbidden, and is not served until the controller's roles are bound in it")
}

func (k *Keeper) reportStale(err error) {
	metrics.CachesStale.WithLabelValues(k.namespace).Set(1)
	k.log(err, "The caches cannot be trusted until they are filled anew")
}

// log repeats a message only once a minute.
func (k *Keeper) log(err error, message string) {
	if message != k.logged || time.Since(k.loggedAt) > time.Minute {
		klog.ErrorS(err, message, "namespace", k.namespace)
		k.logged, k.loggedAt = message, time.Now()
	}
	k.tried.Store(true)
}

func pause(ctx context.Context, length time.Duration) {
	select {
	case <-time.After(length):
	case <-ctx.Done():
	}
}

func (k *Keeper) get() (current *Scope, changed <-chan struct{}) {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.current, k.changed
}

func (k *Keeper) set(s *Scope) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.current != nil {
		k.current.retire()
	}
	close(k.changed)
	k.current, k.changed = s, make(chan struct{})
}
