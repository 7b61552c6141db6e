// Package owned creates, adopts and patches the objects that another object owns.
//
// An owner describes a child by a function that sets the fields it cares about.
// Run on an empty object, that gives what to create. Run on a copy of the live
// one, it gives what to patch, and leaves alone the fields that others own.
package owned

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/kube/events"
	"schedule.rs/tdset-controller/internal/kube/fresh"
	"schedule.rs/tdset-controller/internal/kube/status"
)

// Managed labels every child, so that a cache can leave out all other objects.
var Managed = labels.Set{managedBy: "tdset-controller"}

const managedBy = "app.kubernetes.io/managed-by"

// IsManaged reports whether an object has the label Managed.
func IsManaged(obj metav1.Object) bool { return obj.GetLabels()[managedBy] == Managed[managedBy] }

// Owner is the object that the children belong to.
type Owner struct {
	metav1.Object
	Kind   schema.GroupVersionKind
	Events *events.List
	// Live reads the owner from the API server, past the cache.
	Live func(context.Context) (metav1.Object, error)
}

// Child describes one child of an Owner.
type Child[T metav1.Object] struct {
	Name string
	// Labels are put on the child, and mark an ownerless one as fit to adopt.
	Labels map[string]string
	// Shape sets the fields that the owner cares about, and no others.
	Shape func(T)
}

type object[T any] interface {
	fresh.Object
	DeepCopy() T
	Marshal() ([]byte, error)
}

// client is the part of a typed client that children need.
type client[T any] interface {
	Get(ctx context.Context, name string, opts metav1.GetOptions) (T, error)
	Create(ctx context.Context, obj T, opts metav1.CreateOptions) (T, error)
	Patch(ctx context.Context, name string, pt types.PatchType, data []byte, opts metav1.PatchOptions, subresources ...string) (T, error)
	Delete(ctx context.Context, name string, opts metav1.DeleteOptions) error
}

// Kind manages the children of one kind.
type Kind[T object[T]] struct {
	name   string
	empty  T
	cache  *fresh.Cache[T]
	client func(namespace string) client[T]
	// marks returns the labels by which an ownerless child is recognised.
	marks func(T) map[string]string
}

// Get returns the owner's child of that name, if the cache has it.
func (k *Kind[T]) Get(owner Owner, name string) (T, bool) {
	obj, found := k.cache.Get(cache.NewObjectName(owner.GetNamespace(), name))
	return obj, found && metav1.IsControlledBy(obj, owner)
}

// Ensure makes a child exist and have its shape.
func (k *Kind[T]) Ensure(ctx context.Context, owner Owner, child Child[T]) (T, error) {
	obj, err := k.CreateOrAdopt(ctx, owner, child)
	if err != nil {
		return obj, err
	}
	return k.PatchIfChanged(ctx, owner, obj, child)
}

// CreateOrAdopt returns a child, and first creates or adopts it if the owner does not have it.
func (k *Kind[T]) CreateOrAdopt(ctx context.Context, owner Owner, child Child[T]) (T, error) {
	obj, found := k.cache.Get(cache.NewObjectName(owner.GetNamespace(), child.Name))
	if !found {
		// The cache has only our own objects, so it cannot see someone else's of this name.
		var err error
		obj, err = k.client(owner.GetNamespace()).Get(ctx, child.Name, metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			return k.create(ctx, owner, child)
		} else if err != nil {
			return obj, status.Refusal("read "+k.title(child.Name), err)
		}
	}
	if metav1.IsControlledBy(obj, owner) {
		return obj, nil
	}
	if conflict := k.conflict(owner, obj, child); conflict != nil {
		// No watch would tell us when that object goes, so we poll.
		conflict.Retry = true
		return obj, conflict
	}
	return k.adopt(ctx, owner, obj)
}

// PatchIfChanged undoes drift: it sends what differs between a child and its shape.
// On failure it returns obj.
func (k *Kind[T]) PatchIfChanged(ctx context.Context, owner Owner, obj T, child Child[T]) (T, error) {
	edited := obj.DeepCopy()
	child.apply(edited)
	if same(obj, edited) {
		return obj, nil
	}
	// Blanking the UID on one side puts it into the patch, which then cannot hit
	// another object that has taken the name.
	base := obj.DeepCopy()
	base.SetUID("")
	patch, err := difference(base, edited)
	if err != nil {
		return obj, err
	}
	obj, changed, err := k.send(ctx, obj, patch)
	if changed {
		owner.Events.Normal("Updated", "Updated %s to match the spec", k.title(child.Name))
	}
	return obj, err
}

// Remove deletes the owner's child of that name, if there is one.
func (k *Kind[T]) Remove(ctx context.Context, owner Owner, name string) error {
	obj, found := k.Get(owner, name)
	if !found || obj.GetDeletionTimestamp() != nil {
		return nil
	}
	err := k.client(owner.GetNamespace()).Delete(ctx, name, *metav1.NewPreconditionDeleteOptions(string(obj.GetUID())))
	if apierrors.IsNotFound(err) {
		return nil
	} else if err == nil {
		owner.Events.Normal("Deleted", "Deleted %s", k.title(name))
	}
	return status.Refusal("delete "+k.title(name), err)
}

