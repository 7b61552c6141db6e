// Package timeline draws what a schedule will do, for a terminal and as SVG.
package timeline

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"schedule.rs/tdset-controller/pkg/schedule"
)

// maxSegments keeps a fine ramp over years from filling the memory.
const maxSegments = 1_000_000

// Timeline is a schedule's changes of count over a stretch of time.
type Timeline struct {
	Title string
	// Segments is never empty. Each lasts until the next, and the last until Until.
	Segments []schedule.Change
	Until    time.Time
	// With OwnSize, the pictures show the sizes of a workload that has it. IsCap says that counts are a selector's.
	OwnSize *int32
	IsCap   bool
	// Notes go beneath the picture.
	Notes []string
	rules *schedule.Schedule
}

// New works out a Timeline.
func New(title string, rules *schedule.Schedule, from, until time.Time) (*Timeline, error) {
	t := &Timeline{Title: title, Until: until, rules: rules}
	var last schedule.Decision
	for change := range rules.Plan(from, until) {
		if last.Rule = change.Rule; t.Segments == nil || change.Decision != last {
			t.Segments, last = append(t.Segments, change), change.Decision
		}
		if len(t.Segments) > maxSegments {
			return nil, fmt.Errorf("%s changes over %d times: plan a shorter time", title, maxSegments)
		}
	}
	return t, nil
}

func (t *Timeline) local(instant time.Time) time.Time { return instant.In(t.rules.Location()) }

func (t *Timeline) end(segment int) time.Time {
	if segment+1 < len(t.Segments) {
		return t.Segments[segment+1].From
	}
	return t.Until
}

// size returns the number that a picture shows for a decision, if it has one.
func (t *Timeline) size(d schedule.Decision) (n int32, known bool) {
	if t.OwnSize != nil {
		return d.Size(*t.OwnSize, t.IsCap), true
	}
	return d.Replicas, !d.Released
}

func (t *Timeline) peak() (peak int32) {
	for _, s := range t.Segments {
		n, _ := t.size(s.Decision)
		peak = max(peak, n)
	}
	return peak
}

// row is one local day.
type row struct {
	// midnight is the day's 00:00 on the local clock, written as UTC.
	midnight time.Time
	pieces   []piece
}

// piece is the part of a segment that falls on one day, by the local clock.
type piece struct {
	from, to time.Duration
	schedule.Change
}

func (t *Timeline) rows() (rows []row) {
	for i, segment := range t.Segments {
		from, to := t.wall(segment.From), t.wall(t.end(i))
		for midnight := from.Truncate(24 * time.Hour); midnight.Before(to); midnight = midnight.AddDate(0, 0, 1) {
			if rows == nil || midnight.After(rows[len(rows)-1].midnight) {
				rows = append(rows, row{midnight: midnight})
			}
			// A segment within a repeated hour can end before it starts.
			if last := &rows[len(rows)-1]; last.midnight.Equal(midnight) && from.Before(to) {
				last.pieces = append(last.pieces, piece{max(0, from.Sub(midnight)), min(24*time.Hour, to.Sub(midnight)), segment})
			}
		}
	}
	return rows
}

func (t *Timeline) wall(instant time.Time) time.Time {
	_, offset := t.local(instant).Zone()
	return instant.UTC().Add(time.Duration(offset) * time.Second)
}

// Usage compares the replica-hours with running at the peak throughout.
func (t *Timeline) Usage() string {
	var used, counted, released, relative float64
	for i, s := range t.Segments {
		hours := t.end(i).Sub(s.From).Hours()
		switch n, known := t.size(s.Decision); {
		case known:
			used, counted = used+hours*float64(n), counted+hours
		case isRelative(s.Decision):
			relative += hours
		default:
			released += hours
		}
	}
	atPeak := counted * float64(t.peak())
	if all := counted + released + relative; atPeak == 0 && counted > 0 && counted < all {
		return fmt.Sprintf("At zero for %s of %s hours. With --own-size, the replica-hours are counted.", tenths(counted), tenths(all))
	}
	text := fmt.Sprintf("%s replica-hours, against %s at the peak of %d throughout", tenths(used), tenths(atPeak), t.peak())
	if atPeak > 0 {
		text += fmt.Sprintf(": %.0f%% less", 100*(1-used/atPeak))
	}
	if relative > 0 {
		text += fmt.Sprintf(". Not counted without --own-size: %s hours", tenths(released+relative))
	} else if released > 0 {
		text += fmt.Sprintf(". Not counted: %s hours at its own size", tenths(released))
	}
	return text + "."
}

func tenths(n float64) string { return strings.TrimSuffix(fmt.Sprintf("%.1f", n), ".0") }

// label is Count, led by the size if that is known and is something else.
func (t *Timeline) label(d schedule.Decision) string {
	if n, _ := t.size(d); t.OwnSize != nil && (d.Released || n != d.Replicas) {
		return fmt.Sprintf("%d (%s)", n, Count(d))
	}
	return Count(d)
}

// Count says what a decision asks for.
func Count(d schedule.Decision) string {
	switch {
	case d.Released && d.MaxReplicas > 0:
		return fmt.Sprintf("%s, up to %d", Relative(d, "own size"), d.MaxReplicas)
	case d.Released:
		return Relative(d, "own size")
	case d.MaxReplicas > 0:
		return fmt.Sprintf("%d to %d", d.Replicas, d.MaxReplicas)
	}
	return fmt.Sprint(d.Replicas)
}

// isRelative is false for a count, and for the own size itself.
func isRelative(d schedule.Decision) bool { return d.Percent > 0 || d.MinReplicas > 0 || d.AtLeast > 0 }

// Relative puts a decision with no count into words, as in "50% of its own size, but at least 2".
func Relative(d schedule.Decision, ownSize string) string {
	if d.Percent > 0 {
		ownSize = fmt.Sprintf("%d%% of %s", d.Percent, ownSize)
	}
	if least := max(d.MinReplicas, d.AtLeast); least > 0 {
		ownSize += fmt.Sprint(", but at least ", least)
	}
	return ownSize
}

// Moment formats an instant in its own zone.
func Moment(t time.Time) string {
	if t.Second() != 0 {
		return t.Format("Mon 2006-01-02 15:04:05 MST")
	}
	return t.Format("Mon 2006-01-02 15:04 MST")
}

// Duration gives "5m" where Go gives "5m0s".
func Duration(d time.Duration) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
}

// Printable spells out the characters that could steer a terminal, reorder text
// or break an XML file.
func Printable(text string) string {
	var safe strings.Builder
	for _, r := range text {
		// Emoji and some scripts need the two joiners.
		if unicode.IsGraphic(r) || r == '\u200c' || r == '\u200d' {
			safe.WriteRune(r)
		} else {
			safe.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return safe.String()
}

// Plural gives "1 pod" and "2 pods".
func Plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
