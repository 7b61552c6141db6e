package schedule

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"schedule.rs/tdset-controller/internal/validation/suggest"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// parser collects errors, so that a user hears of all of them at once.
type parser struct{ errs field.ErrorList }

func (p *parser) invalid(path *field.Path, value any, cure string) {
	p.errs = append(p.errs, field.Invalid(path, value, cure))
}

func (p *parser) replicas(path *field.Path, n int64) int32 {
	if n < 0 || n > maxReplicas {
		p.invalid(path, n, fmt.Sprintf("write a count from 0 to %d", maxReplicas))
		return 0
	}
	return int32(n)
}

func (p *parser) count(path *field.Path, count schedulev1.Count, rule string) Decision {
	d := Decision{Released: count.Replica == nil, Rule: rule}
	var given []string
	if count.Replica != nil {
		d.Replicas, given = p.replicas(path.Child("replica"), *count.Replica), append(given, "replica")
	}
	if count.Release {
		given = append(given, "release")
	}
	if count.Percent != nil {
		if d.Percent, given = *count.Percent, append(given, "percent"); d.Percent < 1 || d.Percent > maxPercent {
			p.invalid(path.Child("percent"), d.Percent, fmt.Sprintf("write 1 to %d, or replica: 0 for none", maxPercent))
		}
	}
	if count.MinReplica != nil {
		if d.MinReplicas, given = p.replicas(path.Child("minReplica"), *count.MinReplica), append(given, "minReplica"); *count.MinReplica == 0 {
			p.invalid(path.Child("minReplica"), 0, "write 1 or more, or release: true")
		}
	}
	switch least := cmp.Or(count.Replica, count.MinReplica); {
	case given == nil:
		p.errs = append(p.errs, field.Required(path.Child("replica"), "say how many pods run, as in replica: 3"))
	case len(given) > 1:
		p.invalid(path.Child(given[1]), field.OmitValueType{}, fmt.Sprintf("write either %s or %s", given[0], given[1]))
	case count.MaxReplica == nil:
	case least == nil:
		p.invalid(path.Child(given[0]), field.OmitValueType{}, "write either replica or "+given[0]+": maxReplica goes with replica and minReplica only")
	default:
		if d.MaxReplicas = p.replicas(path.Child("maxReplica"), *count.MaxReplica); *count.MaxReplica < *least {
			p.invalid(path.Child("maxReplica"), *count.MaxReplica, "write a count no lower than "+given[0])
		}
	}
	return d
}

func (p *parser) override(path *field.Path, spec *schedulev1.Override) (decision Decision, until int64) {
	if spec == nil {
		return Decision{}, -forever
	}
	t, err := time.Parse(time.RFC3339, spec.Until)
	if err != nil {
		p.invalid(path.Child("until"), spec.Until, "write an instant with its zone, such as 2027-11-26T18:00:00Z")
	}
	return p.count(path, spec.Count, "override"), ceilSeconds(t)
}

func ceilSeconds(t time.Time) int64 { return t.Add(time.Second - 1).Unix() }

func (p *parser) duration(path *field.Path, text string, least time.Duration) int64 {
	d, err := time.ParseDuration(text)
	if err != nil || d < least || d > 24*time.Hour || d%time.Second != 0 {
		p.invalid(path, text, fmt.Sprintf("write whole seconds, minutes or hours from %v to 24h, such as 5m", least))
		return int64(least / time.Second)
	}
	return int64(d / time.Second)
}

func (p *parser) window(path *field.Path, spec schedulev1.Window) window {
	w := window{end: day, daysOfMonth: spec.DaysOfMonth}
	if spec.StartTime != nil {
		w.start = p.clockTime(path.Child("startTime"), *spec.StartTime, day-minute)
	}
	if spec.EndTime != nil {
		w.end = p.clockTime(path.Child("endTime"), *spec.EndTime, day)
	}
	if w.end < w.start {
		w.end += day
	}
	for i, days := range spec.Days {
		w.weekdays = append(w.weekdays, p.weekdays(path.Child("days").Index(i), days)...)
	}
	for i, n := range spec.DaysOfMonth {
		if n == 0 || n < -31 || n > 31 {
			p.invalid(path.Child("daysOfMonth").Index(i), n, "write 1 to 31, or -1 (the last day of the month) to -31")
		}
	}
	w.decision = p.count(path, spec.Count, cmp.Or(spec.Name, describe(spec, w)))
	return w
}

var clockTime = regexp.MustCompile(`^([0-9]{1,2})(?::([0-5][0-9]))?$`)

func (p *parser) clockTime(path *field.Path, value intstr.IntOrString, latest int64) int64 {
	if parts := clockTime.FindStringSubmatch(value.String()); parts != nil {
		hours, _ := strconv.Atoi(parts[1])
		minutes, _ := strconv.Atoi(cmp.Or(parts[2], "0"))
		if seconds := int64(hours*hour + minutes*minute); seconds <= latest {
			return seconds
		}
	}
	p.invalid(path, value.String(), fmt.Sprintf(`write an hour from 0 to %d, or a 24-hour time such as "08:30"`, latest/hour))
	return 0
}

func (p *parser) weekdays(path *field.Path, text string) []time.Weekday {
	from, to, isRange := strings.Cut(text, "-")
	if !isRange {
		to = from
	}
	first, firstKnown := weekdayNamed(from)
	last, lastKnown := weekdayNamed(to)
	if !firstKnown || !lastKnown {
		p.invalid(path, text, "write a day such as Mon or Monday, or a range such as Mon-Fri"+suggest.Days(text))
		return nil
	}
	days := []time.Weekday{first}
	for d := first; d != last; {
		d = (d + 1) % 7
		days = append(days, d)
	}
	return days
}

func weekdayNamed(name string) (time.Weekday, bool) {
	for d := time.Sunday; d <= time.Saturday; d++ {
		if strings.EqualFold(name, d.String()) || strings.EqualFold(name, d.String()[:3]) {
			return d, true
		}
	}
	return 0, false
}

// describe stands in for a window's name, as in "Mon-Fri 08:30-17:00".
func describe(spec schedulev1.Window, w window) string {
	var parts []string
	if len(spec.Days) > 0 {
		parts = append(parts, strings.Join(spec.Days, ","))
	}
	if len(spec.DaysOfMonth) > 0 {
		parts = append(parts, "day "+strings.ReplaceAll(strings.Trim(fmt.Sprint(spec.DaysOfMonth), "[]"), " ", ","))
	}
	if parts == nil || w.end-w.start != day {
		end := (w.end-1)%day + 1
		parts = append(parts, fmt.Sprintf("%02d:%02d-%02d:%02d", w.start/hour, w.start%hour/minute, end/hour, end%hour/minute))
	}
	return strings.Join(parts, " ")
}