func (k *Kind[T]) create(ctx context.Context, owner Owner, child Child[T]) (T, error) {
	obj := k.empty.DeepCopy()
	if err := owner.checkExists(ctx); err != nil {
		return obj, err
	}
	obj.SetNamespace(owner.GetNamespace())
	obj.SetName(child.Name)
	obj.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(owner, owner.Kind)})
	child.apply(obj)
	created, err := k.client(obj.GetNamespace()).Create(ctx, obj, metav1.CreateOptions{})
	k.cache.Wrote(cache.MetaObjectToName(obj), created, err)
	if err == nil {
		owner.Events.Normal("Created", "Created %s", k.title(child.Name))
	}
	return created, status.Refusal("create "+k.title(child.Name), err)
}

// conflict says why obj, which the owner does not control, cannot be adopted.
func (k *Kind[T]) conflict(owner Owner, obj T, child Child[T]) *status.Stall {
	cure := fmt.Sprintf("Delete it, or give this %s another name.", owner.Kind.Kind)
	if other := metav1.GetControllerOf(obj); other != nil && !owner.isNamedBy(*other) {
		return status.Stalled(status.Conflict, "%s belongs to %s %s. %s", k.title(child.Name), other.Kind, other.Name, cure)
	}
	if !labels.SelectorFromValidatedSet(child.Labels).Matches(labels.Set(k.marks(obj))) {
		return status.Stalled(status.Conflict, "%s exists and was not made for this %s. %s", k.title(child.Name), owner.Kind.Kind, cure)
	}
	return nil
}

func (k *Kind[T]) adopt(ctx context.Context, owner Owner, obj T) (T, error) {
	if obj.GetDeletionTimestamp() != nil {
		return obj, fmt.Errorf("%s is still being deleted", k.title(obj.GetName()))
	}
	if err := owner.checkExists(ctx); err != nil {
		return obj, err
	}
	adopted := obj.DeepCopy()
	others := slices.DeleteFunc(adopted.GetOwnerReferences(), owner.isNamedBy)
	adopted.SetOwnerReferences(append(others, *metav1.NewControllerRef(owner, owner.Kind)))
	// With the resourceVersion in it, the patch fails if someone else was first.
	base := obj.DeepCopy()
	base.SetResourceVersion("")
	patch, err := difference(base, adopted)
	if err != nil {
		return obj, err
	}
	obj, changed, err := k.send(ctx, obj, patch)
	if changed {
		owner.Events.Normal("Adopted", "Adopted %s", k.title(obj.GetName()))
	}
	return obj, err
}

func (k *Kind[T]) send(ctx context.Context, obj T, patch []byte) (result T, changed bool, err error) {
	result, err = k.client(obj.GetNamespace()).Patch(ctx, obj.GetName(), types.StrategicMergePatchType, patch, metav1.PatchOptions{})
	k.cache.Wrote(cache.MetaObjectToName(obj), result, err)
	if err != nil {
		return obj, false, status.Refusal("change "+k.title(obj.GetName()), err)
	}
	// A mutating webhook can turn a patch into no change at all.
	unchanged := result.GetResourceVersion() != "" && result.GetResourceVersion() == obj.GetResourceVersion()
	return result, !unchanged, nil
}

func (k *Kind[T]) title(name string) string { return k.name + " " + name }

// same runs in every reconcile, and is nearly always true. Comparing the protobuf
// encodings finds that out many times faster than reflection does.
func same[T object[T]](a, b T) bool {
	first, firstErr := a.Marshal()
	second, secondErr := b.Marshal()
	return firstErr == nil && secondErr == nil && bytes.Equal(first, second) || equality.Semantic.DeepEqual(a, b)
}

func difference[T any](before, after T) ([]byte, error) {
	beforeJSON, err := json.Marshal(before)
	if err != nil {
		return nil, err
	}
	afterJSON, err := json.Marshal(after)
	if err != nil {
		return nil, err
	}
	patch, err := strategicpatch.CreateTwoWayMergePatch(beforeJSON, afterJSON, before)
	return []byte(unescapeHTML.Replace(string(patch))), err
}

// unescapeHTML undoes what Go's JSON does to tags, which can triple a page and
// take it past the API server's limit for a request.
var unescapeHTML = strings.NewReplacer(`\\`, `\\`, `\u003c`, "<", `\u003e`, ">", `\u0026`, "&")

func (c Child[T]) apply(obj T) {
	obj.SetLabels(labels.Merge(labels.Merge(obj.GetLabels(), c.Labels), Managed))
	c.Shape(obj)
}

// checkExists asks the API server, because the cache may not know yet that the owner
// was deleted. The garbage collector would then delete the child that we adopt.
func (o Owner) checkExists(ctx context.Context) error {
	live, err := o.Live(ctx)
	if err == nil && (live.GetUID() != o.GetUID() || live.GetDeletionTimestamp() != nil) {
		return status.ErrOutdated
	}
	return status.Refusal("read the "+o.Kind.Kind, err)
}

// isNamedBy ignores the UID, which a restore from backup changes.
func (o Owner) isNamedBy(ref metav1.OwnerReference) bool {
	return ref.Name == o.GetName() && schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind).GroupKind() == o.Kind.GroupKind()
}
