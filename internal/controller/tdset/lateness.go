package tdset

import (
	"time"

	"schedule.rs/tdset-controller/internal/observe/metrics"
)

// measureLateness observes how long after its boundary a workload was scaled.
// Status tells of the boundary, after a restart too. It moves on even if the
// write failed, so until that succeeds the boundary is kept in memory.
func (p *pass) measureLateness(took time.Duration) {
	var boundary time.Time
	if kept, ok := p.overdue.LoadAndDelete(p.name); ok {
		boundary = kept.(time.Time)
	} else if seen := p.tds.Status; seen.ObservedGeneration == p.tds.Generation && seen.NextChangeTime != nil && !seen.NextChangeTime.After(p.now) {
		boundary = seen.NextChangeTime.Time
	}
	switch {
	case boundary.IsZero():
	case p.scaled:
		metrics.Lateness.Observe((p.now.Sub(boundary) + took).Seconds())
	case p.report.WillRetry():
		p.overdue.Store(p.name, boundary)
	}
}
