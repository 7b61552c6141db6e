package workload

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"schedule.rs/tdset-controller/internal/kube/status"
	"schedule.rs/tdset-controller/internal/scaling"
	"schedule.rs/tdset-controller/internal/validation"
)

// Resolve asks the server how a custom kind is scaled. Every version reaches the
// same objects, so it takes the first one that is served, whichever a TDSet names.
func (c Client) Resolve(ctx context.Context, name schema.GroupKind) (*scaling.Kind, error) {
	return c.find(ctx, name.Group, name.Kind, "")
}

// KindOf is Resolve for the name in a URL, such as deployments.apps. It knows the built-in kinds too.
func (c Client) KindOf(ctx context.Context, resource schema.GroupResource) (*scaling.Kind, error) {
	for _, kind := range scaling.BuiltIn {
		if kind.Resource.GroupResource() == resource {
			return kind, nil
		}
	}
	return c.find(ctx, resource.Group, "", resource.Resource)
}

// find looks in an API group for a resource with /scale, by its kind or else by its plural.
func (c Client) find(ctx context.Context, group, kind, plural string) (*scaling.Kind, error) {
	name := schema.GroupKind{Group: group, Kind: cmp.Or(kind, plural)}
	if advice := validation.TargetAdvice(name); kind != "" && advice != "" {
		return nil, status.Stalled(status.TargetNotFound, "spec.scaleTargetRef names %s, which cannot be scaled; %s.", name, advice)
	}
	cure := "install its CRD, or correct spec.scaleTargetRef"
	versions, err := c.servedVersions(ctx, group)
	if err != nil && !apierrors.IsNotFound(err) {
		return nil, status.Refusal("look up "+name.Kind, err)
	}
	for _, version := range versions {
		list, err := c.kube.Discovery().ServerResourcesForGroupVersionWithContext(ctx, version.GroupVersion)
		if err != nil {
			return nil, status.Refusal("look up "+name.Kind, err)
		}
		for _, resource := range scalable(list) {
			if resource.Kind == kind || resource.Name == plural {
				return c.describe(ctx, resource)
			}
		}
		if slices.ContainsFunc(list.APIResources, func(r metav1.APIResource) bool { return r.Kind == kind }) {
			cure = "the kind is installed but has none, so name a workload in spec.scaleTargetRef"
		}
	}
	return nil, status.RetryStalled(status.TargetNotFound, "The cluster has no namespaced kind %s with a scale subresource: %s.", name, cure)
}

// servedVersions returns the versions of an API group, the preferred one first.
func (c Client) servedVersions(ctx context.Context, name string) ([]metav1.GroupVersionForDiscovery, error) {
	if name == "" {
		return []metav1.GroupVersionForDiscovery{{GroupVersion: "v1"}}, nil
	}
	body, err := c.kube.Discovery().RESTClient().Get().AbsPath("/apis", name).SetHeader("Accept", "application/json").DoRaw(ctx)
	if err != nil {
		return nil, err
	}
	var group metav1.APIGroup
	err = json.Unmarshal(body, &group)
	return group.Versions, err
}

// scalable returns the namespaced resources that have /scale, with their group and version.
func scalable(list *metav1.APIResourceList) (resources []metav1.APIResource) {
	version := schema.FromAPIVersionAndKind(list.GroupVersion, "")
	for _, r := range list.APIResources {
		if r.Namespaced && slices.ContainsFunc(list.APIResources, func(sub metav1.APIResource) bool { return sub.Name == r.Name+"/scale" }) {
			r.Group, r.Version = version.Group, version.Version
			resources = append(resources, r)
		}
	}
	return resources
}

// describe asks a kind's CRD where the size is. With no CRD, or no right to read it,
// it guesses. A wrong guess only makes a deploy look like a write through /scale.
func (c Client) describe(ctx context.Context, r metav1.APIResource) (*scaling.Kind, error) {
	resource := schema.GroupVersionResource{Group: r.Group, Version: r.Version, Resource: r.Name}
	kind := scaling.CustomKind(r.Kind, resource, "", "")
	crds := apiextensionsv1.SchemeGroupVersion.WithResource("customresourcedefinitions")
	answer, err := c.dynamic.Resource(crds).Get(ctx, resource.GroupResource().String(), metav1.GetOptions{})
	if apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
		return kind, nil
	} else if err != nil {
		return kind, status.Refusal("read the CRD of "+r.Kind, err)
	}
	var crd apiextensionsv1.CustomResourceDefinition
	err = runtime.DefaultUnstructuredConverter.FromUnstructured(answer.Object, &crd)
	for _, version := range crd.Spec.Versions {
		if sub := version.Subresources; version.Name == r.Version && sub != nil && sub.Scale != nil {
			kind = scaling.CustomKind(r.Kind, resource, sub.Scale.SpecReplicasPath, sub.Scale.StatusReplicasPath)
		}
	}
	return kind, err
}

// CustomKinds returns each kind with /scale that is not built in. With an error it
// still returns those that it could find.
func (c Client) CustomKinds(ctx context.Context) (kinds []*scaling.Kind, err error) {
	_, lists, err := c.kube.Discovery().ServerGroupsAndResourcesWithContext(ctx)
	seen := map[schema.GroupKind]bool{}
	for _, list := range lists {
		for _, resource := range scalable(list) {
			if name := (schema.GroupKind{Group: resource.Group, Kind: resource.Kind}); !seen[name] && scaling.SelectableKind(name) == nil {
				kind, describeErr := c.describe(ctx, resource)
				kinds, err, seen[name] = append(kinds, kind), errors.Join(err, describeErr), true
			}
		}
	}
	return kinds, err
}
