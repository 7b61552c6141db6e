// Package validation finds what is wrong or doubtful in a TDSet that the schema lets
// through. The plugin and the webhook both ask it.
package validation

import (
	"fmt"
	"slices"
	"strings"
	"time"

	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"schedule.rs/tdset-controller/internal/scaling"
	"schedule.rs/tdset-controller/internal/validation/container"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
	"schedule.rs/tdset-controller/pkg/schedule"
)

// TDSet returns what the controller would refuse, and warnings that each begin
// with a field's path. calendars has nil for a Calendar that is invalid.
func TDSet(tds *schedulev1.TDSet, calendars map[string]*schedule.Calendar, table scaling.Table, now time.Time) (errs field.ErrorList, warnings []string) {
	rules, errs := schedule.Parse(&tds.Spec, calendars)
	if tds.Spec.Container != nil {
		_, containerErrs := container.Parse(tds)
		errs = append(errs, containerErrs...)
	}
	errs = slices.Concat(errs, Selector(tds), Selection(&tds.Spec, table), target(tds.Spec.ScaleTargetRef, table))
	if rules == nil {
		return errs, nil
	}

	warnings = slices.Concat(unknownKinds(&tds.Spec, table), EmptyStages(&tds.Spec, table), ZoneWarnings(tds.Spec.TimeZone))
	for _, i := range rules.UnusedWindows() {
		warnings = append(warnings, fmt.Sprintf("spec.schedulingConfig[%d]: this window never decides, because it never opens or earlier ones always cover it: the first open window wins", i))
	}
	warnings = append(warnings, Gaps(&tds.Spec)...)
	for i, e := range tds.Spec.Exceptions {
		if calendar, found := calendars[e.Calendar]; e.Calendar != "" && calendar == nil {
			problem := "was not found"
			if found {
				problem = "is invalid"
			}
			warnings = append(warnings, fmt.Sprintf("spec.exceptions[%d].calendar: Calendar %q %s, so this exception covers nothing", i, e.Calendar, problem))
		}
	}
	return errs, append(warnings, ExpiringCalendars(&tds.Spec, calendars, now.In(rules.Location()))...)
}

// Selector returns what is wrong with spec.selector.
func Selector(tds *schedulev1.TDSet) field.ErrorList {
	return metav1validation.ValidateLabelSelector(tds.Spec.Selector, metav1validation.LabelSelectorValidationOptions{}, field.NewPath("spec", "selector"))
}

// notice is how long before a Calendar runs out that is warned of.
const notice = 60 * 24 * time.Hour

// ExpiringCalendars warns of each Calendar that has run out, or soon will. now is in the schedule's zone.
func ExpiringCalendars(spec *schedulev1.TDSetSpec, calendars map[string]*schedule.Calendar, now time.Time) (warnings []string) {
	for i, e := range spec.Exceptions {
		if warning := CalendarExpiry(e.Calendar, calendars[e.Calendar], now); warning != "" {
			warnings = append(warnings, fmt.Sprintf("spec.exceptions[%d].calendar: %s", i, warning))
		}
	}
	return warnings
}

// CalendarExpiry returns the warning for one Calendar, which may be nil, or "".
// Yearly entries do not count: New Year goes on long after the last Easter that was listed.
func CalendarExpiry(name string, calendar *schedule.Calendar, now time.Time) string {
	if calendar == nil {
		return ""
	}
	last, found := calendar.LastDated(now.Location())
	switch passed := calendar.Passed(now, now.Location()); {
	case passed && !found:
		return fmt.Sprintf("Calendar %q has no dates: add some", name)
	case passed:
		return fmt.Sprintf("all dates of Calendar %q have passed: add the coming ones", name)
	case !found || last.After(now.Add(notice)):
		return ""
	case last.Before(now.Truncate(time.Second)):
		return fmt.Sprintf("the dated entries of Calendar %q ran out on %s, and only yearly ones are left: add the coming dates, or remove the old ones", name, last.Format(time.DateOnly))
	default:
		return fmt.Sprintf("the dated entries of Calendar %q run out on %s: add the coming dates", name, last.Format(time.DateOnly))
	}
}

// ZoneWarnings is for the valid names that seldom mean what people take them to.
func ZoneWarnings(name string) []string {
	cities := map[string]string{"EST": "America/New_York", "MST": "America/Denver, or America/Phoenix"}
	if cities[name] != "" {
		return []string{fmt.Sprintf("spec.timeZone: %s has no summer time, so in July the schedule may run an hour late: write a place such as %s", name, cities[name])}
	}
	for sign, side := range map[string]string{"+": "behind", "-": "ahead of"} {
		if hours, found := strings.CutPrefix(name, "Etc/GMT"+sign); found && hours != "0" {
			return []string{fmt.Sprintf("spec.timeZone: the sign in %s is reversed, so it is %s h %s UTC, all year: write a place such as Europe/Berlin", name, hours, side)}
		}
	}
	return nil
}
