package v1

import (
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// +genclient
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=tdsets,shortName=tds
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Target,type=string,JSONPath=`.status.target`
// +kubebuilder:printcolumn:name=Desired,type=integer,JSONPath=`.status.desiredReplicas`
// +kubebuilder:printcolumn:name=Ready,type=integer,JSONPath=`.status.readyReplicas`
// +kubebuilder:printcolumn:name=Rule,type=string,JSONPath=`.status.activeRule`
// +kubebuilder:printcolumn:name=Next Change,type=string,JSONPath=`.status.nextChangeTime`
// +kubebuilder:printcolumn:name=Status,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`

// TDSet sets the number of a workload's replicas by the time of day.
type TDSet struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// What to scale, and the schedule to scale it by.
	Spec TDSetSpec `json:"spec"`
	// What the controller last decided and saw.
	// +optional
	Status TDSetStatus `json:"status,omitzero"`
}

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
// +kubebuilder:object:root=true

// TDSetList is a list of TDSets.
type TDSetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []TDSet `json:"items"`
}

// TDSetSpec says what to scale, and when.
// +kubebuilder:validation:XValidation:rule="has(self.container)",message="say what to run, as in container: {image: nginx, port: 80}",fieldPath=".container",reason=FieldValueRequired
// +kubebuilder:validation:XValidation:rule="!has(self.container) || has(self.defaultReplica)",message="container needs defaultReplica, the count when no window is open: write for example defaultReplica: 1",fieldPath=".defaultReplica",reason=FieldValueRequired
type TDSetSpec struct {
	// The container to run. The TDSet owns a Deployment of its own name that runs it.
	// +optional
	Container *Container `json:"container,omitempty"`

	// A Service of the TDSet's name in front of the container.
	// +optional
	Service *Service `json:"service,omitempty"`

	// The IANA time zone in which the schedule is read, such as Europe/Berlin. UTC when absent.
	// +optional
	// +kubebuilder:validation:MaxLength=64
	TimeZone string `json:"timeZone,omitempty"`

	// Recurring windows of time, each with its count. The first one that is open decides.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=200
	SchedulingConfig []Window `json:"schedulingConfig,omitempty"`

	// The count when no other rule applies. 0 is allowed.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100000
	DefaultReplica *int64 `json:"defaultReplica,omitempty"`

	// The most minutes that the TDSet goes unchecked; a day when absent. A change of count never waits for it.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1440
	IntervalMint int32 `json:"intervalMint,omitempty"`
}

// TDSetStatus is what the controller last decided and saw.
type TDSetStatus struct {
	// The metadata.generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// What the TDSet scales, in a form for people to read.
	// +optional
	Target string `json:"target,omitempty"`

	// The count that the schedule gives now. Absent when it gives none.
	// +optional
	DesiredReplicas *int32 `json:"desiredReplicas,omitempty"`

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

	// The name of the Deployment that the TDSet owns.
	// +optional
	DeploymentName string `json:"deploymentName,omitempty"`

	// The name of the Service that the TDSet owns, if it has one.
	// +optional
	ServiceName string `json:"serviceName,omitempty"`

	// Ready is always present, Reconciling only while pods catch up, and Stalled only while a person must act.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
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
