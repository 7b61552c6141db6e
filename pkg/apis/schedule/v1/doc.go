// +k8s:deepcopy-gen=package
// +groupName=schedule.rs

// Package v1 holds the kinds of the schedule.rs/v1 API.
//
// One stored object that does not decode stops an informer for every object of
// its kind. So these types decode all that the schema admits or once admitted:
// counts and ports are int64, and whatever needs parsing stays text until the
// controller looks at that one object.
package v1
