// tdset-controller scales workloads by the time of day.
//
// This file only wires things together. The loop is in controller.go.
package main

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"

	"schedule.rs/tdset-controller/artifacts"
	"schedule.rs/tdset-controller/internal/app/admission"
	"schedule.rs/tdset-controller/internal/app/clients"
	"schedule.rs/tdset-controller/internal/app/election"
	"schedule.rs/tdset-controller/internal/app/inspect"
	"schedule.rs/tdset-controller/internal/app/memory"
	"schedule.rs/tdset-controller/internal/app/options"
	"schedule.rs/tdset-controller/internal/app/scopes"
	"schedule.rs/tdset-controller/internal/app/servers"
	"schedule.rs/tdset-controller/internal/app/version"
	"schedule.rs/tdset-controller/internal/controller/clustertdset"
	"schedule.rs/tdset-controller/internal/controller/tdset"
	"schedule.rs/tdset-controller/internal/controller/workload"
	"schedule.rs/tdset-controller/internal/observe/inspector"
	"schedule.rs/tdset-controller/internal/observe/metrics"
	"schedule.rs/tdset-controller/internal/observe/trace"
	"schedule.rs/tdset-controller/internal/scaling"
)

// gracePeriod is how long the work in hand may take after a signal. The earlier
// operator's manifests allow ten seconds in all.
const gracePeriod = 7 * time.Second

// lessons are the pages that the inspector links to.
//
//go:embed docs/lessons/[1-8]-*/README.md
var lessons embed.FS

func main() {
	opts, err := options.Parse(os.Args[1:], os.Stdout)
	switch {
	case errors.Is(err, flag.ErrHelp):
		return
	case err != nil:
		exit(2, err)
	case opts.Version:
		fmt.Println("tdset-controller", version.String())
		return
	case opts.PrintCRDs:
		fmt.Printf("%s", bytes.Join(artifacts.CRDs(), nil))
		return
	}
	opts.Logging.Start()
	metrics.ObserveClientGo()
	if os.Getenv("GOGC") == "" {
		memory.TuneCollector()
	}

	stop, resetSignals := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the program at once.
	context.AfterFunc(stop, resetSignals)
	if err := run(stop, opts); err != nil && stop.Err() == nil {
		exit(1, err)
	}
	klog.InfoS("Stopped")
	klog.Flush()
}

func exit(code int, err error) {
	klog.Flush()
	fmt.Fprintln(os.Stderr, "tdset-controller:", err)
	os.Exit(code)
}

func run(stop context.Context, opts options.Options) error {
	var recorder *trace.Recorder
	if !servers.IsOff(opts.InspectAddress) {
		recorder = trace.Enable()
	}
	cluster, err := clients.New(opts.Connection, opts.Table)
	if err != nil {
		return err
	}
	// ctx outlives the signal, so that requests in flight can finish.
	ctx, cancel := context.WithCancel(context.WithoutCancel(stop))
	defer cancel()
	context.AfterFunc(stop, func() { time.AfterFunc(gracePeriod, cancel) })

	var ready atomic.Bool
	if err := servers.Start(ctx, "--health-probe-bind-address", opts.HealthAddress, servers.Health(ready.Load)); err != nil {
		return err
	}
	if err := servers.Start(ctx, "--metrics-bind-address", opts.MetricsAddress, servers.Metrics()); err != nil {
		return err
	}
	if err := cluster.Check(stop, opts.Namespaces); err != nil {
		return err
	}
	election, err := election.New(stop, cluster, opts.Election, opts.Namespaces)
	if err != nil {
		return err
	}

	keepers, err := scopes.Keep(stop, cluster, opts)
	if err != nil {
		return err
	}
	if err := serveFromCaches(ctx, cluster, opts, keepers, recorder); err != nil {
		return err
	}
	ready.Store(true)
	klog.InfoS("Caches are full", "version", version.String(), "server", cluster.Server)

	return election.Run(ctx, stop, func(term context.Context) error { return lead(term, stop, keepers, opts.Workers) })
}

// serveFromCaches starts what every replica serves, leader or not. Each request reads the scopes of that moment.
func serveFromCaches(ctx context.Context, cluster *clients.Cluster, opts options.Options, keepers scopes.Keepers, recorder *trace.Recorder) error {
	hooks := admission.Hooks{Client: cluster.Workloads, Caches: keepers.WorkloadCaches}
	address := inspector.Address(opts.InspectAddress)
	return errors.Join(
		tdset.RegisterMetrics(keepers.TDSetListers),
		clustertdset.RegisterMetrics(keepers.ClusterTDSets),
		servers.StartWebhook(ctx, opts.WebhookAddress, opts.WebhookCertDir, admission.Handler(hooks)),
		servers.Start(ctx, "--inspect-bind-address", address, inspector.Handler(address, recorder, inspect.New(cluster, keepers), lessons)),
	)
}

