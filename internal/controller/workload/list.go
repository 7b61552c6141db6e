package workload

import (
	"context"
	"errors"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"schedule.rs/tdset-controller/internal/scaling"
)

// ListHeld is for the plugin, which has no caches. It returns a snapshot, without
// candidates, of each workload in a namespace that has a record or whose HPA has one.
// It looks through the built-in kinds and custom. With an error it still returns what it could read.
func (c Client) ListHeld(ctx context.Context, namespace string, custom ...*scaling.Kind) (snapshots []scaling.Snapshot, _ error) {
	var errs []error
	var refs []scaling.Ref
	byRef := map[scaling.Ref]scaling.Snapshot{}
	for _, kind := range slices.Concat(scaling.BuiltIn, custom) {
		objects, err := c.List(ctx, kind, namespace)
		errs = append(errs, err)
		for _, listed := range objects {
			o := listed.Object
			if o.HasMarks() && o.NeedsScale() {
				if o, err = c.ReadScale(ctx, o); err != nil {
					errs = append(errs, err)
					continue
				}
			}
			s := byRef[o.Key()]
			if o.HasMarks() && !s.HasMarks() {
				refs = append(refs, o.Key())
			}
			s.Ref = o.Key()
			byRef[s.Ref] = s.With(o)
		}
	}
	for _, ref := range refs {
		s := byRef[ref]
		if w := s.Workload; w != nil && w.RefersTo != nil {
			// Whether a release would delete volumes depends on that one.
			s = s.WithReferent(byRef[*w.RefersTo].Workload)
		}
		snapshots = append(snapshots, s)
	}
	return snapshots, errors.Join(errs...)
}

// Listed is an object, with what the plugin needs of it and the controller does not cache.
type Listed struct {
	*scaling.Object
	// PodLabels are those of its pod template.
	PodLabels map[string]string
}

// List returns the objects of a kind, with one request. The size of one that NeedsScale takes another.
func (c Client) List(ctx context.Context, kind *scaling.Kind, namespace string) ([]Listed, error) {
	all := metav1.ListOptions{}
	switch kind {
	case scaling.HPA:
		list, err := c.kube.AutoscalingV2().HorizontalPodAutoscalers(namespace).List(ctx, all)
		return trimAll(list.Items, func(h *autoscalingv2.HorizontalPodAutoscaler) Listed { return Listed{Object: scaling.FromHPA(h)} }), err
	case scaling.Deployment:
		list, err := c.kube.AppsV1().Deployments(namespace).List(ctx, all)
		return trimAll(list.Items, func(d *appsv1.Deployment) Listed { return Listed{scaling.FromDeployment(d), d.Spec.Template.Labels} }), err
	case scaling.StatefulSet:
		list, err := c.kube.AppsV1().StatefulSets(namespace).List(ctx, all)
		return trimAll(list.Items, func(s *appsv1.StatefulSet) Listed { return Listed{scaling.FromStatefulSet(s), s.Spec.Template.Labels} }), err
	}
	list, err := c.dynamic.Resource(kind.Resource).Namespace(namespace).List(ctx, all)
	if err != nil {
		return nil, err
	}
	return trimAll(list.Items, func(u *unstructured.Unstructured) Listed {
		labels, _, _ := unstructured.NestedStringMap(u.Object, "spec", "template", "metadata", "labels")
		return Listed{scaling.FromCustom(kind, u), labels}
	}), nil
}

func trimAll[T any](items []T, trim func(*T) Listed) []Listed {
	objects := make([]Listed, len(items))
	for i := range items {
		objects[i] = trim(&items[i])
	}
	return objects
}
