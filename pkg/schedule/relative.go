package schedule

import "cmp"

// This file is about counts that follow from a workload's own size. Which of two such
// rules is the larger depends on that size, so a lead cannot pick one. It keeps the largest
// count, the largest percent and the largest minReplica, and Size then takes the largest result.

const maxPercent = 1000

// Size returns the size of a workload with this own size. With isCap, as under a selector, a count never raises it.
func (d Decision) Size(own int32, isCap bool) int32 {
	t := d.terms()
	if isCap {
		t[count] = min(t[count], own)
	}
	if own == 0 {
		return t[count]
	}
	share := (int64(own)*int64(t[percent]) + 99) / 100
	return max(t[count], t[minimum], int32(min(share, int64(max(own, maxReplicas)))))
}

// terms is a decision as three numbers. A release and a minReplica are also 100 percent.
type terms [3]int32

const (
	count = iota
	percent
	minimum
)

func (d *Decision) terms() terms {
	if !d.Released {
		return terms{count: d.Replicas}
	}
	return terms{count: d.AtLeast, percent: cmp.Or(d.Percent, 100), minimum: d.MinReplicas}
}

// largest joins two rules. Under a selector a count never exceeds the own size, so 100 percent already covers it.
func (sh shape) largest(a, b terms) terms {
	for i := range a {
		a[i] = max(a[i], b[i])
	}
	if sh.isCap && a[percent] >= 100 {
		a[count] = 0
	}
	return a
}

// addsTo picks out the decisions that would raise t.
func (sh shape) addsTo(t terms) func(*Decision) bool {
	return func(d *Decision) bool { return sh.largest(t, d.terms()) != t }
}

// raiseTerms lifts the base decision at t by each rule of the coming lead.
func (s *search) raiseTerms(t int64, d *Decision) {
	for cursor := t; ; {
		var ahead *Decision
		if cursor, ahead = s.find(cursor, t+s.shape.lead, s.shape.addsTo(d.terms())); ahead == nil {
			return
		}
		raised := s.shape.largest(d.terms(), ahead.terms())
		*d = Decision{Replicas: raised[count], MaxReplicas: d.MaxReplicas, Rule: ahead.Rule + " (lead)"}
		if raised[percent] > 0 {
			d.Released, d.Replicas, d.AtLeast, d.MinReplicas = true, 0, raised[count], raised[minimum]
		}
		if raised[percent] != 100 {
			d.Percent = raised[percent]
		}
	}
}

// nextTerms returns the first instant after t, up to limit, at which one of now's terms rises or falls; else forever.
func (s *search) nextTerms(t, limit int64, now terms) int64 {
	next := int64(forever)
	for i, level := range now {
		if level > 0 {
			s.steps = 0
			next = min(next, s.nextGap(t, min(next, limit), func(d *Decision) bool { return d.terms()[i] >= level }))
		}
	}
	s.steps = 0
	if from, _ := s.find(t, min(next, limit)+s.shape.lead, s.shape.addsTo(now)); from != forever {
		next = min(next, from-s.shape.lead)
	}
	return next
}

// nextGap returns the first instant from t to limit from which no wanted decision comes within the lead; else forever.
func (s *search) nextGap(t, limit int64, wanted func(*Decision) bool) int64 {
	for {
		gap, _ := s.find(t, limit, func(d *Decision) bool { return !wanted(d) })
		if gap == forever {
			return forever
		}
		t, _ = s.find(gap, gap+s.shape.lead, wanted)
		if s.tired(gap + s.shape.lead) {
			return forever
		}
		if t == forever {
			return gap
		}
	}
}
