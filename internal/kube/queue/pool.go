package queue

import (
	"sync"
	"time"
)

const (
	// slowAfter is how long a reconcile may take before its worker is replaced.
	slowAfter = 200 * time.Millisecond
	// These limit the slow reconciles, of one namespace and of all. Each holds a
	// request open on the API server, which has room for only a few hundred.
	maxSlowInNamespace, maxSlow = 100, 300
)

// Pool runs a controller's workers, and one more for each slow reconcile. Otherwise
// a few requests that hang, in any namespace, would use up all the workers.
type Pool struct {
	processNext func() bool
	running     sync.WaitGroup

	mu sync.Mutex
	// slow counts reconciles by namespace, and total is their sum.
	slow        map[string]int
	total       int
	size, alive int
}

// Run has size workers call processNext until that returns false, and waits for them.
func (p *Pool) Run(size int, processNext func() bool) {
	p.processNext, p.size, p.slow = processNext, size, map[string]int{}
	p.mu.Lock()
	p.startWorkers()
	p.mu.Unlock()
	p.running.Wait()
}

// Do calls reconcile. If the namespace has too many slow ones already, it only returns false.
func (p *Pool) Do(namespace string, reconcile func()) bool {
	if p.slowIn(namespace) >= maxSlowInNamespace {
		return false
	}
	markSlow := sync.OnceFunc(func() { p.addSlow(namespace, 1) })
	timer := time.AfterFunc(slowAfter, markSlow)
	reconcile()
	if !timer.Stop() {
		// The timer's own call may not have finished.
		markSlow()
		p.addSlow(namespace, -1)
	}
	return true
}

func (p *Pool) slowIn(namespace string) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.slow[namespace]
}

func (p *Pool) addSlow(namespace string, n int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.total += n
	if p.slow[namespace] += n; p.slow[namespace] == 0 {
		delete(p.slow, namespace)
	}
	p.startWorkers()
}

// startWorkers starts those that are missing. The caller holds the lock.
func (p *Pool) startWorkers() {
	for ; p.alive < p.wanted(); p.alive++ {
		p.running.Go(p.work)
	}
}

func (p *Pool) wanted() int { return p.size + min(p.total, maxSlow) }

func (p *Pool) work() {
	for p.processNext() {
		if p.retire() {
			return
		}
	}
}

// retire counts one worker out if there are too many.
func (p *Pool) retire() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.alive <= p.wanted() {
		return false
	}
	p.alive--
	return true
}
