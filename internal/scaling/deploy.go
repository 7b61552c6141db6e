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
	if o.ownership.editedAt > 0 && o.ownership.editedAt >= o.ownership.sizeSetAt {
		// Someone has written the own size into the record, after the last deploy.
		return record.Own
	}
	own := record.Own.fields()
	for n := range o.Kind.sizeFields {
		if size, stated := o.statedSince(record, n); stated {
			own[n] = size
		}
	}
	if o.Target != nil {
		own[0] = min(own[0], own[1])
	}
	return Size{Min: own[0], Max: own[1]}
}

// statedSince returns the value that a deploy has stated for the nth of the kind's sizeFields, if one has.
func (o *Object) statedSince(record Record, n int) (size int32, stated bool) {
	size, setBy := o.Size.fields()[n], o.ownership.setBy[n]
	isOurSize := size == record.Wrote.fields()[n]
	switch {
	case o.ownership.byGitOps && (isOurSize || record.found != nil && size == record.found.fields()[n]):
		// It has only repeated the size that it found. If that is really what Git says, it will apply it again after the release.
		return 0, false
	case setBy == aClientSideApply && !o.applied.states[n] && o.marks != nil:
		// The size was taken out of the manifest, and the API server has put its default of 1 there.
		return 0, false
	case setBy == aDeploy, setBy == aClientSideApply:
		return size, true
	case setBy == aCopy && !isOurSize && (o.ownership.noteIsOurs || record.isFormat1()):
		// Someone has changed the size in an export. In a backup of format 2 it may
		// differ for another reason: Wrote is updated a moment after the size.
		return size, true
	}
	// If kubectl apply states the very size that is held, it changes no field and owns none. Only its annotation shows it.
	appliedAgain := !record.isFormat1() && record.Applied != o.applied.String()
	return o.applied.size[n], appliedAgain && o.applied.states[n] && !o.applied.isCopy
}
