package schedule_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
	"schedule.rs/tdset-controller/pkg/schedule"
)

// bruteForce evaluates a spec minute by minute, straight from the rules in
// docs/schedules.md. It shares no code with the package.
type bruteForce struct {
	start time.Time
	// clock is what the local clock shows in each minute, written as UTC.
	clock     []time.Time
	decisions []schedule.Decision
	// sizes has, for each minute, the size that each of ownSizes gets.
	sizes [][len(ownSizes)]int32
}

// ownSizes tell apart all that the tests' rules can ask for.
var ownSizes = [...]int32{0, 1, 2, 3, 7, 100}

func sizesUnder(rule schedule.Decision, isCap bool) (sizes [len(ownSizes)]int32) {
	for i, own := range ownSizes {
		switch {
		case !rule.Released && isCap:
			sizes[i] = min(own, rule.Replicas)
		case !rule.Released:
			sizes[i] = rule.Replicas
		case rule.Percent > 0:
			sizes[i] = int32(math.Ceil(float64(own*rule.Percent) / 100))
		case own > 0:
			sizes[i] = max(own, rule.MinReplicas)
		}
	}
	return sizes
}

// margin keeps what began before the first minute away from those compared.
const margin = 3 * 24 * time.Hour

func evaluate(spec *schedulev1.TDSetSpec, calendars map[string][]schedulev1.Dates, from time.Time, length time.Duration) *bruteForce {
	zone, err := time.LoadLocation(spec.TimeZone)
	if err != nil {
		panic(err)
	}
	b := &bruteForce{start: from.Add(-margin)}
	fallback := schedule.Decision{Released: true, Rule: "none"}
	if spec.DefaultReplica != nil {
		fallback = schedule.Decision{Replicas: int32(*spec.DefaultReplica), Rule: "default"}
	}
	for t := b.start; t.Before(from.Add(length + margin)); t = t.Add(time.Minute) {
		_, offset := t.In(zone).Zone()
		b.clock = append(b.clock, t.Add(time.Duration(offset)*time.Second))
		b.decisions = append(b.decisions, fallback)
	}
	// Painted last to first, so that the first ends up on top.
	for _, w := range slices.Backward(spec.SchedulingConfig) {
		for _, midnight := range b.days() {
			if opensOn(w, midnight) {
				start, end := sinceMidnight(w.StartTime, 0), sinceMidnight(w.EndTime, 24*time.Hour)
				if end < start {
					end += 24 * time.Hour
				}
				b.paint(b.firstShowing(midnight.Add(start)), b.firstShowing(midnight.Add(end)), w.Name, w.Count)
			}
		}
	}
	for _, e := range slices.Backward(spec.Exceptions) {
		for _, dates := range append([]schedulev1.Dates{e.Dates}, calendars[e.Calendar]...) {
			b.paintDates(string(dates.From), string(cmp.Or(dates.To, dates.From)), e)
		}
	}
	base := slices.Clone(b.decisions)
	isRelative := spec.DefaultReplica == nil || slices.ContainsFunc(base, func(d schedule.Decision) bool { return d.Released })
	if !isRelative {
		b.leadAndRamp(spec)
	}
	for _, d := range b.decisions {
		b.sizes = append(b.sizes, sizesUnder(d, spec.Selector != nil))
	}
	if isRelative {
		b.leadSizes(spec)
	}
	if o := spec.Override; o != nil {
		until, _ := time.Parse(time.RFC3339, o.Until)
		b.paint(0, int(until.Sub(b.start)/time.Minute), "override", o.Count)
	}
	for minute := range b.decisions {
		d := &b.decisions[minute]
		if d.Rule == "override" {
			b.sizes[minute] = sizesUnder(*d, spec.Selector != nil)
		}
		if ceiling := cmp.Or(d.MaxReplicas, base[minute].MaxReplicas); ceiling > 0 && (!d.Released || d.MinReplicas > 0) {
			d.MaxReplicas = max(ceiling, d.Replicas, d.MinReplicas)
		}
		d.Suspended = spec.Suspend && d.Rule != "override"
	}
	return b
}

func (b *bruteForce) paintDates(from, to string, e schedulev1.Exception) {
	if len(from) > len(time.DateOnly) {
		b.paint(b.minuteOf(from), b.minuteOf(to), e.Name, e.Count)
		return
	}
	for _, midnight := range b.days() {
		date := midnight.Format(time.DateOnly)[len(time.DateOnly)-len(from):]
		if from != "" && (from <= date && date <= to || from > to && (from <= date || date <= to)) {
			b.paint(b.firstShowing(midnight), b.firstShowing(midnight.AddDate(0, 0, 1)), e.Name, e.Count)
		}
	}
}

