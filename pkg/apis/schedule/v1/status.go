package v1

import (
	"encoding/json"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// TDSetStatus is what the controller last decided and saw.
type TDSetStatus struct {
	// The metadata.generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// What the TDSet scales, in a form for people to read.
	// +optional
	Target string `json:"target,omitempty"`

	// The ClusterTDSet that made this TDSet. It is noted here too because whoever may edit a TDSet can remove its owner reference.
	// +optional
	ClusterTDSet string `json:"clusterTDSet,omitempty"`

	// The count that the schedule gives now. Absent when it gives none.
	// +optional
	DesiredReplicas *int32 `json:"desiredReplicas,omitempty"`

	// How the size follows from the workload's own size now, if desiredReplicas is absent and it is not simply that size.
	// +optional
	DesiredRelative *RelativeCount `json:"desiredRelative,omitempty"`

	// How many of the workload's pods are ready.
	// +optional
	ReadyReplicas int32 `json:"readyReplicas"`

	// The rule that decides the count now: its name, else a description of it.
	// +optional
	ActiveRule string `json:"activeRule,omitempty"`

	// When the count next changes. Absent if it never does.
	// +optional
	NextChangeTime *metav1.Time `json:"nextChangeTime,omitempty"`

	// The count from nextChangeTime on.
	// +optional
	NextReplicas *int32 `json:"nextReplicas,omitempty"`

	// The same as desiredRelative, from nextChangeTime on.
	// +optional
	NextRelative *RelativeCount `json:"nextRelative,omitempty"`

	// The name of the Deployment that the TDSet owns.
	// +optional
	DeploymentName string `json:"deploymentName,omitempty"`

	// The name of the Service that the TDSet owns, if it has one.
	// +optional
	ServiceName string `json:"serviceName,omitempty"`

	// How many workloads the selector finds, and what becomes of them.
	// +optional
	Workloads *WorkloadCounts `json:"workloads,omitempty"`

	// The pods that do not run because workloads are held below their own sizes, and what they would request. Absent with container.
	// +optional
	Saved *Savings `json:"saved,omitempty"`

	// The first 50 workloads that were raised or woken and are not ready yet. A controller that restarts goes on waiting for these.
	// +optional
	// +listType=atomic
	Starting []StartingWorkload `json:"starting,omitempty"`

	// The stages that others are waiting for, or have stopped waiting for. A controller that restarts goes on from these.
	// +optional
	// +listType=atomic
	Stages []AwaitedStage `json:"stages,omitempty"`

	// What does not stop the TDSet but deserves a look, such as a Calendar whose dates run out.
	// +optional
	// +listType=atomic
	Warnings []string `json:"warnings,omitempty"`

	// Ready is always present, Reconciling only while pods catch up, and Stalled only while a person must act.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// RelativeCount is a size that follows from the workload's own. It has several fields only
// while leadTime makes rules overlap, and the largest size then applies.
type RelativeCount struct {
	// The share of the own size. 100 when absent.
	// +optional
	Percent int32 `json:"percent,omitempty"`
	// The least size, for a workload whose own size is not 0.
	// +optional
	MinReplica int32 `json:"minReplica,omitempty"`
	// The replica of a rule that overlaps.
	// +optional
	AtLeast int32 `json:"atLeast,omitempty"`
}

// AwaitedStage is a stage whose workloads are not ready yet, or have not stopped yet.
type AwaitedStage struct {
	// The stage's name.
	Name string `json:"name"`
	// It is awaited to fall. Otherwise it is awaited to be ready.
	// +optional
	Falling bool `json:"falling,omitempty"`
	// When the wait began. The stage's timeout counts from then.
	Since metav1.Time `json:"since"`
	// It has had its timeout, and the other stages have gone ahead.
	// +optional
	TimedOut bool `json:"timedOut,omitempty"`
}

// WorkloadCounts counts the workloads of a selector. kubectl tdset status lists them all.
type WorkloadCounts struct {
	// The workloads that match the selector.
	Selected int32 `json:"selected"`
	// Those that the count holds down, directly or through their HPA.
	Held int32 `json:"held"`
	// Those that are left alone: excluded, owned or held by another, or the controller itself.
	PassedOver int32 `json:"passedOver"`

	// LeftAlone is a pointer so that Go programs can still compare two WorkloadCounts with ==.

	// The first 20 of those that are passed over, by kind and name.
	// +optional
	// +listType=atomic
	LeftAlone *[]LeftAloneWorkload `json:"leftAlone,omitempty"`
}

// LeftAloneWorkload is one that a selector matches and does not scale.
type LeftAloneWorkload struct {
	// The workload's kind, such as Deployment.
	Kind string `json:"kind"`
	// The workload's name.
	Name string `json:"name"`
	// Why it is left alone, for people to read.
	Reason string `json:"reason"`
}

// Savings is a number of pods that do not run, and the sum of their requests.
type Savings struct {
	// The own sizes less the present sizes.
	Replicas int64 `json:"replicas"`
	// The CPU that those pods would request.
	CPU resource.Quantity `json:"cpu"`
	// The memory that those pods would request.
	Memory resource.Quantity `json:"memory"`
}

// StartingWorkload is one whose pods are awaited.
type StartingWorkload struct {
	// The workload's kind, such as Deployment.
	Kind string `json:"kind"`
	// The workload's name.
	Name string `json:"name"`
	// When it was raised. readyTimeout counts from then.
	Since metav1.Time `json:"since"`
	// How many pods were ready before it was lowered, if not all. No more than that have to turn ready.
	// +optional
	ReadyBefore *int32 `json:"readyBefore,omitempty"`
	// Its pods cannot be created, or were not ready in time.
	// +optional
	Failed bool `json:"failed,omitempty"`
}

// UnmarshalJSON reads a status that does not decode as an empty one, which the
// controller then writes anew. The API server admits timestamps that Go refuses.
func (s *TDSetStatus) UnmarshalJSON(data []byte) error {
	type plain TDSetStatus
	if json.Unmarshal(data, (*plain)(s)) != nil {
		*s = TDSetStatus{}
	}
	return nil
}
