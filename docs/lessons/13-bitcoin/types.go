package main

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var (
	groupVersion = schema.GroupVersion{Group: "lessons.example", Version: "v1"}
	networkKind  = groupVersion.WithKind("BitcoinNetwork")
	networks     = groupVersion.WithResource("bitcoinnetworks")
)

// network is a BitcoinNetwork, as crd.yaml describes it.
type network struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Nodes int32 `json:"nodes"`
	} `json:"spec"`
	Status networkStatus `json:"status"`
}

type networkStatus struct {
	Nodes      []nodeStatus       `json:"nodes,omitempty"`
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

type nodeStatus struct {
	Name    string   `json:"name"`
	Height  int64    `json:"height"`
	Peers   []string `json:"peers,omitempty"`
	Problem string   `json:"problem,omitempty"`
}
