package scaling

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// A write that succeeds does not mean that pods run. So a workload that we raise is tracked
// until it is doing as well as before we lowered it. Its record says how well that was.
// The record goes at a release, so the start itself is stored in the TDSet's status.
//
// This file says when a start is over or has failed. track.go says when one begins.

// ListedStarts is how many starts a TDSet's status lists, so that it stays small.
const ListedStarts = 50

// Health is how a workload's pods are doing. The zero value is that all are ready. It is stored in records.
type Health struct {
	Trouble Trouble `json:"trouble,omitempty"`
	// Ready is how many were ready, if not all.
	Ready int32 `json:"ready,omitempty"`
}

// Trouble is what keeps a workload from being healthy.
type Trouble string

const (
	podsNotReady     Trouble = "PodsNotReady"
	cannotCreatePods Trouble = "ReplicaFailure"
)

// Start is one rise of a workload. It is replaced, never changed.
type Start struct {
	Since time.Time
	// Before is how the workload was doing before it was lowered.
	Before Health
}

// NewStart returns nil for a workload of which nothing can be expected.
func NewStart(before Health, now time.Time) *Start {
	if before.Trouble == cannotCreatePods {
		return nil
	}
	// Status stores whole seconds.
	return &Start{Since: now.Truncate(time.Second), Before: before}
}

// StartIn returns a workload's start if a status lists it, or nil.
func StartIn(seen *schedulev1.TDSetStatus, ref Ref) *Start {
	for _, listed := range seen.Starting {
		if listed.Kind != ref.Kind || listed.Name != ref.Name {
			continue
		}
		start := &Start{Since: listed.Since.Time}
		if listed.ReadyBefore != nil {
			start.Before = Health{Trouble: podsNotReady, Ready: *listed.ReadyBefore}
		}
		return start
	}
	return nil
}

// Progress is a Start with the workload as it is now.
type Progress struct {
	*Start
	Workload *Object
	// Size is how many pods it is to have, within Timeout.
	Size    int32
	Timeout time.Duration
}

// Deadline is when the time is up.
func (p Progress) Deadline() time.Time { return p.Since.Add(p.Timeout) }

// neededReady is how many pods have to turn ready. With a size of 5, it is 2 if only 2 were ready before.
func (p Progress) neededReady() int32 {
	if p.Before.Trouble == podsNotReady {
		return min(p.Before.Ready, p.Size)
	}
	return p.Size
}

// AwaitsReadyPods is false if the only question left is whether the pods can be created.
func (p Progress) AwaitsReadyPods() bool {
	return p.neededReady() > 0 && (p.Workload.StatusLags || p.Workload.Ready < p.neededReady())
}

// IsOver reports whether there is nothing left to wait for. Start may be nil.
func (p Progress) IsOver(now time.Time) bool {
	switch w := p.Workload; {
	case p.Start == nil || p.Size == 0 || w.hasNoStatus:
		return true
	case w.StatusLags || p.AwaitsReadyPods():
		return false
	case w.Pods >= p.Size || w.Ready >= p.Size:
		return true
	}
	// A StatefulSet whose first pod is broken never creates the others, and that is no news.
	return p.Workload.ReplicaFailure == "" && !now.Before(p.Deadline())
}

// HasFailed reports whether the pods cannot be created, or are not ready in time. Start may be nil.
func (p Progress) HasFailed(now time.Time) bool {
	if p.IsOver(now) {
		return false
	}
	return p.Workload.ReplicaFailure != "" || p.Workload.Ready < p.neededReady() && !now.Before(p.Deadline())
}

// AsListed spells it as status does.
func (p Progress) AsListed(now time.Time) schedulev1.StartingWorkload {
	listed := schedulev1.StartingWorkload{Kind: p.Workload.Kind.Kind, Name: p.Workload.Name, Since: metav1.NewTime(p.Since), Failed: p.HasFailed(now)}
	if p.Before.Trouble == podsNotReady {
		listed.ReadyBefore = new(p.Before.Ready)
	}
	return listed
}

// NeedsRecord reports whether a restart would lose the start if the workload's record went now.
// One that only waits for its pods to be created is not worth waiting for room in a full list.
func (p Progress) NeedsRecord(seen *schedulev1.TDSetStatus) bool {
	return StartIn(seen, p.Workload.Ref()) == nil && (len(seen.Starting) < ListedStarts || p.AwaitsReadyPods())
}
