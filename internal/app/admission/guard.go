package admission

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/klog/v2"

	"schedule.rs/tdset-controller/internal/controller/workload"
	"schedule.rs/tdset-controller/internal/scaling"
	"schedule.rs/tdset-controller/pkg/webhook"
)

// guard keeps a deploy from changing the size of what is held. It refuses nothing:
// whatever it lets through unchanged, the controller puts right a moment later.
func (h Hooks) guard(ctx context.Context, request *admissionv1.AdmissionRequest) webhook.Verdict {
	caches, watched := h.cachesFor(request.Namespace)
	var options metav1.UpdateOptions
	// A request with no options is simply not ours.
	_ = json.Unmarshal(request.Options.Raw, &options)
	if !watched || request.Operation != admissionv1.Update || options.FieldManager == scaling.FieldManager {
		return webhook.Verdict{}
	}

	// ctx ends when the API server stops waiting, and lets the request through.
	var verdict webhook.Verdict
	var err error
	switch request.SubResource {
	case "":
		verdict.Patch, err = h.keepSize(ctx, caches, request)
	case "scale":
		verdict.Warnings, err = h.warnOfUndo(ctx, caches, request)
	}
	if err != nil {
		klog.FromContext(ctx).Error(err, "The guard let a request through unread", "resource", request.Resource.Resource, "object", klog.KRef(request.Namespace, request.Name))
	}
	return verdict
}

// keepSize returns the patch that turns the size in an update into the own size.
func (h Hooks) keepSize(ctx context.Context, caches *workload.Caches, request *admissionv1.AdmissionRequest) ([]webhook.Operation, error) {
	kind, err := h.Client.KindOf(ctx, schema.GroupResource{Group: request.Resource.Group, Resource: request.Resource.Resource})
	if err != nil {
		return nil, err
	}
	if kind.Resource.Version != request.Kind.Version {
		return nil, fmt.Errorf("the size is known only in version %s", kind.Resource.Version)
	}
	old, oldErr := decode(kind, request.OldObject.Raw)
	updated, updatedErr := decode(kind, request.Object.Raw)
	if err := errors.Join(oldErr, updatedErr); err != nil {
		return nil, err
	}
	w := updated
	if kind == scaling.HPA {
		if w, err = lookUp(ctx, h.Client, caches, updated.Key()); err != nil {
			return nil, err
		}
	}
	now := time.Now()
	patch, _ := scaling.Guard(caches.Snapshot(updated.Key(), w, now).With(updated), old, updated, now)
	return patch, nil
}

// warnOfUndo answers a write through /scale that the controller is going to undo.
func (h Hooks) warnOfUndo(ctx context.Context, caches *workload.Caches, request *admissionv1.AdmissionRequest) ([]string, error) {
	var scale autoscalingv1.Scale
	if err := json.Unmarshal(request.Object.Raw, &scale); err != nil {
		return nil, err
	}
	kind, err := h.Client.KindOf(ctx, schema.GroupResource{Group: request.Resource.Group, Resource: request.Resource.Resource})
	if err != nil {
		return nil, err
	}
	ref := scaling.Ref{GroupKind: kind.GroupKind, Namespace: request.Namespace, Name: request.Name}
	w, err := lookUp(ctx, h.Client, caches, ref)
	if w == nil || !w.Kind.ViaScale() {
		return nil, err
	}
	if w.HasMarks() && w.LosesDataAt(scale.Spec.Replicas) {
		return []string{fmt.Sprintf("Lowering %v deletes the volumes of the pods that go.", w)}, nil
	}
	now, scaled := time.Now(), w.AfterScale(w.ResourceVersion, scale.Spec.Replicas)
	_, keeper := scaling.Guard(caches.Snapshot(ref, scaled, now), w, scaled, now)
	if keeper == nil {
		return nil, nil
	}
	purpose, flag := "To change its size", fmt.Sprint("--replicas ", scale.Spec.Replicas)
	if keeper.Selector != nil {
		// A selector's count is only a cap, and applies to all its workloads.
		purpose, flag = "To give all that it holds their own sizes", "--release"
	}
	return []string{fmt.Sprintf("TDSet %s holds %v, and will undo this. %s: kubectl tdset override %[1]s -n %[4]s %[5]s --for 1h", keeper.Name, w, purpose, w.Namespace, flag)}, nil
}

func decode(kind *scaling.Kind, raw []byte) (*scaling.Object, error) {
	switch kind {
	case scaling.Deployment:
		return decodeAs(raw, scaling.FromDeployment)
	case scaling.StatefulSet:
		return decodeAs(raw, scaling.FromStatefulSet)
	case scaling.HPA:
		return decodeAs(raw, scaling.FromHPA)
	}
	return decodeAs(raw, func(u *unstructured.Unstructured) *scaling.Object { return scaling.FromCustom(kind, u) })
}

func decodeAs[T any](raw []byte, trim func(*T) *scaling.Object) (*scaling.Object, error) {
	var whole T
	if err := json.Unmarshal(raw, &whole); err != nil {
		return nil, err
	}
	return trim(&whole), nil
}
