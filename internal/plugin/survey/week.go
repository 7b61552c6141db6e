package survey

import (
	"math"
	"slices"
	"time"

	"schedule.rs/tdset-controller/internal/controller/policy"
	"schedule.rs/tdset-controller/internal/scaling"
	"schedule.rs/tdset-controller/pkg/schedule"
)

// stretch is all the time in the coming week for which a schedule gives one decision.
type stretch struct {
	schedule.Decision
	hours float64
	// from is when it first applies, and nil if that is now.
	from *time.Time
}

// comingWeek returns the stretches in the order in which they begin.
func comingWeek(p *policy.Compiled, now time.Time) (week []stretch) {
	end := now.Add(7 * 24 * time.Hour)
	changes := slices.Collect(p.Plan(now, end))
	changes[0].Decision = p.Decision
	index := map[schedule.Decision]int{}
	for i, change := range changes {
		if _, found := index[change.Decision]; !found {
			next := stretch{Decision: change.Decision}
			if i > 0 {
				next.from = new(change.From.In(p.Zone))
			}
			index[change.Decision], week = len(week), append(week, next)
		}
		until := end
		if i+1 < len(changes) {
			until = changes[i+1].From
		}
		week[index[change.Decision]].hours += until.Sub(change.From).Hours()
	}
	return week
}

// outlook is one workload's size in each stretch of a week, and the pods that this saves.
type outlook struct {
	*subject
	sizes, saved []int32
}

// lookAhead asks Decide what each stretch would make of the workload as it is today.
func (w *subject) lookAhead(t *tdset, week []stretch, now time.Time) outlook {
	o := outlook{subject: w, sizes: make([]int32, len(week)), saved: make([]int32, len(week))}
	for i, stretch := range week {
		if t.policy.OwnsTarget {
			o.sizes[i] = w.containerSize(stretch.Decision)
			continue
		}
		then, snapshot := t.policy.Policy, w.Snapshot
		then.Decision, then.Next, then.GracePeriod = stretch.Decision, nil, 0
		// Which TDSet holds a workload does not depend on the time, so the others can be left out.
		snapshot.Candidates = []*scaling.Policy{&then}
		plan := scaling.Decide(snapshot, now)
		o.sizes[i], o.saved[i] = plan.FinalSize(), plan.PodsSavedAt(plan.FinalSize())
	}
	return o
}

// containerSize returns the size that a TDSet's own Deployment has under a decision.
func (w *subject) containerSize(d schedule.Decision) int32 {
	size := w.Workload.Size.Min
	switch {
	case d.Suspended:
		return size
	case len(w.Autoscalers) > 0 && d.Replicas > 0:
		// The count is the HPA's minimum.
		return max(size, d.Replicas)
	}
	return d.Replicas
}

// lowest returns nil if the workload is never below its own size.
func (o outlook) lowest(week []stretch) (lowest *Lowest) {
	for i, size := range o.sizes {
		if o.saved[i] > 0 && (lowest == nil || size < lowest.Size) {
			lowest = &Lowest{Size: size, From: week[i].from}
		}
	}
	return lowest
}

// hoursSaved adds up the week.
func (o outlook) hoursSaved(week []stretch) (sum Hours) {
	for i, stretch := range week {
		pods, hours := o.Workload.PodsAt(o.saved[i]), stretch.hours
		sum.Add(Hours{Replicas: float64(pods.Count) * hours, CPUCores: pods.MilliCPU / 1000 * hours, MemoryGiB: pods.Bytes / (1 << 30) * hours})
	}
	return sum
}

// Add adds more hours.
func (h *Hours) Add(more Hours) {
	h.Replicas, h.CPUCores, h.MemoryGiB = h.Replicas+more.Replicas, h.CPUCores+more.CPUCores, h.MemoryGiB+more.MemoryGiB
}

func (h Hours) rounded() Hours {
	hundredths := func(n float64) float64 { return math.Round(n*100) / 100 }
	return Hours{Replicas: hundredths(h.Replicas), CPUCores: hundredths(h.CPUCores), MemoryGiB: hundredths(h.MemoryGiB)}
}
