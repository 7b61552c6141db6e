package schedule_test

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"

	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
	"schedule.rs/tdset-controller/pkg/schedule"
)

// bruteForce evaluates a spec minute by minute, straight from the rules in
// docs/schedules.md. It shares no code with the package.
type bruteForce struct {
	start time.Time
	// clock is what the local clock shows in each minute, written as UTC.
	clock     []time.Time
	decisions []schedule.Decision
}

// margin keeps what began before the first minute away from those compared.
const margin = 3 * 24 * time.Hour

func evaluate(spec *schedulev1.TDSetSpec, from time.Time, length time.Duration) *bruteForce {
	zone, err := time.LoadLocation(spec.TimeZone)
	if err != nil {
		panic(err)
	}
	b := &bruteForce{start: from.Add(-margin)}
	fallback := schedule.Decision{Released: true, Rule: "none"}
	if spec.DefaultReplica != nil {
		fallback = schedule.Decision{Replicas: int32(*spec.DefaultReplica), Rule: "default"}
	}
	for t := b.start; t.Before(from.Add(length + margin)); t = t.Add(time.Minute) {
		_, offset := t.In(zone).Zone()
		b.clock = append(b.clock, t.Add(time.Duration(offset)*time.Second))
		b.decisions = append(b.decisions, fallback)
	}
	// Painted last to first, so that the first ends up on top.
	for _, w := range slices.Backward(spec.SchedulingConfig) {
		for _, midnight := range b.days() {
			if opensOn(w, midnight) {
				start, end := sinceMidnight(w.StartTime, 0), sinceMidnight(w.EndTime, 24*time.Hour)
				if end < start {
					end += 24 * time.Hour
				}
				b.paint(b.firstShowing(midnight.Add(start)), b.firstShowing(midnight.Add(end)), w.Name, w.Count)
			}
		}
	}
	return b
}

func (b *bruteForce) at(t time.Time) schedule.Decision {
	return b.decisions[t.Sub(b.start)/time.Minute]
}

func (b *bruteForce) days() (midnights []time.Time) {
	for day := b.clock[0].Truncate(24 * time.Hour); day.Before(b.clock[len(b.clock)-1]); day = day.AddDate(0, 0, 1) {
		midnights = append(midnights, day)
	}
	return midnights
}

// firstShowing returns the first minute in which the clock shows local or later.
func (b *bruteForce) firstShowing(local time.Time) int {
	// No zone is 15 hours ahead of UTC, so the search can skip what comes before.
	minute := max(0, int((local.Sub(b.start)-15*time.Hour)/time.Minute))
	for minute < len(b.clock) && b.clock[minute].Before(local) {
		minute++
	}
	return minute
}

func (b *bruteForce) paint(from, to int, rule string, count schedulev1.Count) {
	for minute := from; minute < min(to, len(b.decisions)); minute++ {
		b.decisions[minute] = schedule.Decision{Replicas: int32(*count.Replica), Rule: rule}
	}
}

func opensOn(w schedulev1.Window, day time.Time) bool {
	const twoWeeks = "sun mon tue wed thu fri sat sun mon tue wed thu fri sat"
	short := func(name string) string { return strings.ToLower(name[:3]) }
	weekday := slices.ContainsFunc(w.Days, func(text string) bool {
		ends := strings.Split(text, "-")
		rest := twoWeeks[strings.Index(twoWeeks, short(ends[0])):]
		return strings.Contains(rest[:strings.Index(rest, short(ends[len(ends)-1]))+3], short(day.Weekday().String()))
	})
	fromEnd := int32(-1)
	for next := day.AddDate(0, 0, 1); next.Month() == day.Month(); next = next.AddDate(0, 0, 1) {
		fromEnd--
	}
	dayOfMonth := slices.Contains(w.DaysOfMonth, int32(day.Day())) || slices.Contains(w.DaysOfMonth, fromEnd)
	return (len(w.Days) == 0 || weekday) && (len(w.DaysOfMonth) == 0 || dayOfMonth)
}

func sinceMidnight(value *intstr.IntOrString, absent time.Duration) time.Duration {
	if value == nil {
		return absent
	}
	var hours, minutes time.Duration
	_, _ = fmt.Sscanf(value.String(), "%d:%d", &hours, &minutes)
	return hours*time.Hour + minutes*time.Minute
}
