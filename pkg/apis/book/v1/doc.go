// +k8s:deepcopy-gen=package
// +groupName=christianb93.github.com
// +groupGoName=Book

// Package v1 holds the Book kind of the christianb93.github.com/v1 API.
package v1
