// Package alarm requeues keys at times of the wall clock.
//
// A workqueue's AddAfter will not do for a schedule. Its timers run on the
// monotonic clock, which stops while a laptop sleeps and ignores a clock step,
// and it keeps only a key's earliest deadline.
package alarm

import (
	"context"
	"sync"
	"time"
)

// longestSleep bounds how long a jump of the wall clock goes unnoticed.
const longestSleep = 2 * time.Second

// Clock holds at most one alarm for each key.
type Clock[K comparable] struct {
	now   func() time.Time
	ring  func(K)
	nudge chan struct{}

	mu     sync.Mutex
	alarms map[K]span
	// quiet is a span in which no alarm is due. While the time is within it, Run
	// need not look through the alarms.
	quiet span
}

// span is a stretch of wall time in Unix nanoseconds, without its end.
type span struct{ from, to int64 }

var always = span{from: -1 << 62, to: 1 << 62}

func (s span) contains(t int64) bool { return s.from <= t && t < s.to }
func (s span) overlap(o span) span   { return span{max(s.from, o.from), min(s.to, o.to)} }

// New returns a Clock that reads the time from now and calls ring.
func New[K comparable](now func() time.Time, ring func(K)) *Clock[K] {
	return &Clock[K]{now: now, ring: ring, nudge: make(chan struct{}, 1), alarms: map[K]span{}, quiet: always}
}

// Set replaces a key's alarm; a zero `at` clears it. What was decided at `since`
// holds until `at`, so the key also rings if the clock is set back before since.
func (c *Clock[K]) Set(key K, since, at time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if at.IsZero() {
		delete(c.alarms, key)
		return
	}
	holds := span{since.UnixNano(), at.UnixNano()}
	c.alarms[key] = holds
	if holds.to < c.quiet.to {
		select {
		case c.nudge <- struct{}{}:
		default:
		}
	}
	c.quiet = c.quiet.overlap(holds)
}

// Run rings alarms until ctx ends.
func (c *Clock[K]) Run(ctx context.Context) {
	for {
		select {
		case <-time.After(c.ringDue()):
		case <-c.nudge:
		case <-ctx.Done():
			return
		}
	}
}

func (c *Clock[K]) ringDue() (sleep time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if now := c.now().UnixNano(); !c.quiet.contains(now) {
		c.quiet = always
		for key, holds := range c.alarms {
			if holds.contains(now) {
				c.quiet = c.quiet.overlap(holds)
				continue
			}
			delete(c.alarms, key)
			c.ring(key)
		}
	}
	return min(longestSleep, time.Duration(c.quiet.to-c.now().UnixNano()))
}

// Earliest returns the earlier of two alarm times, of which zero is never.
func Earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
