package alarm

import (
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// bench runs a Clock on synctest's virtual time, with a wall clock that can be stepped.
type bench struct {
	*Clock[string]
	step atomic.Int64
	mu   sync.Mutex
	rung []string
}

func run(t *testing.T, test func(t *testing.T, b *bench)) {
	synctest.Test(t, func(t *testing.T) {
		b := &bench{}
		b.Clock = New(func() time.Time { return time.Now().Add(time.Duration(b.step.Load())) }, func(key string) {
			b.mu.Lock()
			defer b.mu.Unlock()
			b.rung = append(b.rung, key)
		})
		go b.Run(t.Context())
		synctest.Wait()
		test(t, b)
	})
}

func (b *bench) setIn(key string, d time.Duration) { b.Set(key, b.now(), b.now().Add(d)) }

func (b *bench) expectAfter(t *testing.T, d time.Duration, want ...string) {
	t.Helper()
	time.Sleep(d)
	synctest.Wait()
	b.mu.Lock()
	defer b.mu.Unlock()
	if !slices.Equal(b.rung, want) {
		t.Fatalf("rang %v, want %v", b.rung, want)
	}
	b.rung = nil
}

func TestRingsOnceAndNeverEarly(t *testing.T) {
	run(t, func(t *testing.T, b *bench) {
		b.setIn("late", time.Hour)
		b.setIn("soon", time.Second)
		b.expectAfter(t, time.Second-time.Nanosecond)
		b.expectAfter(t, time.Nanosecond, "soon")
		b.expectAfter(t, time.Hour-time.Second, "late")
		b.expectAfter(t, time.Hour)
	})
}

func TestSetReplacesOrClears(t *testing.T) {
	run(t, func(t *testing.T, b *bench) {
		b.setIn("moved", time.Second)
		b.setIn("moved", time.Minute)
		b.setIn("cleared", time.Second)
		b.Set("cleared", b.now(), time.Time{})
		b.expectAfter(t, 59*time.Second)
		b.expectAfter(t, time.Second, "moved")
	})
}

func TestNoticesAStepOfTheClock(t *testing.T) {
	for _, step := range []time.Duration{2 * time.Hour, -2 * time.Hour} {
		run(t, func(t *testing.T, b *bench) {
			b.setIn("key", time.Hour)
			synctest.Wait()
			b.step.Store(int64(step))
			b.expectAfter(t, longestSleep, "key")
		})
	}
}

func TestASmallStepBackDoesNotRingEarly(t *testing.T) {
	run(t, func(t *testing.T, b *bench) {
		b.setIn("key", time.Minute)
		b.expectAfter(t, 59*time.Second)
		b.step.Store(int64(-30 * time.Second))
		b.expectAfter(t, 31*time.Second-time.Nanosecond)
		b.expectAfter(t, time.Nanosecond, "key")
	})
}
