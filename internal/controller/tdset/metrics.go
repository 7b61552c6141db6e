package tdset

import (
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"

	"schedule.rs/tdset-controller/internal/controller/policy"
	"schedule.rs/tdset-controller/internal/kube/status"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
	schedulelisters "schedule.rs/tdset-controller/pkg/generated/listers/schedule/v1"
)

func gauge(name, help string, more ...string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, append([]string{"namespace", "name"}, more...), nil)
}

var (
	desired     = gauge("tdset_desired_replicas", "The count that the schedule gives. Absent while released.")
	ready       = gauge("tdset_ready_replicas", "The ready pods of a TDSet's workloads.")
	nextChange  = gauge("tdset_next_change_timestamp_seconds", "When the count next changes. In the past, it means that no controller has acted.")
	stalled     = gauge("tdset_stalled", "1 while a person must act, and else absent.", "reason")
	retrying    = gauge("tdset_retrying", "1 while a request for a TDSet keeps failing, and else absent.")
	overridden  = gauge("tdset_override_active", "1 while an override applies, and else absent.")
	failedStart = gauge("tdset_start_failed", "1 while a workload that was raised has failed to start, and else absent.")

	savedReplicas = gauge("tdset_saved_replicas", "The pods that do not run because workloads are held below their own sizes.")
	savedCPU      = gauge("tdset_saved_cpu_cores", "The CPU that those pods would request.")
	savedMemory   = gauge("tdset_saved_memory_bytes", "The memory that those pods would request.")
)

// RegisterMetrics reports on each TDSet from the caches, at the time of a scrape.
// So nothing is kept between scrapes, and a standby can answer too.
func RegisterMetrics(listers func() []schedulelisters.TDSetLister) error {
	return prometheus.Register(collector(listers))
}

type collector func() []schedulelisters.TDSetLister

func (collector) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{desired, ready, nextChange, stalled, retrying, overridden, failedStart, savedReplicas, savedCPU, savedMemory} {
		out <- desc
	}
}

func (listers collector) Collect(out chan<- prometheus.Metric) {
	for _, lister := range listers() {
		// A lister cannot fail to list.
		all, _ := lister.List(labels.Everything())
		for _, tds := range all {
			collect(out, tds)
		}
	}
}

func collect(out chan<- prometheus.Metric, tds *schedulev1.TDSet) {
	report := func(desc *prometheus.Desc, value float64, more ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, append([]string{tds.Namespace, tds.Name}, more...)...)
	}
	seen := &tds.Status
	report(ready, float64(seen.ReadyReplicas))
	if seen.DesiredReplicas != nil {
		report(desired, float64(*seen.DesiredReplicas))
	}
	if seen.NextChangeTime != nil {
		report(nextChange, float64(seen.NextChangeTime.Unix()))
	}
	if saved := seen.Saved; saved != nil {
		report(savedReplicas, float64(saved.Replicas))
		report(savedCPU, float64(saved.CPU.MilliValue())/1000)
		report(savedMemory, float64(saved.Memory.Value()))
	}
	if stall := meta.FindStatusCondition(seen.Conditions, status.TypeStalled); stall != nil {
		report(stalled, 1, stall.Reason)
	}
	// Another stall may have taken the reason.
	if ready := meta.FindStatusCondition(seen.Conditions, status.TypeReady); ready != nil && ready.Reason == status.PodsNotReady ||
		slices.ContainsFunc(seen.Starting, func(w schedulev1.StartingWorkload) bool { return w.Failed }) {
		report(failedStart, 1)
	}
	if c := meta.FindStatusCondition(seen.Conditions, status.TypeReconciling); c != nil && c.Reason == status.Retrying {
		report(retrying, 1)
	}
	if policy.IsOverridden(tds, time.Now()) {
		report(overridden, 1)
	}
}
