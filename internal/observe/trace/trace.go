// Package trace records what really happens to each key, for the inspector.
// Until Enable is called, every function here returns at once.
package trace

import (
	"context"
	"fmt"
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
	// Echo marks a watch event that a write of our own caused.
	Echo    bool `json:"echo,omitempty"`
	version string
}

// Recorder holds the recent steps, and the state of the pipeline.
type Recorder struct {
	// arrivals, writes and events are by resourceVersion. events has the *Story that each has begun.
	arrivals, writes, events *lru.Cache
	// holders maps the Name of a Workload to that of its TDSet.
	holders *lru.Cache

	// mu also guards each history and each Story.
	mu sync.Mutex
	// histories has a *history for each Key, and known the same, since an LRU cannot be listed or read without a trace.
	histories *lru.Cache
	known     map[Key]*history
	// waiting has the *Story that has queued a Key, until a worker takes that.
	waiting   *lru.Cache
	lastStory int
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
		arrivals: lru.New(maxVersions), writes: lru.New(maxVersions), events: lru.New(maxKeys), holders: lru.New(maxVersions), waiting: lru.New(maxVersions),
		known: map[Key]*history{}, queues: map[string]func() (QueueState, bool){}, watches: map[string]*Watch{},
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
	h := &history{}
	r.known[key] = h
	r.histories.Add(key, h)
	return h
}

// storyFor returns the story that waits with a key, or nil. Hold mu.
func (r *Recorder) storyFor(key Key) *Story {
	kept, _ := r.waiting.Get(key)
	s, _ := kept.(*Story)
	return s
}

// add records a step under its key, and in a story. Without a story it is routine, and only a write goes into the key's latest. Hold mu.
func (r *Recorder) add(key Key, s *Story, step Step) {
	step.At = time.Now()
	if key.Kind == Workload && step.Stage != "size" && step.Stage != "write" {
		step.Text = key.Name + ": " + step.Text
	}
	h := r.historyOf(key, true)
	if h != nil {
		if len(h.steps) == maxSteps {
			h.steps = slices.Delete(h.steps, 0, 1)
		}
		h.steps = append(h.steps, step)
	}
	switch {
	case s != nil && !s.isEcho:
		s.add(step)
	case h != nil && h.latest() != nil && (step.Stage == "write" || step.Stage == "size"):
		h.latest().add(step)
	}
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

// work is one reconcile. Its story is nil if it is routine.
type work struct {
	key   Key
	story *Story
}

type contextKey struct{}

// With says which key the work under ctx is for. stage is that of its queue.
func With[K fmt.Stringer](ctx context.Context, kind, stage string, name K) context.Context {
	r := recorder
	if r == nil {
		return ctx
	}
	w := work{key: Key{kind, name.String()}}
	if stage == mainQueue {
		r.mu.Lock()
		defer r.mu.Unlock()
		w.story = r.storyFor(w.key)
		r.waiting.Remove(w.key)
	}
	return context.WithValue(ctx, contextKey{}, w)
}

// during calls record with mu held, if the work under ctx is recorded.
func during(ctx context.Context, record func(*Recorder, work)) {
	if w, ok := ctx.Value(contextKey{}).(work); ok && recorder != nil {
		recorder.mu.Lock()
		defer recorder.mu.Unlock()
		record(recorder, w)
	}
}

// Note records a step of the work under ctx.
func Note(ctx context.Context, stage, format string, args ...any) {
	if recorder != nil {
		text := fmt.Sprintf(format, args...)
		during(ctx, func(r *Recorder, w work) { r.add(w.key, w.story, Step{Stage: stage, Text: text}) })
	}
}

// HandedOn records that the work under ctx is about to queue a workload, which then belongs to the same story.
func HandedOn[K fmt.Stringer](ctx context.Context, workload K) {
	if recorder != nil {
		during(ctx, func(r *Recorder, w work) {
			r.holders.Add(workload.String(), w.key.Name)
			if w.story != nil {
				r.waiting.Add(Key{Workload, workload.String()}, w.story)
			}
		})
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
		Note(ctx, "worker", "The next wake-up is at %s.", wakeAt.UTC().Format(time.RFC3339))
	}
}

// Rang records an alarm. That of a TDSet is a boundary, or its daily check.
func Rang[K fmt.Stringer](kind, stage string, name K) {
	r := recorder
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	key := Key{kind, name.String()}
	var s *Story
	if stage == mainQueue && kind != Workload {
		s = r.newStory("Its alarm rang")
		r.waiting.Add(key, s)
		r.historyOf(key, true).file(s)
	}
	r.add(key, s, Step{Stage: "alarm", Text: "The time that the last reconcile asked for has come. No watch event is involved."})
}

// HeldBy records which TDSet holds the workload that the work under ctx is for.
func HeldBy(ctx context.Context, tdset cache.ObjectName) {
	if recorder != nil {
		during(ctx, func(r *Recorder, w work) {
			if r.holders.Add(w.key.Name, tdset.String()); w.story != nil {
				r.historyOf(w.key, true).file(w.story)
			}
		})
	}
}

// Wrote records the resourceVersion that a write of ours gave an object.
func Wrote(version string) {
	r := recorder
	if r == nil || version == "" {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.writes.Add(version, nil)
	// The watch may have been quicker than the answer.
	if found, ok := r.events.Get(version); ok && !found.(*Story).isEcho {
		s := found.(*Story)
		s.isEcho = true
		s.home.addEcho(s.Title)
	}
}
