package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// span is the same hours of some days in every week, or the time between two instants.
type span struct {
	// zone is set for a weekly span. The days count from Monday, and the times are minutes of a day.
	zone                          string
	firstDay, lastDay, start, end int
	// neverMatches is for one over midnight in py-kube-downscaler.
	neverMatches bool
	// from and until are zero where it has no limit.
	from, until time.Time
}

// spans is nil for a setting that is absent.
type spans []span

var always, never = spans{{}}, spans{}

// moment is an instant, and the minute of the week that the local clock shows.
type moment struct {
	instant time.Time
	minute  int
}

func (list spans) has(m moment) bool {
	return slices.ContainsFunc(list, func(s span) bool {
		if s.zone == "" {
			return !m.instant.Before(s.from) && (s.until.IsZero() || m.instant.Before(s.until))
		}
		// A span over midnight is the early and the late hours of each of its days, not a night that starts on each.
		at, isDay := m.minute%day, (m.minute/day-s.firstDay+7)%7 <= (s.lastDay-s.firstDay+7)%7
		return isDay && !s.neverMatches && (s.start <= at && at < s.end || s.end < s.start && (at >= s.start || at < s.end))
	})
}

// weeklySpan reads the parts of "Mon-Fri 08:00-20:00 Europe/Berlin".
func weeklySpan(days, start, end, zone string) (s span, _ error) {
	names := strings.Fields("mon tue wed thu fri sat sun")
	first, last, _ := strings.Cut(strings.ToLower(days), "-")
	s = span{zone: zone, firstDay: slices.Index(names, first), lastDay: slices.Index(names, last), start: minutesIn(start), end: minutesIn(end)}
	switch {
	case zone == "":
		return s, fmt.Errorf("%s-%s has no time zone, and the downscaler has no DEFAULT_TIMEZONE", start, end)
	case days == "":
		return s, fmt.Errorf("%s-%s has no days, and the downscaler has no DEFAULT_WEEKFRAME", start, end)
	case s.firstDay < 0 || s.lastDay < 0:
		return s, fmt.Errorf("%q is no range of days", days)
	}
	return s, nil
}

// minutesIn takes two digits, a colon and two digits.
func minutesIn(clock string) int {
	hours, _ := strconv.Atoi(clock[:2])
	minutes, _ := strconv.Atoi(clock[3:])
	return hours*60 + minutes
}

// between reads two instants, of which either may be "".
func between(from, until string) (spans, error) {
	var s span
	var fromErr, untilErr error
	if from != "" {
		s.from, fromErr = time.Parse(time.RFC3339, from)
	}
	if until != "" {
		s.until, untilErr = time.Parse(time.RFC3339, until)
	}
	return spans{s}, cmp.Or(fromErr, untilErr)
}

// either leaves a workload as it is unless exactly one of the two holds.
func either(up, down bool, asleep level) level {
	switch {
	case up == down:
		return unchanged
	case up:
		return awake
	}
	return asleep
}
