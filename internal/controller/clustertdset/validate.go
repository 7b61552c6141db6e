package clustertdset

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"schedule.rs/tdset-controller/internal/kube/status"
	"schedule.rs/tdset-controller/internal/scaling"
	"schedule.rs/tdset-controller/internal/validation"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
	"schedule.rs/tdset-controller/pkg/schedule"
)

// Parse returns the selector of namespaces, or a Stall if the spec has a fault that would stop the TDSets.
func Parse(ctds *schedulev1.ClusterTDSet) (labels.Selector, error) {
	const meanwhile = "%v. Until this is corrected, the TDSets keep the last valid spec."
	template := Template(ctds)
	if _, errs := schedule.Parse(&template.Spec, nil); errs != nil {
		return nil, status.Stalled(status.InvalidSchedule, meanwhile, errs.ToAggregate())
	}
	if errs := slices.Concat(validation.Selector(template), ownFaults(ctds)); len(errs) > 0 {
		return nil, status.Stalled(status.InvalidSpec, meanwhile, errs.ToAggregate())
	}
	return metav1.LabelSelectorAsSelector(ctds.Spec.NamespaceSelector)
}

// validSpec is a version of a ClusterTDSet that has passed Parse.
type validSpec struct {
	ctds     *schedulev1.ClusterTDSet
	selector labels.Selector
}

// lastValid returns the version to enforce, and the fault of the present one if that is another.
// It is nil if the controller has seen no valid version since it started.
func (r *Reconciler) lastValid(ctds *schedulev1.ClusterTDSet) (*validSpec, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	valid := r.valid[ctds.Name]
	if valid != nil && valid.ctds.UID != ctds.UID {
		valid = nil
	}
	if valid != nil && valid.ctds.Generation >= ctds.Generation {
		return valid, nil
	}
	selector, err := Parse(ctds)
	if err == nil {
		valid = &validSpec{ctds, selector}
		r.valid[ctds.Name] = valid
	}
	return valid, err
}

// Validate is validation.TDSet for a ClusterTDSet. The plugin and the webhook both ask it.
func Validate(ctds *schedulev1.ClusterTDSet, calendars map[string]*schedule.Calendar, table scaling.Table, now time.Time) (field.ErrorList, []string) {
	errs, warnings := validation.TDSet(Template(ctds), calendars, table, now)
	return slices.Concat(errs, ownFaults(ctds)), warnings
}

// ownFaults checks the fields that a TDSet does not have.
func ownFaults(ctds *schedulev1.ClusterTDSet) field.ErrorList {
	spec, path := &ctds.Spec, field.NewPath("spec")
	errs := metav1validation.ValidateLabelSelector(spec.NamespaceSelector, metav1validation.LabelSelectorValidationOptions{}, path.Child("namespaceSelector"))
	if spec.Stagger != "" && duration(spec.LeadTime)+duration(spec.Stagger) > 24*time.Hour {
		errs = append(errs, field.Invalid(path.Child("stagger"), spec.Stagger, "together with leadTime it is over 24h: shorten one of them"))
	}
	return errs
}
