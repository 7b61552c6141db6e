package schedule

import (
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"

	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// shape is leadTime and ramp. It widens each run of one base count into a
// stepped hill, and the count is the highest hill:
//
//	        lead     run
//	      +------+---------+
//	   +--+                +--+      each step lasts `every`
//	+--+                      +--+
type shape struct {
	lead, every int64
	step        int32
	// The least and the most that any rule gives.
	lowest, highest int32
	// isRelative says that some rule gives no count, and isCap that counts are a selector's.
	isRelative, isCap bool
}

func (p *parser) shape(path *field.Path, spec *schedulev1.TDSetSpec, rules []Decision) shape {
	// Without a ramp, one step is higher than any hill.
	sh := shape{step: maxReplicas + 1, lowest: maxReplicas, isCap: spec.Selector != nil}
	if spec.LeadTime == "" && spec.Ramp == nil {
		return sh
	}
	for _, rule := range rules {
		sh.lowest, sh.highest, sh.isRelative = min(sh.lowest, rule.Replicas), max(sh.highest, rule.Replicas), sh.isRelative || rule.Released
	}
	if spec.LeadTime != "" {
		sh.lead = p.duration(path.Child("leadTime"), spec.LeadTime, 0)
	}
	if spec.Ramp == nil {
		return sh
	}
	if sh.isRelative {
		p.errs = append(p.errs, field.Forbidden(path.Child("ramp"), "it needs defaultReplica, and replica in place of each release, percent and minReplica"))
	}
	sh.every = p.duration(path.Child("ramp", "every"), spec.Ramp.Every, 10*time.Second)
	if sh.step = spec.Ramp.Step; sh.step < 1 {
		p.invalid(path.Child("ramp", "step"), sh.step, "write 1 or more")
	} else if length := sh.slope(sh.highest, sh.lowest+1); length > day {
		p.invalid(path.Child("ramp"), fmt.Sprintf("%d every %s", sh.step, spec.Ramp.Every),
			fmt.Sprintf("going from %d to %d would take %d minutes, and the limit is 24h: write a larger step or a shorter every", sh.lowest, sh.highest, length/minute))
	}
	return sh
}

func (sh shape) isFlat() bool { return sh.lead == 0 && sh.every == 0 }

// slope is how long the side of a hill with this top stays at level or above.
func (sh shape) slope(top, level int32) int64 {
	return int64(max(0, top-level)/sh.step) * sh.every
}

// run is a stretch of one base count.
type run struct {
	from, to int64
	*Decision
}

// nextRun returns the first run at level or above, cut off at t and after limit.
func (s *search) nextRun(t, limit int64, level int32) (run, bool) {
	if level > s.shape.highest {
		return run{}, false
	}
	from, top := s.find(t, limit, func(d *Decision) bool { return d.Replicas >= level })
	if top == nil {
		return run{}, false
	}
	to, _ := s.find(from, limit, func(d *Decision) bool { return !d.sameCount(top) })
	return run{from: from, to: min(to, limit+1), Decision: top}, true
}

// raise lifts the base decision at t to the highest hill there.
func (s *search) raise(t int64, d *Decision) {
	sh := s.shape
	if sh.isFlat() {
		return
	}
	if sh.isRelative {
		s.raiseTerms(t, d)
		return
	}
	reach := sh.slope(sh.highest, d.Replicas+1)
	for cursor := t - reach; ; {
		r, ok := s.nextRun(cursor, t+sh.lead+reach, d.Replicas+1)
		if !ok {
			return
		}
		cursor = r.to
		distance, how := max(r.from-sh.lead-t, t-r.to+1), " (lead)"
		height := int64(r.Replicas)
		if distance > 0 {
			height, how = height-(distance+sh.every-1)/sh.every*int64(sh.step), " (ramp)"
		}
		if height > int64(d.Replicas) {
			d.Replicas, d.Rule = int32(height), r.Rule+how
		}
	}
}

// nextCount returns the first instant after t, up to limit, at which the count
// before any override is no longer that of now; else forever.
func (s *search) nextCount(t, limit int64, now *Decision) int64 {
	if s.shape.isFlat() {
		next, _ := s.find(t, limit, func(d *Decision) bool { return !d.sameCount(now) })
		return next
	}
	if s.shape.isRelative {
		return s.nextTerms(t, limit, now.terms())
	}
	fall := s.nextFall(t, limit, now.Replicas)
	s.steps = 0
	if next := min(fall, s.nextRise(t, min(fall, limit), now.Replicas+1)); next <= limit {
		return next
	}
	return forever
}

// nextRise returns when a hill first reaches level.
func (s *search) nextRise(t, limit int64, level int32) int64 {
	sh, rise := s.shape, int64(forever)
	ahead := sh.lead + sh.slope(sh.highest, level)
	for {
		from, top := int64(forever), (*Decision)(nil)
		if level <= sh.highest {
			from, top = s.find(t, min(rise, limit)+ahead, func(d *Decision) bool { return d.Replicas >= level })
		}
		if top == nil {
			return rise
		}
		rise = min(rise, from-sh.lead-sh.slope(top.Replicas, level))
		t, _ = s.find(from, rise+ahead, func(d *Decision) bool { return d.Replicas > top.Replicas })
	}
}

// nextFall returns the first instant that no hill keeps at level.
func (s *search) nextFall(t, limit int64, level int32) int64 {
	sh := s.shape
	if level <= sh.lowest {
		return forever
	}
	reach := sh.slope(sh.highest, level)
	for cursor := t - reach; t <= limit; {
		from, _ := s.find(cursor, t+sh.lead+reach, func(d *Decision) bool { return d.Replicas >= level })
		if s.tired(t + sh.lead + reach) {
			break
		}
		r, ok := s.nextRun(from, limit+sh.lead+reach, level)
		if !ok {
			return t
		}
		cursor = r.to
		if side := sh.slope(r.Replicas, level); r.from-sh.lead-side <= t {
			t = max(t, r.to+side)
		}
	}
	return forever
}
