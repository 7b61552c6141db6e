package schedule

import "sort"

// memo lists the base decisions of a stretch of time, as far as they have been asked for.
// Each step of a ramp looks a day or more back and ahead, so a plan would otherwise
// work the same decisions out from the rules thousands of times.
type memo struct {
	// runs follow each other without a gap.
	runs []run
	// end is the last instant that the memo is for. The rules answer what lies outside it.
	end int64
	// latest is the index of the last answer. The next question is usually close after it.
	latest int
}

// remember has find use a memo for all that lead and ramp can ask about from `from` to limit.
func (s *search) remember(from, limit int64) {
	// A search for the next rise looks one hill ahead, and from there one more.
	margin := 2 * (s.shape.lead + s.shape.slope(s.shape.highest, s.shape.lowest+1))
	s.memo = &memo{end: limit + margin}
	s.addRun(from - margin)
}

func (s *search) addRun(from int64) {
	_, decision := s.findInRules(from, from, func(*Decision) bool { return true })
	to, _ := s.findInRules(from, s.memo.end, func(d *Decision) bool { return d != decision })
	s.memo.runs = append(s.memo.runs, run{from: from, to: to, Decision: decision})
}

// findInMemo is find for a stretch that the memo covers.
func (s *search) findInMemo(t, limit int64, wanted func(*Decision) bool) (int64, *Decision) {
	m := s.memo
	i := m.latest
	if t < m.runs[i].from || t > m.runs[i].to {
		i = sort.Search(len(m.runs), func(i int) bool { return m.runs[i].to > t })
	}
	for ; t <= limit; i++ {
		if i == len(m.runs) {
			s.addRun(m.runs[i-1].to)
		}
		if r := &m.runs[i]; t < r.to {
			if wanted(r.Decision) {
				m.latest = i
				return t, r.Decision
			}
			t = r.to
		}
	}
	return forever, nil
}
