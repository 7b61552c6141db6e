package main

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

const (
	v1 = "chaos.iximiuz.com/v1"
	v2 = "chaos.iximiuz.com/v2"
)

// monkey is a Monkey whose selector has the given type.
type monkey[Selector any] struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Count    *int64    `json:"count,omitempty"`
		Selector *Selector `json:"selector,omitempty"`
	} `json:"spec"`
}

type (
	// monkeyV1 is the hub, and the version that is stored.
	monkeyV1 = monkey[string]
	monkeyV2 = monkey[metav1.LabelSelector]
)
