package scaling

import (
	"cmp"
	"time"

	"schedule.rs/tdset-controller/pkg/schedule"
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

// sizeFor returns the size that the policy gives a workload with this own size.
func (p *Policy) sizeFor(own int32) int32 { return p.Size(own, p.Selector != nil) }

// IsOwnSize reports whether the policy releases its workloads.
func (p *Policy) IsOwnSize() bool { return p.Released && RelativeOf(p.Decision) == nil }

// isZero reports whether the count is 0.
func (p *Policy) isZero() bool { return !p.Released && p.Replicas == 0 }

// workloadGoal returns where a policy wants a workload that has a number of replicas.
func (p *Policy) workloadGoal(w withRecord) Write {
	own, hasHPA := w.ownSize(), w.autoscaler != nil
	size := p.sizeFor(own.Min)
	// A named target is held even at its own size, so that kubectl scale is undone.
	needsNoHold := size == own.Min && (p.Released || p.Selector != nil)
	isParked := w.Size.Min == 0 && (p.Selector == nil || !w.wasIdled())
	switch {
	case needsNoHold && (!hasHPA || !p.isZero() || w.Size.Min == 0):
		return release(w)
	case !hasHPA || p.isZero() || isParked:
		// An HPA stands down while its workload is at zero, so we go there and back ourselves.
		return p.hold(w, own.withNumbers(Size{Min: size}))
	}
	// The size is the HPA's business, also if we woke the workload.
	return keep(w, p)
}

// autoscalerGoal returns the bounds that a policy wants for an HPA.
func (p *Policy) autoscalerGoal(hpa withRecord) Write {
	own := hpa.ownSize()
	if p.isZero() {
		// The HPA does nothing while its workload is at zero.
		return keep(hpa, p)
	}
	to := p.boundsFor(own)
	if to == own && (p.Released || p.Selector != nil) {
		return release(hpa)
	}
	return p.hold(hpa, to)
}

// boundsFor is sizeFor for an autoscaler, at any count but 0.
func (p *Policy) boundsFor(own Size) Size {
	ofCount := func(count int32) Size {
		if p.Selector != nil {
			return Size{Min: min(own.Min, count), Max: min(own.Max, count)}
		}
		return Size{Min: count, Max: max(count, cmp.Or(p.MaxReplicas, own.Max))}
	}
	if !p.Released {
		return ofCount(p.Replicas)
	}
	share := schedule.Decision{Released: true, Percent: p.Percent}
	to := Size{Min: max(share.Size(own.Min, false), p.MinReplicas), Max: share.Size(own.Max, false)}
	if p.MinReplicas > 0 && p.Percent == 0 {
		to.Max = cmp.Or(p.MaxReplicas, to.Max)
	}
	if p.AtLeast > 0 {
		least := ofCount(p.AtLeast)
		to = Size{Min: max(to.Min, least.Min), Max: max(to.Max, least.Max)}
	}
	return Size{Min: to.Min, Max: max(to.Min, to.Max)}
}

// switchGoal turns an object off at a count of 0. What its owner has turned off needs no record.
func (p *Policy) switchGoal(h withRecord, asleep string) Write {
	if !p.isZero() || h.ownSize().Min == 0 {
		return release(h)
	}
	return p.hold(h, Size{switchValue: asleep})
}

// scaledObjectGoal pauses a ScaledObject at zero, or gives it bounds as if it were an HPA.
func (p *Policy) scaledObjectGoal(h withRecord) Write {
	own := h.ownSize()
	to := own
	if p.isZero() {
		to.switchValue = pausedAtZero
	} else if !own.IsPaused() {
		numbers := p.boundsFor(own)
		// KEDA refuses a minimum that is not above idleReplicaCount.
		numbers.Min = max(numbers.Min, min(h.aboveIdle, own.Min))
		numbers.Max = max(numbers.Max, numbers.Min)
		to = own.withNumbers(numbers)
	}
	if to == own {
		return release(h)
	}
	return p.hold(h, to)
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
