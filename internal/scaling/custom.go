package scaling

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// This file reads an object of a kind that is not built in, as its row says.

// FromCustom trims an object of a custom kind.
func FromCustom(kind *Kind, u *unstructured.Unstructured) *Object {
	kind, object := kind.variantFor(u), fields(u.Object)
	o := Object{Kind: kind, awakeSize: max(1, object.count(pathOf(kind.row.awakeField))), shards: object.count(pathOf(kind.row.shardsField))}
	size, stated := kind.readSize(object)
	o.Size, o.hasNoSize = o.withPodCount(size), kind.ViaScale() && !stated[minField]
	for n, field := range kind.fields {
		// Our record is an annotation too, so their parent is always there.
		if field != nil && field[0] != "metadata" {
			o.missingParents[n] = object.missingParents(field)
		}
	}
	o.readPods(object, u.GetGeneration())
	o.readTemplate(object)
	if kind.row.refersTo != nil {
		o.RefersTo, o.ScalesReferent = kind.row.refersTo(object)
	}
	if idle := pathOf("spec.idleReplicaCount"); o.Size.isBounds() && object.at(idle) != nil {
		o.aboveIdle = object.count(idle) + 1
	}
	o.noReturn = kind.whyNoReturn(object)
	if o.Size.isBounds() && !sleepsViaScale(o.RefersTo.GroupKind) {
		o.noReturn = "it scales " + o.RefersTo.Title() + ", which has no safe sleep through /scale"
	}
	// Kinds that are modelled on a StatefulSet, or that make one, have this field.
	o.deletesClaims = object.text(pathOf("spec.persistentVolumeClaimRetentionPolicy.whenScaled")) == "Delete"
	return o.WithMetadata(u)
}

// readSize reads an object or a manifest. A size that is missing counts as 1, as in a Deployment.
func (k *Kind) readSize(object fields) (size Size, stated [fieldCount]bool) {
	for n, field := range k.fields {
		stated[n] = object.at(field) != nil
	}
	byDefault := Size{Min: 1}
	if k.driver == (pausable{}) {
		byDefault = kedaBounds
	}
	size = Size{Min: object.count(k.fields[minField]), Max: object.count(k.fields[maxField]), switchValue: string(object.json(k.fields[switchField]))}
	if k.fields[minField] != nil && !stated[minField] {
		// /scale cannot take a field out again.
		size.Min, size.noMin = byDefault.Min, !k.ViaScale() && !k.BuiltIn
	}
	if k.fields[maxField] != nil && !stated[maxField] {
		size.Max, size.noMax = byDefault.Max, !k.BuiltIn
	}
	return size, stated
}

// withPodCount gives the size of a switch its number of pods, which no record has.
func (o *Object) withPodCount(size Size) Size {
	if d, isSwitch := o.Kind.driver.(onOff); isSwitch {
		size.Min = o.awakeSize
		if size.switchValue == d.asleep {
			size.Min = 0
		}
	}
	return size
}

// whyNoReturn says why the object would not wake as it was, or returns "".
func (k *Kind) whyNoReturn(object fields) string {
	for _, s := range k.row.noReturn {
		if object.at(s.field) != nil && !slices.Contains(s.allowed, object.text(s.field)) {
			return s.problem
		}
	}
	if n, isNumber := object.at(k.fields[minField]).(int64); k.driver == (number{}) && object.at(k.fields[minField]) != nil && (!isNumber || n < 0 || n > math.MaxInt32) {
		return fmt.Sprintf("its %v is no number of pods", k.fields[minField])
	}
	if d, isSwitch := k.driver.(onOff); isSwitch && object.at(k.fields[switchField]) != nil && scalarType(string(object.json(k.fields[switchField]))) != scalarType(d.asleep) {
		return fmt.Sprintf("its %v is no %s", k.fields[switchField], scalarType(d.asleep))
	}
	return ""
}

