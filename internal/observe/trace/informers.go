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

// Event is what a handler has been told. Old is nil unless Change is "updated".
type Event struct {
	Change   string
	Old, Obj metav1.Object
}

func kindOf(obj metav1.Object) string {
	if workload, ok := obj.(trimmed); ok {
		return workload.KindName()
	}
	return reflect.TypeOf(obj).Elem().Name()
}

// Handled records that a handler has mapped an event to a key. via says how. An empty one means that it has queued nothing.
func Handled[K fmt.Stringer](kind string, name K, e Event, via string) {
	r := recorder
	if r == nil {
		return
	}
	key, what, version := Key{kind, name.String()}, kindOf(e.Obj), e.Obj.GetResourceVersion()
	isOwnKey := what == kind && cache.MetaObjectToName(e.Obj).String() == key.Name
	// The workloads' handler hears of a TDSet too, but the TDSet's own tells of it.
	isRepeat := kind == Workload && what == "TDSet"
	text, isNews := describe(e.Change, e.Old, e.Obj)
	title := fmt.Sprintf("%s %s %s", what, e.Obj.GetName(), text)

	r.mu.Lock()
	defer r.mu.Unlock()
	r.totals.Handled++
	h := r.historyOf(key, true)
	if isOwnKey {
		h.isDeleted, h.sawStart = e.Change == "deleted", h.sawStart || e.Change == "added"
	}
	_, isEcho := r.writes.Get(version)
	var s *Story
	switch {
	case isNews && !isEcho:
		s = r.storyOfEvent(version, title)
		if via != "" {
			r.waiting.Add(key, s)
		}
		// For a workload, HeldBy files it, once the holder is known.
		if h != nil && kind != Workload {
			h.file(s)
		}
	case isRepeat:
	case isEcho:
		h.addEcho(title)
	case h != nil:
		h.quiet++
	}
	if isRepeat {
		return
	}

	r.add(key, nil, Step{Stage: "watch", Text: fmt.Sprintf("%s %s was %s, at resourceVersion %s.", what, e.Obj.GetName(), e.Change, version), version: version})
	switch {
	case via == "":
		text = "Nothing that a reconcile reads has changed, so the handler queued nothing."
	case isOwnKey:
		text = "The handler mapped it to its own key."
	default:
		text = "The handler mapped it to this key by " + via + "."
	}
	r.add(key, s, Step{Stage: "handler", Text: text})
}

// storyOfEvent returns the same story to each handler that hears of an event. Hold mu.
func (r *Recorder) storyOfEvent(version, title string) *Story {
	if s, found := r.events.Get(version); found && s.(*Story).Title == title {
		return s.(*Story)
	}
	s := r.newStory(title)
	r.events.Add(version, s)
	heard, wait := s.At, "It has passed through."
	if arrived, ok := r.arrivals.Get(version); ok {
		heard = arrived.(time.Time)
		wait = fmt.Sprintf("It took %v from here to the handler.", s.At.Sub(heard).Round(time.Microsecond))
	}
	s.add(Step{At: heard, Stage: "reflector", Text: fmt.Sprintf("It heard that %s, at resourceVersion %s.", title, version)})
	s.add(Step{At: heard, Stage: "fifo", Text: wait})
	s.add(Step{At: s.At, Stage: "cache", Text: "It has the change, before any handler is called."})
	return s
}

// Ignored records that a handler queued nothing for an update. That is of interest only in the object's own history.
func Ignored(kind string, e Event) {
	if recorder != nil && kindOf(e.Obj) == kind {
		Handled(kind, cache.MetaObjectToName(e.Obj), e, "")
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
