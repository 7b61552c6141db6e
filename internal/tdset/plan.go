package tdset

import (
	"cmp"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"schedule.rs/tdset-controller/internal/status"
	"schedule.rs/tdset-controller/pkg/schedule"
)

const minutesPerDay = 24 * 60

// plan is what the schedule asks of this pass.
type plan struct {
	// decision is nil when the workload must stay as it is.
	decision    *schedule.Decision
	wakeAt      time.Time
	shutWindows []int
}

// plan consults the schedule, and puts its answers into status.
func (p *pass) plan() plan {
	interval := time.Duration(cmp.Or(p.tds.Spec.IntervalMint, minutesPerDay)) * time.Minute
	result := plan{wakeAt: p.now.Add(interval)}

	rules, errs := schedule.Parse(&p.tds.Spec)
	if errs != nil {
		p.report.Note(status.Stalled(status.InvalidSchedule, "%v. The workload stays as it is until this is corrected.", errs.ToAggregate()))
		return result
	}
	decision := rules.At(p.now)
	result.decision, result.shutWindows = &decision, rules.ShutWindows()
	// Waking for a new rule with the same count keeps status.activeRule true.
	if next, ok := rules.NextDecision(p.now, result.wakeAt); ok {
		result.wakeAt = next.From
	}

	p.status.ActiveRule, p.status.DesiredReplicas = decision.Rule, countOf(decision)
	if next, ok := rules.NextChange(p.now); ok {
		p.status.NextChangeTime, p.status.NextReplicas = new(metav1.NewTime(next.From)), countOf(next.Decision)
	}
	return result
}

func countOf(decision schedule.Decision) *int32 {
	if decision.Released {
		return nil
	}
	return &decision.Replicas
}
