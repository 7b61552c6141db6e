package scopes

import (
	"context"
	"math"
	"sync"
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
// gone, and nothing tells us. So after any failed watch the Keeper fills new caches.
// The old ones are used until then, so that a boundary does not wait.
type Keeper struct {
	cluster   *clients.Cluster
	namespace string
	opts      options.Options
	stopped   <-chan struct{}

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
	stale := metrics.CachesStale.WithLabelValues(k.namespace)
	stale.Set(0)
	for s := k.renew(ctx); s != nil; s = k.renew(ctx) {
		stale.Set(0)
		k.set(s)
		<-s.trusted.Done()
		if ctx.Err() != nil {
			return
		}
		stale.Set(1)
		klog.ErrorS(context.Cause(s.trusted), "The caches cannot be trusted until they are filled anew", "namespace", k.namespace)
	}
}

// renew tries until it has a new Scope. It returns nil when ctx has ended.
func (k *Keeper) renew(ctx context.Context) *Scope {
	backOff := wait.Backoff{Duration: time.Second, Factor: 1.2, Jitter: 0.2, Cap: 5 * time.Second, Steps: math.MaxInt}
	var logged time.Time
	for {
		s, err := k.try(ctx)
		if ctx.Err() != nil {
			return nil
		}
		if err == nil {
			metrics.NamespaceForbidden.DeleteLabelValues(k.namespace)
			klog.InfoS("Filled the caches", "namespace", k.namespace)
			return s
		}

		if k.isForbidden(err) {
			metrics.NamespaceForbidden.WithLabelValues(k.namespace).Set(1)
			metrics.CachesStale.WithLabelValues(k.namespace).Set(0)
			k.set(nil)
		} else {
			metrics.WatchErrors.Inc()
		}
		if time.Since(logged) > time.Minute {
			k.log(err)
			logged = time.Now()
		}
		select {
		case <-time.After(backOff.Step()):
		case <-ctx.Done():
		}
	}
}

func (k *Keeper) try(ctx context.Context) (*Scope, error) {
	// This costs one request if it fails, where Start would send a list for each kind.
	if err := k.cluster.CheckNamespace(ctx, k.namespace); err != nil {
		return nil, err
	}
	return Start(ctx, k.cluster, k.namespace, k.opts)
}

// isForbidden is also true of a namespace that was deleted, since our RoleBinding went with it.
func (k *Keeper) isForbidden(err error) bool {
	return k.namespace != metav1.NamespaceAll && apierrors.IsForbidden(err)
}

func (k *Keeper) log(err error) {
	if k.isForbidden(err) {
		klog.ErrorS(err, "A namespace is deleted or forbidden, and is not served until the controller's roles are bound in it", "namespace", k.namespace)
	} else {
		klog.ErrorS(err, "Cannot fill the caches, trying again", "namespace", k.namespace)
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
