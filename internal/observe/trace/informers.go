package trace

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"path"
	"reflect"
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

// Handled records that a handler saw a change and mapped it to a key. via says
// how; an empty one means that the handler ignored the change.
func Handled[K fmt.Stringer](kind string, name K, change string, obj metav1.Object, via string) {
	r := recorder
	if r == nil {
		return
	}
	what := reflect.TypeOf(obj).Elem().Name()
	if trimmed, ok := obj.(interface{ KindName() string }); ok {
		what = trimmed.KindName()
	}
	// A TDSet's own handler has told of its change already.
	if kind == Workload && what == "TDSet" {
		return
	}
	text := fmt.Sprintf("%s %s was %s, at resourceVersion %s.", what, obj.GetName(), change, obj.GetResourceVersion())
	if arrived, ok := r.arrivals.Get(obj.GetResourceVersion()); ok {
		text += fmt.Sprintf(" It entered the FIFO %v ago, and is in the cache.", time.Since(arrived.(time.Time)).Round(time.Microsecond))
	}
	key := Key{kind, name.String()}
	r.add(key, Step{Stage: "watch", Text: text, version: obj.GetResourceVersion()})
	switch {
	case via == "":
		text = "Only status changed, so the handler queued nothing."
	case what == kind && cache.MetaObjectToName(obj).String() == key.Name:
		text = "The handler mapped it to its own key."
	default:
		text = "The handler mapped it to this key by " + via + "."
	}
	r.add(key, Step{Stage: "handler", Text: text})
	r.mu.Lock()
	defer r.mu.Unlock()
	r.totals.Handled++
}

// Ignored records that a handler queued nothing for an update. That is of interest only in the object's own history.
func Ignored(kind string, obj metav1.Object) {
	if recorder != nil && reflect.TypeOf(obj).Elem().Name() == kind {
		Handled(kind, cache.MetaObjectToName(obj), "updated", obj, "")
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

// Request records a request and its answer, which is nil if there was none.
func Request(request *http.Request, answer *http.Response, took time.Duration, isInformer bool) {
	r := recorder
	if r == nil {
		return
	}
	outcome := "no answer"
	if answer != nil {
		outcome = answer.Status
	}
	if isInformer {
		how := "list"
		if query := request.URL.Query(); query.Has("sendInitialEvents") {
			how = "streaming list"
		} else if query.Has("watch") {
			how = "watch"
		}
		r.updateWatch(path.Base(request.URL.Path), func(w *Watch) { w.Requests, w.Last = w.Requests+1, how+": "+outcome })
		return
	}
	stage := "read"
	r.mu.Lock()
	if r.totals.Requests++; request.Method != http.MethodGet {
		stage = "write"
		r.totals.Writes++
	}
	r.mu.Unlock()
	Note(request.Context(), stage, "%s %s: %s, in %v.", request.Method, request.URL.Path, outcome, took.Round(100*time.Microsecond))
}
