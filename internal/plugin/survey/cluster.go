package survey

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/controller/clustertdset"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// This file turns the ClusterTDSets of a trial into the TDSets that they would own.

// readNamespaces reads one, or for "" all.
func (r Reader) readNamespaces(ctx context.Context, name string) ([]corev1.Namespace, error) {
	if name != metav1.NamespaceAll {
		namespace, err := r.Kube.CoreV1().Namespaces().Get(ctx, name, metav1.GetOptions{})
		return []corev1.Namespace{*namespace}, err
	}
	list, err := r.Kube.CoreV1().Namespaces().List(ctx, metav1.ListOptions{})
	return list.Items, err
}

func (f *facts) childrenOf(trial Trial, namespaces []corev1.Namespace) (children []schedulev1.TDSet) {
	ownNamespace := ""
	for _, o := range f.objects {
		if o.HasControllerLabel() {
			ownNamespace = o.Namespace
		}
	}
	existing := map[cache.ObjectName]*schedulev1.TDSet{}
	for _, tdsets := range [][]schedulev1.TDSet{f.tdsets, trial.TDSets} {
		for i := range tdsets {
			existing[cache.MetaObjectToName(&tdsets[i])] = &tdsets[i]
		}
	}

	for _, ctds := range trial.ClusterTDSets {
		// A trial has only valid ones.
		selector, _ := clustertdset.Parse(&ctds)
		for _, namespace := range namespaces {
			if !clustertdset.Selects(selector, &namespace, ownNamespace) {
				continue
			}
			child := clustertdset.Child(&ctds, namespace.Name)
			if live := existing[cache.MetaObjectToName(child)]; live != nil && !clustertdset.IsOurs(live) {
				f.conflicts = append(f.conflicts, fmt.Sprintf("The namespace %s has a TDSet named %s already, so the ClusterTDSet would leave it out", namespace.Name, ctds.Name))
				continue
			} else if live != nil {
				child.Spec.Override = live.Spec.Override
			}
			children = append(children, *child)
		}
	}
	return children
}
