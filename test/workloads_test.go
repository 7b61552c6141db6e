package test

import (
	"cmp"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"
)

// widgetCRD is a kind with /scale whose size is not called replicas.
func widgetCRD(group string) string {
	return fmt.Sprintf(`apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.%s}
spec:
  group: %[1]s
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size}}
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}`, group)
}

func (e *env) installWidgets() {
	e.Helper()
	e.apply(widgetCRD(e.widgetGroup))
	eventually(e, "Widgets are served", nil, func() error { return e.admit(e.widgetGroup, "widgets", e.widget("probe", 1)) })
}

func (e *env) grantWidgets() {
	e.Helper()
	e.apply(fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: widgets},
		rules: [{apiGroups: [%q], resources: [widgets, widgets/scale], verbs: [get, list, watch, patch]}]}`, e.widgetGroup))
	e.kubectl("create", "rolebinding", "widgets", "--role=widgets", "--serviceaccount=tdset-system:tdset-controller")
}

func (e *env) widget(name string, size int) string {
	return fmt.Sprintf("apiVersion: %s/v1\nkind: Widget\nmetadata: {name: %s}\nspec: {size: %d}", e.widgetGroup, name, size)
}

func hpa(name, metadata string, low, high int) string {
	return fmt.Sprintf(`apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: %s, %s}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: %[1]s}, minReplicas: %[3]d, maxReplicas: %[4]d}`, name, metadata, low, high)
}

// ownedBy makes a ConfigMap the controlling owner. The garbage collector wants one that exists.
func (e *env) ownedBy(name string) string {
	e.kubectl("create", "configmap", name)
	return fmt.Sprintf("ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: %s, uid: %s, controller: true}]", name, e.configMap(name).UID)
}

// kindOf resolves the first half of a reference such as "deployments/web".
func (e *env) kindOf(resource string) schema.GroupVersionKind {
	if kind, found := tableKinds[resource]; found {
		return kind
	}
	return map[string]schema.GroupVersionKind{
		"deployments":              {Group: "apps", Version: "v1", Kind: "Deployment"},
		"statefulsets":             {Group: "apps", Version: "v1", Kind: "StatefulSet"},
		"horizontalpodautoscalers": {Group: "autoscaling", Version: "v2", Kind: "HorizontalPodAutoscaler"},
		"books":                    {Group: "christianb93.github.com", Version: "v1", Kind: "Book"},
		"tdsets":                   {Group: "schedule.rs", Version: "v1", Kind: "TDSet"},
		"replicasets":              {Group: "apps", Version: "v1", Kind: "ReplicaSet"},
		"widgets":                  {Group: e.widgetGroup, Version: "v1", Kind: "Widget"},
	}[resource]
}

func (e *env) targeting(ref string) string {
	resource, name, _ := strings.Cut(ref, "/")
	kind := e.kindOf(resource)
	return fmt.Sprintf("scaleTargetRef: {apiVersion: %s, kind: %s, name: %s}, ", kind.GroupVersion(), kind.Kind, name)
}

func (e *env) pathOf(ref string) string {
	resource, _, _ := strings.Cut(ref, "/")
	return fmt.Sprintf("/apis/%s/namespaces/%s/%s", e.kindOf(resource).GroupVersion(), e.namespace, ref)
}

// put applies a manifest on the server's side, as manager.
func (e *env) put(ref, manager, manifest string) {
	e.Helper()
	e.must(e.kube.Discovery().RESTClient().Patch(types.ApplyPatchType).AbsPath(e.pathOf(ref)).
		Param("fieldManager", manager).Param("force", "true").Body(e.json(manifest)).Do(e.Context()).Error())
}

// read returns an object as JSON, or nil if it is missing.
func (e *env) read(ref string) []byte {
	e.Helper()
	data, err := e.kube.Discovery().RESTClient().Get().AbsPath(e.pathOf(ref)).SetHeader("Accept", "application/json").DoRaw(e.Context())
	if apierrors.IsNotFound(err) {
		return nil
	}
	e.must(err)
	return data
}

func (e *env) metadata(ref string) metav1.ObjectMeta {
	e.Helper()
	var obj metav1.PartialObjectMetadata
	e.must(yaml.Unmarshal(e.read(ref), &obj))
	return obj.ObjectMeta
}

// state is a workload's size, bounds or a CronJob's suspend, and any own size: "0 own 3".
func (e *env) state(ref string) string {
	e.Helper()
	data := e.read(ref)
	if data == nil {
		return "missing"
	}
	var obj struct {
		Metadata metav1.ObjectMeta
		Spec     struct {
			Replicas, Size, MinReplicas, MaxReplicas, MinReplicaCount, MaxReplicaCount int
			Suspend                                                                    *bool
		}
	}
	e.must(yaml.Unmarshal(data, &obj))
	state := fmt.Sprint(cmp.Or(obj.Spec.Replicas, obj.Spec.Size))
	if high := obj.Spec.MaxReplicas + obj.Spec.MaxReplicaCount; high > 0 {
		state = fmt.Sprintf("%d-%d", obj.Spec.MinReplicas+obj.Spec.MinReplicaCount, high)
	} else if obj.Spec.Suspend != nil {
		state = fmt.Sprint(*obj.Spec.Suspend)
	}
	if count, paused := obj.Metadata.Annotations[pausedAt]; paused {
		state += " paused at " + count
	}
	if own, held := obj.Metadata.Annotations["schedule.rs/own-size"]; held {
		state += " own " + own
	}
	return state
}

func (e *env) awaitState(ref, want string) {
	e.Helper()
	eventually(e, ref, want, func() string { return e.state(ref) })
}

const (
	web    = "deployments/web"
	webHPA = "horizontalpodautoscalers/web"
)
