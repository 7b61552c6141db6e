package plugin

import (
	"fmt"
	"regexp"
	"strconv"
	"time"

	"schedule.rs/tdset-controller/pkg/schedule"
)

var leadingDays = regexp.MustCompile(`^(\d{1,5})d(.*)$`)

// parseLength reads Go's durations, and days as well.
func parseLength(text string) (time.Duration, error) {
	rest, days := text, 0
	if parts := leadingDays.FindStringSubmatch(text); parts != nil {
		days, _ = strconv.Atoi(parts[1])
		rest = "0h" + parts[2]
	}
	length, err := time.ParseDuration(rest)
	if length += time.Duration(days) * 24 * time.Hour; err != nil || length <= 0 {
		return 0, fmt.Errorf("--for is %q: write a length of time such as 90m, 2h or 7d", text)
	}
	return length, nil
}

// parseMoment reads an instant, or a local time in the schedule's zone. A time
// of day alone is the next such time after now.
func parseMoment(flag, text string, rules *schedule.Schedule, now time.Time) (time.Time, error) {
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return t, nil
	}
	for _, layout := range []string{time.DateOnly, "2006-01-02T15:04", "2006-01-02 15:04", "2006-01-02T15:04:05", time.DateTime} {
		if wall, err := time.Parse(layout, text); err == nil {
			return rules.Instant(wall), nil
		}
	}
	for _, layout := range []string{"15", "15:04", time.TimeOnly} {
		if clock, err := time.Parse(layout, text); err == nil {
			year, month, day := now.In(rules.Location()).Date()
			wall := time.Date(year, month, day, clock.Hour(), clock.Minute(), clock.Second(), 0, time.UTC)
			if !rules.Instant(wall).After(now) {
				wall = wall.AddDate(0, 0, 1)
			}
			return rules.Instant(wall), nil
		}
	}
	return time.Time{}, fmt.Errorf("%s is %q: write a 24-hour time such as 18:00, a local time such as 2027-12-24T18:00, or an instant such as 2027-12-24T18:00:00Z", flag, text)
}
