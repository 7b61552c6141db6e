package tdset

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/owned"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

const (
	byDeployment = "deployment"
	byCalendar   = "calendar"
)

var indexers = cache.TypedIndexers[*schedulev1.TDSet]{
	byDeployment: func(tds *schedulev1.TDSet) ([]string, error) {
		return []string{cache.NewObjectName(tds.Namespace, owned.DeploymentName(tds.Name)).String()}, nil
	},
	byCalendar: func(tds *schedulev1.TDSet) (names []string, _ error) {
		for _, e := range tds.Spec.Exceptions {
			if e.Calendar != "" {
				names = append(names, e.Calendar)
			}
		}
		return names, nil
	},
}

// ForCalendar returns the TDSets that name a Calendar.
func (r *Reconciler) ForCalendar(calendar metav1.Object) []cache.ObjectName {
	return r.lookUp(byCalendar, calendar.GetName())
}

// ForDeployment returns the TDSets that want a Deployment of this name. Unlike
// an owner reference, that includes one that waits for a stranger to go.
func (r *Reconciler) ForDeployment(deployment metav1.Object) []cache.ObjectName {
	return r.lookUp(byDeployment, cache.MetaObjectToName(deployment).String())
}

func (r *Reconciler) lookUp(index, value string) []cache.ObjectName {
	// The only error is an unknown index.
	tdsets, _ := r.index.ByTypedIndex(index, value)
	names := make([]cache.ObjectName, len(tdsets))
	for i, tds := range tdsets {
		names[i] = cache.MetaObjectToName(tds)
	}
	return names
}

// OnlyStatusWritten reports whether an update is just a reconcile's own report
// coming back, which calls for no further one.
func OnlyStatusWritten(old, tds *schedulev1.TDSet) bool {
	return old.UID == tds.UID && old.Generation == tds.Generation && tds.Status.ObservedGeneration == tds.Generation
}
