package schedule_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"pgregory.net/rapid"

	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
	"schedule.rs/tdset-controller/pkg/schedule"
)

// The seed is fixed so that a failure repeats. To explore, pass -rapid.seed and -rapid.checks.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "20270328", "rapid.checks": "200", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// oddDays are days on which clocks or calendars do something unusual.
var oddDays = []struct{ zone, day string }{
	{"UTC", "2028-02-29"}, {"UTC", "2027-02-28"},
	{"Asia/Kathmandu", "2027-12-31"}, // 5:45 ahead
	{"Europe/Berlin", "2027-03-28"}, {"Europe/Berlin", "2027-10-31"},
	{"Europe/Dublin", "2040-12-31"}, {"Europe/Dublin", "2027-10-31"}, // negative summer time
	{"America/Santiago", "2027-09-05"}, {"America/Santiago", "2027-04-04"}, // at midnight
	{"America/Havana", "2027-11-07"},                                             // midnight comes twice
	{"America/St_Johns", "2006-10-29"},                                           // back into the day before
	{"Australia/Lord_Howe", "2027-10-03"}, {"Australia/Lord_Howe", "2027-04-04"}, // half an hour
	{"Antarctica/Troll", "2027-03-28"}, {"Antarctica/Troll", "2027-10-31"}, // two hours
	{"Pacific/Chatham", "2027-09-26"},
	{"Pacific/Apia", "2011-12-30"},      // a day that was skipped
	{"Pacific/Kwajalein", "1969-09-30"}, // 23 hours again
}

const compared = 4 * 24 * time.Hour

func drawClockTime(t *rapid.T, label string) *intstr.IntOrString {
	// Clocks change in the small hours.
	hour := rapid.OneOf(rapid.IntRange(0, 3), rapid.IntRange(0, 23)).Draw(t, label+" hour")
	minute := rapid.SampledFrom([]int{0, 1, 15, 30, 45, 59}).Draw(t, label+" minute")
	return rapid.SampledFrom([]*intstr.IntOrString{
		new(intstr.FromString(fmt.Sprintf("%02d:%02d", hour, minute))),
		new(intstr.FromString(fmt.Sprintf("%d:%02d", hour, minute))),
		new(intstr.FromInt(hour)),
		nil,
	}).Draw(t, label)
}

const highestCount = 5

func drawCount(t *rapid.T, mayRelease bool) schedulev1.Count {
	replicas := rapid.Int64Range(0, highestCount).Draw(t, "replica")
	switch kind := rapid.IntRange(0, 7).Draw(t, "kind of count"); {
	case kind == 7 && mayRelease:
		return schedulev1.Count{MinReplica: new(replicas + 1), MaxReplica: rapid.Ptr(rapid.Just(replicas+2), true).Draw(t, "maxReplica")}
	case kind >= 5 && mayRelease:
		return schedulev1.Count{Percent: new(rapid.SampledFrom([]int32{1, 33, 50, 100, 150, 1000}).Draw(t, "percent"))}
	case kind == 4 && mayRelease:
		return schedulev1.Count{Release: true}
	case kind == 3:
		return schedulev1.Count{Replica: &replicas, MaxReplica: new(replicas + 1)}
	}
	return schedulev1.Count{Replica: &replicas}
}

func drawTimeNear(t *rapid.T, day time.Time) time.Time {
	return day.Add(15 * time.Minute * time.Duration(rapid.IntRange(-200, 200).Draw(t, "quarter hours")))
}

func drawDates(t *rapid.T, day time.Time) schedulev1.Dates {
	layout := rapid.SampledFrom([]string{time.DateOnly, "01-02", "2006-01-02T15:04", time.DateTime, time.RFC3339}).Draw(t, "form")
	from := drawTimeNear(t, day).In(time.FixedZone("", 3600*rapid.IntRange(0, 1).Draw(t, "offset")))
	to := from.Add(10 * time.Minute * time.Duration(rapid.IntRange(1, 200).Draw(t, "length")))
	if layout == "01-02" && rapid.Bool().Draw(t, "nearly all year") {
		from, to = to, from
	}
	return schedulev1.Dates{From: schedulev1.Date(from.Format(layout)), To: schedulev1.Date(to.Format(layout))}
}

