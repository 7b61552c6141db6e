package policy

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"schedule.rs/tdset-controller/internal/kube/owned"
	"schedule.rs/tdset-controller/internal/kube/status"
	"schedule.rs/tdset-controller/internal/observe/timeline"
	"schedule.rs/tdset-controller/internal/scaling"
	"schedule.rs/tdset-controller/internal/validation"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
	"schedule.rs/tdset-controller/pkg/schedule"
)

const (
	minutesPerDay       = 24 * 60
	defaultReadyTimeout = 10 * time.Minute
)

// Compiled is a TDSet's policy for a stretch of time. It is shared, and must not be changed.
type Compiled struct {
	scaling.Policy
	// The policy holds from from, up to the boundary Until.
	from, Until time.Time
	Warnings    []string
	// Err has a Stall for each thing that is wrong with the spec or its Calendars.
	Err error

	// rules is nil if there is nothing to follow. invalid says that only an override is left of them.
	rules   *schedule.Schedule
	invalid bool
	// calendars are the versions that the rules were compiled with.
	calendars []*schedulev1.Calendar
	// specWarnings are the Warnings that do not depend on the time.
	specWarnings []string
}

// ScopeOf returns what a TDSet asks for. An invalid selector matches nothing.
func ScopeOf(tds *schedulev1.TDSet, table scaling.Table) scaling.Scope {
	if tds.Spec.Selector != nil {
		selector, err := metav1.LabelSelectorAsSelector(tds.Spec.Selector)
		if err != nil {
			selector = labels.Nothing()
		}
		return scaling.Scope{Selector: selector, Kinds: validation.SelectedKinds(&tds.Spec, table)}
	}
	return scaling.Scope{Target: targetOf(tds), OwnsTarget: tds.Spec.ScaleTargetRef == nil}
}

// targetOf is for a TDSet with no selector.
func targetOf(tds *schedulev1.TDSet) scaling.Ref {
	if ref := tds.Spec.ScaleTargetRef; ref != nil {
		return scaling.RefTo(tds.Namespace, ref.APIVersion, ref.Kind, ref.Name)
	}
	return scaling.Ref{GroupKind: scaling.Deployment.GroupKind, Namespace: tds.Namespace, Name: owned.DeploymentName(tds.Name)}
}

// Compile returns a TDSet's policy at now, for the plugin, which has no Store. The controller
// claims a TDSet within moments, so this is the policy as it is once that is done.
func Compile(tds *schedulev1.TDSet, calendars *Calendars, table scaling.Table, now time.Time) *Compiled {
	c := compile(tds, calendars, table).evaluate(&tds.Spec, calendars, now)
	c.Deleting, c.FromCluster, c.ClaimedKinds = tds.DeletionTimestamp != nil, IsFromCluster(tds), c.CustomKinds()
	return &c
}

// IsOverridden reports whether a TDSet has an override that has not ended.
func IsOverridden(tds *schedulev1.TDSet, now time.Time) bool {
	if tds.Spec.Override == nil {
		return false
	}
	until, err := time.Parse(time.RFC3339, tds.Spec.Override.Until)
	return err == nil && now.Before(until)
}

// Plan yields the decision at from, and each later one before until.
func (c *Compiled) Plan(from, until time.Time) iter.Seq[schedule.Change] {
	if c.rules == nil {
		return slices.Values([]schedule.Change{{From: from, Decision: c.Decision}})
	}
	return c.rules.Plan(from, until)
}

