package v1

import (
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// +genclient
// +genclient:nonNamespaced
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=clustertdsets,shortName=ctds,scope=Cluster
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Namespaces,type=integer,JSONPath=`.status.namespaces.selected`
// +kubebuilder:printcolumn:name=Overridden,type=integer,JSONPath=`.status.namespaces.overridden`
// +kubebuilder:printcolumn:name=Rule,type=string,JSONPath=`.status.activeRule`
// +kubebuilder:printcolumn:name=Next Change,type=string,JSONPath=`.status.nextChangeTime`
// +kubebuilder:printcolumn:name=Status,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`

// ClusterTDSet gives many namespaces one schedule. It owns a TDSet of its own name in each.
type ClusterTDSet struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// The namespaces, and the spec of the TDSet in each.
	Spec ClusterTDSetSpec `json:"spec"`
	// The sum of what those TDSets report.
	// +optional
	Status ClusterTDSetStatus `json:"status,omitzero"`
}

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
// +kubebuilder:object:root=true

// ClusterTDSetList is a list of ClusterTDSets.
type ClusterTDSetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ClusterTDSet `json:"items"`
}

// ClusterTDSetSpec is the spec of a TDSet with a selector and no override, and says where that applies.
// +kubebuilder:validation:XValidation:rule="!has(self.ramp) || has(self.defaultReplica)",message="ramp needs defaultReplica, the count to rise from: write for example defaultReplica: 1",fieldPath=".defaultReplica",reason=FieldValueRequired
// +kubebuilder:validation:XValidation:rule="!has(self.ramp) || !has(self.schedulingConfig) || self.schedulingConfig.all(r, has(r.replica))",message="release, percent and minReplica do not go with ramp: write replica instead",fieldPath=".schedulingConfig"
// +kubebuilder:validation:XValidation:rule="!has(self.ramp) || !has(self.exceptions) || self.exceptions.all(r, has(r.replica))",message="release, percent and minReplica do not go with ramp: write replica instead",fieldPath=".exceptions"
type ClusterTDSetSpec struct {
	// The namespaces; {} is all of them. Those named kube-* and the controller's own are never selected.
	// +required
	// +kubebuilder:validation:XValidation:rule="!has(self.matchExpressions) || self.matchExpressions.all(e, has(e.values) && size(e.values) > 0 ? e.operator in ['In', 'NotIn'] : e.operator in ['Exists', 'DoesNotExist'])",message="write the operator In or NotIn with values, or Exists or DoesNotExist without"
	NamespaceSelector *metav1.LabelSelector `json:"namespaceSelector"`

	// Each namespace gets a stable share of this as further leadTime, so that they do not all start at once. Up to 1h.
	// +optional
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="self.matches(r'^(\\d{1,5}([.]\\d+)?[hms]){1,3}$') && duration(self) <= duration('1h')",message="write a duration of up to 1h, such as 10m"
	Stagger string `json:"stagger,omitempty"`

	// An override that ends later than this from now, such as 4h, is cut back to it. No limit when absent.
	// +optional
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="self.matches(r'^(\\d{1,5}([.]\\d+)?[hms]){1,3}$')",message="write a duration in hours, minutes or seconds, such as 4h"
	MaxOverride string `json:"maxOverride,omitempty"`

	// The workloads of each namespace to scale; {} is all of them. Each runs the smaller of the count and its own size.
	// +required
	// +kubebuilder:validation:XValidation:rule="!has(self.matchExpressions) || self.matchExpressions.all(e, has(e.values) && size(e.values) > 0 ? e.operator in ['In', 'NotIn'] : e.operator in ['Exists', 'DoesNotExist'])",message="write the operator In or NotIn with values, or Exists or DoesNotExist without"
	Selector *metav1.LabelSelector `json:"selector"`

	// The kinds that selector looks through, as in a TDSet; Deployment and StatefulSet when absent.
	// +optional
	Kinds Kinds `json:"kinds,omitempty"`

	// The order in which the workloads of one namespace rise, and the reverse of that in which they fall.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=10
	// +kubebuilder:validation:XValidation:rule="self.all(a, self.exists_one(b, a.name == b.name))",message="give each stage a name of its own"
	Stages []Stage `json:"stages,omitempty"`

	// How long after its creation, or a change of its pod template, a workload is not held below its own size. Up to 24h.
	// +optional
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="self.matches(r'^(\\d{1,5}([.]\\d+)?[hms]){1,3}$') && duration(self) <= duration('24h')",message="write a duration of up to 24h, such as 15m"
	GracePeriod string `json:"gracePeriod,omitempty"`

	// The IANA time zone in which the schedule is read, such as Europe/Berlin. UTC when absent.
	// +optional
	// +kubebuilder:validation:MaxLength=64
	TimeZone string `json:"timeZone,omitempty"`

	// Recurring windows of time, each with its count. The first one that is open decides.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=200
	SchedulingConfig []Window `json:"schedulingConfig,omitempty"`

	// The count when no other rule applies. 0 is allowed. When absent, workloads have their own sizes then.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100000
	DefaultReplica *int64 `json:"defaultReplica,omitempty"`

	// Counts for certain dates or times. The first one that covers the instant decides, before any window.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=200
	Exceptions []Exception `json:"exceptions,omitempty"`

	// Scale nothing in any namespace, except for an override. Status stays current.
	// +optional
	Suspend bool `json:"suspend,omitempty"`

	// How long before a rise the pods start, such as 5m. Up to 24h, together with stagger.
	// +optional
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="self.matches(r'^(\\d{1,5}([.]\\d+)?[hms]){1,3}$') && duration(self) <= duration('24h')",message="write a duration of up to 24h, such as 5m"
	LeadTime string `json:"leadTime,omitempty"`

	// Change the count in steps. A rise is complete at its boundary, and a fall begins at it.
	// +optional
	Ramp *Ramp `json:"ramp,omitempty"`

	// How long the pods of a workload that was raised or woken may take to be ready. 10m when absent.
	// +optional
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="self.matches(r'^(\\d{1,5}([.]\\d+)?[hms]){1,3}$') && duration(self) >= duration('1s') && duration(self) <= duration('24h')",message="write a duration of 1s to 24h, such as 10m"
	ReadyTimeout string `json:"readyTimeout,omitempty"`

	// The most minutes that each TDSet goes unchecked; a day when absent.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1440
	IntervalMint int32 `json:"intervalMint,omitempty"`
}

