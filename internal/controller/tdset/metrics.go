package tdset

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"

	"schedule.rs/tdset-controller/internal/kube/status"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
	schedulelisters "schedule.rs/tdset-controller/pkg/generated/listers/schedule/v1"
)

func gauge(name, help string, more ...string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, append([]string{"namespace", "name"}, more...), nil)
}

var (
	desired    = gauge("tdset_desired_replicas", "The count that the schedule gives. Absent while released.")
	ready      = gauge("tdset_ready_replicas", "The ready pods of a TDSet's workloads.")
	nextChange = gauge("tdset_next_change_timestamp_seconds", "When the count next changes. In the past, it means that no controller has acted.")
	stalled    = gauge("tdset_stalled", "1 while a person must act, and else absent.", "reason")
	retrying   = gauge("tdset_retrying", "1 while a request for a TDSet keeps failing, and else absent.")
	overridden = gauge("tdset_override_active", "1 while an override applies, and else absent.")
)

// RegisterMetrics reports on each TDSet from the caches, at the time of a scrape.
// So nothing is kept between scrapes, and a standby can answer too.
func RegisterMetrics(listers ...schedulelisters.TDSetLister) error {
	return prometheus.Register(collector(listers))
}

type collector []schedulelisters.TDSetLister

func (collector) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{desired, ready, nextChange, stalled, retrying, overridden} {
		out <- desc
	}
}

func (listers collector) Collect(out chan<- prometheus.Metric) {
	for _, lister := range listers {
		// A lister cannot fail to list.
		all, _ := lister.List(labels.Everything())
		for _, tds := range all {
			collect(out, tds)
		}
	}
}

func collect(out chan<- prometheus.Metric, tds *schedulev1.TDSet) {
	report := func(desc *prometheus.Desc, value int64, more ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(value), append([]string{tds.Namespace, tds.Name}, more...)...)
	}
	seen := &tds.Status
	report(ready, int64(seen.ReadyReplicas))
	if seen.DesiredReplicas != nil {
		report(desired, int64(*seen.DesiredReplicas))
	}
	if seen.NextChangeTime != nil {
		report(nextChange, seen.NextChangeTime.Unix())
	}
	if stall := meta.FindStatusCondition(seen.Conditions, status.TypeStalled); stall != nil {
		report(stalled, 1, stall.Reason)
	}
	if c := meta.FindStatusCondition(seen.Conditions, status.TypeReconciling); c != nil && c.Reason == status.Retrying {
		report(retrying, 1)
	}
	if o := tds.Spec.Override; o != nil {
		if until, err := time.Parse(time.RFC3339, o.Until); err == nil && time.Now().Before(until) {
			report(overridden, 1)
		}
	}
}