func (o *Object) readPods(object fields, generation int64) {
	row, shards := o.Kind.row, max(1, o.shards)
	ready := pathOf(cmp.Or(row.ReadyField, "status.readyReplicas"))
	pods := pathOf(cmp.Or(row.PodsField, row.ReadyField))
	o.hasNoReady = row.ReadyField == "" && object.at(ready) == nil
	if o.hasNoReady {
		ready = pods
	}
	o.Pods, o.Ready, o.jobs = (object.count(pods)+shards-1)/shards, object.count(ready)/shards, object.count(pathOf(row.jobsField))
	if o.Kind.IsSwitch() && row.awakeField == "" {
		o.Pods, o.Ready = min(o.Pods, 1), min(o.Ready, 1)
	}
	o.hasNoStatus = object.at(path{"status"}) == nil || pods == nil

	// A Rollout's is a string.
	observed, _ := strconv.ParseInt(fmt.Sprint(object.at(pathOf("status.observedGeneration"))), 10, 64)
	o.StatusLags = lags(observed, generation)
	for _, c := range decode[[]struct{ Type, Status, Message string }](object.json(pathOf("status.conditions"))) {
		switch saysAsleep := row.asleepCondition != "" && c.Type == row.asleepCondition; {
		case c.Type == "ReplicaFailure" && c.Status == "True":
			o.ReplicaFailure = cmp.Or(c.Message, c.Type)
		case saysAsleep && o.Size.Min > 0:
			// Taking an annotation off raises no generation, so only this shows that the status is from the night.
			o.StatusLags = true
		case saysAsleep && c.Status == "True":
			o.Pods, o.Ready = 0, 0
		}
	}
}

func (o *Object) readTemplate(object fields) {
	template := object.json(o.Kind.templateField)
	pod := decode[corev1.PodTemplateSpec](template).Spec
	if resources := object.json(pathOf(o.Kind.row.resourcesField)); resources != nil {
		pod.Containers = []corev1.Container{{Resources: decode[corev1.ResourceRequirements](resources)}}
	}
	o.template, o.PodRequests = checksum(template, nil), RequestsOf(&pod)
}

func (f fields) ref(apiVersion, kind, name string) *Ref {
	return new(RefTo(f.text(pathOf("metadata.namespace")), apiVersion, kind, name))
}

// scaleTargetOf reads a ScaledObject.
func scaleTargetOf(object fields) (*Ref, bool) {
	target := decode[struct{ APIVersion, Kind, Name string }](object.json(pathOf("spec.scaleTargetRef")))
	return object.ref(cmp.Or(target.APIVersion, "apps/v1"), cmp.Or(target.Kind, "Deployment"), target.Name), true
}

// workloadRefOf reads a Rollout. That may take its template from a Deployment, and may scale the Deployment down.
func workloadRefOf(object fields) (*Ref, bool) {
	source := decode[struct{ APIVersion, Kind, Name, ScaleDown string }](object.json(pathOf("spec.workloadRef")))
	if source.Name == "" {
		return nil, false
	}
	return object.ref(source.APIVersion, source.Kind, source.Name), source.ScaleDown != "" && source.ScaleDown != "never"
}

// statefulSetOf reads a Zalando postgresql. Its operator sets no owner reference unless it is told to.
func statefulSetOf(object fields) (*Ref, bool) {
	return object.ref("apps/v1", "StatefulSet", object.text(pathOf("metadata.name"))), true
}

// withReferent returns a copy with what the object takes from the workload that it names, which may be nil.
func (o Object) withReferent(referent *Object) *Object {
	o.referent = referent
	if referent == nil {
		return &o
	}
	o.PodRequests, o.template, o.templateAt = referent.PodRequests, referent.template, referent.templateAt
	if o.Kind.row.ReadyField == "" {
		o.Pods, o.Ready, o.ReplicaFailure, o.StatusLags, o.hasNoStatus = referent.Pods, referent.Ready, referent.ReplicaFailure, referent.StatusLags, referent.hasNoStatus
	}
	return &o
}

// PodOwner returns the workload that runs the object's pods. That is the object itself, unless it has none of its own.
func (o *Object) PodOwner() *Object {
	if o.referent != nil && o.Kind.row.ReadyField == "" {
		return o.referent
	}
	return o
}
