package main

// This file is the control loop, in the order in which things happen:
//
//	API server -> informer (watch, cache) -> handler -> queue -> worker -> Reconcile
//	                                                      ^                    |
//	                                                      +-- retry or alarm --+
//
// What travels is a key, the namespace and name of an object, and never the
// change itself. Reconcile compares what is wanted now with what exists now, so
// it does not matter how many events were merged, missed or repeated on the way.
//
// The calls to trace and metrics only observe. Skip them as you read.

import (
	"context"
	"errors"
	"fmt"
	"path"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"

	"schedule.rs/tdset-controller/internal/app/informers"
	"schedule.rs/tdset-controller/internal/controller/book"
	"schedule.rs/tdset-controller/internal/controller/clustertdset"
	"schedule.rs/tdset-controller/internal/controller/policy"
	"schedule.rs/tdset-controller/internal/controller/tdset"
	"schedule.rs/tdset-controller/internal/controller/workload"
	"schedule.rs/tdset-controller/internal/kube/alarm"
	"schedule.rs/tdset-controller/internal/kube/fresh"
	"schedule.rs/tdset-controller/internal/kube/queue"
	"schedule.rs/tdset-controller/internal/kube/status"
	"schedule.rs/tdset-controller/internal/observe/metrics"
	"schedule.rs/tdset-controller/internal/observe/trace"
	"schedule.rs/tdset-controller/internal/scaling"
)

const (
	// A key that fails waits twice as long each time. The usual ceiling of 1,000
	// seconds would leave a workload asleep long after an outage has ended.
	firstRetry   = 20 * time.Millisecond
	slowestRetry = 5 * time.Second
	// urgentRetries is how many retries go ahead of other keys. A conflict at a boundary needs one or two.
	urgentRetries = 3
	// longestGiveWay lets work that never ends slow reports down, but not stop them.
	longestGiveWay = 3 * time.Second
)

// queueSpec is what sets one controller apart from the others.
type queueSpec struct {
	// These are its names in metrics, logs and the inspector.
	name, kind, metricsKind, stage string
	// alarmsAreUrgent puts a key first in the queue when its alarm rings.
	alarmsAreUrgent bool
}

// The seven controllers. newControllers in main.go gives them their reconcile functions:
// book.Reconcile, clustertdset.Reconcile, tdset.Reconcile, workload.Reconcile, tdset.Advance, tdset.Report and tdset.Announce.
// The last five all work for TDSets, and the metrics count them as that.
var (
	booksQueue         = queueSpec{name: "Book", kind: "Book", metricsKind: "Book", stage: "queue"}
	clusterTDSetsQueue = queueSpec{name: "ClusterTDSet", kind: "ClusterTDSet", metricsKind: "ClusterTDSet", stage: "queue"}
	tdsetsQueue        = queueSpec{name: "TDSet", kind: "TDSet", metricsKind: "TDSet", stage: "queue", alarmsAreUrgent: true}
	workloadsQueue     = queueSpec{name: "TDSet-workloads", kind: trace.Workload, metricsKind: "TDSet", stage: "queue"}
	stagesQueue        = queueSpec{name: "TDSet-stages", kind: "TDSet", metricsKind: "TDSet", stage: "outbox"}
	reportsQueue       = queueSpec{name: "TDSet-reports", kind: "TDSet", metricsKind: "TDSet", stage: "outbox"}
	eventsQueue        = queueSpec{name: "TDSet-events", kind: "Namespace", metricsKind: "TDSet", stage: "outbox"}
)

// key names an object. As text, it starts with the namespace and a slash.
type key interface {
	comparable
	fmt.Stringer
}

// reconcileFunc makes the cluster match one object. It returns when to come back
// even if nothing changes; zero is never.
type reconcileFunc[K key] func(ctx context.Context, key K, now time.Time) (wakeAt time.Time, err error)

