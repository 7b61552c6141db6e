package survey

import (
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"schedule.rs/tdset-controller/internal/scaling"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// These types are the output of status -o json. Programs read it: keys may be added, but none may change or go.

// Report is what one TDSet does, or would do.
type Report struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// ClusterTDSet names the owner, if there is one.
	ClusterTDSet string `json:"clusterTDSet,omitempty"`
	// Trial says that the TDSet comes from a file.
	Trial bool `json:"trial,omitempty"`
	// Replicas is the count. It is nil for the own size, and for a RelativeCount.
	Replicas *int32 `json:"replicas"`
	*schedulev1.RelativeCount
	Rule      string `json:"rule"`
	Suspended bool   `json:"suspended,omitempty"`
	// OverrideUntil is set while an override applies. That changes sizes even if Suspended is set.
	OverrideUntil *time.Time `json:"overrideUntil,omitempty"`
	// NextChange is in the schedule's zone. It is nil if there is none, and while Suspended is set.
	NextChange *NextChange `json:"nextChange,omitempty"`
	// Reason and Message are those of the Ready condition, unless no controller has reported on the present count.
	Reason   string   `json:"reason,omitempty"`
	Message  string   `json:"message,omitempty"`
	Stalled  bool     `json:"stalled"`
	Warnings []string `json:"warnings,omitempty"`

	Workloads         []Workload `json:"workloads"`
	StillRunning      []Owner    `json:"stillRunning,omitempty"`
	ImpossibleBudgets []Budget   `json:"impossibleBudgets,omitempty"`
	// Saved and SavedInWeek are nil for a container, which has no own size.
	Saved       *schedulev1.Savings `json:"saved,omitempty"`
	SavedInWeek *Hours              `json:"savedInWeek,omitempty"`
	Unread      []string            `json:"unread,omitempty"`

	// IsCap says that the TDSet has a selector, and OwnsTarget that it has a container.
	IsCap      bool `json:"-"`
	OwnsTarget bool `json:"-"`
	// HasStages says that it lists stages.
	HasStages bool `json:"-"`
	// WorkloadsErr is why some of the TDSet's workloads may be missing here.
	WorkloadsErr error `json:"-"`
}

// NotReported is the Reason while status is behind the spec or the schedule.
const NotReported = "NotReported"

// NextChange is the next change of count.
type NextChange struct {
	Time     time.Time `json:"time"`
	Replicas *int32    `json:"replicas"`
	*schedulev1.RelativeCount
}

// Workload is one that a TDSet names or selects.
type Workload struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	// OwnSize is nil if the TDSet does not scale the workload, or runs it itself.
	OwnSize *int32 `json:"ownSize"`
	Size    int32  `json:"size"`
	Ready   int32  `json:"ready"`
	// Goal is the size that it is to have now, and Pods counts those that are stopping too.
	Goal  int32  `json:"goal"`
	Pods  int32  `json:"pods"`
	State State  `json:"state"`
	Cause string `json:"cause,omitempty"`
	HPA   *HPA   `json:"hpa,omitempty"`
	// Bounds is set for a ScaledObject.
	Bounds *Bounds `json:"bounds,omitempty"`
	// OnOff says that the sizes are 1 for on and 0 for off, and no numbers of pods.
	OnOff bool   `json:"onOff,omitempty"`
	Stage string `json:"stage,omitempty"`
	// WaitsFor is the stage that keeps it from its Goal.
	WaitsFor string `json:"waitsFor,omitempty"`
	// GraceEnds is set while its grace period keeps it from being lowered.
	GraceEnds *time.Time `json:"graceEnds,omitempty"`
	// Lowest is set if the coming week takes it below its own size.
	Lowest *Lowest `json:"lowest,omitempty"`

	// Ref is its key.
	Ref scaling.Ref `json:"-"`
}

// State is a workload's in one word.
type State string

// The states, with those that need a look first.
const (
	// Failed did not start after it was raised.
	Failed State = "Failed"
	// Blocked cannot be scaled until a person acts.
	Blocked State = "Blocked"
	// NotReady lacks ready pods, and is not watched: it was not raised, or was broken before.
	NotReady State = "NotReady"
	// Due has yet to get its Goal.
	Due      State = "Due"
	Starting State = "Starting"
	Stopping State = "Stopping"
	Asleep   State = "Asleep"
	Lowered  State = "Lowered"
	Raised   State = "Raised"
	Awake    State = "Awake"
	// Off has an own size of zero.
	Off       State = "Off"
	LeftAlone State = "LeftAlone"
)

var stateOrder = []State{Failed, Blocked, NotReady, Due, Starting, Stopping, Asleep, Lowered, Raised, Awake, Off, LeftAlone}

// HPA has bounds such as "2-10".
type HPA struct {
	Name      string `json:"name"`
	OwnBounds string `json:"ownBounds"`
	Bounds    string `json:"bounds"`
}

// Bounds are such as "2-10", or "2-10 paused at 0".
type Bounds struct {
	Own string `json:"own"`
	Now string `json:"now"`
}

// Lowest is a workload's smallest size in the coming week, and when it first has that.
type Lowest struct {
	Size int32 `json:"size"`
	// From is nil if that is now.
	From *time.Time `json:"from,omitempty"`
}

// Owner is something with pods that a TDSet does not scale. A pod with no owner has the Kind Pod.
type Owner struct {
	Kind   string            `json:"kind"`
	Name   string            `json:"name"`
	Pods   int64             `json:"pods"`
	CPU    resource.Quantity `json:"cpu"`
	Memory resource.Quantity `json:"memory"`
}

// Budget is a PodDisruptionBudget that allows no eviction at a count, so that nodes cannot drain.
type Budget struct {
	Name         string `json:"name"`
	MinAvailable string `json:"minAvailable"`
	Pods         int32  `json:"pods"`
	Rule         string `json:"rule"`
	// From is nil if that is now.
	From *time.Time `json:"from,omitempty"`
}

// Hours is pods and their requests, times hours.
type Hours struct {
	Replicas  float64 `json:"replicaHours"`
	CPUCores  float64 `json:"cpuCoreHours"`
	MemoryGiB float64 `json:"memoryGiBHours"`
}
