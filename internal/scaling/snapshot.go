package scaling

import (
	"slices"

	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// Snapshot is all that is known about one workload.
type Snapshot struct {
	Ref Ref
	// Workload is nil if it does not exist.
	Workload *Object
	// Autoscalers are the HPAs that target it.
	Autoscalers []*Object
	// Scalers are the objects, such as ScaledObjects, that name it and set its size.
	Scalers []*Object
	// referent is the workload that this one refers to, or nil.
	referent *Object
	// Gate says which stages of its holder may rise and fall. With nil, all may.
	Gate *Gate
	// Candidates are the TDSets that ask for it, and any that its records name.
	Candidates []*Policy
	// statuses has what the Candidates have last reported.
	statuses []reported
	// IsSelf says that the controller's pod belongs to this Deployment, which no selector may put to sleep.
	IsSelf bool
	// Memory is that of the last Plan for this workload.
	Memory Memory
}

type reported struct {
	by     *Policy
	status *schedulev1.TDSetStatus
}

// Objects returns the HPAs, and then the workload if it exists.
func (s Snapshot) Objects() []*Object {
	if s.Workload == nil {
		return s.Autoscalers
	}
	return append(slices.Clip(s.Autoscalers), s.Workload)
}

// autoscaler returns the workload's HPA, or nil.
func (s Snapshot) autoscaler() *Object {
	if len(s.Autoscalers) == 0 || s.Workload != nil && s.Workload.Kind.ignoresHPAs {
		return nil
	}
	return s.Autoscalers[0]
}

// WithCandidate returns the snapshot with a TDSet of its namespace added, if the workload concerns that.
func (s Snapshot) WithCandidate(p *Policy, seen *schedulev1.TDSetStatus) Snapshot {
	// A TDSet with a container scales its Deployment itself. It needs Decide only for an HPA.
	asks := p.Covers(s.Ref, s.Workload) && (!p.OwnsTarget || len(s.Autoscalers) > 0)
	if asks || slices.Contains(s.RecordedBy(), p.Name) {
		s.Candidates, s.statuses = append(slices.Clip(s.Candidates), p), append(slices.Clip(s.statuses), reported{p, seen})
	}
	return s
}

// statusOf returns what a candidate has last reported.
func (s Snapshot) statusOf(p *Policy) *schedulev1.TDSetStatus {
	for _, r := range s.statuses {
		if r.by == p {
			return r.status
		}
	}
	return &schedulev1.TDSetStatus{}
}

// isController reports whether the workload runs this controller. Our manifests set the label. IsSelf
// covers an install that was written by hand, which the exclude annotation would not.
func (s Snapshot) isController() bool {
	return s.IsSelf || s.Workload.PodOwner().HasControllerLabel()
}

// HasControllerLabel reports whether the object is the Deployment of our own manifests.
func (o *Object) HasControllerLabel() bool {
	return o.Kind == Deployment && o.Labels.Get("app.kubernetes.io/name") == "tdset-controller"
}

// WithReferent adds the workload that the snapshot's own names. It is nil if that is missing or not watched.
func (s Snapshot) WithReferent(referent *Object) Snapshot {
	s.referent = referent
	return s.With(s.Workload)
}

// RecordedBy returns the names of the TDSets in the objects' records.
func (s Snapshot) RecordedBy() (names []string) {
	for _, o := range s.Objects() {
		if name := o.RecordedBy(); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// HasMarks reports whether the workload or one of its HPAs has anything of ours on it.
func (s Snapshot) HasMarks() bool { return slices.ContainsFunc(s.Objects(), (*Object).HasMarks) }

// With returns the snapshot with one more object, or with a newer state of one.
func (s Snapshot) With(o *Object) Snapshot {
	if o.Target == nil {
		s.Workload = o
		if o.RefersTo != nil {
			s.Workload = o.withReferent(s.referent)
		}
		return s
	}
	s.Autoscalers = slices.DeleteFunc(slices.Clone(s.Autoscalers), func(hpa *Object) bool { return hpa.Name == o.Name })
	s.Autoscalers = append(s.Autoscalers, o)
	return s
}
