package workload

import (
	"context"
	"fmt"
	"strings"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"schedule.rs/tdset-controller/internal/kube/status"
	"schedule.rs/tdset-controller/internal/observe/trace"
	"schedule.rs/tdset-controller/internal/scaling"
)

// Client sends every request about workloads, of any kind. client-go's scale client
// would need a RESTMapper, which caches discovery and so misses a CRD that changes.
type Client struct {
	Table   scaling.Table
	kube    kubernetes.Interface
	dynamic dynamic.Interface
	// metadata gets only an object's metadata in the answer, whatever the kind.
	metadata metadata.Interface
}

// asController names the field manager, which would otherwise be the plugin's when that sends the patch.
var asController = metav1.PatchOptions{FieldManager: scaling.FieldManager}

// NewClient returns a Client. It sends no request.
func NewClient(config *rest.Config, table scaling.Table) (c Client, err error) {
	c.Table = table
	if c.kube, err = kubernetes.NewForConfig(config); err != nil {
		return c, err
	}
	if c.dynamic, err = dynamic.NewForConfig(config); err != nil {
		return c, err
	}
	c.metadata, err = metadata.NewForConfig(config)
	return c, err
}

// Apply sends a write. It returns the object as it then is, after a failure too.
func (c Client) Apply(ctx context.Context, w scaling.Write) (o *scaling.Object, err error) {
	o = w.Object
	if w.Patch {
		o, err = c.patch(ctx, w)
	}
	if w.Scale && err == nil {
		o, err = c.scale(ctx, w, o)
	}
	if w.SetsSize && err == nil {
		// Until this is stored, we own the size, and a server-side apply would fail on it.
		o, err = c.patch(ctx, w.Disown(o))
	}
	if err != nil {
		return o, err
	}
	return o, w.VerifySize(o)
}

func (c Client) patch(ctx context.Context, w scaling.Write) (*scaling.Object, error) {
	o := w.Object
	patch, err := w.JSONPatch()
	if err != nil {
		return o, err
	}
	var patched *scaling.Object
	// Where the patch sets the size too, the answer has to show more than metadata.
	switch {
	case o.Kind == scaling.HPA:
		var hpa *autoscalingv2.HorizontalPodAutoscaler
		if hpa, err = c.kube.AutoscalingV2().HorizontalPodAutoscalers(o.Namespace).Patch(ctx, o.Name, types.JSONPatchType, patch, asController); err == nil {
			patched = scaling.FromHPA(hpa)
		}
	case !o.Kind.ViaScale():
		var answer *unstructured.Unstructured
		if answer, err = c.resource(o).Patch(ctx, o.Name, types.JSONPatchType, patch, asController); err == nil {
			patched = scaling.FromCustom(o.Kind, answer)
		}
	default:
		var answer *metav1.PartialObjectMetadata
		if answer, err = c.metadata.Resource(o.Kind.Resource).Namespace(o.Namespace).Patch(ctx, o.Name, types.JSONPatchType, patch, asController); err == nil {
			patched = o.WithMetadata(answer)
		}
	}
	if err != nil {
		return o, refusal(o.Kind, w.Doing(), err)
	}
	trace.Wrote(patched.ResourceVersion)
	return patched, w.VerifyRecord(patched)
}

// scale names the resourceVersion, so it cannot overwrite a size that we have not seen.
func (c Client) scale(ctx context.Context, w scaling.Write, o *scaling.Object) (*scaling.Object, error) {
	scale := &autoscalingv1.Scale{
		ObjectMeta: metav1.ObjectMeta{Namespace: o.Namespace, Name: o.Name, ResourceVersion: o.ResourceVersion},
		Spec:       autoscalingv1.ScaleSpec{Replicas: w.To.Min},
	}
	var err error
	if o.Kind.BuiltIn {
		// This is a typed client's UpdateScale, which is the cheapest write for the API server.
		err = c.kube.AppsV1().RESTClient().Put().UseProtobufAsDefault().Namespace(o.Namespace).
			Resource(o.Kind.Resource.Resource).Name(o.Name).SubResource("scale").Body(scale).Do(ctx).Into(scale)
	} else {
		// The rule that users grant for a custom kind allows patch, and not update.
		patch := fmt.Appendf(nil, `{"metadata":{"resourceVersion":%q},"spec":{"replicas":%d}}`, o.ResourceVersion, w.To.Min)
		scale, err = asScale(c.resource(o).Patch(ctx, o.Name, types.MergePatchType, patch, asController, "scale"))
	}
	if apierrors.IsNotFound(err) && !o.Kind.BuiltIn {
		return o, lostScale(o)
	} else if err != nil {
		return o, refusal(o.Kind, w.Doing(), err)
	}
	return o.AfterScale(scale.ResourceVersion, scale.Spec.Replicas), nil
}