// controller runs the loop for one queue. It runs once.
type controller[K key] struct {
	queueSpec
	reconcile reconcileFunc[K]
	now       func() time.Time
	// The queue holds a key once however often it is added, and never gives one
	// key to two workers at a time. So each object has one writer.
	queue    workqueue.TypedRateLimitingInterface[K]
	priority *queue.Priority[K]
	alarms   *alarm.Clock[K]
	pool     queue.Pool
	// giveWayWhile holds the workers back while another controller has keys waiting.
	giveWayWhile func() bool
	// unwatch removes the handlers. The informers outlive the controller.
	unwatch []func() error
}

func newController[K key](spec queueSpec, namespace string, reconcile reconcileFunc[K], now func() time.Time) *controller[K] {
	c := &controller[K]{queueSpec: spec, reconcile: reconcile, now: now, priority: queue.NewPriority[K](), giveWayWhile: func() bool { return false }}
	backOff := workqueue.NewTypedItemExponentialFailureRateLimiter[K](firstRetry, slowestRetry)
	c.queue = trace.NewQueue(c.kind, c.stage, path.Join(c.name, namespace), c.priority, backOff)
	// A boundary starts here: the alarm that a TDSet's last reconcile set puts its key first in the queue.
	c.alarms = alarm.New(now, func(key K) {
		trace.Rang(c.kind, c.stage, key)
		if c.alarmsAreUrgent {
			c.priority.MarkUrgent(key)
		}
		c.queue.Add(key)
	})
	return c
}

// addUrgent queues a key ahead of those that watch events have queued.
func (c *controller[K]) addUrgent(key K) {
	c.priority.MarkUrgent(key)
	c.queue.Add(key)
}

// Step 1: say which changes concern which keys.

func watchBooks(c *controller[cache.ObjectName], shared *informers.Set) error {
	return errors.Join(
		watch(c, shared.Books.TypedInformer(), itself, nil),
		watch(c, shared.ConfigMaps, byOwner(book.Kind), nil),
		watch(c, shared.Deployments, byOwner(book.Kind), nil),
		watch(c, shared.Services, byOwner(book.Kind), nil),
	)
}

func watchClusterTDSets(c, tdsets *controller[cache.ObjectName], shared *informers.Set, r *clustertdset.Reconciler) error {
	// At a boundary hundreds of TDSets report. With a delay, their news merges into one reconcile.
	inASecond := byName(r.KeysForTDSet)
	inASecond.delay = time.Second
	return errors.Join(
		// Any ClusterTDSet may overlap with another, select a namespace, or name a Calendar.
		watch(c, shared.ClusterTDSets.TypedInformer(), itself, clustertdset.OnlyStatusWritten),
		watch(c, shared.ClusterTDSets.TypedInformer(), toAll(r.Keys), clustertdset.OnlyStatusWritten),
		watch(c, shared.Namespaces, toAll(r.Keys), clustertdset.SameSelection),
		watch(c, shared.Calendars.TypedInformer(), toAll(r.Keys), nil),
		// An edit of a TDSet is put back at once. Its status can wait.
		watch(c, shared.TDSets.TypedInformer(), byName(r.KeysForTDSet), clustertdset.NotEdited),
		watch(c, shared.TDSets.TypedInformer(), inASecond, nil),
		// These two tell the controller of TDSets when a stand-in comes or goes: see clustertdset/standin.go.
		watch(tdsets, shared.ClusterTDSets.TypedInformer(), byName(r.MissingTDSetsOf), clustertdset.OnlyStatusWritten),
		watch(tdsets, shared.Namespaces, byName(r.MissingTDSetsIn), clustertdset.SameSelection),
	)
}

func watchTDSets(c *controller[cache.ObjectName], shared *informers.Set, policies *policy.Store) error {
	return errors.Join(
		watch(c, shared.TDSets.TypedInformer(), itself, tdset.OnlyStatusWritten),
		watch(c, shared.Calendars.TypedInformer(), byIndex(policies.NamingCalendar), nil),
		watch(c, shared.Deployments, byIndex(policies.WithContainerFor), nil),
		watch(c, shared.HPAs, byIndex(policies.WithContainerFor), nil),
		watch(c, shared.Services, byOwner(tdset.Kind), nil),
	)
}

