package importer

import (
	"fmt"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"schedule.rs/tdset-controller/internal/controller/clustertdset"
)

// Merged returns the policies with one ClusterTDSet in place of each TDSet that several namespaces have alike.
func Merged(policies []Policy) []Policy {
	var groups [][]Policy
	for _, p := range policies {
		i := slices.IndexFunc(groups, func(g []Policy) bool { return canMerge(p) && canMerge(g[0]) && reflect.DeepEqual(g[0].Spec, p.Spec) })
		if i < 0 {
			groups = append(groups, []Policy{p})
		} else {
			groups[i] = append(groups[i], p)
		}
	}
	// ClusterTDSets come first, and so keep their names.
	var merged Result
	for _, group := range groups {
		if p := merge(group); p.Namespaces != nil {
			merged.add(p)
		}
	}
	for _, group := range groups {
		if p := merge(group); p.Namespaces == nil {
			merged.add(p)
		}
	}
	return merged.Policies
}

func canMerge(p Policy) bool {
	return p.Spec.Selector != nil && p.Namespace != "" && !clustertdset.IsReserved(p.Namespace)
}

func merge(group []Policy) Policy {
	var namespaces []string
	for _, p := range group {
		namespaces = append(namespaces, p.Namespace)
	}
	p := group[0]
	if namespaces = slices.Compact(namespaces); len(namespaces) > 1 {
		p.Comment = fmt.Sprintf("%s All these %d namespaces have the same.", p.Comment, len(namespaces))
		p.Namespace, p.Namespaces = "", byName(metav1.LabelSelectorOpIn, namespaces)
	}
	return p
}

// byName selects namespaces, by the label that Kubernetes gives each.
func byName(operator metav1.LabelSelectorOperator, names []string) *metav1.LabelSelector {
	if len(names) == 0 {
		return &metav1.LabelSelector{}
	}
	return &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{{Key: corev1.LabelMetadataName, Operator: operator, Values: names}}}
}
