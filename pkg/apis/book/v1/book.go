package v1

import (
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// +genclient
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:subresource:scale:specpath=.spec.replicas,statuspath=.status.replicas,selectorpath=.status.selector
// +kubebuilder:printcolumn:name=Title,type=string,JSONPath=`.spec.title`
// +kubebuilder:printcolumn:name=Author,type=string,JSONPath=`.spec.author`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=URL,type=string,priority=1,JSONPath=`.status.url`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`

// Book is a text that is served as a web page inside the cluster.
type Book struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// What the page says, and how many pods serve it.
	Spec BookSpec `json:"spec"`
	// What the controller last saw.
	// +optional
	Status BookStatus `json:"status,omitzero"`
}

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
// +kubebuilder:object:root=true

// BookList is a list of Books.
type BookList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Book `json:"items"`
}

// BookSpec says what the page says, and how many pods serve it.
type BookSpec struct {
	// The title, as plain text.
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:XValidation:rule="self.matches(r'[^\\p{Z}\\p{Cc}\\p{Cf}]')",message="write a title that is not blank"
	Title string `json:"title"`

	// The author, as plain text.
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:XValidation:rule="self.matches(r'[^\\p{Z}\\p{Cc}\\p{Cf}]')",message="write an author that is not blank"
	Author string `json:"author"`

	// The text, in Markdown, up to 256 KiB. HTML in it is shown as text.
	// +optional
	// +kubebuilder:validation:MaxLength=262144
	// +kubebuilder:validation:XValidation:rule="size(bytes(self)) <= 262144",message="the text is over 256 KiB: split it into several Books"
	Text string `json:"text,omitempty"`

	// How many pods serve the page.
	// +optional
	// +kubebuilder:default=1
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100000
	Replicas *int32 `json:"replicas,omitempty"`
}

// BookStatus is what the controller last saw.
type BookStatus struct {
	// The metadata.generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// How many pods there are.
	// +optional
	Replicas int32 `json:"replicas"`

	// How many of them are ready.
	// +optional
	ReadyReplicas int32 `json:"readyReplicas"`

	// The label selector of the pods, for the scale subresource.
	// +optional
	Selector string `json:"selector,omitempty"`

	// The page's address inside the cluster.
	// +optional
	URL string `json:"url,omitempty"`

	// Ready is always present, Reconciling only while pods catch up, and Stalled only while a person must act.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// UnmarshalJSON reads a status that does not decode as an empty one, so that it
// cannot stop an informer.
func (s *BookStatus) UnmarshalJSON(data []byte) error {
	type plain BookStatus
	if json.Unmarshal(data, (*plain)(s)) != nil {
		*s = BookStatus{}
	}
	return nil
}
