package workload

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"schedule.rs/tdset-controller/internal/kube/status"
)

// Client reads and writes workloads of any kind, past any cache.
type Client struct {
	kube    kubernetes.Interface
	dynamic dynamic.Interface
	// metadata has the server answer a patch with little, whatever the kind.
	metadata metadata.Interface
}

// NewClient returns a Client. It sends no request.
func NewClient(config *rest.Config) (c Client, err error) {
	if c.kube, err = kubernetes.NewForConfig(config); err != nil {
		return c, err
	}
	if c.dynamic, err = dynamic.NewForConfig(config); err != nil {
		return c, err
	}
	c.metadata, err = metadata.NewForConfig(config)
	return c, err
}

// patch is all that is ever written to a workload, so no write can start a
// rollout. With the resourceVersion it fails if the object changed meanwhile,
// which could have been a new own size.
type patch struct {
	Metadata struct {
		ResourceVersion string             `json:"resourceVersion"`
		Annotations     map[string]*string `json:"annotations,omitempty"`
	} `json:"metadata"`
	Spec struct {
		Replicas    *int32 `json:"replicas,omitempty"`
		MinReplicas *int32 `json:"minReplicas,omitempty"`
		MaxReplicas *int32 `json:"maxReplicas,omitempty"`
	} `json:"spec,omitzero"`
}

// Apply carries out a step. It returns the object as it then is, after a failure too.
func (c Client) Apply(ctx context.Context, step Step) (*Object, error) {
	result := *step.Object
	var size *Size
	if step.To != step.Size {
		size = &step.To
	}
	annotations := step.Record.annotations(step.Kind)

	var err error
	switch {
	case step.Kind.isKnown() || size == nil:
		err = c.send(ctx, &result, size, annotations)
	// /scale cannot carry annotations. The record is written before the size, and removed after it.
	case step.Record != nil:
		if err = c.send(ctx, &result, nil, annotations); err == nil {
			err = c.send(ctx, &result, size, nil)
		}
	default:
		if err = c.send(ctx, &result, size, nil); err == nil {
			err = c.send(ctx, &result, nil, annotations)
		}
	}
	return &result, step.Kind.refusal("scale "+step.String(), err)
}

// send patches an object, and updates o to match.
func (c Client) send(ctx context.Context, o *Object, size *Size, annotations map[string]*string) error {
	var p patch
	p.Metadata.ResourceVersion, p.Metadata.Annotations = o.ResourceVersion, annotations
	if size != nil && o.Kind == HPA {
		p.Spec.MinReplicas, p.Spec.MaxReplicas = &size.Min, &size.Max
	} else if size != nil {
		p.Spec.Replicas = &size.Min
	}
	body, err := json.Marshal(p)
	if err != nil {
		return err
	}

	var answer metav1.Object
	viaScale := size != nil && !o.Kind.isKnown()
	if viaScale {
		answer, err = c.dynamic.Resource(o.Kind.Resource).Namespace(o.Namespace).Patch(ctx, o.Name, types.MergePatchType, body, metav1.PatchOptions{}, "scale")
	} else {
		answer, err = c.metadata.Resource(o.Kind.Resource).Namespace(o.Namespace).Patch(ctx, o.Name, types.MergePatchType, body, metav1.PatchOptions{})
	}
	if err != nil {
		return err
	}
	o.ResourceVersion = answer.GetResourceVersion()
	if size != nil {
		o.Size, o.Settled, o.Writer, o.ViaScale = *size, o.reports == reportsNothing, FieldManager, viaScale
	}
	if annotations != nil {
		o.marks = marksIn(answer.GetAnnotations())
	}
	return nil
}

// withSize completes an object of another kind from its /scale.
func (c Client) withSize(ctx context.Context, o *Object) (*Object, error) {
	scale, err := c.dynamic.Resource(o.Kind.Resource).Namespace(o.Namespace).Get(ctx, o.Name, metav1.GetOptions{}, "scale")
	switch {
	case apierrors.IsInternalError(err) && strings.Contains(err.Error(), "does not exist"):
		return nil, status.Stalled(status.Rejected, "%v has no size yet (%v): set its replicas once.", o, err)
	case err != nil:
		return nil, o.Kind.refusal("read the size of "+o.String(), err)
	case scale.GetResourceVersion() != o.ResourceVersion:
		return nil, fmt.Errorf("%v: %w", o, status.ErrOutdated)
	}
	// A Scale leaves out a count of zero.
	size, _, _ := unstructured.NestedInt64(scale.Object, "spec", "replicas")
	pods, _, _ := unstructured.NestedInt64(scale.Object, "status", "replicas")
	whole := *o
	whole.Size = Size{Min: int32(size)}
	switch o.reports {
	case reportsNothing:
		whole.Ready, whole.Settled = 0, true
	case reportsPods:
		whole.observe(int32(pods), int32(pods))
	default:
		whole.observe(int32(pods), o.Ready)
	}
	return &whole, nil
}

// refusal adds the rule to grant where RBAC is in the way.
func (k *Kind) refusal(doing string, err error) error {
	if !apierrors.IsForbidden(err) || !strings.Contains(err.Error(), " cannot ") {
		return status.Refusal(doing, err)
	}
	return &status.Stall{Reason: status.Forbidden, Retry: true, Message: fmt.Sprintf(
		"Cannot %s: %v. Grant the controller this rule: {apiGroups: [%q], resources: [%s, %[4]s/scale], verbs: [get, list, watch, patch]}.",
		doing, err, k.Resource.Group, k.Resource.Resource)}
}
