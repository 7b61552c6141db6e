package importer

import (
	"fmt"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

// cronLine is five fields, read by the library that kube-green and KEDA use. Each field is a set of bits.
type cronLine struct{ cron.SpecSchedule }

// star is the bit that the library sets in a field that is written as *.
const star = 1 << 63

func parseCron(text string) (cronLine, error) {
	// The library would take this for a zone, and can panic on it.
	if strings.Contains(text, "=") {
		return cronLine{}, fmt.Errorf("%q is no cron line of five fields", text)
	}
	parsed, err := cron.NewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow).Parse(text)
	if err != nil {
		return cronLine{}, fmt.Errorf("the cron line %q: %w", text, err)
	}
	return cronLine{*parsed.(*cron.SpecSchedule)}, nil
}

// fires reports whether the line matches a minute of a timetable of this length.
func (c cronLine) fires(minute, length int) bool {
	isDay := c.Dow&(1<<weekdayOf(minute)) != 0
	if length == month {
		isDay = c.Dom&(1<<(minute/day+1)) != 0
	}
	return isDay && c.Hour&(1<<(minute%day/60)) != 0 && c.Minute&(1<<(minute%60)) != 0
}

// firesAt is fires for a reading of the clock. One of the two fields for days must be *.
func (c cronLine) firesAt(local time.Time) bool {
	minute := minuteOf(local)
	return c.fires(minute, week) && c.fires((local.Day()-1)*day+minute%day, month)
}