// drawSpec leaves leadTime out of a spec with relative counts, unless leadsAnyRule is set.
func drawSpec(t *rapid.T, leadsAnyRule bool) (spec *schedulev1.TDSetSpec, calendars map[string][]schedulev1.Dates, from time.Time) {
	odd := rapid.SampledFrom(oddDays).Draw(t, "day")
	day, _ := time.Parse(time.DateOnly, odd.day)
	spec = &schedulev1.TDSetSpec{TimeZone: odd.zone, DefaultReplica: rapid.Ptr(rapid.Int64Range(0, 4), true).Draw(t, "default")}
	if rapid.Bool().Draw(t, "has a selector") {
		spec.Selector = &metav1.LabelSelector{}
	}
	if leadsAnyRule {
		spec.LeadTime = rapid.SampledFrom([]string{"1m", "45m", "3h"}).Draw(t, "lead")
	} else if spec.DefaultReplica != nil {
		spec.LeadTime = rapid.SampledFrom([]string{"", "1m", "45m", "1h30m"}).Draw(t, "lead")
		if rapid.Bool().Draw(t, "has a ramp") {
			spec.Ramp = &schedulev1.Ramp{Step: rapid.Int32Range(1, 3).Draw(t, "step"), Every: rapid.SampledFrom([]string{"1m", "7m", "15m"}).Draw(t, "every")}
		}
	}
	mayRelease := leadsAnyRule || spec.LeadTime == "" && spec.Ramp == nil
	days := rapid.SampledFrom([]string{"Sun", "saturday", "MON", "Mon-Fri", "Fri-Mon", "Sun-Thu", "wed-Wednesday", "Thu-Wed"})
	daysOfMonth := rapid.SampledFrom([]int32{int32(day.Day()), 1, 29, 31, -1, -2, -4, -31})
	for i := range rapid.IntRange(0, 5).Draw(t, "windows") {
		w := schedulev1.Window{Name: fmt.Sprint("window", i), Count: drawCount(t, mayRelease), StartTime: drawClockTime(t, "start"), EndTime: drawClockTime(t, "end")}
		if rapid.Bool().Draw(t, "has days") {
			w.Days = rapid.SliceOfN(days, 1, 2).Draw(t, "days")
		}
		if rapid.IntRange(0, 3).Draw(t, "has days of the month") == 3 {
			w.DaysOfMonth = rapid.SliceOfN(daysOfMonth, 1, 3).Draw(t, "days of the month")
		}
		spec.SchedulingConfig = append(spec.SchedulingConfig, w)
	}
	calendars = map[string][]schedulev1.Dates{"holidays": {drawDates(t, day), drawDates(t, day), drawDates(t, day)}, "leap": {{From: "02-29"}}}
	for i := range rapid.IntRange(0, 3).Draw(t, "exceptions") {
		e := schedulev1.Exception{Count: drawCount(t, mayRelease), Calendar: rapid.SampledFrom([]string{"", "holidays", "", "leap", "missing"}).Draw(t, "calendar")}
		if e.Calendar == "" {
			e.Dates = drawDates(t, day)
		}
		e.Name = fmt.Sprint("exception", i)
		spec.Exceptions = append(spec.Exceptions, e)
	}
	if rapid.IntRange(0, 3).Draw(t, "has an override") == 3 {
		spec.Override = &schedulev1.Override{Until: drawTimeNear(t, day).Format(time.RFC3339), Count: drawCount(t, true)}
	}
	spec.Suspend = rapid.Bool().Draw(t, "suspend")
	return spec, calendars, day.Add(-compared / 2)
}

