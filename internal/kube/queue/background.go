package queue

import (
	"sync"
	"time"
)

const (
	// slowAfter is how long a worker waits for one reconcile before it takes another key.
	slowAfter = 200 * time.Millisecond
	// These limit the slow reconciles, of one namespace and of all. Each holds a
	// request open on the API server, which has room for only a few hundred.
	maxSlowInNamespace, maxSlow = 100, 300
)

// Background lets a slow reconcile finish without its worker. Otherwise sixteen
// requests that hang, in any namespace, would stop all sixteen workers.
type Background struct {
	running sync.WaitGroup

	mu sync.Mutex
	// slow counts by namespace, and total is their sum.
	slow  map[string]int
	total int
}

// Run calls work, and returns when that has ended or has turned out to be slow.
// If the namespace has too much slow work already, it only returns false.
func (b *Background) Run(namespace string, work func()) bool {
	if inNamespace, _ := b.addSlow(namespace, 0); inNamespace >= maxSlowInNamespace {
		return false
	}
	done := make(chan struct{})
	b.running.Go(func() {
		defer close(done)
		work()
	})
	select {
	case <-done:
		return true
	case <-time.After(slowAfter):
	}
	_, total := b.addSlow(namespace, 1)
	b.running.Go(func() {
		<-done
		b.addSlow(namespace, -1)
	})
	if total > maxSlow {
		// The whole server is slow, and more requests would not help.
		<-done
	}
	return true
}

// Wait returns when all work has ended.
func (b *Background) Wait() { b.running.Wait() }

func (b *Background) addSlow(namespace string, n int) (inNamespace, total int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.slow == nil {
		b.slow = map[string]int{}
	}
	b.total += n
	if b.slow[namespace] += n; b.slow[namespace] == 0 {
		delete(b.slow, namespace)
	}
	return b.slow[namespace], b.total
}
