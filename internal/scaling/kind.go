package scaling

import (
	"cmp"
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Kind says how the objects of one kind are sized.
type Kind struct {
	schema.GroupKind
	Resource schema.GroupVersionResource
	// BuiltIn kinds are always watched, and are cached with their size.
	BuiltIn bool
	// IsGuessed says that the kind's CRD could not be read, so only /scale knows an object's size for sure.
	IsGuessed bool

	driver driver
	// sizeFields are the paths of the fields that hold the size.
	sizeFields [][]string
	// podsField is the path of the field that counts a custom kind's pods.
	podsField []string
	// recordInLabel is for a kind whose annotations kubectl rollout undo replaces.
	recordInLabel bool
}

// The table of built-in kinds. CustomKind makes the row for any other.
var (
	Deployment = &Kind{
		GroupKind: schema.GroupKind{Group: appsv1.GroupName, Kind: "Deployment"}, Resource: appsv1.SchemeGroupVersion.WithResource("deployments"),
		BuiltIn: true, driver: replicas{}, sizeFields: pathsOf(replicasField), recordInLabel: true,
	}
	StatefulSet = &Kind{
		GroupKind: schema.GroupKind{Group: appsv1.GroupName, Kind: "StatefulSet"}, Resource: appsv1.SchemeGroupVersion.WithResource("statefulsets"),
		BuiltIn: true, driver: replicas{}, sizeFields: pathsOf(replicasField),
	}
	HPA = &Kind{
		GroupKind: schema.GroupKind{Group: autoscalingv2.GroupName, Kind: "HorizontalPodAutoscaler"}, Resource: autoscalingv2.SchemeGroupVersion.WithResource("horizontalpodautoscalers"),
		BuiltIn: true, driver: bounds{}, sizeFields: pathsOf(".spec.minReplicas", ".spec.maxReplicas"),
	}

	// BuiltIn has the HPA first, which is the order in which they are written.
	BuiltIn = []*Kind{HPA, Deployment, StatefulSet}
	// Selectable are the kinds that a selector looks through.
	Selectable = []*Kind{Deployment, StatefulSet}
)

// replicasField is where most kinds keep their size.
const replicasField = ".spec.replicas"

// CustomKind describes a kind with a /scale subresource, with the paths from its CRD. If they
// are empty, it guesses that the size is where most kinds keep it.
func CustomKind(name string, resource schema.GroupVersionResource, sizeField, podsField string) *Kind {
	return &Kind{
		GroupKind: schema.GroupKind{Group: resource.Group, Kind: name}, Resource: resource, IsGuessed: sizeField == "",
		driver: replicas{}, sizeFields: pathsOf(cmp.Or(sizeField, replicasField)), podsField: pathsOf(cmp.Or(podsField, ".status.replicas"))[0],
	}
}

func pathsOf(fields ...string) (paths [][]string) {
	for _, field := range fields {
		paths = append(paths, strings.Split(strings.TrimPrefix(field, "."), "."))
	}
	return paths
}

// SelectableKind returns nil for a kind that is not Selectable.
func SelectableKind(name schema.GroupKind) *Kind {
	for _, kind := range Selectable {
		if kind.GroupKind == name {
			return kind
		}
	}
	return nil
}

// Ref names a workload. It is the key of the workload controller. It has no
// version, because references to one object may differ in that.
type Ref struct {
	schema.GroupKind
	Namespace, Name string
}

// RefTo reads a scaleTargetRef, of a TDSet or of an HPA.
func RefTo(namespace, apiVersion, kind, name string) Ref {
	return Ref{GroupKind: schema.FromAPIVersionAndKind(apiVersion, kind).GroupKind(), Namespace: namespace, Name: name}
}

// String gives, for example, "shop/Deployment.apps/web".
func (r Ref) String() string { return r.Namespace + "/" + r.GroupKind.String() + "/" + r.Name }

// Title gives "Deployment web", for messages.
func (r Ref) Title() string { return r.Kind + " " + r.Name }

// Size is a workload's replicas in Min alone, or an HPA's bounds.
type Size struct{ Min, Max int32 }

// fields returns the values in the order of a kind's sizeFields.
func (s Size) fields() [2]int32 { return [2]int32{s.Min, s.Max} }

func (s Size) String() string {
	if s.Max == 0 {
		return fmt.Sprint(s.Min)
	}
	return fmt.Sprintf("%d-%d", s.Min, s.Max)
}
