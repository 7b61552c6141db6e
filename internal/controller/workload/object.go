// Package workload scales objects that the controller does not own, and never
// loses their own size. All that it must remember is on those objects.
package workload

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
)

// Kind is a kind of workload, or the HPA.
type Kind struct {
	Name     string
	Resource schema.GroupVersionResource
	// sizeFields are the paths of the fields that hold the size.
	sizeFields []string
}

const usualSizeField = ".spec.replicas"

// The kinds whose fields are known. Any other is scaled through /scale.
var (
	Deployment  = &Kind{"Deployment", appsv1.SchemeGroupVersion.WithResource("deployments"), []string{usualSizeField}}
	StatefulSet = &Kind{"StatefulSet", appsv1.SchemeGroupVersion.WithResource("statefulsets"), []string{usualSizeField}}
	HPA         = &Kind{"HorizontalPodAutoscaler", autoscalingv2.SchemeGroupVersion.WithResource("horizontalpodautoscalers"), []string{".spec.minReplicas", ".spec.maxReplicas"}}
)

func (k *Kind) isKnown() bool { return k == Deployment || k == StatefulSet || k == HPA }

// GroupKind leaves out the version, in which references to one object may differ.
func (k *Kind) GroupKind() schema.GroupKind {
	return schema.GroupKind{Group: k.Resource.Group, Kind: k.Name}
}

// Ref names an object of any kind.
type Ref struct {
	schema.GroupKind
	Namespace, Name string
}

// RefTo reads a scaleTargetRef, of a TDSet or of an HPA.
func RefTo(namespace, apiVersion, kind, name string) Ref {
	return Ref{GroupKind: schema.FromAPIVersionAndKind(apiVersion, kind).GroupKind(), Namespace: namespace, Name: name}
}

// Key is the Ref as a value for an index.
func (r Ref) Key() string { return r.Namespace + "/" + r.GroupKind.String() + "/" + r.Name }

func (r Ref) String() string { return r.Kind + " " + r.Name }

// Size is a workload's replicas in Min alone, or an HPA's bounds.
type Size struct{ Min, Max int32 }

func (s Size) String() string {
	if s.Max == 0 {
		return fmt.Sprint(s.Min)
	}
	return fmt.Sprintf("%d-%d", s.Min, s.Max)
}

// Object is the little that is cached of a workload or an HPA. It is shared, and
// must not be changed.
type Object struct {
	// ObjectMeta has no labels, no annotations, and no owner but the controlling one.
	metav1.ObjectMeta
	Labels Labels
	// Excluded says that the workload asks selectors to pass over it.
	Excluded bool
	marks    *marks

	Kind *Kind
	Size Size
	// Ready counts ready pods. Settled says that they are all there is to be.
	Ready   int32
	Settled bool
	reports reporting
	// ViaScale says that Size was not set by a deploy. Writer is the field manager that set it, if known.
	ViaScale bool
	Writer   string
	// Target is what an HPA scales.
	Target *Ref
	// Whole is all of a Deployment of our own, whose every field may need mending.
	// As protobuf it takes a fifth of the memory, and the garbage collector skips it.
	Whole []byte
}

// Ref returns the object's name.
func (o *Object) Ref() Ref {
	return Ref{GroupKind: o.Kind.GroupKind(), Namespace: o.Namespace, Name: o.Name}
}

func (o *Object) String() string { return o.Ref().String() }

// KindName tells the inspector what was trimmed.
func (o *Object) KindName() string { return o.Kind.Name }

// FromDeployment trims a Deployment.
func FromDeployment(d *appsv1.Deployment) *Object {
	o := trim(d, Deployment, Size{Min: ptr.Deref(d.Spec.Replicas, 1)})
	o.observe(d.Status.Replicas, d.Status.ReadyReplicas)
	return o
}

// FromStatefulSet trims a StatefulSet.
func FromStatefulSet(s *appsv1.StatefulSet) *Object {
	o := trim(s, StatefulSet, Size{Min: ptr.Deref(s.Spec.Replicas, 1)})
	o.observe(s.Status.Replicas, s.Status.ReadyReplicas)
	return o
}

// FromHPA trims an HPA.
func FromHPA(h *autoscalingv2.HorizontalPodAutoscaler) *Object {
	o := trim(h, HPA, Size{Min: ptr.Deref(h.Spec.MinReplicas, 1), Max: h.Spec.MaxReplicas})
	target := h.Spec.ScaleTargetRef
	o.Labels, o.Target = "", new(RefTo(h.Namespace, target.APIVersion, target.Kind, target.Name))
	return o
}

// reporting is what an object of another kind says about its pods.
type reporting uint8

const (
	reportsReady reporting = iota
	reportsPods
	reportsNothing
)

// fromOther trims an object of another kind. Its size is not known yet.
func fromOther(kind *Kind, u *unstructured.Unstructured) *Object {
	o := trim(u, kind, Size{})
	o.Labels, o.reports = "", reportsPods
	if ready, found, _ := unstructured.NestedInt64(u.Object, "status", "readyReplicas"); found {
		o.Ready, o.reports = int32(ready), reportsReady
	} else if u.Object["status"] == nil {
		o.reports = reportsNothing
	}
	return o
}

func (o *Object) observe(pods, ready int32) {
	o.Ready, o.Settled = ready, pods == o.Size.Min && ready == o.Size.Min
}

func trim(from metav1.Object, kind *Kind, size Size) *Object {
	o := &Object{Kind: kind, Size: size, ObjectMeta: metav1.ObjectMeta{
		Namespace: from.GetNamespace(), Name: from.GetName(), UID: from.GetUID(), ResourceVersion: from.GetResourceVersion(),
		DeletionTimestamp: from.GetDeletionTimestamp(),
	}}
	if owner := metav1.GetControllerOf(from); owner != nil {
		o.OwnerReferences = []metav1.OwnerReference{*owner}
	}
	annotations := from.GetAnnotations()
	o.Labels, o.Excluded, o.marks = pack(from.GetLabels()), annotations[ExcludeAnnotation] == "true", marksIn(annotations)
	o.Writer, o.ViaScale = kind.sizeWriter(from.GetManagedFields())
	return o
}
