package scaling

import (
	"fmt"
	"slices"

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
	// manager set the size last, at sizeSetAt. It is empty if nobody owns the size.
	manager string
	// These are Unix times. editedAt is when someone edited the annotation schedule.rs/own-size, or else 0.
	sizeSetAt, editedAt int64
	// setBy has an entry for each of the kind's fields.
	setBy           [fieldCount]writeKind
	weOwnASizeField bool
	// byGitOps says that one of the gitOpsManagers owns the size or the last-applied annotation.
	byGitOps bool
	// These say who owns the annotation schedule.rs/held: we, anyone else, or a restore from backup.
	noteIsOurs, noteIsOthers, noteIsRestored bool

	// ourEntries has the index of each entry of ours. They go at a release.
	ourEntries []int
	// disown has the parts of managedFields to remove, so that the size has no owner, and the record none but us.
	disown []string
	// emptied has each entry that this may leave with nothing.
	emptied []string
}

// writeKind is how a field was set. Where several managers own it, the last in this list counts.
type writeKind uint8

const (
	// notADeploy is our own write, one through /scale, or none.
	notADeploy writeKind = iota
	// aCopy brought our record along, as a restore from backup does.
	aCopy
	// aClientSideApply also wrote kubectl's last-applied annotation.
	aClientSideApply
	aDeploy
)

func (k *Kind) readOwnership(obj metav1.Object, hasMarks bool) (o ownership) {
	// A Deployment that we made is ours from top to bottom.
	isOurChild := metav1.GetControllerOfNoCopy(obj) != nil || owned.IsManaged(obj)
	// Backwards, so that removing one entry does not shift the index of the next.
	for i, entry := range slices.Backward(obj.GetManagedFields()) {
		if entry.Subresource == "status" {
			continue
		}
		if entry.Manager == FieldManager && !isOurChild {
			o.ourEntries = append(o.ourEntries, i)
		}
		parts := o.readSizeOwner(entry, k.ownedFields(entry), obj.GetCreationTimestamp())
		if k.row.atomicSpec && entry.Manager != FieldManager && ownsWholeSpec(entry) {
			o.emptied, parts = append(o.emptied, fmt.Sprint("/metadata/managedFields/", i)), []string{pointerToField(spec)}
		}
		if hasMarks {
			parts = append(parts, o.readRecordOwner(entry)...)
		}
		for _, part := range parts {
			o.disown = append(o.disown, fmt.Sprintf("/metadata/managedFields/%d%s", i, part))
		}
	}
	return o
}

// ownedFields returns the fields by which an entry would own the size.
func (k *Kind) ownedFields(entry metav1.ManagedFieldsEntry) [fieldCount]path {
	if k.row.atomicSpec && ownsWholeSpec(entry) {
		return [fieldCount]path{switchField: spec}
	}
	return k.fields
}

// readSizeOwner notes what an entry owns of the size, and returns those parts of the entry.
func (o *ownership) readSizeOwner(entry metav1.ManagedFieldsEntry, sizeFields [fieldCount]path, created metav1.Time) (parts []string) {
	for n, field := range sizeFields {
		if field == nil {
			continue
		}
		part, owns := findField(entry, field)
		if !owns {
			continue
		}
		if part == "" && entry.Operation == metav1.ManagedFieldsOperationApply {
			// An object with no manager at all makes the next server-side apply fail, so the entry stays.
			part = pointerToField(field)
		}
		parts = append(parts, part)
		o.setBy[n] = max(o.setBy[n], kindOfWrite(entry, created))
		if entry.Manager == FieldManager {
			o.weOwnASizeField = true
		} else if at := timeOf(entry); at >= o.sizeSetAt {
			o.manager, o.sizeSetAt = entry.Manager, at
		}
	}
	if slices.Contains(gitOpsManagers, entry.Manager) && (parts != nil || mentions(entry, lastAppliedKey)) {
		o.byGitOps = true
	}
	return parts
}

// readRecordOwner notes what an entry owns of our annotations. If it is not ours, it returns those parts of it.
func (o *ownership) readRecordOwner(entry metav1.ManagedFieldsEntry) (parts []string) {
	if entry.Manager == FieldManager {
		o.noteIsOurs = o.noteIsOurs || mentions(entry, heldKey)
		return nil
	}
	notePart, ownsNote := findField(entry, annotation(heldKey))
	if ownsNote {
		// Only what creates a Deployment, or applies all of it, owns its selector.
		_, isCreator := findField(entry, []string{"spec", "selector"})
		o.noteIsOthers, o.noteIsRestored = true, o.noteIsRestored || isCreator
		parts = append(parts, notePart)
	}
	if part, owns := findField(entry, annotation(ownSizeKey)); owns {
		if !ownsNote {
			o.editedAt = timeOf(entry)
		}
		parts = append(parts, part)
	}
	return parts
}

func kindOfWrite(entry metav1.ManagedFieldsEntry, created metav1.Time) writeKind {
	switch {
	case entry.Manager == FieldManager || entry.Subresource != "":
		return notADeploy
	case mentions(entry, heldKey):
		return aCopy
	case entry.Time.Before(&created):
		// Velero creates an object, and then puts back the managedFields of the backup.
		return notADeploy
	case mentions(entry, lastAppliedKey):
		return aClientSideApply
	}
	return aDeploy
}

// sizeHasOwner counts us too.
func (o ownership) sizeHasOwner() bool { return o.manager != "" || o.weOwnASizeField }

// isDeployed reports whether a deploy owns the size.
func (o ownership) isDeployed() bool { return slices.Max(o.setBy[:]) >= aClientSideApply }

// noteWasReplaced reports whether someone else has written the annotation schedule.rs/held since we did.
func (o ownership) noteWasReplaced() bool { return o.noteIsOthers && !o.noteIsOurs }
