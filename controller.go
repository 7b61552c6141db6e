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
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"

	"schedule.rs/tdset-controller/internal/app/informers"
	"schedule.rs/tdset-controller/internal/controller/book"
	"schedule.rs/tdset-controller/internal/controller/tdset"
	"schedule.rs/tdset-controller/internal/kube/alarm"
	"schedule.rs/tdset-controller/internal/kube/fresh"
	"schedule.rs/tdset-controller/internal/kube/outbox"
	"schedule.rs/tdset-controller/internal/kube/status"
	"schedule.rs/tdset-controller/internal/observe/metrics"
	"schedule.rs/tdset-controller/internal/observe/trace"
)

// A key that fails waits twice as long each time. The usual ceiling of 1,000
// seconds would leave a workload asleep long after an outage has ended.
const (
	firstRetry   = 20 * time.Millisecond
	slowestRetry = 5 * time.Second
)

// reconciler makes the cluster match one object.
type reconciler interface {
	// Reconcile returns when to come back even if nothing changes; zero is never.
	Reconcile(ctx context.Context, key cache.ObjectName, now time.Time) (wakeAt time.Time, err error)
}

// controller runs the loop for one kind. It runs once.
type controller struct {
	kind       string
	reconciler reconciler
	now        func() time.Time
	// The queue holds a key once however often it is added, and never gives one
	// key to two workers at a time. So reconcilers need no locks.
	queue  workqueue.TypedRateLimitingInterface[cache.ObjectName]
	alarms *alarm.Clock[cache.ObjectName]
	// The outbox sends status and Events when no key waits, so that scaling goes first.
	outbox *outbox.Outbox
	// unwatch removes the handlers. The informers outlive the controller.
	unwatch []func() error
}

func newController(kind, namespace string, r reconciler, now func() time.Time) *controller {
	backOff := func() workqueue.TypedRateLimiter[cache.ObjectName] {
		return workqueue.NewTypedItemExponentialFailureRateLimiter[cache.ObjectName](firstRetry, slowestRetry)
	}
	c := &controller{kind: kind, reconciler: r, now: now}
	c.queue = trace.NewQueue(kind, "queue", path.Join(kind, namespace), backOff())
	c.alarms = alarm.New(now, func(key cache.ObjectName) {
		trace.Rang(kind, key)
		c.queue.Add(key)
	})
	reports := trace.NewQueue(kind, "outbox", path.Join(kind+"-reports", namespace), backOff())
	c.outbox = outbox.New(kind, reports, func() bool { return c.queue.Len() > 0 })
	return c
}

// Step 1: say which changes concern which keys.

func newTDSetController(shared *informers.Set, r *tdset.Reconciler, now func() time.Time) (*controller, error) {
	c := newController(tdset.Kind.Kind, shared.Namespace, r, now)
	r.BeginTerm(c.outbox)
	// The informers of other kinds of workload start when a TDSet names them.
	r.Workloads.OnChange(func(obj metav1.Object) { c.enqueue("changed", obj, byIndex(r.ForWorkload)) })
	return c, errors.Join(
		watch(c, shared.TDSets.TypedInformer(), byIndex(r.ForTDSet), tdset.OnlyStatusWritten),
		watch(c, shared.Calendars.TypedInformer(), byIndex(r.ForCalendar), nil),
		watch(c, shared.Deployments, byIndex(r.ForWorkload), nil),
		watch(c, shared.StatefulSets, byIndex(r.ForWorkload), nil),
		watch(c, shared.HPAs, byIndex(r.ForWorkload), nil),
		watch(c, shared.Services.TypedInformer(), byOwner(tdset.Kind), nil),
	)
}

func newBookController(shared *informers.Set, r *book.Reconciler, now func() time.Time) (*controller, error) {
	c := newController(book.Kind.Kind, shared.Namespace, r, now)
	return c, errors.Join(
		watch(c, shared.Books.TypedInformer(), itself, nil),
		watch(c, shared.ConfigMaps.TypedInformer(), byOwner(book.Kind), nil),
		watch(c, shared.Deployments, byOwner(book.Kind), nil),
		watch(c, shared.Services.TypedInformer(), byOwner(book.Kind), nil),
	)
}

// mapping finds the keys that need a reconcile when an object changes.
type mapping struct {
	via  string
	keys func(metav1.Object) []cache.ObjectName
}

var itself = mapping{"its name", func(obj metav1.Object) []cache.ObjectName {
	return []cache.ObjectName{cache.MetaObjectToName(obj)}
}}

func byOwner(kind schema.GroupVersionKind) mapping {
	return mapping{"its owner reference", func(child metav1.Object) []cache.ObjectName {
		owner := metav1.GetControllerOf(child)
		if owner == nil || schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind) != kind {
			return nil
		}
		return []cache.ObjectName{cache.NewObjectName(child.GetNamespace(), owner.Name)}
	}}
}

