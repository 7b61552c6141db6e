package policy

import (
	"sync"

	"schedule.rs/tdset-controller/internal/kube/status"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
	schedulelisters "schedule.rs/tdset-controller/pkg/generated/listers/schedule/v1"
	"schedule.rs/tdset-controller/pkg/schedule"
)

// Calendars parses each version of a Calendar once, however many TDSets name it.
type Calendars struct {
	lister schedulelisters.CalendarLister

	mu     sync.Mutex
	parsed map[string]parsedCalendar
}

// NewCalendars returns Calendars that read from lister.
func NewCalendars(lister schedulelisters.CalendarLister) *Calendars {
	return &Calendars{lister: lister, parsed: map[string]parsedCalendar{}}
}

type parsedCalendar struct {
	// The cache replaces an object when it changes, so the pointer is its version.
	source *schedulev1.Calendar
	dates  *schedule.Calendar
	err    error
}

// For returns the Calendars that a spec names, with nil for an invalid one, and
// a Stall for each that is invalid or missing.
func (c *Calendars) For(spec *schedulev1.TDSetSpec) (calendars map[string]*schedule.Calendar, stalls []error) {
	seen := map[string]bool{"": true}
	calendars = map[string]*schedule.Calendar{}
	for _, e := range spec.Exceptions {
		if seen[e.Calendar] {
			continue
		}
		seen[e.Calendar] = true
		parsed := c.get(e.Calendar)
		if parsed.source != nil {
			calendars[e.Calendar] = parsed.dates
		}
		if parsed.err != nil {
			stalls = append(stalls, parsed.err)
		}
	}
	return calendars, stalls
}

// sources returns the cached Calendars that a spec names, with nil for a missing one.
func (c *Calendars) sources(spec *schedulev1.TDSetSpec) (sources []*schedulev1.Calendar) {
	for _, e := range spec.Exceptions {
		if e.Calendar != "" {
			source, _ := c.lister.Get(e.Calendar)
			sources = append(sources, source)
		}
	}
	return sources
}

func (c *Calendars) get(name string) parsedCalendar {
	c.mu.Lock()
	defer c.mu.Unlock()
	source, err := c.lister.Get(name)
	if err != nil {
		delete(c.parsed, name)
		return parsedCalendar{err: status.Stalled(status.CalendarNotFound, "There is no Calendar %s: create it, or correct the name. The rest of the schedule runs.", name)}
	}
	if c.parsed[name].source != source {
		dates, errs := schedule.ParseCalendar(&source.Spec)
		parsed := parsedCalendar{source: source, dates: dates}
		if errs != nil {
			parsed.err = status.Stalled(status.InvalidCalendar, "Correct Calendar %s: %v. The rest of the schedule runs.", name, errs[0])
		}
		c.parsed[name] = parsed
	}
	return c.parsed[name]
}