// lead runs the controllers for one term of leadership. When a namespace's scope is replaced, so are its controllers.
func lead(term, stop context.Context, keepers scopes.Keepers, workers int) error {
	metrics.Leading.Set(1)
	defer metrics.Leading.Set(0)
	running, ctx := errgroup.WithContext(term)
	for _, keeper := range keepers {
		running.Go(func() error {
			for s := keeper.Await(ctx); s != nil; s = keeper.Await(ctx) {
				if err := serve(ctx, stop, s, workers); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return running.Wait()
}

// serve runs one scope's controllers until the term ends, or the scope is retired, as it is at a signal too.
func serve(term, stop context.Context, s *scopes.Scope, workers int) error {
	ctx, cancel := context.WithCancel(term)
	defer cancel()
	// The next scope's controllers wait for these, so the work in hand gets only a moment.
	unhook := context.AfterFunc(s.InUse, func() {
		if stop.Err() == nil {
			time.AfterFunc(time.Second, cancel)
		}
	})
	defer unhook()
	c, err := newControllers(ctx, s, time.Now)
	// An informer that has just stopped takes no handlers, and that is no fault.
	if err != nil && s.InUse.Err() == nil {
		return err
	}
	c.run(ctx, s.InUse, workers)
	return nil
}

// controllers are those of one scope. Each term of leadership gets new ones,
// which remember nothing: another leader may have worked in between.
type controllers struct {
	books, tdsets, stages, reports *controller[cache.ObjectName]
	events                         *controller[tdset.Namespace]
	workloads                      *controller[scaling.Ref]
	tdsetReconciler                *tdset.Reconciler
	// clusterTDSets is nil if they are not served.
	clusterTDSets *controller[cache.ObjectName]
}

// newControllers connects the queues. A key travels from tdsets to workloads, and on to reports and events.
func newControllers(term context.Context, s *scopes.Scope, now func() time.Time) (*controllers, error) {
	workloads := &workload.Reconciler{Caches: s.Workloads, Client: s.Cluster.Workloads}
	announcer := &tdset.Announcer{Events: s.Cluster.Kube.CoreV1()}
	tdsets := &tdset.Reconciler{Kube: s.Cluster.Kube, Custom: s.Cluster.Custom, Children: s.Children, Policies: s.Policies, Workloads: workloads, Announcer: announcer, Now: now}
	namespace := s.Informers.Namespace
	c := &controllers{
		books:           newController(booksQueue, namespace, s.Books.Reconcile, now),
		tdsets:          newController(tdsetsQueue, namespace, tdsets.Reconcile, now),
		workloads:       newController(workloadsQueue, namespace, workloads.Reconcile, now),
		stages:          newController(stagesQueue, namespace, tdsets.Advance, now),
		reports:         newController(reportsQueue, namespace, tdsets.Report, now),
		events:          newController(eventsQueue, namespace, announcer.Announce, now),
		tdsetReconciler: tdsets,
	}
	tdsets.QueueWorkload, tdsets.RequeueWorkload = c.workloads.addUrgent, c.workloads.queue.Add
	announcer.Queue = c.events.queue.AddAfter
	tdsets.QueueAdvance, tdsets.QueueReport = c.stages.queue.AddAfter, c.reports.queue.AddAfter
	workloads.Reporter = tdsets
	// At a boundary, status and Events would be two of every three requests.
	c.reports.giveWayWhile = func() bool { return c.tdsets.queue.Len() > 0 || c.workloads.queue.Len() > 0 }
	c.events.giveWayWhile = func() bool { return c.reports.giveWayWhile() || c.reports.queue.Len() > 0 }
	c.watchCustomKinds(term, s, workloads)
	err := errors.Join(watchBooks(c.books, s.Informers), watchTDSets(c.tdsets, s.Informers, s.Policies), watchWorkloads(c.workloads, s.Informers, workloads))
	if s.ClusterTDSets != nil {
		c.clusterTDSets = newController(clusterTDSetsQueue, namespace, s.ClusterTDSets.Reconcile, now)
		err = errors.Join(err, watchClusterTDSets(c.clusterTDSets, c.tdsets, s.Informers, s.ClusterTDSets))
	}
	return c, err
}

// watchCustomKinds does for the informers that come and go what watchWorkloads does for the others.
func (c *controllers) watchCustomKinds(term context.Context, s *scopes.Scope, workloads *workload.Reconciler) {
	workloads.Watches = &workload.Watches{
		Client: s.Cluster.Workloads, Dynamic: s.Cluster.Watch.Dynamic, Metadata: s.Cluster.Watch.Metadata, Namespace: s.Informers.Namespace,
		ObjectChanged: func(change string, old, obj metav1.Object) {
			c.workloads.enqueue(change, old, obj, itsWorkload(workloads))
			if obj.(*scaling.Object).ScalesReferent {
				c.tdsets.enqueue(change, old, obj, byIndex(s.Policies.WithContainerFor))
			}
		},
		StateChanged: func(user scaling.Ref) {
			switch {
			case user == workload.WholeTerm:
				for _, name := range s.Policies.All() {
					c.tdsets.queue.Add(name)
				}
			case user.GroupKind == tdset.Kind.GroupKind():
				c.tdsets.queue.Add(cache.NewObjectName(user.Namespace, user.Name))
			default:
				c.workloads.queue.Add(user)
			}
		},
	}
	workloads.Watches.Start(term, s.Policies.UseFinalizer)
	s.Leading.Store(workloads)
	context.AfterFunc(term, func() { s.Leading.CompareAndSwap(workloads, nil) })
}

// run returns when all the controllers have stopped, and their last Events are sent.
func (c *controllers) run(term, stop context.Context, workers int) {
	var running sync.WaitGroup
	running.Go(func() { c.books.run(term, stop, workers) })
	running.Go(func() { c.tdsets.run(term, stop, workers) })
	running.Go(func() { c.workloads.run(term, stop, workers) })
	running.Go(func() { c.stages.run(term, stop, workers) })
	running.Go(func() { c.reports.run(term, stop, workers) })
	running.Go(func() { c.events.run(term, stop, workers) })
	if c.clusterTDSets != nil {
		running.Go(func() { c.clusterTDSets.run(term, stop, workers) })
	}
	running.Wait()
	c.tdsetReconciler.Flush(term, workers)
}
