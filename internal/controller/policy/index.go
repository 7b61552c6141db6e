package policy

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/utils/ptr"

	"schedule.rs/tdset-controller/internal/scaling"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// An index answers "which TDSets care about this object?" without a search.
const (
	byTarget   = "target"
	bySelector = "selector"
	byCalendar = "calendar"
)

var indexers = cache.TypedIndexers[*schedulev1.TDSet]{
	byTarget: func(tds *schedulev1.TDSet) ([]string, error) {
		if tds.Spec.Selector != nil {
			return nil, nil
		}
		return []string{targetOf(tds).String()}, nil
	},
	bySelector: func(tds *schedulev1.TDSet) ([]string, error) {
		if tds.Spec.Selector == nil {
			return nil, nil
		}
		return []string{tds.Namespace}, nil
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

// NamingCalendar returns the TDSets that name a Calendar.
func (s *Store) NamingCalendar(calendar metav1.Object) []cache.ObjectName {
	return s.lookUp(byCalendar, calendar.GetName())
}

// WithContainerFor returns the TDSet whose container runs, or would run, in a
// Deployment or in the target of an HPA or a ScaledObject. An owner reference would miss an orphan.
func (s *Store) WithContainerFor(obj metav1.Object) []cache.ObjectName {
	if o, ok := obj.(*scaling.Object); ok {
		return slices.DeleteFunc(s.lookUp(byTarget, ptr.Deref(o.RefersTo, o.Key()).String()), func(name cache.ObjectName) bool {
			tds, found := s.TDSets.Get(name)
			return !found || tds.Spec.Container == nil
		})
	}
	return nil
}

// WithSelectorIn returns the TDSets of a namespace that have a selector.
func (s *Store) WithSelectorIn(namespace string) []cache.ObjectName {
	return s.lookUp(bySelector, namespace)
}

// All returns every TDSet.
func (s *Store) All() (names []cache.ObjectName) {
	for _, key := range s.index.ListKeys() {
		// The keys are names.
		name, _ := cache.ParseObjectName(key)
		names = append(names, name)
	}
	return names
}

func (s *Store) lookUp(index, value string) (names []cache.ObjectName) {
	// The only error is an unknown index.
	tdsets, _ := s.index.ByTypedIndex(index, value)
	for _, tds := range tdsets {
		names = append(names, cache.MetaObjectToName(tds))
	}
	return names
}
