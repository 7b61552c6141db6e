package clustertdset

import (
	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/meta"

	"schedule.rs/tdset-controller/internal/kube/status"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

var (
	namespacesGauge = prometheus.NewDesc("tdset_cluster_namespaces", "The namespaces of a ClusterTDSet that are selected, overridden, stalled or in conflict.", []string{"name", "state"}, nil)
	stalledGauge    = prometheus.NewDesc("tdset_cluster_stalled", "1 while a person must act on a ClusterTDSet, and else absent.", []string{"name", "reason"}, nil)
)

// RegisterMetrics reports on each ClusterTDSet from its status, at the time of a scrape.
func RegisterMetrics(all func() []*schedulev1.ClusterTDSet) error {
	return prometheus.Register(collector(all))
}

type collector func() []*schedulev1.ClusterTDSet

func (collector) Describe(out chan<- *prometheus.Desc) {
	out <- namespacesGauge
	out <- stalledGauge
}

func (all collector) Collect(out chan<- prometheus.Metric) {
	for _, ctds := range all() {
		n := ctds.Status.Namespaces
		for state, count := range map[string]int32{"selected": n.Selected, "overridden": n.Overridden, "stalled": n.Stalled, "conflict": n.Conflicts} {
			out <- prometheus.MustNewConstMetric(namespacesGauge, prometheus.GaugeValue, float64(count), ctds.Name, state)
		}
		if stall := meta.FindStatusCondition(ctds.Status.Conditions, status.TypeStalled); stall != nil {
			out <- prometheus.MustNewConstMetric(stalledGauge, prometheus.GaugeValue, 1, ctds.Name, stall.Reason)
		}
	}
}
