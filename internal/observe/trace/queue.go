package trace

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/clock"
)

// Queue is a workqueue of keys.
type Queue = workqueue.TypedRateLimitingInterface[cache.ObjectName]

// NewQueue returns client-go's rate-limited queue, observed if recording is on.
// stage is what the inspector calls it.
func NewQueue(kind, stage, name string, limiter workqueue.TypedRateLimiter[cache.ObjectName]) Queue {
	config := workqueue.TypedRateLimitingQueueConfig[cache.ObjectName]{Name: name, Clock: slowTicks{}}
	if recorder == nil {
		return workqueue.NewTypedRateLimitingQueueWithConfig(limiter, config)
	}
	q := &queue{kind: kind, stage: stage, name: name, since: map[cache.ObjectName]time.Time{}, inWork: map[cache.ObjectName]bool{}, delayed: map[cache.ObjectName]bool{}}
	config.DelayingQueue = workqueue.NewTypedDelayingQueueWithConfig(workqueue.TypedDelayingQueueConfig[cache.ObjectName]{Name: name,
		Queue: workqueue.NewTypedWithConfig(workqueue.TypedQueueConfig[cache.ObjectName]{Name: name, Queue: line{workqueue.DefaultQueue[cache.ObjectName](), q}})})
	q.Queue = workqueue.NewTypedRateLimitingQueueWithConfig(limiter, config)
	recorder.mu.Lock()
	defer recorder.mu.Unlock()
	recorder.queues[name] = q
	return q
}

// slowTicks has a queue refresh its gauges of unfinished work every ten seconds.
// Twice a second, as it would, is most of the CPU time of a controller at rest.
// Delays use timers, not tickers, and stay exact.
type slowTicks struct{ clock.RealClock }

func (c slowTicks) NewTicker(every time.Duration) clock.Ticker {
	return c.RealClock.NewTicker(max(every, 10*time.Second))
}

// queue sees the calls from outside.
type queue struct {
	Queue
	kind, stage, name string

	mu              sync.Mutex
	since           map[cache.ObjectName]time.Time
	inWork, delayed map[cache.ObjectName]bool
	merged, retries int
}

// observe changes the counts, and records the text that change returns, if any.
func (q *queue) observe(name cache.ObjectName, change func() string) {
	q.mu.Lock()
	text := change()
	q.mu.Unlock()
	if text != "" {
		recorder.add(Key{q.kind, name}, Step{Stage: q.stage, Text: text})
	}
}

func (q *queue) Add(name cache.ObjectName) {
	q.observe(name, func() string {
		if q.inWork[name] {
			return "A worker has the key, so it is only marked, and queued when that worker is done."
		}
		return ""
	})
	q.Queue.Add(name)
}

func (q *queue) AddAfter(name cache.ObjectName, delay time.Duration) {
	q.observe(name, func() string {
		q.delayed[name] = true
		return fmt.Sprintf("The key is held back for up to %v, so that more news can join it.", delay)
	})
	q.Queue.AddAfter(name, delay)
}

func (q *queue) AddRateLimited(name cache.ObjectName) {
	failures := q.NumRequeues(name) + 1
	q.observe(name, func() string {
		q.delayed[name], q.retries = true, q.retries+1
		return fmt.Sprintf("The key backs off after failure %d.", failures)
	})
	q.Queue.AddRateLimited(name)
}

func (q *queue) Done(name cache.ObjectName) {
	q.observe(name, func() string {
		delete(q.inWork, name)
		return ""
	})
	q.Queue.Done(name)
}

// line is the list inside the workqueue, which calls it after deciding whether a key is new.
type line struct {
	workqueue.Queue[cache.ObjectName]
	q *queue
}

func (l line) Push(name cache.ObjectName) {
	l.q.observe(name, func() string {
		l.q.since[name] = time.Now()
		delete(l.q.delayed, name)
		return fmt.Sprintf("The key is queued, behind %d others.", l.Len())
	})
	l.Queue.Push(name)
}

func (l line) Touch(name cache.ObjectName) {
	l.q.observe(name, func() string {
		l.q.merged++
		delete(l.q.delayed, name)
		return "The key was queued already, so the two merge."
	})
	l.Queue.Touch(name)
}

func (l line) Pop() cache.ObjectName {
	name := l.Queue.Pop()
	l.q.observe(name, func() string {
		waited := time.Since(l.q.since[name])
		delete(l.q.since, name)
		l.q.inWork[name] = true
		return fmt.Sprintf("A worker took the key after a wait of %v.", waited.Round(time.Microsecond))
	})
	return name
}

// QueueState is one queue's numbers.
type QueueState struct {
	Name    string `json:"name"`
	Queued  int    `json:"queued"`
	Waiting int    `json:"waiting"`
	InWork  int    `json:"inWork"`
	Merged  int    `json:"merged"`
	Retries int    `json:"retries"`
}

// Queues returns the state of the queues that are running. A standby has none.
func (r *Recorder) Queues() (states []QueueState) {
	r.mu.Lock()
	queues := slices.Collect(maps.Values(r.queues))
	r.mu.Unlock()
	for _, q := range queues {
		if !q.ShuttingDown() {
			q.mu.Lock()
			states = append(states, QueueState{Name: q.name, Queued: len(q.since), Waiting: len(q.delayed), InWork: len(q.inWork), Merged: q.merged, Retries: q.retries})
			q.mu.Unlock()
		}
	}
	slices.SortFunc(states, func(a, b QueueState) int { return cmp.Compare(a.Name, b.Name) })
	return states
}
