package policy

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"

	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// Owners tells the Store of ClusterTDSets.
type Owners interface {
	// Names returns the name of each ClusterTDSet.
	Names() []string
	// Wanted returns the TDSet that a ClusterTDSet wants under a name, or nil.
	Wanted(name cache.ObjectName) *schedulev1.TDSet
}

// IsFromCluster reports whether a TDSet's controller is the ClusterTDSet of its name. A copy under another name is a person's.
func IsFromCluster(tds *schedulev1.TDSet) bool {
	owner := metav1.GetControllerOfNoCopy(tds)
	return owner != nil && owner.Kind == "ClusterTDSet" && owner.Name == tds.Name && owner.APIVersion == schedulev1.SchemeGroupVersion.String()
}

// Wanted returns the TDSet that a ClusterTDSet wants under a name, or nil.
func (s *Store) Wanted(name cache.ObjectName) *schedulev1.TDSet {
	if s.Owners == nil {
		return nil
	}
	return s.Owners.Wanted(name)
}

// IsMissing reports whether a TDSet does not exist, or is being deleted.
func (s *Store) IsMissing(name cache.ObjectName) bool {
	tds, found := s.TDSets.Get(name)
	return !found || tds.DeletionTimestamp != nil
}

// StandIn returns the policy of a missing TDSet that a ClusterTDSet is about to create, and otherwise nil.
// Without it, a tenant who deleted the TDSet would wake the namespace until the new one arrived.
func (s *Store) StandIn(name cache.ObjectName, now time.Time) *Compiled {
	if s.Owners == nil || !s.IsMissing(name) {
		return nil
	}
	wanted := s.Owners.Wanted(name)
	if wanted == nil {
		return nil
	}
	c := Compile(wanted, s.Calendars, s.Table, now)
	// Like a TDSet that has no finalizer yet, it keeps sizes as they are. It only gives own sizes back, which needs none.
	c.Unclaimed = !c.IsOwnSize()
	// Stages keep their progress in a TDSet's status.
	c.Stages = nil
	return c
}
