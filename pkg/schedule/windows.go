package schedule

import (
	"math/bits"
	"slices"
	"time"
)

type window struct {
	// Seconds from the midnight that begins the window's day. An end on the
	// next day is above 24 hours.
	start, end  int64
	weekdays    []time.Weekday
	daysOfMonth []int32
	decision    Decision
}

// windows answers questions about a list of windows in terms of readings; it
// knows no zone. The starts and ends cut the day into slots, within which
// nothing changes, so a search steps from slot to slot.
type windows struct {
	list     []window
	fallback Decision
	// cycle is how long it takes for every kind of day to have come round.
	cycle int64

	slotStarts []int64
	// For each slot, the windows that cover it on their own day and on the next.
	sameDay, nextDay windowSets
	// The windows that may open on a weekday, on the nth day of a month, and on
	// the nth day from its end. The last two are empty unless a window has daysOfMonth.
	byWeekday, byDay, byDayFromEnd windowSets
}

// windowSets is a table with one bit for each window in each row, the first window's
// being the lowest. It is one array, because the controller keeps every schedule in memory.
type windowSets struct {
	words int
	bits  []uint64
}

func newWindowSets(rows, windows int) windowSets {
	words := (windows + 63) / 64
	return windowSets{words: words, bits: make([]uint64, rows*words)}
}

func (s windowSets) add(row, window int) { s.bits[row*s.words+window/64] |= 1 << (window % 64) }

func (s windowSets) word(row, word int) uint64 { return s.bits[row*s.words+word] }

func indexWindows(list []window, fallback Decision) windows {
	// A year, since a clock change can stretch or swallow what comes weekly.
	ws := windows{list: list, fallback: fallback, cycle: 380 * day, slotStarts: []int64{0}}
	for _, w := range list {
		ws.slotStarts = append(ws.slotStarts, w.start, w.end%day)
	}
	slices.Sort(ws.slotStarts)
	ws.slotStarts = slices.Compact(ws.slotStarts)

	n := len(list)
	ws.sameDay, ws.nextDay = newWindowSets(len(ws.slotStarts), n), newWindowSets(len(ws.slotStarts), n)
	ws.byWeekday = newWindowSets(7, n)
	for i, w := range list {
		for slot, start := range ws.slotStarts {
			if w.start <= start && start < w.end {
				ws.sameDay.add(slot, i)
			}
			if start+day < w.end {
				ws.nextDay.add(slot, i)
			}
		}
		for weekday := range 7 {
			if len(w.weekdays) == 0 || slices.Contains(w.weekdays, time.Weekday(weekday)) {
				ws.byWeekday.add(weekday, i)
			}
		}
	}
	if !slices.ContainsFunc(list, func(w window) bool { return len(w.daysOfMonth) > 0 }) {
		return ws
	}

	ws.cycle, ws.byDay, ws.byDayFromEnd = horizon, newWindowSets(32, n), newWindowSets(32, n)
	for i, w := range list {
		for nth := range int32(32) {
			if len(w.daysOfMonth) == 0 || slices.Contains(w.daysOfMonth, nth) {
				ws.byDay.add(int(nth), i)
			}
			if slices.Contains(w.daysOfMonth, -nth) {
				ws.byDayFromEnd.add(int(nth), i)
			}
		}
	}
	return ws
}

// find returns the first reading from `from` on whose decision is wanted, and
// that decision. It gives up at the end of the day of limit, and returns nil.
func (ws *windows) find(from, limit int64, wanted func(*Decision) bool) (int64, *Decision) {
	// Two days with the same date fields, after two such days, go the same way.
	// Remembering that is what makes a search of decades quick.
	var searched [kindsOfDay]bool
	midnight := midnightOf(from)
	yesterday := dateAt(midnight - day)
	for firstSlot := ws.slotAt(from - midnight); midnight <= limit; midnight += day {
		today := dateAt(midnight)
		if kind := today.kindAfter(yesterday); !searched[kind] {
			for slot := firstSlot; slot < len(ws.slotStarts); slot++ {
				if d := ws.decide(today, yesterday, slot); wanted(d) {
					return max(from, midnight+ws.slotStarts[slot]), d
				}
			}
			searched[kind] = firstSlot == 0
		}
		yesterday, firstSlot = today, 0
	}
	return 0, nil
}

func (ws *windows) decide(today, yesterday date, slot int) *Decision {
	for word := range ws.sameDay.words {
		open := ws.sameDay.word(slot, word)&ws.openOn(today, word) | ws.nextDay.word(slot, word)&ws.openOn(yesterday, word)
		if open != 0 {
			return &ws.list[word*64+bits.TrailingZeros64(open)].decision
		}
	}
	return &ws.fallback
}

func (ws *windows) openOn(d date, word int) uint64 {
	open := ws.byWeekday.word(int(d.weekday), word)
	if ws.byDay.bits == nil {
		return open
	}
	return open & (ws.byDay.word(int(d.nth), word) | ws.byDayFromEnd.word(int(d.nthFromEnd), word))
}

func (ws *windows) slotAt(secondOfDay int64) int {
	next, _ := slices.BinarySearch(ws.slotStarts, secondOfDay+1)
	return next - 1
}

// unused finds the windows that decide in no slot of any kind of day.
func (ws *windows) unused() (indexes []int) {
	used := map[*Decision]bool{}
	ws.find(0, ws.cycle, func(d *Decision) bool {
		used[d] = true
		return false
	})
	for i := range ws.list {
		if !used[&ws.list[i].decision] {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func (ws *windows) shut() (indexes []int) {
	for i, w := range ws.list {
		if w.start == w.end {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// date is all that a window can ask about a day.
type date struct{ weekday, nth, nthFromEnd uint8 }

const kindsOfDay = 7 * 32 * 4 * 4

// kindAfter numbers a day by its weekday, its place in the month, the length of
// that month, and the length of yesterday's.
func (d date) kindAfter(yesterday date) int {
	extraDays := func(d date) int { return int(d.nth+d.nthFromEnd) - 29 }
	return ((int(d.weekday)*32+int(d.nth))*4+extraDays(d))*4 + extraDays(yesterday)
}

func dateAt(midnight int64) date {
	t := time.Unix(midnight, 0).UTC()
	year, month, nth := t.Date()
	last := time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC).Day()
	return date{weekday: uint8(t.Weekday()), nth: uint8(nth), nthFromEnd: uint8(last - nth + 1)}
}

func midnightOf(reading int64) int64 {
	return reading - (reading%day+day)%day
}
