package scaling

import "k8s.io/apimachinery/pkg/runtime/schema"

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

// ParseKind reads an entry of spec.kinds. A kind with no group is one of Kubernetes itself.
func ParseKind(text string) schema.GroupKind {
	kind := schema.ParseGroupKind(text)
	if kind.Group == "" {
		kind.Group = groupOf[kind.Kind]
	}
	return kind
}

var groupOf = map[string]string{
	"Deployment": "apps", "StatefulSet": "apps", "ReplicaSet": "apps", "DaemonSet": "apps",
	"CronJob": "batch", "Job": "batch", "HorizontalPodAutoscaler": "autoscaling",
}

// SpellKind is the reverse of ParseKind.
func SpellKind(kind schema.GroupKind) string {
	if groupOf[kind.Kind] == kind.Group {
		return kind.Kind
	}
	return kind.String()
}
