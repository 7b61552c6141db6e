package policy

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"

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
		return []string{ScopeOf(tds).Target.String()}, nil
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
func (s *Store) NamingCalendar(calendar metav1.Object) (names []cache.ObjectName) {
	// The only error is an unknown index.
	tdsets, _ := s.index.ByTypedIndex(byCalendar, calendar.GetName())
	for _, tds := range tdsets {
		names = append(names, cache.MetaObjectToName(tds))
	}
	return names
}

// WithContainerFor returns the TDSet whose container runs, or would run, in a
// Deployment or in the target of an HPA. An owner reference would miss an orphan.
func (s *Store) WithContainerFor(obj metav1.Object) (names []cache.ObjectName) {
	if o, ok := obj.(*scaling.Object); ok {
		tdsets, _ := s.index.ByTypedIndex(byTarget, o.Key().String())
		for _, tds := range tdsets {
			if tds.Spec.Container != nil {
				names = append(names, cache.MetaObjectToName(tds))
			}
		}
	}
	return names
}

func (s *Store) lookUp(index, value string) (names []string) {
	tdsets, _ := s.index.ByTypedIndex(index, value)
	for _, tds := range tdsets {
		names = append(names, tds.Name)
	}
	return names
}