// watchWorkloads leaves out custom kinds. Their informers start when a TDSet names them.
func watchWorkloads(c *controller[scaling.Ref], shared *informers.Set, r *workload.Reconciler) error {
	return errors.Join(
		watch(c, shared.Deployments, itsWorkload(r), nil),
		watch(c, shared.StatefulSets, itsWorkload(r), nil),
		watch(c, shared.HPAs, itsWorkload(r), nil),
		// Only a handler sees the old version of a TDSet, and so the workloads that it no longer asks for.
		watch(c, shared.TDSets.TypedInformer(), byIndex(r.KeysForTDSet), tdset.OnlyStatusWritten),
	)
}

// mapping finds the keys that need a reconcile when an object changes.
type mapping[K key] struct {
	via  string
	keys func(metav1.Object) []K
	// delay holds the keys back, so that more changes can join them.
	delay time.Duration
}

var itself = mapping[cache.ObjectName]{via: "its name", keys: func(obj metav1.Object) []cache.ObjectName {
	return []cache.ObjectName{cache.MetaObjectToName(obj)}
}}

func itsWorkload(r *workload.Reconciler) mapping[scaling.Ref] {
	return mapping[scaling.Ref]{via: "its workload's name", keys: r.KeysForObject}
}

func byOwner(kind schema.GroupVersionKind) mapping[cache.ObjectName] {
	return mapping[cache.ObjectName]{via: "its owner reference", keys: func(child metav1.Object) []cache.ObjectName {
		owner := metav1.GetControllerOf(child)
		if owner == nil || schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind) != kind {
			return nil
		}
		return []cache.ObjectName{cache.NewObjectName(child.GetNamespace(), owner.Name)}
	}}
}

func byIndex[K key](lookUp func(metav1.Object) []K) mapping[K] {
	return mapping[K]{via: "an index", keys: lookUp}
}

func byName[K key](lookUp func(metav1.Object) []K) mapping[K] {
	return mapping[K]{via: "the name that they share", keys: lookUp}
}

func toAll[K key](all func() []K) mapping[K] {
	return mapping[K]{via: "listing all keys", keys: func(metav1.Object) []K { return all() }}
}

// Step 2: handlers put those keys into the queue, and do nothing else.

// enqueue maps the old version too, if there is one: an object may have had another owner before.
func (c *controller[K]) enqueue(change string, old, obj metav1.Object, m mapping[K]) {
	keys := sets.New(m.keys(obj)...)
	if old != nil {
		keys.Insert(m.keys(old)...)
	}
	for key := range keys {
		trace.Handled(c.kind, key, trace.Event{Change: change, Old: old, Obj: obj}, m.via)
		c.queue.AddAfter(key, m.delay)
	}
}

// watch queues keys for every change that informer sees, except for updates
// that ignore picks out. A new handler first hears of each cached object as an
// addition, which is how a controller that starts late catches up.
func watch[K key, T fresh.Object](c *controller[K], informer cache.TypedSharedIndexInformer[T], m mapping[K], ignore func(old, obj T) bool) error {
	handler, err := informer.AddTypedEventHandler(cache.TypedResourceEventHandlerFuncs[T]{
		AddFunc: func(obj T) { c.enqueue("added", nil, obj, m) },
		UpdateFunc: func(old, obj T) {
			if ignore != nil && ignore(old, obj) {
				trace.Ignored(c.kind, trace.Event{Change: "updated", Old: old, Obj: obj})
				return
			}
			c.enqueue("updated", old, obj, m)
		},
		DeleteFunc: func(gone cache.DeletedObject[T]) {
			// A tombstone, for a deletion that the watch missed, may have only a name.
			var last metav1.Object = &metav1.ObjectMeta{Namespace: gone.GetNamespace(), Name: gone.GetName()}
			if unknown := *new(T); gone.OptionalObj != unknown {
				last = gone.OptionalObj
			}
			c.enqueue("deleted", nil, last, m)
		},
	})
	if err == nil {
		c.unwatch = append(c.unwatch, func() error { return informer.RemoveEventHandler(handler) })
	}
	return err
}

