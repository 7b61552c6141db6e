package scaling

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"schedule.rs/tdset-controller/internal/kube/status"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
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
	GracePeriod  time.Duration
	// Stages is nil if all workloads rise and fall at once.
	Stages []Stage
	// AwaitsPodsToStop makes a fall wait for pods and Jobs to end. That delays the night, so only a TDSet that lists stages has it.
	AwaitsPodsToStop bool
	// ClaimedKinds are those in schedule.rs/held-kinds.
	ClaimedKinds []schema.GroupKind
}

// Claims reports whether a restarted controller would know to look through this kind for the TDSet's records.
func (p *Policy) Claims(kind schema.GroupKind) bool {
	return SelectableKind(kind) != nil || slices.Contains(p.ClaimedKinds, kind)
}

// RelativeOf returns the rest of a decision as status spells it: nil for a plain count, and for the own size.
func RelativeOf(decision schedule.Decision) *schedulev1.RelativeCount {
	relative := schedulev1.RelativeCount{Percent: decision.Percent, MinReplica: decision.MinReplicas, AtLeast: decision.AtLeast}
	if relative == (schedulev1.RelativeCount{}) {
		return nil
	}
	return &relative
}

// DecisionOf is the reverse of CountOf and RelativeOf.
func DecisionOf(count *int32, relative *schedulev1.RelativeCount) schedule.Decision {
	if count != nil {
		return schedule.Decision{Replicas: *count}
	}
	r := ptr.Deref(relative, schedulev1.RelativeCount{})
	return schedule.Decision{Released: true, Percent: r.Percent, MinReplicas: r.MinReplica, AtLeast: r.AtLeast}
}

// CountOf returns a decision's count as status spells it: nil if the size follows from the own size.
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
	// Unclaimed says that the TDSet lacks its finalizer, or its target's custom kind in schedule.rs/held-kinds.
	// No size is changed until it has both.
	Unclaimed bool
	// Claim is the text of that annotation.
	Claim string
	// Deleting says that the TDSet is being deleted, and so holds nothing.
	Deleting bool
	// FromCluster says that a ClusterTDSet owns the TDSet.
	FromCluster bool
}

// Scope is the workloads that a TDSet asks for: one Target, or those that Selector matches.
type Scope struct {
	Target Ref
	// OwnsTarget is set for the Deployment of a container.
	OwnsTarget bool
	Selector   labels.Selector
	// Kinds are those that Selector looks through, whether or not the cluster has them.
	Kinds []schema.GroupKind
}

// Covers reports whether a workload is in scope. w is nil if it does not exist.
func (s Scope) Covers(ref Ref, w *Object) bool {
	if s.Selector == nil {
		return s.Target == ref
	}
	return w != nil && slices.Contains(s.Kinds, ref.GroupKind) && s.Selector.Matches(w.Labels)
}

// HasCustomTarget reports whether the target is of a kind that is not built in.
func (s Scope) HasCustomTarget() bool {
	return s.Selector == nil && SelectableKind(s.Target.GroupKind) == nil
}

// CustomKinds returns the kinds in scope that are not built in.
func (s Scope) CustomKinds() (kinds []schema.GroupKind) {
	if s.HasCustomTarget() && s.Target.Name != "" {
		return []schema.GroupKind{s.Target.GroupKind}
	}
	for _, kind := range s.Kinds {
		if SelectableKind(kind) == nil {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

// Holder returns the candidate that holds the workload, or nil. A Stall then says
// why a TDSet that targets the workload cannot hold it.
func (s Snapshot) Holder() (*Policy, error) {
	if err := s.CheckAutoscalers(); err != nil {
		return nil, err
	}
	if w := s.Workload; w != nil && w.noReturn != "" {
		return nil, status.Stalled(status.Conflict, "%v is left alone: %s.", w, w.noReturn)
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
	switch pods, scaler := s.Workload.PodOwner(), s.scaler(); {
	case s.Workload.excluded:
		return "it has the annotation " + excludeAnnotation
	case pods.excluded:
		return fmt.Sprintf("%v has the annotation %s", pods, excludeAnnotation)
	case s.isController():
		return "it is tdset-controller itself"
	case scaler != nil:
		return scaler.String() + " scales it"
	case s.Workload.noReturn != "":
		return s.Workload.noReturn
	case s.autoscaler() == nil:
		return ""
	case len(s.Autoscalers) > 1:
		return fmt.Sprintf("the HPAs %s and %s both scale it", s.Autoscalers[0].Name, s.Autoscalers[1].Name)
	}
	if owner := metav1.GetControllerOfNoCopy(s.autoscaler()); owner != nil {
		return fmt.Sprintf("its HPA belongs to %s %s", owner.Kind, owner.Name)
	}
	return ""
}

// strongerFirst puts a named target before a selector, a person's TDSet before a ClusterTDSet's, then the older, then the first by name.
func strongerFirst(a, b *Policy) int {
	switch {
	case a.Selector == nil && b.Selector != nil:
		return -1
	case a.Selector != nil && b.Selector == nil:
		return 1
	case a.FromCluster && b.FromCluster:
		// Their ages differ from one namespace to the next, and change when a tenant deletes one.
		return cmp.Compare(a.Name, b.Name)
	case b.FromCluster:
		return -1
	case a.FromCluster:
		return 1
	}
	return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.Name, b.Name))
}

// scaler returns the object that sets the workload's size, or nil. A ScaledObject always
// counts. Another kind counts only if a selector looks through it, and so scales the workload by way of it.
func (s Snapshot) scaler() *Object {
	for _, o := range s.Scalers {
		isSelected := func(p *Policy) bool { return slices.Contains(p.Kinds, o.Kind.GroupKind) }
		if o.Kind.GroupKind == ScaledObject || slices.ContainsFunc(s.Candidates, isSelected) {
			return o
		}
	}
	return nil
}

// CheckAutoscalers returns a Stall if the workload is KEDA's, or its HPAs are not ours to change.
func (s Snapshot) CheckAutoscalers() error {
	workload, hpas := s.Ref, s.Autoscalers
	for _, o := range s.Scalers {
		if o.Kind.GroupKind == ScaledObject {
			return status.Stalled(status.Conflict, "%s is scaled by %v. Target that instead, or delete it.", workload.Title(), o)
		}
	}
	switch {
	case s.autoscaler() == nil:
		return nil
	case len(hpas) > 1:
		return status.Stalled(status.Conflict, "The HPAs %s and %s both scale %s. Delete one.", hpas[0].Name, hpas[1].Name, workload.Title())
	}
	if owner := metav1.GetControllerOfNoCopy(hpas[0]); owner != nil {
		return status.Stalled(status.Conflict, "%v, which scales %s, belongs to %s %s. Set the schedule there, or use a plain HPA.", hpas[0], workload.Title(), owner.Kind, owner.Name)
	}
	return nil
}
