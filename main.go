// tdset-controller scales workloads by the time of day.
//
// This file only wires things together. The loop is in controller.go.
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"k8s.io/klog/v2"

	"schedule.rs/tdset-controller/artifacts"
	"schedule.rs/tdset-controller/internal/app/admission"
	"schedule.rs/tdset-controller/internal/app/clients"
	"schedule.rs/tdset-controller/internal/app/election"
	"schedule.rs/tdset-controller/internal/app/informers"
	"schedule.rs/tdset-controller/internal/app/options"
	"schedule.rs/tdset-controller/internal/app/servers"
	"schedule.rs/tdset-controller/internal/app/version"
	"schedule.rs/tdset-controller/internal/controller/book"
	"schedule.rs/tdset-controller/internal/controller/tdset"
	"schedule.rs/tdset-controller/internal/controller/workload"
	"schedule.rs/tdset-controller/internal/kube/owned"
	"schedule.rs/tdset-controller/internal/observe/inspector"
	"schedule.rs/tdset-controller/internal/observe/metrics"
	"schedule.rs/tdset-controller/internal/observe/trace"
	schedulelisters "schedule.rs/tdset-controller/pkg/generated/listers/schedule/v1"
)

// gracePeriod is how long the work in hand may take after a signal. The earlier
// operator's manifests allow ten seconds in all.
const gracePeriod = 7 * time.Second

// heapGrowth is the garbage, in percent of the live heap, that starts a collection.
// That heap is nearly all cache, and Go's default would reserve as much again.
const heapGrowth = 50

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
		debug.SetGCPercent(heapGrowth)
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
	cluster, err := clients.New(opts.Connection)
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

	scopes, err := startScopes(stop, cluster, opts)
	if err != nil {
		return err
	}
	if err := serveFromCaches(ctx, opts, scopes, recorder); err != nil {
		return err
	}
	ready.Store(true)
	klog.InfoS("Caches are full", "version", version.String(), "server", cluster.Server)

	return election.Run(ctx, stop, func(term context.Context) error { return lead(term, stop, scopes, opts.Workers) })
}

// serveFromCaches starts what every replica serves, leader or not.
func serveFromCaches(ctx context.Context, opts options.Options, scopes map[string]*scope, recorder *trace.Recorder) error {
	reconcilers := admission.Reconcilers{}
	var listers []schedulelisters.TDSetLister
	var inspected []inspector.Scope
	for namespace, s := range scopes {
		reconcilers[namespace] = s.tdsets
		listers = append(listers, s.informers.TDSets.Lister())
		inspected = append(inspected, inspector.Scope{Informers: s.informers, Calendars: s.tdsets.Calendars})
	}
	address := inspector.Address(opts.InspectAddress)
	return errors.Join(
		metrics.ObserveTDSets(listers...),
		servers.StartWebhook(ctx, opts.WebhookAddress, opts.WebhookCertDir, admission.Handler(reconcilers)),
		servers.Start(ctx, "--inspect-bind-address", address, inspector.Handler(address, recorder, inspected)),
	)
}

// lead runs the controllers for one term of leadership.
func lead(term, stop context.Context, scopes map[string]*scope, workers int) error {
	metrics.Leading.Set(1)
	defer metrics.Leading.Set(0)
	var running sync.WaitGroup
	for _, s := range scopes {
		controllers, err := s.controllers(time.Now)
		if err != nil {
			return err
		}
		for _, c := range controllers {
			running.Go(func() { c.run(term, stop, workers) })
		}
	}
	running.Wait()
	return nil
}

// startScopes returns a scope for each namespace, once its caches are full.
func startScopes(ctx context.Context, cluster *clients.Cluster, opts options.Options) (map[string]*scope, error) {
	scopes := map[string]*scope{}
	for _, namespace := range opts.Namespaces {
		s, err := newScope(ctx, cluster, namespace, opts)
		if err != nil {
			return nil, err
		}
		if err := s.informers.Start(ctx); err != nil {
			return nil, err
		}
		scopes[namespace] = s
	}
	return scopes, nil
}

// scope is the caches and reconcilers for one namespace, or for all.
type scope struct {
	informers *informers.Set
	tdsets    *tdset.Reconciler
	books     *book.Reconciler
}

func newScope(ctx context.Context, cluster *clients.Cluster, namespace string, opts options.Options) (*scope, error) {
	shared := informers.New(cluster.Watch.Kube, cluster.Watch.Custom, namespace)
	children, childrenErr := owned.NewKinds(cluster.Kube, shared)
	workloads, workloadsErr := workload.NewCaches(ctx, cluster.Workloads, cluster.Watch.Dynamic, shared.Known)
	tdsets, tdsetsErr := tdset.New(shared, tdset.Config{
		Clients: cluster.Clients, Children: children, Workloads: workloads, Self: cluster.Self(), UseFinalizer: opts.Finalizer,
	})
	books, booksErr := book.New(cluster.Clients, shared, children, opts.BookImage)
	return &scope{informers: shared, tdsets: tdsets, books: books}, errors.Join(childrenErr, workloadsErr, tdsetsErr, booksErr)
}

// controllers returns a new controller for each kind. Each term of leadership
// gets its own, while the caches stay warm.
func (s *scope) controllers(now func() time.Time) ([]*controller, error) {
	tdsets, tdsetsErr := newTDSetController(s.informers, s.tdsets, now)
	books, booksErr := newBookController(s.informers, s.books, now)
	return []*controller{tdsets, books}, errors.Join(tdsetsErr, booksErr)
}
