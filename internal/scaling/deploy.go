package scaling

import (
	"fmt"
	"hash/crc32"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
)

// This file finds the size that a deploy has stated since the record was written.
// A deploy leaves one of two traces: it owns the size, or it has changed the
// annotation in which kubectl apply keeps the last manifest.

const lastAppliedKey = corev1.LastAppliedConfigAnnotation

// lastApplied is what matters of that manifest.
type lastApplied struct {
	checksum uint32
	// size has a value for each of the kind's sizeFields that the manifest states.
	// It is read only while the object has a record.
	size   [2]int32
	states [2]bool
	// isCopy says that the manifest was made from the held object, and so only repeats our size.
	isCopy bool
}

func (k *Kind) readLastApplied(text string, hasMarks bool) lastApplied {
	a := lastApplied{checksum: crc32.ChecksumIEEE([]byte(text))}
	var manifest map[string]any
	if !hasMarks || json.Unmarshal([]byte(text), &manifest) != nil {
		return a
	}
	a.isCopy = strings.Contains(text, `"`+heldKey+`"`)
	for n, field := range k.sizeFields {
		size, found, _ := unstructured.NestedInt64(manifest, field...)
		a.size[n], a.states[n] = int32(size), found
	}
	return a
}

// String is how a record spells the checksum.
func (a lastApplied) String() string { return fmt.Sprintf("%x", a.checksum) }

// ownSizeSince returns the record's own size, or the one that a deploy has stated since.
// A deploy may state one bound of an HPA and leave the other.
func (o *Object) ownSizeSince(record Record) Size {
	own, now, wrote := record.Own.fields(), o.Size.fields(), record.Wrote.fields()
	for n := range o.Kind.sizeFields {
		switch owner := o.ownership.size[n]; {
		case o.ownership.byGitOps && now[n] == wrote[n]:
			// It has only repeated our size. If that is really what Git says, it will apply it again after the release.
		case owner == aClientSideApply && !o.applied.states[n] && o.marks != nil && o.Target == nil:
			// The size was taken out of the manifest, and the API server has put its default of 1 there.
		case owner == aDeploy, owner == aClientSideApply:
			own[n] = now[n]
		case owner == aCopy && now[n] != wrote[n] && (o.ownership.noteIsOurs || record.Applied == ""):
			// Someone has changed the size in the copy. In a backup of format 2 it may
			// differ for another reason: Wrote is updated a moment after the size.
			own[n] = now[n]
		case record.Applied != "" && record.Applied != o.applied.String() && o.applied.states[n] && !o.applied.isCopy:
			// kubectl apply has stated the very size that is held, so it changed no field and owns none.
			own[n] = o.applied.size[n]
		}
	}
	if o.Target != nil {
		own[0] = min(own[0], own[1])
	}
	return Size{Min: own[0], Max: own[1]}
}

// isDeployed reports whether a deploy owns the size.
func (o *Object) isDeployed() bool { return max(o.ownership.size[0], o.ownership.size[1]) > aCopy }
