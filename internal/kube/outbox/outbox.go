// Package outbox is a second queue, for status and Events. At a boundary that
// ten thousand TDSets share, those would be two of every three requests. Here
// they wait until the workloads are scaled.
package outbox

import (
	"context"
	"errors"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"

	"schedule.rs/tdset-controller/internal/kube/status"
	"schedule.rs/tdset-controller/internal/observe/trace"
)

// longestYield is how long a sender gives way. So work that never ends slows
// reports down, but cannot stop them.
const longestYield = 3 * time.Second

// Report is what a reconcile has to tell about one object.
type Report struct {
	// Events are each sent once.
	Events []func(context.Context)
	// Status replaces any that is still waiting, and is retried until it succeeds. It may be nil.
	Status func(context.Context) error
}

// Outbox holds at most one Report for each key.
type Outbox struct {
	kind  string
	queue workqueue.TypedRateLimitingInterface[cache.ObjectName]
	busy  func() bool

	mu      sync.Mutex
	waiting map[cache.ObjectName]Report
}

// New returns an Outbox that gives way while busy is true.
func New(kind string, queue workqueue.TypedRateLimitingInterface[cache.ObjectName], busy func() bool) *Outbox {
	return &Outbox{kind: kind, queue: queue, busy: busy, waiting: map[cache.ObjectName]Report{}}
}

// Post sends a report no later than delay, giving way aside. A delay lets later
// reports replace it.
func (o *Outbox) Post(key cache.ObjectName, report Report, delay time.Duration) {
	o.mu.Lock()
	report.Events = append(o.waiting[key].Events, report.Events...)
	if report.Status == nil {
		report.Status = o.waiting[key].Status
	}
	o.waiting[key] = report
	o.mu.Unlock()
	if delay > 0 {
		o.queue.AddAfter(key, delay)
	} else {
		o.queue.Add(key)
	}
}

// Send sends reports until Close has been called and none is left, or ctx ends.
func (o *Outbox) Send(ctx context.Context) {
	for {
		key, closed := o.queue.Get()
		if closed || ctx.Err() != nil {
			return
		}
		if o.busy() {
			// Running out of time is the same as being let through.
			_ = wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, longestYield, false, func(context.Context) (bool, error) {
				return !o.busy() || o.queue.ShuttingDown(), nil
			})
		}
		logger := klog.FromContext(ctx).WithValues("kind", o.kind, "object", key.String())
		o.send(trace.With(klog.NewContext(ctx, logger), o.kind, key), key)
		o.queue.Done(key)
	}
}

// Close makes every waiting report due, and takes no more.
func (o *Outbox) Close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for key := range o.waiting {
		o.queue.Add(key)
	}
	o.queue.ShutDown()
}

func (o *Outbox) send(ctx context.Context, key cache.ObjectName) {
	o.mu.Lock()
	report := o.waiting[key]
	delete(o.waiting, key)
	o.mu.Unlock()

	for _, send := range report.Events {
		send(ctx)
	}
	var err error
	if report.Status != nil {
		err = report.Status(ctx)
	}
	if err == nil {
		o.queue.Forget(key)
		return
	}
	o.mu.Lock()
	if _, replaced := o.waiting[key]; !replaced {
		o.waiting[key] = Report{Status: report.Status}
	}
	o.mu.Unlock()
	o.queue.AddRateLimited(key)
	if failures := o.queue.NumRequeues(key); failures&(failures-1) == 0 && !errors.Is(err, status.ErrOutdated) && ctx.Err() == nil {
		klog.FromContext(ctx).Error(err, "Could not report, trying again", "failures", failures)
	}
}