// ReadScale completes an object that NeedsScale. On failure it returns o.
func (c Client) ReadScale(ctx context.Context, o *scaling.Object) (*scaling.Object, error) {
	scale, err := asScale(c.resource(o).Get(ctx, o.Name, metav1.GetOptions{}, "scale"))
	hasNoSize := apierrors.IsInternalError(err) && strings.Contains(err.Error(), "does not exist")
	switch {
	case hasNoSize && o.HasMarks():
		// A deploy has taken the size out while it is held. A write through /scale puts it back.
		return o, nil
	case hasNoSize:
		return o, status.Stalled(status.Rejected, "%v has no size yet (%v): set its replicas once.", o, err)
	case apierrors.IsNotFound(err):
		return o, lostScale(o)
	case err != nil:
		return o, refusal(o.Kind, "read the size of "+o.String(), err)
	case scale.ResourceVersion != o.ResourceVersion:
		return o, fmt.Errorf("%v: %w", o, status.ErrOutdated)
	}
	return o.WithScale(scale.Spec.Replicas, scale.Status.Replicas), nil
}

func lostScale(o *scaling.Object) error {
	return fmt.Errorf("cannot find /scale of %v: if it still exists, put the scale subresource back into its CRD (%w)", o, status.ErrOutdated)
}

func (c Client) resource(o *scaling.Object) dynamic.ResourceInterface {
	return c.dynamic.Resource(o.Kind.Resource).Namespace(o.Namespace)
}

func asScale(answer *unstructured.Unstructured, err error) (*autoscalingv1.Scale, error) {
	if err != nil {
		return nil, err
	}
	scale := &autoscalingv1.Scale{}
	return scale, runtime.DefaultUnstructuredConverter.FromUnstructured(answer.Object, scale)
}

// Get reads a workload of a custom kind. It returns nil if there is none.
func (c Client) Get(ctx context.Context, ref scaling.Ref) (*scaling.Object, error) {
	kind, err := c.Resolve(ctx, ref.GroupKind)
	if err != nil {
		return nil, err
	}
	obj, err := c.dynamic.Resource(kind.Resource).Namespace(ref.Namespace).Get(ctx, ref.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, refusal(kind, "read "+ref.Title(), err)
	}
	return scaling.FromCustom(kind, obj), nil
}

func (c Client) tryWatch(ctx context.Context, kind *scaling.Kind, namespace string) error {
	client := c.dynamic.Resource(kind.Resource).Namespace(namespace)
	list, err := client.List(ctx, metav1.ListOptions{Limit: 1})
	if err != nil {
		return watchRefusal(kind, err)
	}
	watch, err := client.Watch(ctx, metav1.ListOptions{ResourceVersion: list.GetResourceVersion()})
	if err != nil {
		return watchRefusal(kind, err)
	}
	watch.Stop()
	return nil
}

func watchRefusal(kind *scaling.Kind, err error) error {
	return refusal(kind, "watch "+kind.Resource.GroupResource().String(), err)
}

// refusal adds the rule to grant if RBAC is the cause.
func refusal(kind *scaling.Kind, doing string, err error) error {
	if kind.BuiltIn || !apierrors.IsForbidden(err) || !strings.Contains(err.Error(), " cannot ") {
		return status.Refusal(doing, err)
	}
	resources := kind.Resource.Resource
	if kind.HasScale {
		resources += ", " + resources + "/scale"
	}
	return status.RetryStalled(status.Forbidden,
		"Cannot %s: %v. Grant the controller this rule: {apiGroups: [%q], resources: [%s], verbs: [get, list, watch, patch]}.", doing, err, kind.Group, resources)
}
