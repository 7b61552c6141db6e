package workload

import (
	"context"
	"errors"
	"slices"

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
		objects, err := c.list(ctx, kind, namespace)
		errs = append(errs, err)
		for _, o := range objects {
			if o.HasMarks() && !kind.BuiltIn {
				if o, err = c.readScale(ctx, o); err != nil {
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
		snapshots = append(snapshots, byRef[ref])
	}
	return snapshots, errors.Join(errs...)
}

func (c Client) list(ctx context.Context, kind *scaling.Kind, namespace string) ([]*scaling.Object, error) {
	all := metav1.ListOptions{}
	switch kind {
	case scaling.HPA:
		list, err := c.kube.AutoscalingV2().HorizontalPodAutoscalers(namespace).List(ctx, all)
		return trimAll(list.Items, scaling.FromHPA), err
	case scaling.Deployment:
		list, err := c.kube.AppsV1().Deployments(namespace).List(ctx, all)
		return trimAll(list.Items, scaling.FromDeployment), err
	case scaling.StatefulSet:
		list, err := c.kube.AppsV1().StatefulSets(namespace).List(ctx, all)
		return trimAll(list.Items, scaling.FromStatefulSet), err
	}
	list, err := c.dynamic.Resource(kind.Resource).Namespace(namespace).List(ctx, all)
	if err != nil {
		return nil, err
	}
	return trimAll(list.Items, func(u *unstructured.Unstructured) *scaling.Object { return scaling.FromCustom(kind, u) }), nil
}

func trimAll[T any](items []T, trim func(*T) *scaling.Object) []*scaling.Object {
	objects := make([]*scaling.Object, len(items))
	for i := range items {
		objects[i] = trim(&items[i])
	}
	return objects
}