func byIndex(lookUp func(metav1.Object) []cache.ObjectName) mapping {
	return mapping{"an index", lookUp}
}

// Step 2: handlers put those keys into the queue, and do nothing else.

// enqueue takes further keys too: an object may have had another owner before.
func (c *controller) enqueue(change string, obj metav1.Object, m mapping, also ...cache.ObjectName) {
	for key := range sets.New(append(m.keys(obj), also...)...) {
		trace.Handled(c.kind, key, change, obj, m.via)
		c.queue.Add(key)
	}
}

// watch queues keys for every change that informer sees, except for updates
// that ignore picks out. A new handler first hears of each cached object as an
// addition, which is how a controller that starts late catches up.
func watch[T fresh.Object](c *controller, informer cache.TypedSharedIndexInformer[T], m mapping, ignore func(old, obj T) bool) error {
	handler, err := informer.AddTypedEventHandler(cache.TypedResourceEventHandlerFuncs[T]{
		AddFunc: func(obj T) { c.enqueue("added", obj, m) },
		UpdateFunc: func(old, obj T) {
			if ignore != nil && ignore(old, obj) {
				trace.Handled(c.kind, cache.MetaObjectToName(obj), "updated", obj, "")
				return
			}
			c.enqueue("updated", obj, m, m.keys(old)...)
		},
		DeleteFunc: func(gone cache.DeletedObject[T]) {
			// A deletion that the watch missed may come with only a name.
			var last metav1.Object = &metav1.ObjectMeta{Namespace: gone.GetNamespace(), Name: gone.GetName()}
			if unknown := *new(T); gone.OptionalObj != unknown {
				last = gone.OptionalObj
			}
			c.enqueue("deleted", last, m)
		},
	})
	if err == nil {
		c.unwatch = append(c.unwatch, func() error { return informer.RemoveEventHandler(handler) })
	}
	return err
}

// Step 3: workers take keys from the queue.

// run works until stop or ctx ends, and returns when its workers have. After
// stop they finish the key in hand and send what is in the outbox.
// Requests are made under ctx, so its end cuts them off at once.
func (c *controller) run(ctx, stop context.Context, workers int) {
	taking, stopTaking := context.WithCancel(ctx)
	defer stopTaking()
	defer context.AfterFunc(stop, stopTaking)()

	var running, reporting sync.WaitGroup
	running.Go(func() { c.alarms.Run(taking) })
	for range workers {
		reporting.Go(func() { c.outbox.Send(ctx) })
		running.Go(func() {
			for {
				key, shutDown := c.queue.Get()
				if shutDown || taking.Err() != nil {
					return
				}
				c.process(ctx, key)
				// If the key was added meanwhile, Done puts it back in line.
				c.queue.Done(key)
			}
		})
	}

	<-taking.Done()
	c.queue.ShutDown()
	running.Wait()
	c.outbox.Close()
	reporting.Wait()
	for _, unwatch := range c.unwatch {
		if err := unwatch(); err != nil {
			klog.FromContext(ctx).Error(err, "Could not remove an event handler", "kind", c.kind)
		}
	}
}

// Step 4: reconcile a key, and decide when to see it again.

func (c *controller) process(ctx context.Context, key cache.ObjectName) {
	logger := klog.FromContext(ctx).WithValues("kind", c.kind, "object", key.String())
	ctx = trace.With(klog.NewContext(ctx, logger), c.kind, key)
	now, started := c.now(), time.Now()
	wakeAt, err := c.reconcile(ctx, key, now)
	metrics.Reconciled(c.kind, time.Since(started), err)
	trace.Reconciled(ctx, time.Since(started), wakeAt, err)

	// Set after a failure too, so that a boundary never waits for a retry.
	c.alarms.Set(key, now, wakeAt)
	if err == nil {
		c.queue.Forget(key)
		logger.V(4).Info("Reconciled", "wakeAt", wakeAt)
		return
	}
	// No key is ever given up: nothing else might come to revive its schedule.
	c.queue.AddRateLimited(key)
	// Only failures 1, 2, 4, 8 and so on are errors in the log, or an outage would flood it.
	if failures := c.queue.NumRequeues(key); failures&(failures-1) != 0 || errors.Is(err, status.ErrOutdated) || ctx.Err() != nil {
		logger.V(2).Info("Trying again", "cause", err)
	} else {
		logger.Error(err, "Reconcile failed, trying again", "failures", failures)
	}
}

// reconcile turns a panic into an error, so that one object cannot stop the rest.
func (c *controller) reconcile(ctx context.Context, key cache.ObjectName, now time.Time) (wakeAt time.Time, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return c.reconciler.Reconcile(ctx, key, now)
}
