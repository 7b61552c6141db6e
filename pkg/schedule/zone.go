package schedule

import (
	"math"
	"regexp"
	"sync"
	"time"
	_ "time/tzdata" // An image without zone files must still know every zone.

	"k8s.io/apimachinery/pkg/util/validation/field"

	"schedule.rs/tdset-controller/internal/validation/suggest"
)

// Inside this package an instant is Unix seconds, and a "reading" is what a
// local clock shows, counted in seconds from its own 1970-01-01 00:00.
const (
	minute = 60
	hour   = 60 * minute
	day    = 24 * hour

	forever = math.MaxInt64 / 2
)

// zone translates between instants and readings under one rule: a local time
// stands for the first instant at which the clock shows that time or later.
// It remembers its last answer, so each search works on a copy.
type zone struct {
	*time.Location
	offset, start, end int64
}

// reading returns the latest time that the clock has shown up to t. It stands
// still while an hour repeats, so no window opens twice.
func (z *zone) reading(t int64) int64 {
	offset, start, _ := z.period(t)
	latest := t + offset
	for start > t-2*day {
		last := start - 1
		offset, start, _ = z.period(last)
		latest = max(latest, last+offset)
	}
	return latest
}

// instant returns when the clock first shows the reading, or jumps over it.
func (z *zone) instant(reading int64) int64 {
	for t := reading - day; ; {
		offset, _, end := z.period(t)
		if found := max(t, reading-offset); found < end {
			return found
		}
		t = end
	}
}

// period returns the offset from UTC at t, and a stretch around t that has it.
func (z *zone) period(t int64) (offset, start, end int64) {
	if z.start <= t && t < z.end {
		return z.offset, z.start, z.end
	}
	local := time.Unix(t, 0).In(z.Location)
	_, seconds := local.Zone()
	from, to := local.ZoneBounds()
	start, end = -forever, forever
	if !from.IsZero() {
		start = min(from.Unix(), t)
	}
	if !to.IsZero() {
		end = to.Unix()
	}
	// On the last day of a leap year, ZoneBounds can end before t.
	if end <= t {
		end = t - t%hour + hour
	}
	z.offset, z.start, z.end = int64(seconds), start, end
	return z.offset, start, end
}

var (
	// LoadLocation also takes Local and the path of any file among the zones.
	// What those mean depends on the machine.
	zoneName     = regexp.MustCompile(`^[A-Z][\w+-]*(/[A-Z][\w+-]*){0,2}$`)
	loadedZones  sync.Map
	machineZones = map[string]bool{"Local": true, "Factory": true}
)

func (p *parser) zone(path *field.Path, name string) zone {
	if name == "" {
		return zone{Location: time.UTC}
	}
	if loaded, ok := loadedZones.Load(name); ok {
		return loaded.(zone)
	}
	if zoneName.MatchString(name) && !machineZones[name] {
		if location, err := time.LoadLocation(name); err == nil {
			loadedZones.Store(name, zone{Location: location})
			return zone{Location: location}
		}
	}
	p.invalid(path, name, "unknown time zone: write an IANA name such as Europe/Berlin"+suggest.Zone(name))
	return zone{Location: time.UTC}
}
