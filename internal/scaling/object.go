package scaling

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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
	// PodRequests is what each of its pods requests.
	PodRequests Resources
	// ReplicaFailure is the message of that condition, which says why pods cannot be created.
	ReplicaFailure string
	// Target is what an HPA scales.
	Target *Ref
	// RefersTo is the workload whose pods or template the object uses, as a ScaledObject does. ScalesReferent says that it sets that one's size too.
	RefersTo       *Ref
	ScalesReferent bool
	// Whole is all of a Deployment that a TDSet or a Book owns, since drift in any field
	// is undone there. As protobuf it takes a fifth of the memory.
	Whole []byte

	marks     *marks
	ownership ownership
	applied   lastApplied
	// referent is the workload in RefersTo. It is set only in a Snapshot.
	referent *Object
	// noReturn says why the object would not wake as it was.
	noReturn string
	// templateAt is the latest Unix time at which the pod template can have changed.
	templateAt int64
	// template is a checksum of it, or 0 if there is none.
	template uint32
	// awakeSize is the pods of a switch that is on. shards multiplies a Prometheus's size. jobs counts a CronJob's running Jobs.
	awakeSize, shards, jobs int32
	// aboveIdle is the lowest minimum that a ScaledObject with an idleReplicaCount may have.
	aboveIdle int32
	// missingParents counts, for each of the kind's fields, the objects above it that a patch would have to create.
	missingParents [fieldCount]uint8
	// A custom kind may have no size, no status, or no status.readyReplicas.
	hasNoSize, hasNoStatus, hasNoReady bool
	excluded, hasAnnotations           bool
	// StatusLags says that Pods and Ready may still be those of an earlier size.
	StatusLags bool
	// deletesClaims says that lowering the workload deletes the volume claims of the pods that go.
	deletesClaims, allowsDataLoss bool
	// scaledToZero says that an HPA has itself taken its workload to zero.
	scaledToZero bool
}

// FromDeployment trims a Deployment.
func FromDeployment(d *appsv1.Deployment) *Object {
	o := Object{
		Kind: Deployment, Size: Size{Min: ptr.Deref(d.Spec.Replicas, 1)}, Pods: d.Status.Replicas, Ready: d.Status.ReadyReplicas,
		PodRequests: RequestsOf(&d.Spec.Template.Spec), template: checksum(d.Spec.Template.Marshal()),
		StatusLags: lags(d.Status.ObservedGeneration, d.Generation),
	}
	for _, c := range d.Status.Conditions {
		if c.Type == appsv1.DeploymentReplicaFailure && c.Status == corev1.ConditionTrue {
			o.ReplicaFailure = cmp.Or(c.Message, c.Reason, string(c.Type))
		}
	}
	return o.WithMetadata(d)
}

// FromStatefulSet trims a StatefulSet.
func FromStatefulSet(s *appsv1.StatefulSet) *Object {
	retention := s.Spec.PersistentVolumeClaimRetentionPolicy
	return Object{
		Kind: StatefulSet, Size: Size{Min: ptr.Deref(s.Spec.Replicas, 1)}, Pods: s.Status.Replicas, Ready: s.Status.ReadyReplicas,
		PodRequests: RequestsOf(&s.Spec.Template.Spec), template: checksum(s.Spec.Template.Marshal()),
		StatusLags:    lags(s.Status.ObservedGeneration, s.Generation),
		deletesClaims: retention != nil && retention.WhenScaled == appsv1.DeletePersistentVolumeClaimRetentionPolicyType,
	}.WithMetadata(s)
}

// FromHPA trims an HPA.
func FromHPA(h *autoscalingv2.HorizontalPodAutoscaler) *Object {
	target := RefTo(h.Namespace, h.Spec.ScaleTargetRef.APIVersion, h.Spec.ScaleTargetRef.Kind, h.Spec.ScaleTargetRef.Name)
	return Object{
		Kind: HPA, Size: Size{Min: ptr.Deref(h.Spec.MinReplicas, 1), Max: h.Spec.MaxReplicas}, Target: &target,
		scaledToZero: slices.ContainsFunc(h.Status.Conditions, func(c autoscalingv2.HorizontalPodAutoscalerCondition) bool {
			return c.Type == autoscalingv2.ScaledToZero && c.Status == corev1.ConditionTrue
		}),
	}.WithMetadata(h)
}

