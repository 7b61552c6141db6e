// Package trace records what really happens to each key, for the inspector.
// Until Enable is called, every function here returns at once.
package trace

import (
	"context"
	"fmt"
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
	maxVersions = 10_000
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
	// Echo marks a watch event that a write of our own caused.
	Echo    bool `json:"echo,omitempty"`
	version string
}

// Recorder holds the recent steps, and the state of the pipeline.
type Recorder struct {
	// arrivals and writes are by resourceVersion.
	arrivals, writes *lru.Cache
	// holders maps the Name of a Workload to that of its TDSet.
	holders *lru.Cache

	mu      sync.Mutex
	steps   *lru.Cache
	queues  map[string]func() (QueueState, bool)
	watches map[string]*Watch
	totals  Totals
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
	recorder = &Recorder{arrivals: lru.New(maxVersions), writes: lru.New(maxVersions), holders: lru.New(maxVersions),
		steps: lru.New(maxKeys), queues: map[string]func() (QueueState, bool){}, watches: map[string]*Watch{}}
	cache.SetInformerMetricsProvider(fifoProbe{})
	return recorder
}

func (r *Recorder) add(key Key, step Step) {
	step.At = time.Now()
	if key.Kind == Workload {
		holder, held := r.holders.Get(key.Name)
		if !held {
			return
		}
		key, step.Text = Key{"TDSet", holder.(string)}, key.Name+": "+step.Text
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	kept, _ := r.steps.Get(key)
	steps, _ := kept.([]Step)
	if len(steps) == maxSteps {
		steps = slices.Delete(steps, 0, 1)
	}
	r.steps.Add(key, append(steps, step))
}

// Steps returns a key's recent steps, oldest first.
func (r *Recorder) Steps(key Key) []Step {
	r.mu.Lock()
	kept, _ := r.steps.Get(key)
	steps, _ := kept.([]Step)
	steps = slices.Clone(steps)
	r.mu.Unlock()
	// An echo can arrive before the answer to its write, so it is told apart only now.
	for i := range steps {
		_, steps[i].Echo = r.writes.Get(steps[i].version)
	}
	return steps
}

type contextKey struct{}

// With says which key the work under ctx is for.
func With[K fmt.Stringer](ctx context.Context, kind string, name K) context.Context {
	if recorder == nil {
		return ctx
	}
	return context.WithValue(ctx, contextKey{}, Key{kind, name.String()})
}

// Note records a step of the work under ctx.
func Note(ctx context.Context, stage, format string, args ...any) {
	if recorder == nil {
		return
	}
	if key, ok := ctx.Value(contextKey{}).(Key); ok {
		recorder.add(key, Step{Stage: stage, Text: fmt.Sprintf(format, args...)})
	}
}

// Reconciled records the end of a reconcile.
func Reconciled(ctx context.Context, took time.Duration, wakeAt time.Time, err error) {
	if recorder == nil {
		return
	}
	if err != nil {
		Note(ctx, "worker", "The reconcile must be tried again, after %v of work. Status or the log has the cause.", took.Round(time.Microsecond))
	} else {
		Note(ctx, "worker", "The reconcile is done, in %v.", took.Round(time.Microsecond))
	}
	if !wakeAt.IsZero() {
		Note(ctx, "alarm", "The next wake-up is at %s.", wakeAt.UTC().Format(time.RFC3339))
	}
}

// Rang records an alarm.
func Rang[K fmt.Stringer](kind string, name K) {
	if recorder != nil {
		recorder.add(Key{kind, name.String()}, Step{Stage: "alarm", Text: "The alarm rang. No watch event is involved."})
	}
}

// HeldBy records which TDSet holds a workload.
func HeldBy[K fmt.Stringer](workload K, tdset cache.ObjectName) {
	if recorder != nil {
		recorder.holders.Add(workload.String(), tdset.String())
	}
}

// Wrote records the resourceVersion that a write of ours gave an object.
func Wrote(version string) {
	if recorder != nil && version != "" {
		recorder.writes.Add(version, nil)
	}
}
