package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// OverrideByAnnotation names who last changed override or suspend. The optional
// webhook sets it, so it is advisory.
const OverrideByAnnotation = "schedule.rs/override-by"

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
// +kubebuilder:validation:XValidation:rule="[has(self.container), has(self.scaleTargetRef), has(self.selector)].exists_one(given, given)",message="say what to scale with exactly one of container, scaleTargetRef and selector"
// +kubebuilder:validation:XValidation:rule="has(self.container) == has(oldSelf.container) && has(self.selector) == has(oldSelf.selector)",message="a TDSet cannot change between container, scaleTargetRef and selector: make a new one"
// +kubebuilder:validation:XValidation:rule="has(self.container) || !has(self.service) || self.service.port == 0",message="service goes with container only: remove it",fieldPath=".service"
// +kubebuilder:validation:XValidation:rule="!has(self.ramp) || has(self.defaultReplica)",message="ramp needs defaultReplica, the count to rise from: write for example defaultReplica: 1",fieldPath=".defaultReplica",reason=FieldValueRequired
// +kubebuilder:validation:XValidation:rule="!(has(self.container) || has(self.ramp)) || !has(self.schedulingConfig) || self.schedulingConfig.all(r, !(has(r.release) && r.release || has(r.percent) || has(r.minReplica)))",message="release, percent and minReplica do not go with container or ramp: write replica instead",fieldPath=".schedulingConfig"
// +kubebuilder:validation:XValidation:rule="!(has(self.container) || has(self.ramp)) || !has(self.exceptions) || self.exceptions.all(r, !(has(r.release) && r.release || has(r.percent) || has(r.minReplica)))",message="release, percent and minReplica do not go with container or ramp: write replica instead",fieldPath=".exceptions"
// +kubebuilder:validation:XValidation:rule="!has(self.container) || !has(self.override) || !(has(self.override.release) && self.override.release || has(self.override.percent) || has(self.override.minReplica))",message="release, percent and minReplica do not go with container, which has no size of its own: write replica instead",fieldPath=".override"
// +kubebuilder:validation:XValidation:rule="!has(self.container) || has(self.defaultReplica)",message="container needs defaultReplica, the count when no window is open: write for example defaultReplica: 1",fieldPath=".defaultReplica",reason=FieldValueRequired
// +kubebuilder:validation:XValidation:rule="!has(self.kinds) || has(self.selector)",message="kinds goes with selector only: remove it",fieldPath=".kinds"
// +kubebuilder:validation:XValidation:rule="!has(self.stages) || has(self.selector)",message="stages goes with selector only: remove it",fieldPath=".stages"
// +kubebuilder:validation:XValidation:rule="!has(self.gracePeriod) || !has(self.container)",message="gracePeriod does not go with container, which has no size of its own: remove it",fieldPath=".gracePeriod"
type TDSetSpec struct {
	// The container to run. The TDSet owns a Deployment of its own name that runs it.
	// +optional
	Container *Container `json:"container,omitempty"`

	// A Service of the TDSet's name in front of the container.
	// +optional
	Service *Service `json:"service,omitempty"`

	// An existing workload in the same namespace, in place of container. Its kind has a scale subresource, or is one of those that kinds lists.
	// +optional
	ScaleTargetRef *ScaleTargetRef `json:"scaleTargetRef,omitempty"`

	// The workloads of the namespace to scale, in place of container; {} is all of them.
	// The count is then a cap: each runs the smaller of the count and its own size.
	// +optional
	// +kubebuilder:validation:XValidation:rule="!has(self.matchExpressions) || self.matchExpressions.all(e, has(e.values) && size(e.values) > 0 ? e.operator in ['In', 'NotIn'] : e.operator in ['Exists', 'DoesNotExist'])",message="write the operator In or NotIn with values, or Exists or DoesNotExist without"
	Selector *metav1.LabelSelector `json:"selector,omitempty"`

	// The kinds that selector looks through; Deployment and StatefulSet when absent. "*" adds CronJob, Rollout.argoproj.io,
	// CronWorkflow.argoproj.io, ScaledObject.keda.sh, ScaledJob.keda.sh, Cluster.postgresql.cnpg.io, VirtualMachine.kubevirt.io,
	// Prometheus.monitoring.coreos.com, Alertmanager.monitoring.coreos.com, postgresql.acid.zalan.do and those in the
	// controller's configuration file, if the cluster has them. Any kind with a scale subresource can be named too.
	// +optional
	Kinds Kinds `json:"kinds,omitempty"`

	// The order in which selected workloads rise, and the reverse of that in which they fall.
	// Those in no stage come after these, and CronJobs and CronWorkflows last.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=10
	// +kubebuilder:validation:XValidation:rule="self.all(a, self.exists_one(b, a.name == b.name))",message="give each stage a name of its own"
	Stages []Stage `json:"stages,omitempty"`

	// How long after its creation, or a change of its pod template, a workload is not held below its own size, such as 15m. Up to 24h.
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

	// The count when no other rule applies. 0 is allowed. When absent, the workload has its own size then.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100000
	DefaultReplica *int64 `json:"defaultReplica,omitempty"`

	// Counts for certain dates or times. The first one that covers the instant decides, before any window.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=200
	Exceptions []Exception `json:"exceptions,omitempty"`

	// A count that beats the whole schedule until a given instant. kubectl tdset override sets it.
	// +optional
	Override *Override `json:"override,omitempty"`

	// Scale nothing, except for an override. Status stays current.
	// +optional
	Suspend bool `json:"suspend,omitempty"`

	// How long before a rise the pods start, such as 5m. Up to 24h.
	// +optional
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="self.matches(r'^(\\d{1,5}([.]\\d+)?[hms]){1,3}$') && duration(self) <= duration('24h')",message="write a duration of up to 24h, such as 5m"
	LeadTime string `json:"leadTime,omitempty"`

	// Change the count in steps. A rise is complete at its boundary, and a fall begins at it.
	// +optional
	Ramp *Ramp `json:"ramp,omitempty"`

	// How long the pods of a workload that was raised or woken may take to be ready, before the TDSet is Stalled. 10m when absent.
	// +optional
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="self.matches(r'^(\\d{1,5}([.]\\d+)?[hms]){1,3}$') && duration(self) >= duration('1s') && duration(self) <= duration('24h')",message="write a duration of 1s to 24h, such as 10m"
	ReadyTimeout string `json:"readyTimeout,omitempty"`

	// The most minutes that the TDSet goes unchecked; a day when absent. A change of count never waits for it.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1440
	IntervalMint int32 `json:"intervalMint,omitempty"`
}

