package validation

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/client-go/kubernetes/scheme"

	"schedule.rs/tdset-controller/internal/scaling"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// scalableKinds are the kinds of Kubernetes itself that can be a target.
var scalableKinds = []schema.GroupVersionKind{
	{Group: "apps", Version: "v1", Kind: "Deployment"},
	{Group: "apps", Version: "v1", Kind: "StatefulSet"},
	{Group: "apps", Version: "v1", Kind: "ReplicaSet"},
	{Version: "v1", Kind: "ReplicationController"},
	{Group: "batch", Version: "v1", Kind: "CronJob"},
}

// TargetAdvice says what to name in place of a built-in kind that cannot be
// scaled. It returns "" for one that can, and for a custom kind.
func TargetAdvice(target schema.GroupKind, table scaling.Table) string {
	// The group of a CRD has a dot, so one such as "app" is a slip.
	isBuiltIn := scheme.Scheme.IsGroupRegistered(target.Group)
	if !isBuiltIn && strings.Contains(target.Group, ".") || table.Row(target) != nil {
		return ""
	}
	for _, kind := range scalableKinds {
		if kind.GroupKind() == target {
			return ""
		} else if strings.EqualFold(kind.Kind, strings.TrimSuffix(target.Kind, "s")) {
			return fmt.Sprintf("write apiVersion: %s and kind: %s", kind.GroupVersion(), kind.Kind)
		}
	}
	switch {
	case !isBuiltIn:
		return ""
	case target.Kind == "HorizontalPodAutoscaler":
		return "name the workload that the HPA scales: the TDSet then sets the HPA's bounds"
	case target.Kind == "Pod" || target.Kind == "Service":
		return "name the Deployment or StatefulSet that runs the pods"
	}
	return "this kind has no number of replicas: name a Deployment, a StatefulSet, a CronJob, or a custom kind with a scale subresource"
}

func target(ref *schedulev1.ScaleTargetRef, table scaling.Table) field.ErrorList {
	if ref == nil {
		return nil
	}
	if advice := TargetAdvice(schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind).GroupKind(), table); advice != "" {
		return field.ErrorList{field.Invalid(field.NewPath("spec", "scaleTargetRef"), ref.APIVersion+" "+ref.Kind, advice)}
	}
	return nil
}
