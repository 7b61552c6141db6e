package schedule_test

import (
	"flag"
	"fmt"
	"os"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"
	"pgregory.net/rapid"

	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
	"schedule.rs/tdset-controller/pkg/schedule"
)

// The seed is fixed so that a failure repeats. To explore, pass -rapid.seed and -rapid.checks.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "20270328", "rapid.checks": "300", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// oddDays are days on which clocks or calendars do something unusual.
var oddDays = []struct{ zone, day string }{
	{"UTC", "2028-02-29"},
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

func drawCount(t *rapid.T) schedulev1.Count {
	return schedulev1.Count{Replica: new(rapid.Int64Range(0, 4).Draw(t, "replica"))}
}

func drawSpec(t *rapid.T) (spec *schedulev1.TDSetSpec, from time.Time) {
	odd := rapid.SampledFrom(oddDays).Draw(t, "day")
	day, _ := time.Parse(time.DateOnly, odd.day)
	spec = &schedulev1.TDSetSpec{TimeZone: odd.zone, DefaultReplica: rapid.Ptr(rapid.Int64Range(0, 4), true).Draw(t, "default")}
	days := rapid.SampledFrom([]string{"Sun", "saturday", "MON", "Mon-Fri", "Fri-Mon", "Sun-Thu", "wed-Wednesday", "Thu-Wed"})
	daysOfMonth := rapid.SampledFrom([]int32{int32(day.Day()), 1, 29, 31, -1, -2, -4, -31})
	for i := range rapid.IntRange(0, 5).Draw(t, "windows") {
		w := schedulev1.Window{Name: fmt.Sprint("window", i), Count: drawCount(t), StartTime: drawClockTime(t, "start"), EndTime: drawClockTime(t, "end")}
		if rapid.Bool().Draw(t, "has days") {
			w.Days = rapid.SliceOfN(days, 1, 2).Draw(t, "days")
		}
		if rapid.IntRange(0, 3).Draw(t, "has days of the month") == 3 {
			w.DaysOfMonth = rapid.SliceOfN(daysOfMonth, 1, 3).Draw(t, "days of the month")
		}
		spec.SchedulingConfig = append(spec.SchedulingConfig, w)
	}
	return spec, day.Add(-compared / 2)
}

func TestAgreesWithBruteForce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spec, from := drawSpec(t)
		s, errs := schedule.Parse(spec)
		if errs != nil {
			t.Fatal(errs)
		}
		truth, end := evaluate(spec, from, compared), from.Add(compared)

		// Walking backwards keeps the true next change of each minute at hand.
		var nextCount, nextDecision time.Time
		for minute := end.Add(-time.Minute); !minute.Before(from); minute = minute.Add(-time.Minute) {
			want, following := truth.at(minute), truth.at(minute.Add(time.Minute))
			if following != want {
				nextDecision = minute.Add(time.Minute)
			}
			if count(following) != count(want) {
				nextCount = minute.Add(time.Minute)
			}
			if following == want && truth.at(minute.Add(-time.Minute)) == want && minute.Unix()/60%37 != 0 {
				continue
			}
			for _, now := range []time.Time{minute, minute.Add(time.Minute - time.Nanosecond)} {
				if got := s.At(now); got != want {
					t.Fatalf("At(%v) = %+v, want %+v", now, got, want)
				}
				got, found := s.NextChange(now)
				expectChange(t, truth, "NextChange", now, got, found && !got.From.After(end), nextCount)
				got, found = s.NextDecision(now, end)
				expectChange(t, truth, "NextDecision", now, got, found, nextDecision)
			}
		}
	})
}

func expectChange(t *rapid.T, truth *bruteForce, call string, now time.Time, got schedule.Change, found bool, want time.Time) {
	if found == want.IsZero() || found && (!got.From.Equal(want) || got.Decision != truth.at(want)) {
		t.Fatalf("%s(%v) = %+v, %t; want a change at %v", call, now, got, found, want)
	}
}
