package schedule_test

import (
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
	"schedule.rs/tdset-controller/pkg/schedule"
)

// Any text is either refused or gives a schedule whose three ways of answering agree.
func FuzzSchedule(f *testing.F) {
	for _, seed := range []string{
		"{" + fiveWindows + "}",
		"{leadTime: 5m, ramp: {step: 1, every: 1m}, " + fiveWindows + "}",
		`{timeZone: Australia/Lord_Howe, schedulingConfig: [{days: [Fri-Mon], daysOfMonth: [-1, 3], startTime: "2:15", endTime: 24, release: true}], defaultReplica: 0}`,
		`{exceptions: [{from: 12-24, to: 01-02, replica: 1}, {from: "2027-03-28T02:30", to: "2027-03-29 06:00:30.5", replica: 2, maxReplica: 9}, {from: 02-29, release: true}]}`,
		`{suspend: true, override: {until: "2027-03-28T18:00:00+02:00", replica: 7}, exceptions: [{from: "2027-03-27T00:00:00Z", to: "9999-12-31T23:59:59-12:00", replica: 0}]}`,
	} {
		f.Add(seed, uint32(1806100000))
	}
	f.Fuzz(func(t *testing.T, text string, seconds uint32) {
		var spec schedulev1.TDSetSpec
		if yaml.Unmarshal([]byte(text), &spec) != nil {
			return
		}
		s, errs := schedule.Parse(&spec, nil)
		if (s == nil) != (len(errs) > 0) {
			t.Fatalf("got the schedule %v with the errors %v", s, errs)
		}
		if s == nil {
			return
		}
		from := time.Unix(int64(seconds), 0)
		until, now := from.Add(72*time.Hour), count(s.At(from))
		var first time.Time
		for change := range s.Plan(from, until) {
			if at := s.At(change.From); at != change.Decision {
				t.Fatalf("at %v the plan has %+v, and At %+v", change.From, change.Decision, at)
			}
			if first.IsZero() && count(change.Decision) != now {
				first = change.From
			}
		}
		next, found := s.NextChange(from)
		if !found || !next.From.Before(until) {
			next.From = time.Time{}
		}
		if !next.From.Equal(first) {
			t.Fatalf("the next change is at %v, and in the plan at %v", next.From, first)
		}
	})
}
