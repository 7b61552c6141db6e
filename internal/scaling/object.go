package scaling

import (
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
)

// excludeAnnotation is set by users, to make selectors pass over a workload.
const excludeAnnotation = "schedule.rs/exclude"

// Object is the little that is cached of a workload or an HPA. It is shared, and
// must not be changed.
type Object struct {
	// ObjectMeta has no labels, no annotations, and no owner but the controlling one.
	metav1.ObjectMeta
	Labels Labels
	Kind   *Kind
	Size   Size
	// Pods counts all pods, and Ready the ready ones.
	Pods, Ready int32
	// Target is what an HPA scales.
	Target *Ref
	// Whole is all of a Deployment that a TDSet or a Book owns, since drift in any field
	// is undone there. As protobuf it takes a fifth of the memory.
	Whole []byte

	marks     *marks
	ownership ownership
	// A custom kind may have no status, or no status.readyReplicas.
	hasNoStatus, hasNoReady  bool
	excluded, hasAnnotations bool
}

// FromDeployment trims a Deployment.
func FromDeployment(d *appsv1.Deployment) *Object {
	return Object{Kind: Deployment, Size: Size{Min: ptr.Deref(d.Spec.Replicas, 1)}, Pods: d.Status.Replicas, Ready: d.Status.ReadyReplicas}.WithMetadata(d)
}

// FromStatefulSet trims a StatefulSet.
func FromStatefulSet(s *appsv1.StatefulSet) *Object {
	return Object{Kind: StatefulSet, Size: Size{Min: ptr.Deref(s.Spec.Replicas, 1)}, Pods: s.Status.Replicas, Ready: s.Status.ReadyReplicas}.WithMetadata(s)
}

// FromHPA trims an HPA.
func FromHPA(h *autoscalingv2.HorizontalPodAutoscaler) *Object {
	target := RefTo(h.Namespace, h.Spec.ScaleTargetRef.APIVersion, h.Spec.ScaleTargetRef.Kind, h.Spec.ScaleTargetRef.Name)
	return Object{Kind: HPA, Size: Size{Min: ptr.Deref(h.Spec.MinReplicas, 1), Max: h.Spec.MaxReplicas}, Target: &target}.WithMetadata(h)
}

// FromCustom trims an object of a custom kind. WithScale then gives it its size.
func FromCustom(kind *Kind, u *unstructured.Unstructured) *Object {
	ready, hasReady, _ := unstructured.NestedInt64(u.Object, "status", "readyReplicas")
	return Object{Kind: kind, Ready: int32(ready), hasNoReady: !hasReady, hasNoStatus: u.Object["status"] == nil}.WithMetadata(u)
}

// WithScale returns a copy with what the /scale subresource says.
func (o Object) WithScale(size, pods int32) *Object {
	o.Size, o.Pods = Size{Min: size}, pods
	if o.hasNoReady {
		o.Ready = pods
	}
	return &o
}

// WithMetadata returns a copy with the metadata of from.
func (o Object) WithMetadata(from metav1.Object) *Object {
	o.ObjectMeta = metav1.ObjectMeta{
		Namespace: from.GetNamespace(), Name: from.GetName(), UID: from.GetUID(),
		ResourceVersion: from.GetResourceVersion(), DeletionTimestamp: from.GetDeletionTimestamp(),
	}
	if owner := metav1.GetControllerOf(from); owner != nil {
		o.OwnerReferences = []metav1.OwnerReference{*owner}
	}
	annotations := from.GetAnnotations()
	o.Labels, o.excluded, o.hasAnnotations = pack(from.GetLabels()), annotations[excludeAnnotation] == "true", len(annotations) > 0
	o.marks, o.ownership = o.Kind.readMarks(from), o.Kind.readOwnership(from.GetManagedFields())
	return &o
}

// Ref returns the object's name.
func (o *Object) Ref() Ref {
	return Ref{GroupKind: o.Kind.GroupKind, Namespace: o.Namespace, Name: o.Name}
}

// Key returns the name of the workload that the object is, or is the HPA of.
func (o *Object) Key() Ref { return ptr.Deref(o.Target, o.Ref()) }

func (o *Object) String() string { return o.Ref().Title() }

// KindName tells the inspector what was trimmed.
func (o *Object) KindName() string { return o.Kind.Kind }

// IsSettled reports whether the workload has as many pods as its size, all ready.
func (o *Object) IsSettled() bool {
	return o.hasNoStatus || o.Pods == o.Size.Min && o.Ready == o.Size.Min
}
