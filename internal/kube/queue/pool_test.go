package queue

import (
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// The clock in a synctest bubble is simulated, so the sleeps take no time.
func TestSlowReconcilesGetWorkersUpToTheLimits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const size = 2
		var pool Pool
		var hanging, refused, waiting atomic.Int32
		keys, unblock := make(chan string, 1000), make(chan struct{})
		go pool.Run(size, func() bool {
			waiting.Add(1)
			namespace, open := <-keys
			waiting.Add(-1)
			if open && !pool.Do(namespace, func() { hanging.Add(1); <-unblock }) {
				refused.Add(1)
			}
			return open
		})
		defer close(keys)

		for range maxSlowInNamespace + 10 {
			keys <- "one"
		}
		time.Sleep(time.Hour)
		if h := hanging.Load(); h < maxSlowInNamespace || h > maxSlowInNamespace+size || h+refused.Load() != maxSlowInNamespace+10 {
			t.Errorf("in one namespace %d hang and %d were refused", h, refused.Load())
		}
		for i := range maxSlow {
			keys <- fmt.Sprint(i)
		}
		time.Sleep(time.Hour)
		if hanging.Load() != maxSlow+size {
			t.Errorf("in all %d hang", hanging.Load())
		}
		close(unblock)
		time.Sleep(time.Hour)
		if waiting.Load() != size {
			t.Errorf("%d workers are left", waiting.Load())
		}
	})
}
