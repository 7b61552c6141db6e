// Package schedule says how many replicas a TDSet asks for at an instant, which
// rule decides that, and when it changes. It has no client and no clock: the
// same spec and instant always give the same answer.
package schedule

import (
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"

	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

const maxReplicas = 100_000

// Decision is what a schedule asks for at one instant.
type Decision struct {
	// Replicas is the count. It is 0 while Released.
	Replicas int32
	// Released is true when no rule gives a count.
	Released bool
	// Rule is the name of the rule that decides, or else a description of it.
	Rule string
}

func (d Decision) sameCount(other Decision) bool {
	return d.Replicas == other.Replicas && d.Released == other.Released
}

// Change is a decision and the instant from which it holds.
type Change struct {
	From time.Time
	Decision
}

// Schedule is a parsed spec. It is safe for concurrent use.
type Schedule struct {
	zone    zone
	windows windows
}

// Parse reads the schedule in a spec, or lists all that is wrong with it.
func Parse(spec *schedulev1.TDSetSpec) (*Schedule, field.ErrorList) {
	var p parser
	path := field.NewPath("spec")
	s := &Schedule{zone: p.zone(path.Child("timeZone"), spec.TimeZone)}

	fallback := Decision{Released: true, Rule: "none"}
	if spec.DefaultReplica != nil {
		fallback = Decision{Replicas: p.replicas(path.Child("defaultReplica"), *spec.DefaultReplica), Rule: "default"}
	}
	list := make([]window, len(spec.SchedulingConfig))
	for i, w := range spec.SchedulingConfig {
		list[i] = p.window(path.Child("schedulingConfig").Index(i), w)
	}
	if p.errs != nil {
		return nil, p.errs
	}
	s.windows = indexWindows(list, fallback)
	return s, nil
}

// At returns the decision at t.
func (s *Schedule) At(t time.Time) Decision {
	return s.windows.at(s.zone.reading(t.Unix()))
}

// NextChange returns the first change of count after t, if there ever is one.
func (s *Schedule) NextChange(t time.Time) (Change, bool) {
	now := s.At(t)
	return s.first(t, t.Unix()+s.windows.cycle, func(d *Decision) bool { return !d.sameCount(now) })
}

// NextDecision is like NextChange, but it looks no further than until, and it
// also stops where another rule takes over with the same count.
func (s *Schedule) NextDecision(t, until time.Time) (Change, bool) {
	now := s.At(t)
	return s.first(t, until.Unix(), func(d *Decision) bool { return *d != now })
}

// ShutWindows returns the indexes of the windows that never open because they
// start when they end. Only objects of the earlier operator can have them.
func (s *Schedule) ShutWindows() []int {
	return s.windows.shut()
}

func (s *Schedule) first(after time.Time, limit int64, wanted func(*Decision) bool) (Change, bool) {
	for t := after.Unix(); ; {
		reading, found := s.windows.find(s.zone.reading(t), limit+day, wanted)
		if !found {
			return Change{}, false
		}
		if t = max(t, s.zone.instant(reading)); t > limit {
			return Change{}, false
		}
		// The clock may jump over the whole of what was found.
		if decision := s.windows.at(s.zone.reading(t)); wanted(&decision) {
			return Change{From: time.Unix(t, 0).UTC(), Decision: decision}, true
		}
	}
}
