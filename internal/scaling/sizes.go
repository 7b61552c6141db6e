package scaling

import (
	"cmp"
	"time"
)

// This file has all the rules about sizes. Its Writes say only where an object
// should end up. The kind's driver then works out the requests.

// withRecord is an object and its record, which is nil if it is not held.
type withRecord struct {
	*Object
	record *Record
}

func (h withRecord) ownSize() Size {
	if h.record == nil {
		return h.Size
	}
	return h.Kind.driver.ownSize(h.Object, *h.record)
}

// workloadGoal returns where a policy wants a workload.
func (p *Policy) workloadGoal(w withRecord, hasHPA bool) Write {
	fitsUnderCap := p.Selector != nil && w.ownSize().Min <= p.Replicas
	switch {
	case p.Released:
		return release(w, hasHPA)
	case fitsUnderCap && (!hasHPA || p.Replicas > 0 || w.Size.Min == 0):
		return release(w, hasHPA)
	case !hasHPA || p.Replicas == 0 || w.Size.Min == 0:
		// An HPA cannot go to zero or leave it, so we do both ourselves.
		return p.hold(w, Size{Min: p.Replicas})
	case w.record == nil:
		return Write{Object: w.Object, To: w.Size}
	}
	// We woke this workload, and its size is now the HPA's business.
	goal := p.hold(w, w.Size)
	if !w.ownership.deployed && w.record.Wrote.Min > 0 {
		// Recording each move of the HPA would double the writes.
		goal.Record.Wrote = w.record.Wrote
	}
	return goal
}

// autoscalerGoal returns the bounds that a policy wants for an HPA.
func (p *Policy) autoscalerGoal(hpa withRecord) Write {
	own := hpa.ownSize()
	switch {
	case p.Released, p.Selector != nil && own.Max <= p.Replicas:
		return release(hpa, true)
	case p.Replicas == 0:
		// The HPA does nothing while its workload is at zero.
		return p.keep(hpa)
	case p.Selector != nil:
		return p.hold(hpa, Size{Min: min(own.Min, p.Replicas), Max: p.Replicas})
	}
	return p.hold(hpa, Size{Min: p.Replicas, Max: max(p.Replicas, cmp.Or(p.MaxReplicas, own.Max))})
}

func (p *Policy) hold(h withRecord, to Size) Write {
	record := &Record{By: p.Name, Own: h.ownSize(), Wrote: to}
	if h.record != nil && h.record.Wrote == to {
		// A From that has passed does no harm, and removing it would cost a write.
		record.From = h.record.From
	}
	return Write{Object: h.Object, To: to, Record: record}
}

// recordAhead is enough to write the records of ten thousand workloads.
const recordAhead = 2 * time.Minute

// addRecordAhead adds the record that the next boundary will need to a goal that has none, so that
// the boundary itself costs one write and not two. If it is too early, it says when to come back.
func (p *Policy) addRecordAhead(goal Write, hasHPA bool, now time.Time) (_ Write, wakeAt time.Time) {
	if p.Next == nil || p.Next.Suspended || goal.Record != nil || goal.To != goal.Object.Size {
		return goal, time.Time{}
	}
	next := *p
	next.Decision = p.Next.Decision
	coming := next.workloadGoal(withRecord{Object: goal.Object}, hasHPA)
	if coming.To == goal.To {
		return goal, time.Time{}
	}
	if start := p.Next.From.Add(-recordAhead); now.Before(start) {
		return goal, start
	}
	goal.Record = coming.Record
	goal.Record.From = p.Next.From
	return goal, time.Time{}
}

// keep leaves the size alone, and takes over the record if there is one.
func (p *Policy) keep(h withRecord) Write {
	if h.record == nil {
		return Write{Object: h.Object, To: h.Size}
	}
	return p.hold(h, h.Size)
}

// release gives an object its own size back. A running workload with an HPA keeps its size.
func release(h withRecord, hasHPA bool) Write {
	if hasHPA && h.Target == nil && h.Size.Min > 0 {
		return Write{Object: h.Object, To: h.Size}
	}
	return Write{Object: h.Object, To: h.ownSize()}
}

// OwnSize returns the size that an object would get back, or nil if it is not held at now.
func (o *Object) OwnSize(now time.Time) (*Size, error) {
	record, err := o.Record(now)
	if record == nil {
		return nil, err
	}
	return new(withRecord{o, record}.ownSize()), nil
}