// unnamed hides which rule a lead or ramp is for, which the brute force does not say.
func unnamed(d schedule.Decision) schedule.Decision {
	if strings.HasSuffix(d.Rule, " (lead)") || strings.HasSuffix(d.Rule, " (ramp)") {
		d.Rule = shaped
	}
	return d
}

// countOf leaves out what is no change of count. 100 percent is the own size.
func countOf(d schedule.Decision) schedule.Decision {
	if d.Rule, d.MaxReplicas, d.Suspended = "", 0, false; d.Percent == 100 {
		d.Percent = 0
	}
	return d
}

func TestAgreesWithBruteForce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spec, calendars, from := drawSpec(t, false)
		s, errs := schedule.Parse(spec, parseCalendars(t, calendars))
		if errs != nil {
			t.Fatal(errs)
		}
		truth, end := evaluate(spec, calendars, from, compared), from.Add(compared)
		plan := slices.Collect(s.Plan(from, end))

		// Walking backwards keeps the true next change of each minute at hand.
		var next time.Time
		for minute := end.Add(-time.Minute); !minute.Before(from); minute = minute.Add(-time.Minute) {
			want, following := truth.at(minute), truth.at(minute.Add(time.Minute))
			if countOf(following) != countOf(want) {
				next = minute.Add(time.Minute)
			}
			if plan[len(plan)-1].From.After(minute) {
				plan = plan[:len(plan)-1]
			}
			if got := plan[len(plan)-1]; unnamed(got.Decision) != want {
				t.Fatalf("the plan has %+v at %v, want %+v", got, minute, want)
			}
			if following == want && truth.at(minute.Add(-time.Minute)) == want && minute.Unix()/60%997 != 0 {
				continue
			}
			for _, now := range []time.Time{minute, minute.Add(time.Minute - time.Nanosecond)} {
				if got := s.At(now); unnamed(got) != want {
					t.Fatalf("At(%v) = %+v, want %+v", now, got, want)
				}
				got, found := s.NextChange(now)
				if found = found && !got.From.After(end); found == next.IsZero() || found && (!got.From.Equal(next) || unnamed(got.Decision) != truth.at(next)) {
					t.Fatalf("NextChange(%v) = %+v, want a change at %v", now, got, next)
				}
			}
		}
	})
}

// With relative counts, which rule is the largest depends on the own size. So this compares sizes.
func TestALeadGivesEachOwnSizeItsLargestSize(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spec, calendars, from := drawSpec(t, true)
		s, errs := schedule.Parse(spec, parseCalendars(t, calendars))
		if errs != nil {
			t.Fatal(errs)
		}
		truth, end := evaluate(spec, calendars, from, compared), from.Add(compared)
		plan := slices.Collect(s.Plan(from, end))

		var next time.Time
		for i, change := range slices.Backward(plan) {
			until := end
			if i+1 < len(plan) {
				if until = plan[i+1].From; countOf(plan[i+1].Decision) != countOf(change.Decision) {
					next = until
				}
			}
			for minute := change.From; minute.Before(until); minute = minute.Add(time.Minute) {
				for n, want := range truth.sizes[minute.Sub(truth.start)/time.Minute] {
					if got := change.Size(ownSizes[n], spec.Selector != nil); got != want {
						t.Fatalf("at %v, %+v gives an own size of %d the size %d, want %d", minute, change, ownSizes[n], got, want)
					}
				}
			}
			for _, now := range []time.Time{change.From, until.Add(-time.Nanosecond)} {
				if got := s.At(now); unnamed(got) != unnamed(change.Decision) {
					t.Fatalf("At(%v) = %+v, and the plan has %+v", now, got, change)
				}
				got, found := s.NextChange(now)
				if found = found && got.From.Before(end); found == next.IsZero() || found && !got.From.Equal(next) {
					t.Fatalf("NextChange(%v) = %+v, want a change at %v", now, got, next)
				}
			}
		}
	})
}
