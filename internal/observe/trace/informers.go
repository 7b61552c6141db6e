package trace

import (
	"crypto/rand"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"
)

// Arrived records that an object is entering a FIFO, where transforms run.
func Arrived(obj metav1.Object) {
	if recorder != nil {
		recorder.arrivals.Add(obj.GetResourceVersion(), time.Now())
	}
}

// Watch is what is seen of one resource's informers from outside.
type Watch struct {
	// Requests counts the reflector's, and Last describes the latest.
	Requests int    `json:"requests"`
	Last     string `json:"last"`
	// Queued is the length of the FIFO, and Popped how often it has been popped.
	Queued int `json:"queued"`
	Popped int `json:"popped"`
}

func (r *Recorder) updateWatch(resource string, update func(*Watch)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.watches[resource] == nil {
		r.watches[resource] = &Watch{}
	}
	update(r.watches[resource])
}

// Pipeline returns the Watch of each resource, and the totals.
func (r *Recorder) Pipeline() (map[string]Watch, Totals) {
	r.mu.Lock()
	defer r.mu.Unlock()
	watches := map[string]Watch{}
	for resource, watch := range r.watches {
		watches[resource] = *watch
	}
	return watches, r.totals
}

// InformerName names a factory's informers. client-go reports only on the FIFOs of named ones.
func InformerName() *cache.InformerName {
	if recorder == nil {
		return nil
	}
	// The only errors are a name that is empty or taken.
	named, _ := cache.NewInformerName(rand.Text())
	return named
}

type (
	fifoProbe struct{}
	probe     func(float64)
)

func (p probe) Set(value float64)     { p(value) }
func (p probe) Observe(value float64) { p(value) }

func (fifoProbe) NewQueuedItemMetric(id cache.InformerNameAndResource) cache.GaugeMetric {
	return probe(func(n float64) {
		recorder.updateWatch(id.GroupVersionResource().Resource, func(w *Watch) { w.Queued = int(n) })
	})
}

func (fifoProbe) NewProcessingLatencyMetric(id cache.InformerNameAndResource) cache.HistogramMetric {
	return probe(func(float64) {
		recorder.updateWatch(id.GroupVersionResource().Resource, func(w *Watch) { w.Popped++ })
	})
}

func (fifoProbe) NewStoreResourceVersionMetric(cache.InformerNameAndResource) cache.GaugeMetric {
	return probe(func(float64) {})
}
