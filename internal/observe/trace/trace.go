// Package trace records what really happens to each key, for the inspector.
// Until Enable is called, every function here returns at once.
//
// An edit or an alarm is a cause (causes.go). It waits with each key that it has queued, and passes to the reconcile that
// takes the key (work.go). Each object has a story for each cause, with the steps that followed (stories.go).
package trace

import (
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/client-go/tools/cache"
	"k8s.io/utils/lru"
)

// These bound the memory. The keys that were used or looked at last are kept.
const (
	maxKeys     = 200
	maxSteps    = 500
	maxVersions = 20_000
)

// Key is an object that a controller reconciles.
type Key struct {
	Kind string
	// Name is the key as the queue has it, such as default/shop.
	Name string
}

// Workload is the Kind of the workload controller's keys. Their steps go into the history of the TDSet that holds them.
const Workload = "Workload"

// Step is one thing that was seen to happen. Its text never has a part of an
// object's body or of an error, which could hold a secret.
type Step struct {
	At    time.Time `json:"at"`
	Stage string    `json:"stage"`
	Text  string    `json:"text"`
	// Workload is the key of the workload that it is about, if any.
	Workload string `json:"workload,omitempty"`
	// Echo marks a watch event that a write of our own caused.
	Echo    bool `json:"echo,omitempty"`
	version string
}

// Recorder holds the recent steps, and the state of the pipeline.
type Recorder struct {
	// arrivals, writes and causes are by resourceVersion.
	arrivals, writes, causes *lru.Cache
	// holders maps the Name of a Workload to that of its TDSet.
	holders *lru.Cache

	// mu also guards each history, Story and cause.
	mu sync.Mutex
	// histories has a *history for each Key, and known the same, since an LRU cannot be listed or read without a trace.
	histories *lru.Cache
	known     map[Key]*history
	// waiting has the *cause that has queued a Key, until a worker takes that.
	waiting   *lru.Cache
	lastCause int
	changes   changeLog
	queues    map[string]func() (QueueState, bool)
	watches   map[string]*Watch
	totals    Totals
}

// Totals count since the start.
type Totals struct {
	Handled  int `json:"handled"`
	Requests int `json:"requests"`
	Writes   int `json:"writes"`
}

var recorder *Recorder

// Enable starts recording. Call it first, before there is any client or informer.
func Enable() *Recorder {
	r := &Recorder{
		arrivals: lru.New(maxVersions), writes: lru.New(maxVersions), causes: lru.New(maxVersions), holders: lru.New(maxVersions), waiting: lru.New(maxVersions),
		known: map[Key]*history{}, changes: changeLog{byWorkload: map[string][]Change{}},
		queues: map[string]func() (QueueState, bool){}, watches: map[string]*Watch{},
	}
	r.histories = lru.NewWithEvictionFunc(maxKeys, func(key lru.Key, _ any) { delete(r.known, key.(Key)) })
	cache.SetInformerMetricsProvider(fifoProbe{})
	recorder = r
	return r
}

// historyOf returns a key's history, and for a workload its holder's. It is nil if there is none. Hold mu.
func (r *Recorder) historyOf(key Key, create bool) *history {
	if key.Kind == Workload {
		holder, held := r.holders.Get(key.Name)
		if !held {
			return nil
		}
		key = Key{"TDSet", holder.(string)}
	}
	if kept, found := r.histories.Get(key); found {
		return kept.(*history)
	} else if !create {
		return nil
	}
	h := &history{key: key}
	r.known[key] = h
	r.histories.Add(key, h)
	return h
}

// add records a step in a key's history, and there in the story of its cause, which may be nil. Hold mu.
func (r *Recorder) add(key Key, c *cause, step Step) {
	h := r.historyOf(key, step.Stage == "size")
	if h == nil {
		return
	}
	if step.At = time.Now(); key.Kind == Workload {
		step.Workload = key.Name
	}
	if c = h.originOf(c); c != nil {
		h.storyOf(c).add(step)
	}
	if step.Workload != "" {
		step.Text = step.Workload + ": " + step.Text
	}
	if len(h.steps) == maxSteps {
		h.steps = slices.Delete(h.steps, 0, 1)
	}
	h.steps = append(h.steps, step)
}

// Steps returns a key's recent steps, oldest first.
func (r *Recorder) Steps(key Key) (steps []Step) {
	r.mu.Lock()
	if h := r.historyOf(key, false); h != nil {
		steps = slices.Clone(h.steps)
	}
	r.mu.Unlock()
	// An echo can arrive before the answer to its write, so it is told apart only now.
	for i := range steps {
		_, steps[i].Echo = r.writes.Get(steps[i].version)
	}
	return steps
}

// Known returns the objects that have a history. Some may have been deleted since.
func (r *Recorder) Known() []Key {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Keys(r.known))
}
