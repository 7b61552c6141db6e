package importer

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"

	"schedule.rs/tdset-controller/internal/validation"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// level is what a tool does to a workload: it gives it this many replicas, or does one of these two.
type level int32

const (
	awake     level = -1
	unchanged level = -2
)

func (l level) count() schedulev1.Count {
	if l == awake {
		return schedulev1.Count{Release: true}
	}
	return schedulev1.Count{Replica: new(int64(l))}
}

// These count minutes.
const (
	day      = 24 * 60
	week     = 7 * day
	month    = 31 * day
	february = 28 * day
)

// timetable has a level for each minute of a week from Monday, or of a month.
type timetable []level

func newTimetable(length int, at func(minute int) level) timetable {
	t := make(timetable, length)
	for minute := range t {
		t[minute] = at(minute)
	}
	return t
}

// weekdayOf returns the day of the week of a minute in a week's timetable.
func weekdayOf(minute int) time.Weekday { return time.Weekday((minute/day + 1) % 7) }

// minuteOf is the reverse, by the clock of t's zone.
func minuteOf(t time.Time) int { return (int(t.Weekday())+6)%7*day + t.Hour()*60 + t.Minute() }

// filled replaces each unchanged by the level before it. The end of the table comes before its start.
func (t timetable) filled() timetable {
	filled := slices.Clone(t)
	for i := 1; i < 2*len(t); i++ {
		if filled[i%len(t)] == unchanged {
			filled[i%len(t)] = filled[(i-1)%len(t)]
		}
	}
	return filled
}

func (t timetable) levels() []level { return slices.Compact(slices.Sorted(slices.Values(t))) }

// spec says a timetable in as few windows as it can. If it is a tie, the windows are the times awake.
func (t timetable) spec(zone string) (best schedulev1.TDSetSpec) {
	for i, byDefault := range t.levels() {
		spec := withoutGaps(schedulev1.TDSetSpec{SchedulingConfig: t.windows(byDefault), DefaultReplica: byDefault.count().Replica})
		if i == 0 || len(spec.SchedulingConfig) <= len(best.SchedulingConfig) {
			best = spec
		}
	}
	if best.SchedulingConfig != nil {
		best.TimeZone = zone
	}
	return best
}

// withoutGaps adds a last window that is always open, if validate would otherwise take a short gap for a slip.
func withoutGaps(spec schedulev1.TDSetSpec) schedulev1.TDSetSpec {
	if validation.Gaps(&spec) != nil {
		spec.SchedulingConfig = append(spec.SchedulingConfig, schedulev1.Window{Count: schedulev1.Count{Replica: spec.DefaultReplica, Release: spec.DefaultReplica == nil}})
	}
	return spec
}

// stretch is a part of one day that has one level. If end is below start, it is on the next day.
type stretch struct {
	start, end int
	level      level
}

// windows covers every minute that has another level than byDefault.
func (t timetable) windows(byDefault level) []schedulev1.Window {
	days := make([][]stretch, len(t)/day)
	for minute, l := range t {
		today, at := &days[minute/day], minute%day
		switch {
		case l == byDefault:
		case at > 0 && t[minute-1] == l:
			(*today)[len(*today)-1].end++
		default:
			*today = append(*today, stretch{start: at, end: at + 1, level: l})
		}
	}
	plain := asWindows(days)
	// Months differ in length, so it is not known which day follows the 28th.
	if len(t) == week {
		if joined := asWindows(joinNights(days)); len(joined) <= len(plain) {
			return joined
		}
	}
	return plain
}

// joinNights makes one stretch of an evening and the next morning.
func joinNights(days [][]stretch) [][]stretch {
	for i, today := range days {
		tomorrow := &days[(i+1)%len(days)]
		if len(today) == 0 || len(*tomorrow) == 0 {
			continue
		}
		evening, morning := &today[len(today)-1], (*tomorrow)[0]
		if evening.end == day && morning.start == 0 && morning.level == evening.level && morning.end < evening.start {
			evening.end, *tomorrow = morning.end, (*tomorrow)[1:]
		}
	}
	return days
}

// asWindows makes one window of all the stretches that differ only in their day.
func asWindows(days [][]stretch) (windows []schedulev1.Window) {
	var distinct []stretch
	daysOf := map[stretch][]int{}
	for i, stretches := range days {
		for _, s := range stretches {
			if daysOf[s] == nil {
				distinct = append(distinct, s)
			}
			daysOf[s] = append(daysOf[s], i)
		}
	}
	slices.SortStableFunc(distinct, func(a, b stretch) int { return cmp.Compare(daysOf[a][0], daysOf[b][0]) })
	for _, s := range distinct {
		w := schedulev1.Window{Count: s.level.count()}
		if s.end-s.start != day {
			w.StartTime, w.EndTime = clockTime(s.start), clockTime(s.end)
		}
		switch {
		case len(daysOf[s]) == len(days):
		case len(days) == week/day:
			w.Days = dayRanges(daysOf[s])
		default:
			for _, i := range daysOf[s] {
				w.DaysOfMonth = append(w.DaysOfMonth, int32(i+1))
			}
		}
		windows = append(windows, w)
	}
	return windows
}

func clockTime(minute int) *intstr.IntOrString {
	if minute%60 == 0 {
		return new(intstr.FromInt(minute / 60))
	}
	return new(intstr.FromString(fmt.Sprintf("%02d:%02d", minute/60, minute%60)))
}

// dayRanges gives Mon-Fri for 0 to 4. A range may wrap, so days must lack at least one.
func dayRanges(days []int) (ranges []string) {
	name := func(i int) string { return weekdayOf(i * day).String()[:3] }
	for _, first := range days {
		if slices.Contains(days, (first+6)%7) {
			continue
		}
		last := first
		for slices.Contains(days, (last+1)%7) {
			last++
		}
		if text := name(first); last == first {
			ranges = append(ranges, text)
		} else {
			ranges = append(ranges, text+"-"+name(last))
		}
	}
	return ranges
}
