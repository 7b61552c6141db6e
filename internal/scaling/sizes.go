package scaling

import (
	"cmp"
	"time"
)

// This file has all the rules about sizes. Its Writes say only where an object
// should end up. withRequests then works out how.

// withRecord is an object and its record, which is nil if it is not held.
type withRecord struct {
	*Object
	record *Record
	// autoscaler is the workload's HPA, or nil.
	autoscaler *Object
}

func (h withRecord) ownSize() Size {
	if h.record == nil {
		return h.Size
	}
	own := h.ownSizeSince(*h.record)
	// Format 1 does not tell whether the HPA or a person set a zero.
	if own.Min == 0 && (h.wasIdled() || h.record.isFormat1() && h.Target == nil && h.autoscaler.mayScaleToZero()) {
		own.Min = 1
	}
	return own
}

// wasIdled reports whether the last thing that a workload's HPA did was to take it to zero. An HPA wakes
// a workload only from a zero that it set itself, so given back as 0, this one could stay off for good.
func (h withRecord) wasIdled() bool {
	return h.Target == nil && h.autoscaler != nil && h.autoscaler.scaledToZero
}

// workloadGoal returns where a policy wants a workload.
func (p *Policy) workloadGoal(w withRecord) Write {
	hasHPA := w.autoscaler != nil
	fitsUnderCap := p.Selector != nil && w.ownSize().Min <= p.Replicas
	isParked := w.Size.Min == 0 && (p.Selector == nil || !w.wasIdled())
	switch {
	case p.Released:
		return release(w)
	case fitsUnderCap && (!hasHPA || p.Replicas > 0 || w.Size.Min == 0):
		return release(w)
	case !hasHPA || p.Replicas == 0 || isParked:
		// An HPA stands down while its workload is at zero, so we go there and back ourselves.
		return p.hold(w, Size{Min: p.Replicas})
	}
	// The size is the HPA's business, also if we woke the workload.
	return keep(w, p)
}

// autoscalerGoal returns the bounds that a policy wants for an HPA.
func (p *Policy) autoscalerGoal(hpa withRecord) Write {
	own := hpa.ownSize()
	switch {
	case p.Released, p.Selector != nil && own.Max <= p.Replicas:
		return release(hpa)
	case p.Replicas == 0:
		// The HPA does nothing while its workload is at zero.
		return keep(hpa, p)
	case p.Selector != nil:
		return p.hold(hpa, Size{Min: min(own.Min, p.Replicas), Max: p.Replicas})
	}
	return p.hold(hpa, Size{Min: p.Replicas, Max: max(p.Replicas, cmp.Or(p.MaxReplicas, own.Max))})
}

func (p *Policy) hold(h withRecord, to Size) Write {
	record := &Record{By: p.Name, Own: h.ownSize(), Wrote: to, Applied: h.applied.String()}
	if record.Own.Min == 0 && h.wasIdled() {
		record.Own.Min = 1
	}
	if h.record != nil {
		record.Before = h.record.Before
	}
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
func (p *Policy) addRecordAhead(goal Write, w withRecord, now time.Time) (_ Write, wakeAt time.Time) {
	if p.Next == nil || p.Next.Suspended || goal.Record != nil || goal.To != goal.Object.Size {
		return goal, time.Time{}
	}
	next := *p
	next.Decision = p.Next.Decision
	coming := next.workloadGoal(withRecord{Object: w.Object, autoscaler: w.autoscaler})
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

// keep leaves the size alone, and brings the own size in the record up to date, if there is one.
// holder takes the record over, unless it is nil.
func keep(h withRecord, holder *Policy) Write {
	if h.record == nil {
		return Write{Object: h.Object, To: h.Size}
	}
	record := *h.record
	record.Own, record.Applied = h.ownSize(), h.applied.String()
	if holder != nil {
		record.By = holder.Name
	}
	return Write{Object: h.Object, To: h.Size, Record: &record}
}

// release gives an object its own size back. A running workload with an HPA keeps its size.
func release(h withRecord) Write {
	if h.autoscaler != nil && h.Target == nil && h.Size.Min > 0 {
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
	return new(o.ownSizeSince(*record)), nil
}
