package queue

import (
	"sync"
	"time"
)

const (
	// slowAfter is how long a worker waits for one reconcile before it takes another key.
	slowAfter = 200 * time.Millisecond
	// maxSlow limits the slow reconciles of one namespace. Each holds a request open
	// on the API server, which has room for only a few hundred.
	maxSlow = 100
)

// Background lets a slow reconcile finish without its worker. Otherwise sixteen
// requests that hang, in any namespace, would stop all sixteen workers.
type Background struct {
	running sync.WaitGroup

	mu sync.Mutex
	// slow counts by namespace.
	slow map[string]int
}

// Run calls work, and returns when that has ended or has turned out to be slow.
// If the namespace has too much slow work already, it only returns false.
func (b *Background) Run(namespace string, work func()) bool {
	if b.addSlow(namespace, 0) >= maxSlow {
		return false
	}
	done := make(chan struct{})
	b.running.Go(func() {
		defer close(done)
		work()
	})
	select {
	case <-done:
	case <-time.After(slowAfter):
		b.addSlow(namespace, 1)
		b.running.Go(func() {
			<-done
			b.addSlow(namespace, -1)
		})
	}
	return true
}

// Wait returns when all work has ended.
func (b *Background) Wait() { b.running.Wait() }

func (b *Background) addSlow(namespace string, n int) (total int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.slow == nil {
		b.slow = map[string]int{}
	}
	total = b.slow[namespace] + n
	if b.slow[namespace] = total; total == 0 {
		delete(b.slow, namespace)
	}
	return total
}
