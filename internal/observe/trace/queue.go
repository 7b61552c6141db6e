package trace

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/clock"
)

// mainQueue is the stage of the queues that act on a change. The others only report it.
const mainQueue = "queue"

// QueueKey is what a controller's queue holds.
type QueueKey interface {
	comparable
	fmt.Stringer
}

// NewQueue returns client-go's rate-limited queue around list, observed if recording
// is on. stage is what the inspector calls it.
func NewQueue[K QueueKey](kind, stage, name string, list workqueue.Queue[K], limiter workqueue.TypedRateLimiter[K]) workqueue.TypedRateLimitingInterface[K] {
	around := func(list workqueue.Queue[K]) workqueue.TypedRateLimitingInterface[K] {
		plain := workqueue.NewTypedWithConfig(workqueue.TypedQueueConfig[K]{Name: name, Clock: slowTicks{}, Queue: list})
		delaying := workqueue.NewTypedDelayingQueueWithConfig(workqueue.TypedDelayingQueueConfig[K]{Name: name, Queue: plain})
		return workqueue.NewTypedRateLimitingQueueWithConfig(limiter, workqueue.TypedRateLimitingQueueConfig[K]{DelayingQueue: delaying})
	}
	if recorder == nil {
		return around(list)
	}
	q := &queue[K]{kind: kind, stage: stage, since: map[K]time.Time{}, inWork: map[K]bool{}, delayed: map[K]bool{}}
	q.TypedRateLimitingInterface = around(line[K]{list, q})
	recorder.mu.Lock()
	defer recorder.mu.Unlock()
	recorder.queues[name] = func() (QueueState, bool) {
		running := !q.ShuttingDown()
		q.mu.Lock()
		defer q.mu.Unlock()
		return QueueState{Name: name, Queued: len(q.since), Waiting: len(q.delayed), InWork: len(q.inWork), Merged: q.merged, Retries: q.retries}, running
	}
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
type queue[K QueueKey] struct {
	workqueue.TypedRateLimitingInterface[K]
	kind, stage string

	mu              sync.Mutex
	since           map[K]time.Time
	inWork, delayed map[K]bool
	merged, retries int
}

// observe changes the counts, and records the text that change returns, if any.
func (q *queue[K]) observe(name K, change func() string) {
	q.mu.Lock()
	text := change()
	q.mu.Unlock()
	if text != "" {
		recorder.mu.Lock()
		defer recorder.mu.Unlock()
		key := Key{q.kind, name.String()}
		var c *cause
		if q.stage == mainQueue {
			c = recorder.causeWaitingWith(key)
		}
		recorder.add(key, c, Step{Stage: q.stage, Text: text})
	}
}

func (q *queue[K]) Add(name K) {
	q.observe(name, func() string {
		if q.inWork[name] {
			return "A worker has the key, so it is only marked, and queued when that worker is done."
		}
		return ""
	})
	q.TypedRateLimitingInterface.Add(name)
}

func (q *queue[K]) AddAfter(name K, delay time.Duration) {
	if delay <= 0 {
		q.Add(name)
		return
	}
	q.observe(name, func() string {
		q.delayed[name] = true
		return fmt.Sprintf("The key is held back for up to %v, so that more news can join it.", delay)
	})
	q.TypedRateLimitingInterface.AddAfter(name, delay)
}

func (q *queue[K]) AddRateLimited(name K) {
	failures := q.NumRequeues(name) + 1
	q.observe(name, func() string {
		q.delayed[name], q.retries = true, q.retries+1
		return fmt.Sprintf("The key backs off after failure %d.", failures)
	})
	q.TypedRateLimitingInterface.AddRateLimited(name)
}

func (q *queue[K]) Done(name K) {
	q.observe(name, func() string {
		delete(q.inWork, name)
		return ""
	})
	q.TypedRateLimitingInterface.Done(name)
}

// line is the list inside the workqueue, which calls it after deciding whether a key is new.
type line[K QueueKey] struct {
	workqueue.Queue[K]
	q *queue[K]
}

func (l line[K]) Push(name K) {
	l.q.observe(name, func() string {
		l.q.since[name] = time.Now()
		delete(l.q.delayed, name)
		if l.Len() == 0 {
			return "The key is queued."
		}
		return fmt.Sprintf("The key is queued, which makes %d.", l.Len()+1)
	})
	l.Queue.Push(name)
}

func (l line[K]) Touch(name K) {
	l.q.observe(name, func() string {
		l.q.merged++
		delete(l.q.delayed, name)
		return "The key was queued already, so the two merge."
	})
	l.Queue.Touch(name)
}

func (l line[K]) Pop() K {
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
	for _, stateOf := range queues {
		if state, running := stateOf(); running {
			states = append(states, state)
		}
	}
	slices.SortFunc(states, func(a, b QueueState) int { return cmp.Compare(a.Name, b.Name) })
	return states
}
