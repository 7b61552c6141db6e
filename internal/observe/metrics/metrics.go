// Package metrics has all that Prometheus can ask the controller.
package metrics

import (
	"context"
	"net/url"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	clientmetrics "k8s.io/client-go/tools/metrics"
	"k8s.io/client-go/util/workqueue"
)

var seconds = []float64{.001, .005, .01, .05, .1, .5, 1, 5, 10, 30, 60, 300}

func histogram(name, help string, labels ...string) *prometheus.HistogramVec {
	return promauto.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: seconds}, labels)
}

func counter(name, help string, labels ...string) *prometheus.CounterVec {
	return promauto.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
}

func gauge(name, help string, labels ...string) *prometheus.GaugeVec {
	return promauto.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, labels)
}

var (
	reconciles = histogram("tdset_reconcile_duration_seconds", "Reconciles, by kind and by whether they must be retried.", "kind", "result")
	// Lateness is observed once for each TDSet that a boundary scales.
	Lateness = histogram("tdset_boundary_lateness_seconds", "The time from a boundary to the answer to its write.").WithLabelValues()
	// Leading is 1 while this process works.
	Leading = gauge("tdset_leader", "1 while this replica works, 0 while it stands by.").WithLabelValues()
	// WatchErrors keeps rising for as long as a cache cannot be kept up to date.
	WatchErrors = counter("tdset_watch_errors_total", "Lists and watches of informers that failed.").WithLabelValues()
	// CachesStale has a series for each --namespace.
	CachesStale = gauge("tdset_caches_stale", "1 from an outage or a refused watch until the caches are filled anew.", "namespace")
	// NamespaceForbidden has one only for those that are not served.
	NamespaceForbidden = gauge("tdset_namespace_forbidden", "1 while a listed namespace is deleted or forbidden, and else absent.", "namespace")
)

// Reconciled counts a reconcile.
func Reconciled(kind string, took time.Duration, err error) {
	result := "success"
	if err != nil {
		result = "retry"
	}
	reconciles.WithLabelValues(kind, result).Observe(took.Seconds())
}

// ObserveClientGo has client-go report on its queues and requests, under the
// names that Kubernetes's own controllers use. Call it before making either.
//
// component-base has providers for both, but its labels and buckets differ from
// the ones that we have released.
func ObserveClientGo() {
	workqueue.SetProvider(queues{})
	clientmetrics.Register(clientmetrics.RegisterOpts{RequestResult: requests{}, RequestLatency: requests{}})
}

var (
	requestCount    = counter("rest_client_requests_total", "Requests to the API server.", "code", "method")
	requestDuration = histogram("rest_client_request_duration_seconds", "How long requests to the API server take.", "verb")

	queueDepth      = gauge("workqueue_depth", "Keys that wait for a worker.", "name")
	queueAdds       = counter("workqueue_adds_total", "Keys added that were not queued already.", "name")
	queueRetries    = counter("workqueue_retries_total", "Keys added after a failure.", "name")
	queueWait       = histogram("workqueue_queue_duration_seconds", "How long keys wait for a worker.", "name")
	queueWork       = histogram("workqueue_work_duration_seconds", "How long workers keep a key.", "name")
	queueUnfinished = gauge("workqueue_unfinished_work_seconds", "The time spent so far on all keys in work.", "name")
	queueLongest    = gauge("workqueue_longest_running_processor_seconds", "The time spent so far on the oldest key in work.", "name")
)

type requests struct{}

func (requests) Increment(_ context.Context, code, method, _ string) {
	requestCount.WithLabelValues(code, method).Inc()
}

func (requests) Observe(_ context.Context, verb string, _ url.URL, took time.Duration) {
	requestDuration.WithLabelValues(verb).Observe(took.Seconds())
}

type queues struct{}

func (queues) NewDepthMetric(name string) workqueue.GaugeMetric {
	// The gauge may still count keys that were left in the queue of an earlier term of leadership.
	depth := queueDepth.WithLabelValues(name)
	depth.Set(0)
	return depth
}

func (queues) NewAddsMetric(name string) workqueue.CounterMetric {
	return queueAdds.WithLabelValues(name)
}

func (queues) NewRetriesMetric(name string) workqueue.CounterMetric {
	return queueRetries.WithLabelValues(name)
}

func (queues) NewLatencyMetric(name string) workqueue.HistogramMetric {
	return queueWait.WithLabelValues(name)
}

func (queues) NewWorkDurationMetric(name string) workqueue.HistogramMetric {
	return queueWork.WithLabelValues(name)
}

func (queues) NewUnfinishedWorkSecondsMetric(name string) workqueue.SettableGaugeMetric {
	return queueUnfinished.WithLabelValues(name)
}

func (queues) NewLongestRunningProcessorSecondsMetric(name string) workqueue.SettableGaugeMetric {
	return queueLongest.WithLabelValues(name)
}
