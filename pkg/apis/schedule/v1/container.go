package v1

import (
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
)

// Container is what a TDSet's own Deployment runs.
type Container struct {
	// The image to run, such as nginx:1.29.
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:XValidation:rule="self.matches('^[^[:space:]]+$')",message="write an image name without spaces, such as nginx:1.29"
	Image string `json:"image"`

	// The TCP port on which the container listens.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	Port int64 `json:"port"`

	// Arguments for the image's entrypoint.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=256
	Args []string `json:"args,omitempty"`

	// Environment variables, as in a Pod.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=256
	Env []EnvVar `json:"env,omitempty"`

	// The container's requests and limits, as in a Pod.
	// +optional
	Resources Resources `json:"resources,omitzero"`
}

// Service is the ClusterIP Service in front of a TDSet's container.
type Service struct {
	// The port that the Service offers and forwards to the container's. 0 means no Service.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=65535
	Port int64 `json:"port"`
}

// EnvVar is an environment variable.
// +kubebuilder:validation:XValidation:rule="!has(self.valueFrom) || !has(self.value) || size(self.value) == 0",message="write either value or valueFrom, not both"
type EnvVar struct {
	// The variable's name.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:XValidation:rule="self.matches('^[ -<>-~]+$')",message="write a name of printable ASCII characters other than =, such as LOG_LEVEL"
	Name string `json:"name"`

	// The variable's value. $(OTHER) stands for a variable defined before it.
	// +optional
	Value string `json:"value,omitempty"`

	// Where the value comes from instead.
	// +optional
	ValueFrom *EnvVarSource `json:"valueFrom,omitempty"`
}

// EnvVarSource says where an environment variable's value comes from.
// +kubebuilder:validation:XValidation:rule="[has(self.configMapKeyRef), has(self.secretKeyRef), has(self.fieldRef), has(self.resourceFieldRef)].exists_one(given, given)",message="write exactly one of configMapKeyRef, secretKeyRef, fieldRef and resourceFieldRef"
type EnvVarSource struct {
	// A key of a ConfigMap in the same namespace.
	// +optional
	ConfigMapKeyRef *corev1.ConfigMapKeySelector `json:"configMapKeyRef,omitempty"`

	// A key of a Secret in the same namespace.
	// +optional
	SecretKeyRef *corev1.SecretKeySelector `json:"secretKeyRef,omitempty"`

	// A field of the pod, such as metadata.name or status.podIP.
	// +optional
	FieldRef *corev1.ObjectFieldSelector `json:"fieldRef,omitempty"`

	// A request or limit of a container.
	// +optional
	ResourceFieldRef *ResourceFieldSelector `json:"resourceFieldRef,omitempty"`
}

// ResourceFieldSelector names a request or limit of a container.
type ResourceFieldSelector struct {
	// The container in question; this one when absent.
	// +optional
	ContainerName string `json:"containerName,omitempty"`

	// The request or limit, such as limits.cpu or requests.memory.
	Resource string `json:"resource"`

	// The unit in which to give the value, such as 1Mi. 1 when absent.
	// +optional
	Divisor Quantity `json:"divisor,omitempty"`
}

// Resources are a container's requests and limits.
type Resources struct {
	// What the container is guaranteed, such as cpu: 100m or memory: 64Mi.
	// +optional
	// +kubebuilder:validation:MaxProperties=32
	Requests map[corev1.ResourceName]Quantity `json:"requests,omitempty"`

	// The most that the container may use.
	// +optional
	// +kubebuilder:validation:MaxProperties=32
	Limits map[corev1.ResourceName]Quantity `json:"limits,omitempty"`
}

// Quantity is an amount such as 2, 500m, "0.5" or 64Mi.
// +kubebuilder:validation:Type=""
// +kubebuilder:validation:XIntOrString
// +kubebuilder:validation:MaxLength=32
// +kubebuilder:validation:Pattern=`^[+]?([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9][0-9]?)?$`
// +kubebuilder:validation:XValidation:rule="type(self) in [int] ? self >= 0 : size(self) > 0 && !(self.charAt(size(self) - 1) in ['B', 'b'])",message="write an amount such as 2, 500m, \"0.5\" or 64Mi"
type Quantity string

// UnmarshalJSON takes a number as well as a string.
func (q *Quantity) UnmarshalJSON(data []byte) error {
	var number json.Number
	if json.Unmarshal(data, &number) == nil {
		*q = Quantity(number)
		return nil
	}
	return json.Unmarshal(data, (*string)(q))
}
