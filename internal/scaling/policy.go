package scaling

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"schedule.rs/tdset-controller/internal/kube/status"
	"schedule.rs/tdset-controller/pkg/schedule"
)

// Policy is what one TDSet asks for, until its next boundary or edit.
type Policy struct {
	Name    string
	Created time.Time
	Scope
	Revision
	// Next is the next change of count, or nil.
	Next *schedule.Change
	// Zone is the one in which to tell people of Next.
	Zone *time.Location
	// ReadyTimeout is how long a start may take.
	ReadyTimeout time.Duration
}

// CountOf returns a decision's count as status spells it: nil for the own size.
func CountOf(decision schedule.Decision) *int32 {
	if decision.Released {
		return nil
	}
	return new(decision.Replicas)
}

// scalesNow reports whether the policy sets the size of a workload that it does not own. p may be nil.
func (p *Policy) scalesNow() bool { return p != nil && !p.Suspended && !p.Unclaimed && !p.OwnsTarget }

// Revision changes whenever a TDSet's workloads have to be looked at again.
type Revision struct {
	UID        types.UID
	Generation int64
	// Decision is Suspended whenever the workloads must stay as they are.
	schedule.Decision
	// Unclaimed says that the TDSet lacks its finalizer, or its custom kind in schedule.rs/held-kinds.
	// No size is changed until it has both.
	Unclaimed bool
	// Deleting says that the TDSet is being deleted, and so holds nothing.
	Deleting bool
}

// Scope is the workloads that a TDSet asks for: one Target, or those that Selector matches.
type Scope struct {
	Target Ref
	// OwnsTarget is set for the Deployment of a container.
	OwnsTarget bool
	Selector   labels.Selector
}

// Covers reports whether a workload is in scope. w is nil if it does not exist.
func (s Scope) Covers(ref Ref, w *Object) bool {
	if s.Selector == nil {
		return s.Target == ref
	}
	return w != nil && SelectableKind(ref.GroupKind) != nil && s.Selector.Matches(w.Labels)
}

// HasCustomTarget reports whether the target is of a kind that is not built in.
func (s Scope) HasCustomTarget() bool {
	return s.Selector == nil && SelectableKind(s.Target.GroupKind) == nil
}

// Holder returns the candidate that holds the workload, or nil. A Stall then says
// why a TDSet that targets the workload cannot hold it.
func (s Snapshot) Holder() (*Policy, error) {
	if err := CheckAutoscalers(s.Ref, s.Autoscalers); err != nil {
		return nil, err
	}
	var owner *metav1.OwnerReference
	if s.Workload != nil {
		owner = metav1.GetControllerOfNoCopy(s.Workload)
	}
	eligible := slices.DeleteFunc(slices.Clone(s.Candidates), func(p *Policy) bool {
		switch {
		case p.Deleting || !p.Covers(s.Ref, s.Workload):
			return true
		case p.OwnsTarget:
			return owner == nil || owner.UID != p.UID
		}
		return owner != nil || p.Selector != nil && s.whyUnselectable() != ""
	})
	var holder *Policy
	if len(eligible) > 0 {
		holder = slices.MinFunc(eligible, strongerFirst)
	}
	switch {
	case owner == nil:
		return holder, nil
	case owner.Kind == "TDSet":
		return holder, status.Stalled(status.Conflict, "%s belongs to TDSet %s. Change the schedule there instead.", s.Ref.Title(), owner.Name)
	}
	return holder, status.Stalled(status.Conflict, "%s belongs to %s %s. Target that instead.", s.Ref.Title(), owner.Kind, owner.Name)
}

// whyUnselectable returns why no selector scales the workload, or "" if one may.
func (s Snapshot) whyUnselectable() string {
	if s.Workload == nil {
		return ""
	}
	if owner := metav1.GetControllerOfNoCopy(s.Workload); owner != nil {
		return fmt.Sprintf("it belongs to %s %s", owner.Kind, owner.Name)
	}
	switch {
	case s.Workload.excluded:
		return "it has the annotation " + excludeAnnotation
	case s.isController():
		return "it is tdset-controller itself"
	case len(s.Autoscalers) > 1:
		return fmt.Sprintf("the HPAs %s and %s both scale it", s.Autoscalers[0].Name, s.Autoscalers[1].Name)
	case len(s.Autoscalers) == 0:
		return ""
	}
	if owner := metav1.GetControllerOfNoCopy(s.autoscaler()); owner != nil {
		return fmt.Sprintf("its HPA belongs to %s %s", owner.Kind, owner.Name)
	}
	return ""
}

// strongerFirst puts a named target before a selector, then the older TDSet, then the first by name.
func strongerFirst(a, b *Policy) int {
	switch {
	case a.Selector == nil && b.Selector != nil:
		return -1
	case a.Selector != nil && b.Selector == nil:
		return 1
	}
	return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.Name, b.Name))
}

// CheckAutoscalers returns a Stall if a workload's HPAs are not ours to change.
func CheckAutoscalers(workload Ref, hpas []*Object) error {
	switch {
	case len(hpas) == 0:
		return nil
	case len(hpas) > 1:
		return status.Stalled(status.Conflict, "The HPAs %s and %s both scale %s. Delete one.", hpas[0].Name, hpas[1].Name, workload.Title())
	}
	if owner := metav1.GetControllerOfNoCopy(hpas[0]); owner != nil {
		return status.Stalled(status.Conflict, "%v, which scales %s, belongs to %s %s. Set the schedule there, or use a plain HPA.", hpas[0], workload.Title(), owner.Kind, owner.Name)
	}
	return nil
}
