// Package schedule says how many replicas a TDSet asks for at an instant, which
// rule decides that, and when it changes. It has no client and no clock: the
// same spec, Calendars and instant always give the same answer.
package schedule

import (
	"cmp"
	"iter"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"

	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

const maxReplicas = 100_000

// Decision is what a schedule asks for at one instant.
type Decision struct {
	// Replicas is the count. It is 0 while Released.
	Replicas int32
	// MaxReplicas is the ceiling for an HPA, never below the count; 0 if no rule sets one.
	MaxReplicas int32
	// Released is true when no rule gives a count. The workload then has its own size, unless one of the next three is set.
	Released bool
	// Percent and MinReplicas are a rule's percent and minReplica. AtLeast is the count of a
	// rule that a lead makes overlap with those, or with a release. Size puts them together.
	Percent, MinReplicas, AtLeast int32
	// Suspended is true when the decision is only to be reported, not acted on.
	Suspended bool
	// Rule is the name of the rule that decides, or else a description of it.
	Rule string
}

func (d *Decision) sameCount(other *Decision) bool { return d.terms() == other.terms() }

// Change is a decision and the instant from which it holds.
type Change struct {
	From time.Time
	Decision
}

// Schedule is a parsed spec. It is safe for concurrent use.
type Schedule struct {
	zone          zone
	override      Decision
	overrideUntil int64
	exceptions    []exception
	windows       windows
	shape         shape
	suspended     bool
}

// Parse reads the schedule in a spec, or lists all that is wrong with it. An
// exception whose Calendar is not among calendars covers nothing.
func Parse(spec *schedulev1.TDSetSpec, calendars map[string]*Calendar) (*Schedule, field.ErrorList) {
	var p parser
	path := field.NewPath("spec")
	s := &Schedule{zone: p.zone(path.Child("timeZone"), spec.TimeZone), suspended: spec.Suspend}
	s.override, s.overrideUntil = p.override(path.Child("override"), spec.Override)

	fallback := Decision{Released: true, Rule: "none"}
	if spec.DefaultReplica != nil {
		fallback = Decision{Replicas: p.replicas(path.Child("defaultReplica"), *spec.DefaultReplica), Rule: "default"}
	}
	rules := []Decision{fallback}
	list := make([]window, len(spec.SchedulingConfig))
	for i, w := range spec.SchedulingConfig {
		list[i] = p.window(path.Child("schedulingConfig").Index(i), w)
		rules = append(rules, list[i].decision)
	}
	seen := map[*Calendar]bool{nil: true}
	for i, given := range spec.Exceptions {
		e := p.exception(path.Child("exceptions").Index(i), given, calendars)
		rules = append(rules, e.decision)
		// Only the first exception with a given Calendar can ever decide.
		if !seen[e.dates] {
			s.exceptions, seen[e.dates] = append(s.exceptions, e), true
		}
	}
	if s.shape = p.shape(path, spec, rules); p.errs != nil {
		return nil, p.errs
	}
	s.windows = indexWindows(list, fallback)
	return s, nil
}

// Location returns the schedule's time zone.
func (s *Schedule) Location() *time.Location { return s.zone.Location }

// Instant returns the first instant at which the schedule's local clock shows
// the date and time of wall, or later. The zone of wall is ignored.
func (s *Schedule) Instant(wall time.Time) time.Time {
	_, offset := wall.Zone()
	z := s.zone
	return time.Unix(z.instant(wall.Unix()+int64(offset)), 0).UTC()
}

// At returns the decision at t.
func (s *Schedule) At(t time.Time) Decision {
	return s.newSearch().at(t.Unix())
}

// NextChange returns the first change of count after t. It looks at least 400
// days ahead, and up to 41 years if the schedule is not too intricate.
func (s *Schedule) NextChange(t time.Time) (Change, bool) {
	search, from := s.newSearch(), t.Unix()
	now := search.at(from)
	if from < s.overrideUntil {
		from = s.overrideUntil
		if after := search.at(from); !after.sameCount(&now) {
			return changeAt(from, after), true
		}
	}
	search.patientUntil = from + 400*day
	next := search.nextCount(from, from+horizon, &now)
	if next == forever {
		return Change{}, false
	}
	search.patientUntil = forever
	return changeAt(next, search.at(next)), true
}

// Plan yields the decision at from, and then each different one before until.
// That includes another rule taking over with the same count.
func (s *Schedule) Plan(from, until time.Time) iter.Seq[Change] {
	return func(yield func(Change) bool) {
		search, limit := s.newSearch(), ceilSeconds(until)-1
		if !s.shape.isFlat() {
			search.remember(from.Unix(), limit)
		}
		last := Change{From: from.UTC(), Decision: search.at(from.Unix())}
		if !yield(last) {
			return
		}
		for t := search.next(from.Unix(), limit, &last.Decision); t <= limit; t = search.next(t, limit, &last.Decision) {
			if d := search.at(t); d != last.Decision {
				if last = changeAt(t, d); !yield(last) {
					return
				}
			}
		}
	}
}

// ShutWindows returns the indexes of the windows that never open because they
// start when they end. Only objects of the earlier operator can have them.
func (s *Schedule) ShutWindows() []int { return s.windows.shut() }

// UnusedWindows returns the indexes of the windows that never decide, because
// they never open or because earlier ones always cover them.
func (s *Schedule) UnusedWindows() []int { return s.windows.unused() }

func changeAt(t int64, d Decision) Change { return Change{From: time.Unix(t, 0).UTC(), Decision: d} }

// at puts the layers together: the rules, then lead and ramp, then the override.
func (s *search) at(t int64) Decision {
	base := s.baseAt(t)
	d := *base
	if t < s.overrideUntil {
		d = s.override
		d.MaxReplicas = cmp.Or(d.MaxReplicas, base.MaxReplicas)
	} else {
		s.raise(t, &d)
		d.Suspended = s.suspended
	}
	if least := max(d.Replicas, d.MinReplicas, d.AtLeast); d.Released && least == 0 {
		d.MaxReplicas = 0
	} else if d.MaxReplicas != 0 {
		d.MaxReplicas = max(d.MaxReplicas, least)
	}
	return d
}

// next returns the first instant after t at which the decision may differ from now.
func (s *search) next(t, limit int64, now *Decision) int64 {
	base := s.baseAt(t)
	next, _ := s.find(t, limit, func(d *Decision) bool { return d != base })
	switch {
	case t < s.overrideUntil:
		return min(next, s.overrideUntil)
	case s.shape.isFlat():
		return next
	}
	return min(next, s.nextCount(t, min(next, limit), now))
}