func (b *bruteForce) minuteOf(text string) int {
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return int(t.Sub(b.start) / time.Minute)
	}
	local, _ := time.Parse("2006-01-02T15:04", strings.Replace(text, " ", "T", 1)[:16])
	return b.firstShowing(local)
}

// shaped stands for the rule's name while lead or ramp decides.
const shaped = "lead or ramp"

func (b *bruteForce) leadAndRamp(spec *schedulev1.TDSetSpec) {
	// lift raises each minute to what any from `back` before to `ahead` after it gives.
	lift := func(back, ahead int, loss func(distance int) int32) {
		before := slices.Clone(b.decisions)
		for t := int(margin / 2 / time.Minute); t < len(before)-int(margin/2/time.Minute); t++ {
			for s := t - back; s <= t+ahead; s++ {
				if n := before[s].Replicas - loss(max(s-t, t-s)); n > b.decisions[t].Replicas {
					b.decisions[t].Replicas, b.decisions[t].Rule = n, shaped
				}
			}
		}
	}
	minutes := func(text string) int {
		d, _ := time.ParseDuration(text)
		return int(d / time.Minute)
	}
	if spec.LeadTime != "" {
		lift(0, minutes(spec.LeadTime), func(int) int32 { return 0 })
	}
	if spec.Ramp != nil {
		every := minutes(spec.Ramp.Every)
		lift(highestCount*every, highestCount*every, func(distance int) int32 { return spec.Ramp.Step * int32((distance+every-1)/every) })
	}
}

// leadSizes gives each own size the largest size of the coming leadTime. It leaves the decisions as the rules give them.
func (b *bruteForce) leadSizes(spec *schedulev1.TDSetSpec) {
	lead, _ := time.ParseDuration(spec.LeadTime)
	for t := range b.sizes {
		for _, ahead := range b.sizes[t:min(t+int(lead/time.Minute)+1, len(b.sizes))] {
			for i, size := range ahead {
				b.sizes[t][i] = max(b.sizes[t][i], size)
			}
		}
	}
}

func (b *bruteForce) at(t time.Time) schedule.Decision {
	return b.decisions[t.Sub(b.start)/time.Minute]
}

func (b *bruteForce) days() (midnights []time.Time) {
	for day := b.clock[0].Truncate(24 * time.Hour); day.Before(b.clock[len(b.clock)-1]); day = day.AddDate(0, 0, 1) {
		midnights = append(midnights, day)
	}
	return midnights
}

// firstShowing returns the first minute in which the clock shows local or later.
func (b *bruteForce) firstShowing(local time.Time) int {
	// No zone is 15 hours ahead of UTC, so the search can skip what comes before.
	minute := max(0, int((local.Sub(b.start)-15*time.Hour)/time.Minute))
	for minute < len(b.clock) && b.clock[minute].Before(local) {
		minute++
	}
	return minute
}

func (b *bruteForce) paint(from, to int, rule string, count schedulev1.Count) {
	for minute := max(0, from); minute < min(to, len(b.decisions)); minute++ {
		b.decisions[minute] = schedule.Decision{
			Replicas: int32(ptr.Deref(count.Replica, 0)), MaxReplicas: int32(ptr.Deref(count.MaxReplica, 0)), Rule: rule,
			Released: count.Replica == nil, Percent: ptr.Deref(count.Percent, 0), MinReplicas: int32(ptr.Deref(count.MinReplica, 0)),
		}
	}
}

func opensOn(w schedulev1.Window, day time.Time) bool {
	const twoWeeks = "sun mon tue wed thu fri sat sun mon tue wed thu fri sat"
	short := func(name string) string { return strings.ToLower(name[:3]) }
	weekday := slices.ContainsFunc(w.Days, func(text string) bool {
		ends := strings.Split(text, "-")
		first, last := short(ends[0]), short(ends[len(ends)-1])
		_, rest, _ := strings.Cut(twoWeeks, first)
		beforeLast, _, _ := strings.Cut(first+rest, last)
		return strings.Contains(beforeLast+last, short(day.Weekday().String()))
	})
	fromEnd := int32(-1)
	for next := day.AddDate(0, 0, 1); next.Month() == day.Month(); next = next.AddDate(0, 0, 1) {
		fromEnd--
	}
	dayOfMonth := slices.Contains(w.DaysOfMonth, int32(day.Day())) || slices.Contains(w.DaysOfMonth, fromEnd)
	return (len(w.Days) == 0 || weekday) && (len(w.DaysOfMonth) == 0 || dayOfMonth)
}

func sinceMidnight(value *intstr.IntOrString, absent time.Duration) time.Duration {
	if value == nil {
		return absent
	}
	var hours, minutes time.Duration
	_, _ = fmt.Sscanf(value.String(), "%d:%d", &hours, &minutes)
	return hours*time.Hour + minutes*time.Minute
}
