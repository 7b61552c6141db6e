package workload

import (
	"cmp"

	"schedule.rs/tdset-controller/pkg/schedule"
)

// Step takes one object to a size and a record. Each step is safe by itself, so
// the controller may die between any two.
type Step struct {
	Held
	To Size
	// Record is nil to let the object go.
	Record *Record
}

// IsNeeded reports whether the step changes anything.
func (s Step) IsNeeded() bool {
	stored, _ := s.Object.Record()
	return s.To != s.Size || (stored == nil) != (s.Record == nil) || stored != nil && *stored != *s.Record
}

// Want is what a TDSet asks of its workloads.
type Want struct {
	schedule.Decision
	By string
	// IsCap makes the count a ceiling, as under a selector.
	IsCap bool
}

// Steps says what to do with a workload and its HPA, which may be nil. It is
// pure: all the rules about sizes are here. The workload's step comes last.
func (w Want) Steps(workload Held, hpa *Held) []Step {
	own := workload.OwnSize()
	fits := w.IsCap && own.Min <= w.Replicas
	switch {
	case hpa == nil && (w.Released || fits):
		return []Step{Release(workload, false)}
	case hpa == nil:
		return []Step{w.hold(workload, Size{Min: w.Replicas})}
	case w.Released:
		return []Step{Release(*hpa, true), Release(workload, true)}
	case w.Replicas == 0 && fits && workload.Size.Min == 0:
		return []Step{Release(workload, true)}
	case w.Replicas == 0:
		// An HPA cannot go to zero, but it stands down while its workload is there.
		return []Step{w.hold(workload, Size{})}
	}
	return []Step{w.Bounds(*hpa), w.underHPA(workload, fits)}
}

// Bounds gives an HPA the bounds for a count above zero.
func (w Want) Bounds(hpa Held) Step {
	own := hpa.OwnSize()
	switch {
	case w.IsCap && own.Max <= w.Replicas:
		return Release(hpa, true)
	case w.IsCap:
		return w.hold(hpa, Size{Min: min(own.Min, w.Replicas), Max: w.Replicas})
	}
	return w.hold(hpa, Size{Min: w.Replicas, Max: max(w.Replicas, cmp.Or(w.MaxReplicas, own.Max))})
}

// underHPA wakes a parked workload, and leaves a running one's size to the HPA.
func (w Want) underHPA(workload Held, fits bool) Step {
	switch {
	case fits:
		return Release(workload, true)
	case workload.Size.Min == 0:
		return w.hold(workload, Size{Min: w.Replicas})
	case workload.Was == nil:
		return Step{Held: workload, To: workload.Size}
	}
	step := w.hold(workload, workload.Size)
	if workload.ViaScale {
		// Noting each move of the HPA would double the writes.
		step.Record.Wrote = workload.Was.Wrote
	}
	return step
}

func (w Want) hold(h Held, to Size) Step {
	return Step{Held: h, To: to, Record: &Record{By: w.By, Own: h.OwnSize(), Wrote: to}}
}

// Release gives an object its own size back. A running workload with an HPA keeps its size.
func Release(h Held, hasHPA bool) Step {
	if hasHPA && h.Kind != HPA && h.Size.Min > 0 {
		return Step{Held: h, To: h.Size}
	}
	return Step{Held: h, To: h.OwnSize()}
}

// HandOver passes a held object to another TDSet without waking it in between.
func HandOver(h Held, to string) Step {
	return Want{By: to}.hold(h, h.Size)
}
