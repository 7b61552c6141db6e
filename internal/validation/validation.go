// Package validation finds what is wrong or doubtful in a TDSet that the schema lets
// through. The plugin and the webhook both ask it.
package validation

import (
	"fmt"
	"time"

	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"schedule.rs/tdset-controller/internal/validation/container"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
	"schedule.rs/tdset-controller/pkg/schedule"
)

// TDSet returns what the controller would refuse, and warnings that each begin
// with a field's path. calendars has nil for a Calendar that is invalid.
func TDSet(tds *schedulev1.TDSet, calendars map[string]*schedule.Calendar, now time.Time) (errs field.ErrorList, warnings []string) {
	rules, errs := schedule.Parse(&tds.Spec, calendars)
	if tds.Spec.Container != nil {
		_, containerErrs := container.Parse(tds)
		errs = append(errs, containerErrs...)
	}
	errs = append(errs, Selector(tds)...)
	if rules == nil {
		return errs, nil
	}

	for _, i := range rules.UnusedWindows() {
		warnings = append(warnings, fmt.Sprintf("spec.schedulingConfig[%d]: this window never decides, because it never opens or earlier ones always cover it: the first open window wins", i))
	}
	warnings = append(warnings, gaps(&tds.Spec)...)
	for i, e := range tds.Spec.Exceptions {
		if calendar, found := calendars[e.Calendar]; e.Calendar != "" && calendar == nil {
			problem := "was not found"
			if found {
				problem = "is invalid"
			}
			warnings = append(warnings, fmt.Sprintf("spec.exceptions[%d].calendar: Calendar %q %s, so this exception covers nothing", i, e.Calendar, problem))
		}
	}
	return errs, append(warnings, PassedCalendars(&tds.Spec, calendars, now.In(rules.Location()))...)
}

// Selector returns what is wrong with spec.selector.
func Selector(tds *schedulev1.TDSet) field.ErrorList {
	return metav1validation.ValidateLabelSelector(tds.Spec.Selector, metav1validation.LabelSelectorValidationOptions{}, field.NewPath("spec", "selector"))
}

// PassedCalendars warns of each Calendar with no date left. now is in the schedule's zone.
func PassedCalendars(spec *schedulev1.TDSetSpec, calendars map[string]*schedule.Calendar, now time.Time) (warnings []string) {
	for i, e := range spec.Exceptions {
		if calendar := calendars[e.Calendar]; calendar != nil && calendar.Passed(now, now.Location()) {
			warnings = append(warnings, fmt.Sprintf("spec.exceptions[%d].calendar: all dates of Calendar %q have passed: add the coming ones", i, e.Calendar))
		}
	}
	return warnings
}