// lags reports whether a status is for an earlier spec. Not every kind says which spec it is for.
func lags(observed, generation int64) bool { return observed != 0 && observed < generation }

// checksum takes the results of a Marshal, which cannot fail on what the API server has sent.
func checksum(encoded []byte, _ error) uint32 { return crc32.ChecksumIEEE(encoded) }

// WithScale returns a copy with what the /scale subresource says.
func (o Object) WithScale(size, pods int32) *Object {
	o.Size, o.Pods, o.hasNoSize = Size{Min: size}, pods, false
	if o.hasNoReady {
		o.Ready = pods
	}
	return &o
}

// WithMetadata returns a copy with the metadata of from.
func (o Object) WithMetadata(from metav1.Object) *Object {
	o.ObjectMeta = metav1.ObjectMeta{
		Namespace: from.GetNamespace(), Name: from.GetName(), UID: from.GetUID(),
		ResourceVersion: from.GetResourceVersion(), CreationTimestamp: from.GetCreationTimestamp(), DeletionTimestamp: from.GetDeletionTimestamp(),
	}
	if owner := metav1.GetControllerOf(from); owner != nil {
		o.OwnerReferences = []metav1.OwnerReference{*owner}
	}
	annotations := from.GetAnnotations()
	o.Labels, o.excluded, o.hasAnnotations = pack(from.GetLabels()), annotations[excludeAnnotation] == "true", len(annotations) > 0
	o.allowsDataLoss = annotations[allowDataLossAnnotation] == "true"
	o.marks, o.templateAt = o.Kind.readMarks(from), o.Kind.templateWrittenAt(from)
	o.ownership = o.Kind.readOwnership(from, o.marks != nil)
	o.applied = o.Kind.readLastApplied(annotations[lastAppliedKey], o.marks != nil)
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

// Fingerprint lets the inspector tell an edit from a change of status.
func (o *Object) Fingerprint() string {
	ownSize := ""
	if o.marks != nil {
		ownSize = o.marks.ownSize
	}
	return fmt.Sprint(slices.Sorted(strings.SplitSeq(string(o.Labels), ",")), o.Size, o.template, o.excluded, o.allowsDataLoss, ownSize)
}

// mayScaleToZero reports whether an HPA's own minimum is 0. o may be nil.
func (o *Object) mayScaleToZero() bool {
	return o != nil && (o.Size.Min == 0 || o.marks != nil && strings.HasPrefix(o.marks.ownSize, "0-"))
}

// IsSettled reports whether the workload has as many pods as its size, all ready.
func (o *Object) IsSettled() bool {
	return o.hasNoStatus || o.Pods == o.Replicas() && o.Ready == o.Replicas() && !o.IgnoresPause()
}

// NeedsScale reports whether only /scale can say what size the object has.
func (o *Object) NeedsScale() bool { return o.Kind.IsGuessed || o.hasNoSize }

// Replicas returns how many pods a workload is to run at its present size.
func (o *Object) Replicas() int32 { return o.replicasAt(o.Size) }

// replicasAt is plain for all but a ScaledObject, where KEDA picks a number between the bounds.
func (o *Object) replicasAt(size Size) int32 {
	if !size.isBounds() || size.IsPaused() {
		return size.effective().Min
	}
	var running int32
	if o.referent != nil {
		running = o.referent.Size.Min
	}
	if o.aboveIdle > 0 && running < o.aboveIdle {
		return running
	}
	return min(max(running, size.Min), size.Max)
}

// IgnoresPause reports whether a paused ScaledObject's target is larger than it is paused at.
func (o *Object) IgnoresPause() bool {
	return o.Size.IsPaused() && o.referent != nil && o.referent.Size.Min > o.Replicas()
}

// PodsAt returns the pods of so many replicas.
func (o *Object) PodsAt(replicas int32) Pods {
	if o.Kind.row.startsJobs {
		return Pods{}
	}
	return o.PodRequests.Times(replicas * max(1, o.shards))
}