// ClusterTDSetStatus is the sum of what a ClusterTDSet's TDSets report.
type ClusterTDSetStatus struct {
	// The metadata.generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// The rule that decides the count now, apart from stagger and overrides.
	// +optional
	ActiveRule string `json:"activeRule,omitempty"`

	// When that count next changes. Absent if it never does.
	// +optional
	NextChangeTime *metav1.Time `json:"nextChangeTime,omitempty"`

	// How many namespaces are selected, and what has become of them.
	// +optional
	Namespaces NamespaceCounts `json:"namespaces"`

	// The pods that do not run in all those namespaces, and what they would request.
	// +optional
	Saved *Savings `json:"saved,omitempty"`

	// What does not stop the schedule but deserves a look, such as a Calendar whose dates run out.
	// +optional
	// +listType=atomic
	Warnings []string `json:"warnings,omitempty"`

	// Ready is always present, Reconciling only while a namespace catches up, and Stalled only while a person must act.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// NamespaceCounts counts the namespaces of a ClusterTDSet.
type NamespaceCounts struct {
	// The namespaces that namespaceSelector matches.
	Selected int32 `json:"selected"`
	// Those in which an override applies.
	Overridden int32 `json:"overridden"`
	// Those whose TDSet is Stalled.
	Stalled int32 `json:"stalled"`
	// Those in which someone else's TDSet has the name.
	Conflicts int32 `json:"conflicts"`
}

// UnmarshalJSON reads a status that does not decode as an empty one, as that of TDSetStatus does.
func (s *ClusterTDSetStatus) UnmarshalJSON(data []byte) error {
	type plain ClusterTDSetStatus
	if json.Unmarshal(data, (*plain)(s)) != nil {
		*s = ClusterTDSetStatus{}
	}
	return nil
}
