package importer

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
	"schedule.rs/tdset-controller/pkg/schedule"
)

// rule is what a downscaler does to one workload.
type rule struct {
	at func(moment) level
	// spans has all that at looks at.
	spans spans
}

// epoch is a stretch in which no instant of a rule falls, so that all its weeks are alike. The last one has no until.
type epoch struct {
	from, until time.Time
	times       timetable
}

// epochs makes now the start of one.
func (r rule) epochs(now time.Time) (epochs []epoch) {
	instants := []time.Time{now}
	for _, s := range r.spans {
		instants = append(instants, s.from, s.until)
	}
	slices.SortFunc(instants, time.Time.Compare)
	instants = append(slices.CompactFunc(instants, time.Time.Equal), time.Time{})
	for i, from := range instants[:len(instants)-1] {
		times := newTimetable(week, func(minute int) level { return r.at(moment{from, minute}) })
		epochs = append(epochs, epoch{from: from, until: instants[i+1], times: times})
	}
	return epochs
}

// schedule makes windows of the last epoch, and exceptions of whatever differs before it.
func (r rule) schedule(now time.Time) (spec schedulev1.TDSetSpec, _ error) {
	var zones []string
	for _, s := range r.spans {
		if s.zone != "" && !slices.Contains(zones, s.zone) {
			zones = append(zones, s.zone)
		}
	}
	if len(zones) > 1 {
		return spec, errZones(zones)
	}
	spec.TimeZone = strings.Join(zones, "")
	bare, errs := schedule.Parse(&spec, nil)
	if errs != nil {
		return spec, errors.New(errs[0].ErrorBody())
	}

	now = now.Truncate(time.Minute)
	epochs := r.epochs(now)
	last := epochs[len(epochs)-1].times
	w := walk{zone: bare.Location(), usual: last.filled(), level: awake}
	if levels := last.levels(); levels[0] == unchanged && len(levels) > 1 && levels[1] != awake {
		return spec, errNeverWakes
	} else if w.usual[0] == unchanged {
		w.usual = newTimetable(week, func(int) level { return awake })
	}
	for _, e := range epochs {
		if err := w.through(e, now); err != nil {
			return spec, err
		}
	}
	if slices.Max(last) == unchanged && w.level != awake {
		return spec, errNeverWakes
	}
	spec = w.usual.spec(spec.TimeZone)
	for _, run := range w.runs {
		if run.differs {
			dates := schedulev1.Dates{From: instant(run.from), To: instant(run.until)}
			spec.Exceptions = append(spec.Exceptions, schedulev1.Exception{Dates: dates, Count: run.level.count()})
		}
	}
	return spec, nil
}

func instant(t time.Time) schedulev1.Date { return schedulev1.Date(t.UTC().Format(time.RFC3339)) }

// walk follows a workload minute by minute, since a downscaler may leave it as it finds it.
type walk struct {
	zone  *time.Location
	usual timetable
	level level
	runs  []run
}

// run is a stretch with one level. It differs if the usual timetable has another anywhere in it.
type run struct {
	from, until time.Time
	level       level
	differs     bool
}

// settling is the time after which a workload's level no longer depends on how it came into an epoch.
const settling = 8 * 24 * time.Hour

// mostRuns ends a walk through decades.
const mostRuns = 2000

// through walks one epoch. Take nights off, and a force-uptime for all of March. The epoch before March is like
// the usual weeks, so the walk ends once it has settled. March has one level, so after settling it is one step, and
// one run that differs. The run goes on into April for as long as the level lasts, and becomes an exception.
func (w *walk) through(e epoch, now time.Time) error {
	filled, from := e.times.filled(), e.from
	if !e.until.IsZero() && !e.until.After(now) {
		// Of the past, only the level that it leaves counts.
		for at := latest(from, e.until.Add(-settling)); at.Before(e.until); at = at.Add(time.Minute) {
			w.step(e, at)
		}
		return nil
	}
	isConstant, isUsual := len(filled.levels()) == 1, slices.Equal(filled, w.usual) || e.until.IsZero()
	for at := from; e.until.IsZero() || at.Before(e.until); {
		if len(w.runs) > mostRuns {
			return fmt.Errorf("until %s it follows other times, which would take too many exceptions", instant(e.until))
		}
		isSettled, until := at.Sub(from) > settling, at.Truncate(time.Minute).Add(time.Minute)
		if isSettled && isUsual {
			break
		} else if isSettled && isConstant || !e.until.IsZero() && until.After(e.until) {
			until = e.until
		}
		w.step(e, at)
		w.record(at, until)
		at = until
	}
	// The level is needed by the next epoch, also where the walk has ended early.
	if !e.until.IsZero() && e.until.Sub(from) > settling && filled[0] != unchanged {
		w.level = filled[minuteOf(e.until.Add(-time.Second).In(w.zone))]
	}
	return nil
}

func (w *walk) step(e epoch, at time.Time) {
	if l := e.times[minuteOf(at.In(w.zone))]; l != unchanged {
		w.level = l
	}
}

func (w *walk) record(from, until time.Time) {
	if n := len(w.runs); n == 0 || w.runs[n-1].level != w.level || !w.runs[n-1].until.Equal(from) {
		w.runs = append(w.runs, run{from: from, level: w.level})
	}
	current := &w.runs[len(w.runs)-1]
	current.until, current.differs = until, current.differs || w.level != w.usual[minuteOf(from.In(w.zone))]
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
