package schedule

const (
	// horizon is the longest wait for February 29 on a given weekday.
	horizon = 41 * 366 * day
	// patience is how many steps a search takes once it is past patientUntil.
	patience = 500
)

// search walks through time by exceptions, windows and the default: the "base"
// that lead and ramp then shape. It holds what one call has found out so far,
// which keeps Schedule free of state.
type search struct {
	*Schedule
	zone   zone
	covers []cover
	// last is the latest answer of find, which is usually the next question.
	last struct {
		at       int64
		decision *Decision
	}

	// memo is set only in a plan with lead or ramp.
	memo *memo

	patientUntil int64
	steps        int
}

// cover says whether an exception applies, at the least from `from` to until.
type cover struct {
	from, until int64
	applies     bool
}

func (s *Schedule) newSearch() *search {
	return &search{Schedule: s, zone: s.zone, covers: make([]cover, len(s.exceptions)), patientUntil: forever}
}

func (s *search) baseAt(t int64) *Decision {
	_, d := s.find(t, t, func(*Decision) bool { return true })
	return d
}

// find returns the first instant from t to limit whose base decision is wanted,
// and that decision; else forever and nil.
func (s *search) find(t, limit int64, wanted func(*Decision) bool) (int64, *Decision) {
	if s.memo != nil && s.memo.runs[0].from <= t && limit <= s.memo.end {
		return s.findInMemo(t, limit, wanted)
	}
	return s.findInRules(t, limit, wanted)
}

func (s *search) findInRules(t, limit int64, wanted func(*Decision) bool) (int64, *Decision) {
	if s.last.decision != nil && s.last.at == t && t <= limit && wanted(s.last.decision) {
		return t, s.last.decision
	}
	for t <= limit && !s.tired(t) {
		// Only a wanted exception that begins, or the deciding one that ends, can
		// bring the answer. The others are looked at once something is found.
		var deciding *Decision
		next, nextOfAny := int64(forever), int64(forever)
		for i := range s.exceptions {
			c, d := &s.covers[i], &s.exceptions[i].decision
			if t < c.from || t >= c.until {
				*c = s.exceptions[i].dates.coverAt(&s.zone, t)
			}
			if c.applies {
				deciding, next = d, min(next, c.until)
				break
			}
			if nextOfAny = min(nextOfAny, c.until); c.until < next && wanted(d) {
				next = c.until
			}
		}
		if deciding == nil {
			found, d := s.findInWindows(t, min(next, limit), wanted)
			if next = min(next, found); found < nextOfAny {
				t, deciding = found, d
			}
		}
		if deciding != nil && wanted(deciding) {
			s.last.at, s.last.decision = t, deciding
			return t, deciding
		}
		t = next
	}
	return forever, nil
}

func (s *search) findInWindows(t, limit int64, wanted func(*Decision) bool) (int64, *Decision) {
	limit = min(limit, t+s.windows.cycle)
	last := s.zone.reading(limit)
	for now := s.zone.reading(t); ; {
		reading, d := s.windows.find(now, last, wanted)
		if d == nil || reading > last {
			return forever, nil
		}
		t = max(t, s.zone.instant(reading))
		// The clock may jump over what was found.
		if now = s.zone.reading(t); now == reading {
			return t, d
		}
	}
}

func (s *search) tired(t int64) bool {
	if t > s.patientUntil {
		s.steps++
	}
	return t > s.patientUntil && s.steps > patience
}