// Step 3: workers take keys from the queue.

// run works until stop or ctx ends, and returns when its workers have. After stop
// they finish the key in hand. Requests are made under ctx, so its end cuts them off at once.
func (c *controller[K]) run(ctx, stop context.Context, workers int) {
	taking, stopTaking := context.WithCancel(ctx)
	defer stopTaking()
	defer context.AfterFunc(stop, stopTaking)()
	context.AfterFunc(taking, c.queue.ShutDown)

	var ringing sync.WaitGroup
	ringing.Go(func() { c.alarms.Run(taking) })
	c.pool.Run(workers, func() bool { return c.processNext(ctx, taking) })
	ringing.Wait()
	for _, unwatch := range c.unwatch {
		if err := unwatch(); err != nil {
			klog.FromContext(ctx).Error(err, "Could not remove an event handler", "queue", c.name)
		}
	}
}

// processNext is what each worker does, again and again. It returns false when taking has ended.
func (c *controller[K]) processNext(ctx, taking context.Context) bool {
	key, shutDown := c.queue.Get()
	if shutDown {
		return false
	}
	// If the key was added meanwhile, Done puts it back in line.
	defer c.queue.Done(key)
	if c.giveWayWhile() {
		// After the time-out, carry on anyway.
		_ = wait.PollUntilContextTimeout(taking, 20*time.Millisecond, longestGiveWay, false, func(context.Context) (bool, error) { return !c.giveWayWhile(), nil })
	}
	if taking.Err() != nil {
		return false
	}
	namespace, _, _ := strings.Cut(key.String(), "/")
	if !c.pool.Do(namespace, func() { waitIfThrottled(taking, c.process(ctx, key)) }) {
		c.queue.AddAfter(key, time.Second)
	}
	return true
}

// waitIfThrottled waits for as long as a 429 asked. The key is not Done meanwhile,
// so no event or alarm can bring it back sooner.
func waitIfThrottled(ctx context.Context, err error) {
	if seconds, throttled := apierrors.SuggestsClientDelay(err); throttled {
		select {
		case <-time.After(time.Duration(seconds) * time.Second):
		case <-ctx.Done():
		}
	}
}

// Step 4: reconcile a key, and decide when to see it again.

func (c *controller[K]) process(ctx context.Context, key K) error {
	logger := klog.FromContext(ctx).WithValues("kind", c.kind, "object", key.String(), "queue", c.name)
	ctx = trace.With(klog.NewContext(ctx, logger), c.kind, c.stage, key)
	now, started := c.now(), time.Now()
	wakeAt, err := c.reconcileSafely(ctx, key, now)
	metrics.Reconciled(c.metricsKind, time.Since(started), err)
	trace.Reconciled(ctx, time.Since(started), wakeAt, err)

	// Set after a failure too, so that a boundary never waits for a retry.
	c.alarms.Set(key, now, wakeAt)
	if err == nil {
		c.queue.Forget(key)
		logger.V(4).Info("Reconciled", "wakeAt", wakeAt)
		return nil
	}

	// No key is ever given up: nothing else might come to revive its schedule.
	failures := c.queue.NumRequeues(key) + 1
	if failures <= urgentRetries {
		c.priority.MarkUrgent(key)
	}
	c.queue.AddRateLimited(key)
	// Only failures 1, 2, 4, 8 and so on are errors in the log, or an outage would flood it.
	if failures&(failures-1) != 0 || errors.Is(err, status.ErrOutdated) || ctx.Err() != nil {
		logger.V(2).Info("Trying again", "cause", err)
	} else {
		logger.Error(err, "Reconcile failed, trying again", "failures", failures)
	}
	return err
}

// reconcileSafely turns a panic into an error, so that one object cannot stop the rest.
func (c *controller[K]) reconcileSafely(ctx context.Context, key K, now time.Time) (wakeAt time.Time, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return c.reconcile(ctx, key, now)
}
