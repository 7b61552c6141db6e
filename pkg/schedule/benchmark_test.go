package schedule_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
	"schedule.rs/tdset-controller/pkg/schedule"
)

const fiveWindows = `timeZone: Europe/Berlin, defaultReplica: 3, schedulingConfig: [{startTime: 9, endTime: 17, replica: 5},
	{startTime: 17, endTime: 19, replica: 3}, {startTime: 19, endTime: 0, replica: 2}, {startTime: 1, endTime: 7, replica: 2}, {startTime: 7, endTime: 9, replica: 3}]`

func manyWindows(counts int) (list string) {
	for i := range 200 {
		list += fmt.Sprintf(`{startTime: "%d:%02d", endTime: "%d:%02d", replica: %d},`, 7*i/60, 7*i%60, 7*(i+1)/60, 7*(i+1)%60, i%counts)
	}
	return list
}

// atTheLimits has 200 windows, and 200 exceptions with a Calendar of 2,000 dates each.
func atTheLimits(b *testing.B, counts int, extra string) *schedule.Schedule {
	var exceptions strings.Builder
	dates := map[string][]schedulev1.Dates{}
	start := instant(b, "2027-01-01T00:00:00Z")
	for i := range 200 {
		opens := start.Add(time.Duration(7*i) * time.Minute)
		fmt.Fprintf(&exceptions, "{calendar: c%d, replica: %d},", i, i%counts)
		for n := range 2000 {
			from, name := opens.AddDate(0, 0, 7*n+i%7), fmt.Sprint("c", i)
			dates[name] = append(dates[name], schedulev1.Dates{From: schedulev1.Date(from.Format(time.DateTime)), To: schedulev1.Date(from.Add(time.Hour).Format(time.DateTime))})
		}
	}
	spec := fmt.Sprintf("{timeZone: Europe/Berlin, defaultReplica: 0, schedulingConfig: [%s], exceptions: [%s], %s}", manyWindows(counts), &exceptions, extra)
	s, errs := schedule.Parse(specOf(b, spec), parseCalendars(b, dates))
	if errs != nil {
		b.Fatal(errs)
	}
	return s
}

func BenchmarkCountAndNextChange(b *testing.B) {
	now := instant(b, "2027-06-01T10:00:00Z")
	for name, s := range map[string]*schedule.Schedule{
		"five windows":                parse(b, "{"+fiveWindows+"}"),
		"limits":                      atTheLimits(b, 50, ""),
		"limits, never changing":      atTheLimits(b, 1, ""),
		"limits, lead and ramp":       atTheLimits(b, 50, "leadTime: 5m, ramp: {step: 2, every: 1m}"),
		"limits, a lead hides it all": atTheLimits(b, 50, "leadTime: 24h"),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				s.At(now)
				s.NextChange(now)
			}
		})
	}
}

func BenchmarkPlanAYear(b *testing.B) {
	from := instant(b, "2027-01-01T00:00:00Z")
	for name, s := range map[string]*schedule.Schedule{
		"five windows":                parse(b, "{"+fiveWindows+"}"),
		"five windows, lead and ramp": parse(b, "{leadTime: 5m, ramp: {step: 1, every: 1m}, "+fiveWindows+"}"),
		"limits":                      atTheLimits(b, 50, ""),
		"200 windows":                 parse(b, "{timeZone: Europe/Berlin, defaultReplica: 0, schedulingConfig: ["+manyWindows(50)+"]}"),
	} {
		b.Run(name, func(b *testing.B) {
			changes := 0
			for b.Loop() {
				for range s.Plan(from, from.AddDate(1, 0, 0)) {
					changes++
				}
			}
			b.ReportMetric(float64(changes/b.N), "changes")
		})
	}
}

// Every count differs, and a ramp takes up to a day in steps of ten seconds.
func BenchmarkPlanAWeekAtTheLimits(b *testing.B) {
	from := instant(b, "2027-06-01T00:00:00Z")
	for name, count := range map[string]func(i int) int{
		"rising":  func(i int) int { return i * 40 },
		"falling": func(i int) int { return 8000 - i*40 },
		"mixed":   func(i int) int { return i * 7919 % 8000 },
		"spike":   func(i int) int { return 4000 + i%2 + i/199*4000 },
	} {
		for _, lead := range []string{"5m", "12h"} {
			var windows, exceptions strings.Builder
			for i := range 200 {
				fmt.Fprintf(&windows, `{startTime: "%d:%02d", endTime: "%d:%02d", replica: %d},`, 7*i/60, 7*i%60, (7*i+4)/60, (7*i+4)%60, count(i))
				opens := from.Add(time.Duration(50*i) * time.Minute)
				fmt.Fprintf(&exceptions, "{from: %q, to: %q, replica: %d},", opens.Format(time.DateTime), opens.Add(time.Minute).Format(time.DateTime), count(i)/2)
			}
			s := parse(b, fmt.Sprintf("{timeZone: Europe/Berlin, defaultReplica: 0, leadTime: %s, ramp: {step: 1, every: 10s}, schedulingConfig: [%s], exceptions: [%s]}", lead, &windows, &exceptions))
			b.Run(name+", lead "+lead, func(b *testing.B) {
				changes := 0
				for b.Loop() {
					for range s.Plan(from, from.AddDate(0, 0, 7)) {
						changes++
					}
				}
				b.ReportMetric(float64(changes/b.N), "changes")
			})
		}
	}
}
