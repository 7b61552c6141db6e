package scaling

import (
	"fmt"
	"hash/crc32"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/json"
)

// This file finds the size that a deploy has stated since the record was written.
// A deploy leaves one of two traces: it owns the size, or it has changed the
// annotation in which kubectl apply keeps the last manifest.

const lastAppliedKey = corev1.LastAppliedConfigAnnotation

// lastApplied is what matters of that manifest.
type lastApplied struct {
	checksum uint32
	// states has the fields of size that the manifest states. Both are read only while the object has a record.
	states [fieldCount]bool
	// isCopy says that the manifest was made from the held object, and so only repeats our size.
	isCopy bool
	size   Size
}

func (k *Kind) readLastApplied(text string, hasMarks bool) lastApplied {
	a := lastApplied{checksum: crc32.ChecksumIEEE([]byte(text))}
	var manifest map[string]any
	if !hasMarks || json.Unmarshal([]byte(text), &manifest) != nil {
		return a
	}
	a.isCopy = strings.Contains(text, `"`+heldKey+`"`)
	a.size, a.states = k.readSize(manifest)
	return a
}

// String is how a record spells the checksum.
func (a lastApplied) String() string { return fmt.Sprintf("%x", a.checksum) }

// ownSizeSince returns the record's own size, or the one that a deploy has stated since.
// A deploy may state one bound of an HPA and leave the other.
func (o *Object) ownSizeSince(record Record) Size {
	if o.ownership.editedAt > 0 && o.ownership.editedAt >= o.ownership.sizeSetAt {
		// Someone has written the own size into the record, after the last deploy.
		return o.withPodCount(record.Own)
	}
	own := record.Own
	for n, field := range o.Kind.fields {
		if field == nil {
			continue
		}
		if source, stated := o.statedSince(record, n); stated {
			own = own.take(n, source)
		}
	}
	if own.isBounds() && own.Min > own.Max {
		own.Min = own.Max
	}
	return o.withPodCount(own)
}

// statedSince reports whether a deploy has stated the nth of the kind's fields, and returns a size with that value.
func (o *Object) statedSince(record Record, n int) (source Size, stated bool) {
	setBy, isOurSize := o.ownership.setBy[n], o.Size.hasSame(n, record.Wrote)
	switch {
	case n == switchField && !isOurSize && o.Size.value(n) == nil:
		// Taking a switch off is how people turn it off, and what is absent has no owner.
		return o.Size, true
	case o.ownership.byGitOps && (isOurSize || record.found != nil && o.Size.hasSame(n, *record.found)):
		// It has only repeated the size that it found. If that is really what Git says, it will apply it again after the release.
		return Size{}, false
	case setBy == aClientSideApply && !o.applied.states[n] && o.marks != nil:
		// The size was taken out of the manifest, and the API server has put its default there.
		return Size{}, false
	case setBy == aDeploy, setBy == aClientSideApply:
		return o.Size, true
	case setBy == aCopy && !isOurSize && (o.ownership.noteIsOurs || record.isFormat1()):
		// Someone has changed the size in an export. In a backup of format 2 it may
		// differ for another reason: Wrote is updated a moment after the size.
		return o.Size, true
	}
	// If kubectl apply states the very size that is held, it changes no field and owns none. Only its annotation shows it.
	appliedAgain := !record.isFormat1() && record.Applied != o.applied.String()
	return o.applied.size, appliedAgain && o.applied.states[n] && !o.applied.isCopy
}
