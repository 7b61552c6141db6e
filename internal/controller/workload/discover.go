package workload

import (
	"context"
	"errors"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"schedule.rs/tdset-controller/internal/kube/status"
)

// Resolve asks the server how a kind is scaled. A cached RESTMapper would not
// learn of a CRD that is installed later.
func (c Client) Resolve(ctx context.Context, gvk schema.GroupVersionKind) (*Kind, error) {
	if known := knownKind(gvk.GroupKind()); known != nil {
		return known, nil
	}
	list, err := c.kube.Discovery().ServerResourcesForGroupVersionWithContext(ctx, gvk.GroupVersion().String())
	if err != nil && !apierrors.IsNotFound(err) {
		return nil, status.Refusal("look up "+gvk.Kind, err)
	} else if err == nil {
		for _, kind := range scalable(list) {
			if kind.Name == gvk.Kind {
				return kind, c.findSizeField(ctx, kind)
			}
		}
	}
	stall := status.Stalled(status.TargetNotFound, "The cluster has no namespaced kind %s in %s with a scale subresource: install its CRD, or correct spec.scaleTargetRef.", gvk.Kind, gvk.GroupVersion())
	stall.Retry = true
	return nil, stall
}

// findSizeField asks a kind's CRD where the size is. A wrong guess, with no CRD or
// no right to read it, only makes a deploy look like a write through /scale.
func (c Client) findSizeField(ctx context.Context, kind *Kind) error {
	kind.sizeFields = []string{usualSizeField}
	crds := apiextensionsv1.SchemeGroupVersion.WithResource("customresourcedefinitions")
	answer, err := c.dynamic.Resource(crds).Get(ctx, kind.Resource.GroupResource().String(), metav1.GetOptions{})
	if apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
		return nil
	} else if err != nil {
		return status.Refusal("read the CRD of "+kind.Name, err)
	}
	var crd apiextensionsv1.CustomResourceDefinition
	err = runtime.DefaultUnstructuredConverter.FromUnstructured(answer.Object, &crd)
	for _, version := range crd.Spec.Versions {
		if sub := version.Subresources; version.Name == kind.Resource.Version && sub != nil && sub.Scale != nil {
			kind.sizeFields = []string{sub.Scale.SpecReplicasPath}
		}
	}
	return err
}

func knownKind(gk schema.GroupKind) *Kind {
	for _, kind := range []*Kind{Deployment, StatefulSet} {
		if kind.GroupKind() == gk {
			return kind
		}
	}
	return nil
}

func scalable(list *metav1.APIResourceList) (kinds []*Kind) {
	version, err := schema.ParseGroupVersion(list.GroupVersion)
	if err != nil {
		return nil
	}
	for _, r := range list.APIResources {
		if r.Namespaced && slices.ContainsFunc(list.APIResources, func(sub metav1.APIResource) bool { return sub.Name == r.Name+"/scale" }) {
			kinds = append(kinds, &Kind{Name: r.Kind, Resource: version.WithResource(r.Name)})
		}
	}
	return kinds
}

// OtherKinds returns each kind with /scale but Deployments and StatefulSets. With
// an error it still returns those that it could find.
func (c Client) OtherKinds(ctx context.Context) (kinds []*Kind, err error) {
	_, lists, err := c.kube.Discovery().ServerGroupsAndResourcesWithContext(ctx)
	for _, list := range lists {
		for _, kind := range scalable(list) {
			seen := slices.ContainsFunc(kinds, func(k *Kind) bool { return k.GroupKind() == kind.GroupKind() })
			if !seen && knownKind(kind.GroupKind()) == nil {
				kinds, err = append(kinds, kind), errors.Join(err, c.findSizeField(ctx, kind))
			}
		}
	}
	return kinds, err
}

// Survey is what is held in a namespace, or in all.
type Survey struct {
	// Held has the HPAs first.
	Held []Held
	// Autoscaled has the workloads that an HPA targets.
	Autoscaled map[Ref]bool
}

// Survey lists HPAs, Deployments, StatefulSets and other kinds. With an error it
// still returns what it could read.
func (c Client) Survey(ctx context.Context, namespace string, others ...*Kind) (Survey, error) {
	survey := Survey{Autoscaled: map[Ref]bool{}}
	var errs []error
	for _, kind := range append([]*Kind{HPA, Deployment, StatefulSet}, others...) {
		objects, err := c.list(ctx, kind, namespace)
		errs = append(errs, err)
		for _, o := range objects {
			if o.Target != nil {
				survey.Autoscaled[*o.Target] = true
			}
			record, err := o.Record()
			if record != nil && !kind.isKnown() {
				if o, err = c.withSize(ctx, o); err == nil {
					record, err = o.Record()
				}
			}
			if errs = append(errs, err); err == nil && record != nil {
				survey.Held = append(survey.Held, Held{Object: o, Was: record})
			}
		}
	}
	return survey, errors.Join(errs...)
}

func (c Client) list(ctx context.Context, kind *Kind, namespace string) ([]*Object, error) {
	all := metav1.ListOptions{}
	switch kind {
	case HPA:
		list, err := c.kube.AutoscalingV2().HorizontalPodAutoscalers(namespace).List(ctx, all)
		return trimAll(list.Items, FromHPA), err
	case Deployment:
		list, err := c.kube.AppsV1().Deployments(namespace).List(ctx, all)
		return trimAll(list.Items, FromDeployment), err
	case StatefulSet:
		list, err := c.kube.AppsV1().StatefulSets(namespace).List(ctx, all)
		return trimAll(list.Items, FromStatefulSet), err
	}
	list, err := c.metadata.Resource(kind.Resource).Namespace(namespace).List(ctx, all)
	if err != nil {
		return nil, err
	}
	return trimAll(list.Items, func(m *metav1.PartialObjectMetadata) *Object { return trim(m, kind, Size{}) }), nil
}

func trimAll[T any](items []T, trim func(*T) *Object) []*Object {
	objects := make([]*Object, len(items))
	for i := range items {
		objects[i] = trim(&items[i])
	}
	return objects
}
