package tdset

import (
	"cmp"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"schedule.rs/tdset-controller/internal/kube/status"
	"schedule.rs/tdset-controller/internal/validation"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
	"schedule.rs/tdset-controller/pkg/schedule"
)

const minutesPerDay = 24 * 60

// plan is what the schedule asks of this pass.
type plan struct {
	// Decision is Suspended whenever the workload must stay as it is.
	schedule.Decision
	wakeAt time.Time
}

func (p plan) String() string {
	switch {
	case p.Suspended:
		return "nothing to act on, as it is suspended or invalid"
	case p.Released:
		return fmt.Sprintf("the workload its own size, by the rule %q", p.Rule)
	}
	return fmt.Sprintf("%d, by the rule %q", p.Replicas, p.Rule)
}

// plan consults the schedule, and puts its answers into status.
func (p *pass) plan() plan {
	spec := &p.tds.Spec
	result := plan{
		Decision: schedule.Decision{Released: true, Suspended: true},
		wakeAt:   p.now.Add(time.Duration(cmp.Or(spec.IntervalMint, minutesPerDay)) * time.Minute),
	}
	calendars, stalls := p.Calendars.For(spec)
	rules, errs := schedule.Parse(spec, calendars)
	if errs != nil {
		p.report.Note(status.Stalled(status.InvalidSchedule, "%v. Until this is corrected, only an override changes the workload.", errs.ToAggregate()))
		// Whoever is on call must not have to mend the schedule first.
		if rules, _ = schedule.Parse(&schedulev1.TDSetSpec{Override: spec.Override, Suspend: true}, nil); rules == nil || rules.At(p.now).Suspended {
			return result
		}
	}
	for _, stall := range stalls {
		p.report.Note(stall)
	}

	result.Decision = rules.At(p.now)
	// Waking for a new rule with the same count keeps status.activeRule true.
	for change := range rules.Plan(p.now, result.wakeAt) {
		if change.From.After(p.now) {
			result.wakeAt = change.From
			break
		}
	}

	p.status.ActiveRule, p.status.DesiredReplicas = result.Rule, countOf(result.Decision)
	if next, ok := rules.NextChange(p.now); ok {
		p.status.NextChangeTime, p.status.NextReplicas = new(metav1.NewTime(next.From)), countOf(next.Decision)
	}
	p.status.Warnings = validation.PassedCalendars(spec, calendars, p.now.In(rules.Location()))
	for _, i := range rules.ShutWindows() {
		p.status.Warnings = append(p.status.Warnings, fmt.Sprintf("spec.schedulingConfig[%d]: it starts when it ends, so it stays shut: for the whole day write 0 to 24", i))
	}
	return result
}

func countOf(decision schedule.Decision) *int32 {
	if decision.Released {
		return nil
	}
	return &decision.Replicas
}