// compile parses one generation of a TDSet. evaluate then asks it about a time.
func compile(tds *schedulev1.TDSet, calendars *Calendars, table scaling.Table) Compiled {
	c := Compiled{calendars: calendars.sources(&tds.Spec), Policy: scaling.Policy{
		Name: tds.Name, Created: tds.CreationTimestamp.Time, Scope: ScopeOf(tds, table),
		Revision: scaling.Revision{UID: tds.UID, Generation: tds.Generation}, Zone: time.UTC,
	}}
	// The schema admits only durations.
	timeout, _ := time.ParseDuration(tds.Spec.ReadyTimeout)
	c.ReadyTimeout = cmp.Or(timeout, defaultReadyTimeout)
	c.GracePeriod, _ = time.ParseDuration(tds.Spec.GracePeriod)
	if tds.Spec.Selector != nil {
		c.Stages, c.AwaitsPodsToStop = validation.Stages(&tds.Spec, table), len(tds.Spec.Stages) > 0
		c.specWarnings = validation.EmptyStages(&tds.Spec, table)
	}
	dates, stalls := calendars.For(&tds.Spec)
	rules, errs := schedule.Parse(&tds.Spec, dates)
	if errs != nil {
		stalls = []error{status.Stalled(status.InvalidSchedule, "%v. Until this is corrected, only an override changes the workload.", errs.ToAggregate())}
		// An override still works, so that whoever is on call need not fix the schedule first.
		rules, _ = schedule.Parse(&schedulev1.TDSetSpec{Override: tds.Spec.Override, Suspend: true}, nil)
	}
	if c.rules, c.invalid = rules, errs != nil; rules != nil {
		c.Zone = rules.Location()
	}
	if errs := validation.Selector(tds); len(errs) > 0 {
		stalls = append(stalls, status.Stalled(status.InvalidSpec, "%v. The workloads stay as they are until this is corrected.", errs.ToAggregate()))
		c.rules = nil
	}
	if errs := validation.Selection(&tds.Spec, table); len(errs) > 0 {
		stalls = append(stalls, status.Stalled(status.InvalidSpec, "%v. That entry matches nothing, and the rest is scaled.", errs.ToAggregate()))
	}
	c.Err = errors.Join(stalls...)
	return c
}

// evaluate returns the policy that holds at now.
func (c Compiled) evaluate(spec *schedulev1.TDSetSpec, calendars *Calendars, now time.Time) Compiled {
	// Round(0) drops the monotonic reading, so that a step of the wall clock ends the policy.
	c.from = now.Round(0)
	c.Until = c.from.Add(time.Duration(cmp.Or(spec.IntervalMint, minutesPerDay)) * time.Minute)
	c.Decision, c.Next, c.Warnings = schedule.Decision{Released: true, Suspended: true}, nil, nil
	if c.rules == nil || c.invalid && c.rules.At(now).Suspended {
		return c
	}

	// Plan yields the decision at now, and then each later one. A new rule with the
	// same count is a boundary too, so that status.activeRule stays true.
	for change := range c.rules.Plan(now, c.Until) {
		if change.From.After(now) {
			c.Until = change.From
			break
		}
		c.Decision = change.Decision
	}
	if next, ok := c.rules.NextChange(now); ok {
		c.Next = &next
	}
	dates, _ := calendars.For(spec)
	c.Warnings = slices.Concat(c.specWarnings, validation.ExpiringCalendars(spec, dates, now.In(c.rules.Location())))
	for _, i := range c.rules.ShutWindows() {
		c.Warnings = append(c.Warnings, fmt.Sprintf("spec.schedulingConfig[%d]: it starts when it ends, so it stays shut: for the whole day write 0 to 24", i))
	}
	return c
}

// isFor reports whether c was compiled from this generation and from today's Calendars.
func (c *Compiled) isFor(tds *schedulev1.TDSet, calendars *Calendars) bool {
	return c.UID == tds.UID && c.Generation == tds.Generation && slices.Equal(c.calendars, calendars.sources(&tds.Spec))
}

// String describes the decision, for the inspector.
func (c *Compiled) String() string {
	count := fmt.Sprint(c.Replicas)
	switch {
	case c.Deleting:
		return "It is being deleted, so each workload is released to its own size."
	case c.Suspended:
		return "It is suspended or invalid, so it changes no size."
	case c.Released:
		count = "each workload " + timeline.Relative(c.Decision, "its own size")
	case c.Selector != nil && c.Replicas > 0:
		count = "each workload its own size, but at most " + count
	}
	return fmt.Sprintf("The schedule gives %s, by the rule %q.", count, c.Rule)
}
