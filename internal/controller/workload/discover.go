package workload

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"schedule.rs/tdset-controller/internal/kube/status"
	"schedule.rs/tdset-controller/internal/scaling"
	"schedule.rs/tdset-controller/internal/validation"
)

// Resolve asks the server how a custom kind is scaled. Every version reaches the
// same objects, so it takes the first one that is served, whichever a TDSet names.
func (c Client) Resolve(ctx context.Context, name schema.GroupKind) (*scaling.Kind, error) {
	if advice := validation.TargetAdvice(name, c.Table); advice != "" {
		return nil, status.Stalled(status.TargetNotFound, "spec.scaleTargetRef names %s, which cannot be scaled; %s.", name, advice)
	}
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

// find looks in an API group for a resource that can be scaled, by its kind or else by its plural.
func (c Client) find(ctx context.Context, group, kind, plural string) (*scaling.Kind, error) {
	name := schema.GroupKind{Group: group, Kind: cmp.Or(kind, plural)}
	versions, err := c.servedVersions(ctx, group)
	if err != nil && !apierrors.IsNotFound(err) {
		return nil, status.Refusal("look up "+name.Kind, err)
	}
	err = status.Stalled(status.TargetNotFound, "The cluster has no namespaced kind %s: install its CRD, or correct the name.", name)
	for _, version := range versions {
		list, listErr := c.kube.Discovery().ServerResourcesForGroupVersionWithContext(ctx, version.GroupVersion)
		if listErr != nil {
			return nil, status.Refusal("look up "+name.Kind, listErr)
		}
		for _, resource := range namespaced(list) {
			switch {
			case resource.Kind != kind && resource.Name != plural:
			case c.canScale(resource):
				return c.describe(ctx, resource)
			default:
				err = noRow{status.Stalled(status.TargetNotFound, "The kind %s is installed, but has no scale subresource: name a workload, or say how it sleeps under kinds in the --config file.", name)}
			}
		}
	}
	return nil, err
}

// noRow is the Stall for a kind that the cluster has, and that only a row in the table could scale.
type noRow struct{ *status.Stall }

func (e noRow) Unwrap() error { return e.Stall }

// LacksRow reports whether Resolve has failed for that reason.
func LacksRow(err error) bool { return errors.As(err, &noRow{}) }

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

// resource is one that discovery lists, with its group and version.
type resource struct {
	metav1.APIResource
	hasScale bool
}

func (r resource) name() schema.GroupKind { return schema.GroupKind{Group: r.Group, Kind: r.Kind} }

// namespaced returns the resources of a list that are namespaced.
func namespaced(list *metav1.APIResourceList) (resources []resource) {
	version := schema.FromAPIVersionAndKind(list.GroupVersion, "")
	for _, r := range list.APIResources {
		if r.Namespaced && !strings.Contains(r.Name, "/") {
			r.Group, r.Version = version.Group, version.Version
			resources = append(resources, resource{r, slices.ContainsFunc(list.APIResources, func(sub metav1.APIResource) bool { return sub.Name == r.Name+"/scale" })})
		}
	}
	return resources
}

func (c Client) canScale(r resource) bool {
	row := c.Table.Row(r.name())
	return r.hasScale || row != nil && !row.ViaScale()
}

// describe joins a kind's row, if it has one, with what its CRD says of /scale.
func (c Client) describe(ctx context.Context, r resource) (_ *scaling.Kind, err error) {
	row := ptr.Deref(c.Table.Row(r.name()), scaling.Row{})
	var scale *scaling.Scale
	if r.hasScale {
		scale = &scaling.Scale{}
	}
	if r.hasScale && !row.KnowsScale() {
		*scale, err = c.readCRD(ctx, r)
	}
	return scaling.CustomKind(r.Kind, schema.GroupVersionResource{Group: r.Group, Version: r.Version, Resource: r.Name}, row, scale), err
}

// readCRD finds where the size is. With no CRD, or no right to read it, the Kind has
// to guess. A wrong guess only makes a deploy look like a write through /scale.
func (c Client) readCRD(ctx context.Context, r resource) (scale scaling.Scale, _ error) {
	answer, err := c.dynamic.Resource(crds).Get(ctx, schema.GroupResource{Group: r.Group, Resource: r.Name}.String(), metav1.GetOptions{})
	if apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
		return scale, nil
	} else if err != nil {
		return scale, status.Refusal("read the CRD of "+r.Kind, err)
	}
	var crd apiextensionsv1.CustomResourceDefinition
	err = runtime.DefaultUnstructuredConverter.FromUnstructured(answer.Object, &crd)
	for _, version := range crd.Spec.Versions {
		if sub := version.Subresources; version.Name == r.Version && sub != nil && sub.Scale != nil {
			scale.SizeField, scale.PodsField = sub.Scale.SpecReplicasPath, sub.Scale.StatusReplicasPath
			_, scale.HasReady = version.Schema.OpenAPIV3Schema.Properties["status"].Properties["readyReplicas"]
		}
	}
	return scale, err
}

// CustomKinds returns each kind that can be scaled and is not built in. With an error it
// still returns those that it could find.
func (c Client) CustomKinds(ctx context.Context) (kinds []*scaling.Kind, err error) {
	_, lists, err := c.kube.Discovery().ServerGroupsAndResourcesWithContext(ctx)
	seen := map[schema.GroupKind]bool{}
	for _, list := range lists {
		for _, r := range namespaced(list) {
			if c.canScale(r) && !seen[r.name()] && scaling.SelectableKind(r.name()) == nil {
				kind, describeErr := c.describe(ctx, r)
				kinds, err = append(kinds, kind), errors.Join(err, describeErr)
				seen[r.name()] = true
			}
		}
	}
	return kinds, err
}
