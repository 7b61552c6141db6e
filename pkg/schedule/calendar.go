package schedule

import (
	"cmp"
	"regexp"
	"slices"
	"sort"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"

	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// Calendar is a parsed list of dates. It has no zone, so schedules can share it.
type Calendar struct {
	instants, readings spans
	// yearly counts seconds from the start of a leap year.
	yearly spans
}

// ParseCalendar reads a Calendar's dates, or lists all that is wrong with them.
func ParseCalendar(spec *schedulev1.CalendarSpec) (*Calendar, field.ErrorList) {
	var p parser
	c := &Calendar{}
	for i, dates := range spec.Dates {
		p.dates(field.NewPath("spec", "dates").Index(i), dates, c)
	}
	if p.errs != nil {
		return nil, p.errs
	}
	c.instants, c.readings, c.yearly = c.instants.merged(), c.readings.merged(), c.yearly.merged()
	return c, nil
}

// Passed reports whether the Calendar covers nothing from t on.
func (c *Calendar) Passed(t time.Time, location *time.Location) bool {
	cover := c.coverAt(&zone{Location: location}, t.Unix())
	return !cover.applies && cover.until == forever
}

// LastDated returns the last second that an entry with a year covers, if there is such an entry.
func (c *Calendar) LastDated(location *time.Location) (last time.Time, found bool) {
	end := int64(-forever)
	if n := len(c.instants); n > 0 {
		end = c.instants[n-1].to
	}
	if n := len(c.readings); n > 0 {
		end = max(end, (&zone{Location: location}).instant(c.readings[n-1].to))
	}
	if end == -forever {
		return time.Time{}, false
	}
	return time.Unix(end-1, 0).In(location), true
}

type exception struct {
	// dates is nil while the Calendar is missing.
	dates    *Calendar
	decision Decision
}

func (p *parser) exception(path *field.Path, spec schedulev1.Exception, calendars map[string]*Calendar) exception {
	description := strings.TrimSuffix(string(spec.From+" to "+spec.To), " to ")
	e := exception{dates: calendars[spec.Calendar], decision: p.count(path, spec.Count, cmp.Or(spec.Name, spec.Calendar, description))}
	if spec.Calendar == "" {
		e.dates = &Calendar{}
		p.dates(path, spec.Dates, e.dates)
	} else if spec.From+spec.To != "" {
		p.invalid(path.Child("calendar"), spec.Calendar, "write either from and to, or calendar")
	}
	return e
}

type dateForm int

const (
	malformed dateForm = iota
	everyYear
	wholeDay
	localTime
	exactInstant
)

// dates adds one entry to c.
func (p *parser) dates(path *field.Path, spec schedulev1.Dates, c *Calendar) {
	form, from := p.date(path.Child("from"), spec.From)
	toForm, to := form, from
	if spec.To != "" {
		toForm, to = p.date(path.Child("to"), spec.To)
	}
	if form == everyYear || form == wholeDay {
		to += day
	}
	switch {
	case form == malformed || toForm == malformed:
	case toForm != form:
		p.invalid(path.Child("to"), spec.To, "write from and to in the same form")
	case form == everyYear && to <= from:
		c.yearly = append(c.yearly, span{0, to}, span{from, 366 * day})
	case form == everyYear:
		c.yearly = append(c.yearly, span{from, to})
	case to <= from:
		p.invalid(path.Child("to"), spec.To, "write an end that is after from")
	case form == exactInstant:
		c.instants = append(c.instants, span{from, to})
	default:
		c.readings = append(c.readings, span{from, to})
	}
}

var dateParts = regexp.MustCompile(`^(\d{4}-)?(\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d(?:\.\d+)?)?(Z|[+-]\d\d:\d\d)?)?$`)

func (p *parser) date(path *field.Path, text schedulev1.Date) (dateForm, int64) {
	if parts := dateParts.FindStringSubmatch(string(text)); parts != nil {
		year, date, clock, seconds, offset := parts[1], parts[2], parts[3], parts[4], parts[5]
		t, err := time.Parse(time.RFC3339, cmp.Or(year, "2000-")+date+"T"+cmp.Or(clock, "00:00")+cmp.Or(seconds, ":00")+cmp.Or(offset, "Z"))
		switch {
		case err != nil, year == "" && clock != "":
		case year == "":
			return everyYear, int64(t.YearDay()-1) * day
		case clock == "":
			return wholeDay, t.Unix()
		case offset == "":
			return localTime, ceilSeconds(t)
		default:
			return exactInstant, ceilSeconds(t)
		}
	}
	p.invalid(path, text, "write a date that exists, as 2027-12-24, 12-24 (every year), 2027-11-26T06:00 or 2027-11-26T06:00:00Z")
	return malformed, 0
}

func (c *Calendar) coverAt(z *zone, t int64) cover {
	reading := z.reading(t)
	local := c.readings.at(reading).or(c.yearlyAt(reading))
	if local.until != forever {
		local.until = z.instant(local.until)
	}
	result := local.or(c.instants.at(t))
	result.from = t
	return result
}

func (c *Calendar) yearlyAt(reading int64) cover {
	if len(c.yearly) == 0 {
		return cover{until: forever}
	}
	year := time.Unix(reading, 0).UTC().Year()
	start := time.Date(year, time.January, 1, 0, 0, 0, 0, time.UTC).Unix()
	march := time.Date(year, time.March, 1, 0, 0, 0, 0, time.UTC).Unix() - start
	// missing is the day that most years lack before March.
	offset, missing := reading-start, 60*day-march
	if offset >= march {
		offset += missing
	}
	result := c.yearly.at(offset)
	if result.until = min(result.until, 366*day); result.until > march {
		result.until -= missing
	}
	result.until += start
	return result
}

// or covers what either covers.
func (c cover) or(other cover) cover {
	switch {
	case c.applies && other.applies:
		c.until = max(c.until, other.until)
	case other.applies:
		return other
	case !c.applies:
		c.until = min(c.until, other.until)
	}
	return c
}

// span excludes its end.
type span struct{ from, to int64 }

// spans are in order and do not overlap, once merged.
type spans []span

func (list spans) merged() (result spans) {
	slices.SortFunc(list, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	for _, s := range list {
		if last := len(result) - 1; last >= 0 && s.from <= result[last].to {
			result[last].to = max(result[last].to, s.to)
		} else {
			result = append(result, s)
		}
	}
	return result
}

func (list spans) at(t int64) cover {
	i := sort.Search(len(list), func(i int) bool { return list[i].to > t })
	switch {
	case i == len(list):
		return cover{until: forever}
	case list[i].from <= t:
		return cover{applies: true, until: list[i].to}
	}
	return cover{until: list[i].from}
}
