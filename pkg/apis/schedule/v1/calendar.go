package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// +genclient
// +genclient:nonNamespaced
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster

// Calendar is a list of dates, such as holidays, that the exceptions of many TDSets can share.
type Calendar struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// The dates.
	Spec CalendarSpec `json:"spec"`
}

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
// +kubebuilder:object:root=true

// CalendarList is a list of Calendars.
type CalendarList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Calendar `json:"items"`
}

// CalendarSpec holds a Calendar's dates.
type CalendarSpec struct {
	// The dates, which are read in the time zone of each TDSet that names the Calendar.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=2000
	// +kubebuilder:validation:items:XValidation:rule="has(self.from)",message="say which day, as in from: 2027-12-24"
	Dates []Dates `json:"dates,omitempty"`
}
