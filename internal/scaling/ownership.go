package scaling

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"schedule.rs/tdset-controller/internal/kube/owned"
)

// FieldManager is the name under which the API server records the controller's writes.
const FieldManager = "tdset-controller"

// gitOpsManagers are Flux and Argo CD. Told to ignore the size, they still apply one: the size that they find.
var gitOpsManagers = []string{"kustomize-controller", "argocd-controller"}

// ownership is what metadata.managedFields says about an object's size and its record.
//
// Whoever writes a field owns it, and a server-side apply fails on a field that
// another manager owns. So the size of a held workload is left without an owner.
// A write through /scale keeps it that way, while a deploy becomes its owner.
type ownership struct {
	// manager set the size last. It is empty if nobody owns the size.
	manager string
	// size has an owner for each of the kind's sizeFields.
	size [2]owner
	// ownSize says that we own a part of the size.
	ownSize bool
	// byGitOps says that one of the gitOpsManagers owns the size or the last-applied annotation.
	byGitOps bool
	// These say who wrote the annotation schedule.rs/held: we, a restore from backup, or a tool such as kubectl rollout undo.
	noteIsOurs, noteIsRestored, noteIsForeign bool
	// ourEntries has the index of each entry of ours, last first. They go at a release.
	ourEntries []int
	// disown has the parts of managedFields to remove, last first, so that the size has no owner, and the record none but us.
	disown []string
}

// owner is the kind of write that set a field.
type owner uint8

const (
	// nobody stands for us too, and for a write through /scale.
	nobody owner = iota
	// aCopy brought our record along, as a restore from backup does.
	aCopy
	// aClientSideApply also wrote kubectl's last-applied annotation.
	aClientSideApply
	aDeploy
)

func (k *Kind) readOwnership(obj metav1.Object, hasMarks bool) (o ownership) {
	entries := obj.GetManagedFields()
	isOurs := func(e metav1.ManagedFieldsEntry) bool { return e.Manager == FieldManager && e.Subresource != "status" }
	o.noteIsOurs = hasMarks && slices.ContainsFunc(entries, func(e metav1.ManagedFieldsEntry) bool { return isOurs(e) && mentions(e, heldKey) })
	// A Deployment that we made is ours from top to bottom.
	isOurChild := metav1.GetControllerOfNoCopy(obj) != nil || owned.IsManaged(obj)

	var latest *metav1.ManagedFieldsEntry
	for i, entry := range slices.Backward(entries) {
		if isOurs(entry) && !isOurChild {
			o.ourEntries = append(o.ourEntries, i)
		}
		var parts []string
		for n, field := range k.sizeFields {
			part, owns := findField(entry, field)
			if !owns {
				continue
			}
			if part == "" && entry.Operation == metav1.ManagedFieldsOperationApply {
				// An object with no manager at all makes the next server-side apply fail, so the entry stays.
				part = pointerToField(field)
			}
			parts = append(parts, part)
			o.size[n], o.ownSize = max(o.size[n], ownerOf(entry, obj)), o.ownSize || isOurs(entry)
			if latest == nil || isOurs(*latest) || !isOurs(entry) && !entry.Time.Before(latest.Time) {
				latest, o.manager = &entries[i], entry.Manager
			}
		}
		if slices.Contains(gitOpsManagers, entry.Manager) && (parts != nil || mentions(entry, lastAppliedKey)) {
			o.byGitOps = true
		}
		if hasMarks && !isOurs(entry) && mentions(entry, heldKey) {
			// Only what creates a Deployment, or applies all of it, owns its selector.
			_, isCreator := findField(entry, []string{"spec", "selector"})
			o.noteIsRestored, o.noteIsForeign = o.noteIsRestored || isCreator, !o.noteIsOurs
			part, _ := findField(entry, []string{"metadata", "annotations", heldKey})
			parts = append(parts, part)
		}
		for _, part := range parts {
			o.disown = append(o.disown, fmt.Sprintf("/metadata/managedFields/%d%s", i, part))
		}
	}
	return o
}

// ownerOf tells what kind of write an entry stands for.
func ownerOf(entry metav1.ManagedFieldsEntry, obj metav1.Object) owner {
	created := obj.GetCreationTimestamp()
	switch {
	case entry.Manager == FieldManager || entry.Subresource != "":
		return nobody
	case mentions(entry, heldKey):
		return aCopy
	case entry.Time.Before(&created):
		// Velero creates an object, and then puts back the managedFields of the backup.
		return nobody
	case mentions(entry, lastAppliedKey):
		return aClientSideApply
	}
	return aDeploy
}

// mentions reports whether a manager owns a field of this name, anywhere in the object.
func mentions(entry metav1.ManagedFieldsEntry, name string) bool {
	return entry.FieldsV1 != nil && bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:`+name+`"`))
}

// findField looks for a field in a manager's entry. It returns a JSON pointer to the
// largest part of the entry that holds nothing else, and "" is the whole entry.
func findField(entry metav1.ManagedFieldsEntry, path []string) (pointer string, found bool) {
	// This runs for every event of every workload, and most entries fail here.
	if entry.Subresource == "status" || !mentions(entry, path[len(path)-1]) {
		return "", false
	}
	fields := entry.FieldsV1.GetRawBytes()
	for depth, name := range path {
		var children map[string]json.RawMessage
		if json.Unmarshal(fields, &children) != nil {
			return "", false
		}
		if fields = children["f:"+name]; len(children) > 1 {
			pointer = pointerToField(path[:depth+1])
		}
	}
	return pointer, fields != nil
}

func pointerToField(path []string) string {
	pointer := "/fieldsV1"
	for _, name := range path {
		pointer += "/f:" + strings.ReplaceAll(name, "/", "~1")
	}
	return pointer
}