// Kinds lists kinds of workload: Kind for those of Kubernetes itself, Kind.group for others, or "*".
// +listType=atomic
// +kubebuilder:validation:MinItems=1
// +kubebuilder:validation:MaxItems=50
// +kubebuilder:validation:items:MaxLength=317
// +kubebuilder:validation:items:XValidation:rule="self.matches(r'^([*]|[A-Za-z][A-Za-z0-9-]*([.][a-z0-9-]+)*)$')",message="write a kind such as CronJob, a kind and its group such as Rollout.argoproj.io, or \"*\""
type Kinds []string

// Stage is some of a selector's workloads. A workload is in the first stage that it matches.
// +kubebuilder:validation:XValidation:rule="has(self.kinds) || has(self.selector)",message="say which workloads are in the stage, with kinds, selector or both"
type Stage struct {
	// The stage's name, shown in status and in Events.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:XValidation:rule="!(self in ['other workloads', 'CronJobs'])",message="that is the name of a stage which follows yours: choose another"
	Name string `json:"name"`

	// The kinds of its workloads, written as in spec.kinds. When absent, any but CronJob and CronWorkflow.
	// +optional
	Kinds Kinds `json:"kinds,omitempty"`

	// The labels of its workloads. Any when absent.
	// +optional
	Selector *metav1.LabelSelector `json:"selector,omitempty"`

	// How long other stages wait for this one to be ready, or to have stopped. 5m when absent.
	// +optional
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="self.matches(r'^(\\d{1,5}([.]\\d+)?[hms]){1,3}$') && duration(self) >= duration('1s') && duration(self) <= duration('24h')",message="write a duration of 1s to 24h, such as 5m"
	Timeout string `json:"timeout,omitempty"`
}

// ScaleTargetRef names an object in the TDSet's namespace.
type ScaleTargetRef struct {
	// The object's apiVersion, such as apps/v1.
	// +kubebuilder:validation:MaxLength=317
	// +kubebuilder:validation:XValidation:rule="self.matches('^([a-z0-9.-]+/)?[a-z0-9-]+$')",message="write an apiVersion such as apps/v1"
	APIVersion string `json:"apiVersion"`

	// The object's kind, such as Deployment.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:XValidation:rule="self.matches('^[A-Za-z][A-Za-z0-9-]*$')",message="write a kind such as Deployment"
	Kind string `json:"kind"`

	// The object's name.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:XValidation:rule="self.matches('^[^/%[:space:]]+$')",message="write the name of an object in the TDSet's namespace"
	Name string `json:"name"`
}
