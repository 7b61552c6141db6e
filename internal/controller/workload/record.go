package workload

import (
	"encoding/json"
	"strconv"
	"strings"

	"schedule.rs/tdset-controller/internal/kube/status"
)

// These annotations are stored in users' clusters. Their forms must stay readable.
const (
	// OwnSizeAnnotation is a workload's own size, "3", or an HPA's own bounds, "2-10".
	OwnSizeAnnotation = "schedule.rs/own-size"
	// heldAnnotation is a note, in JSON.
	heldAnnotation = "schedule.rs/held"
	// ExcludeAnnotation is set by users.
	ExcludeAnnotation = "schedule.rs/exclude"
)

// FieldManager is the name under which the API server records the controller's writes.
const FieldManager = "tdset-controller"

type note struct {
	By string `json:"by"`
	// Kind exposes a copy. A Deployment copies its annotations to its ReplicaSet,
	// and many operators copy theirs to what they make.
	Kind  string `json:"kind"`
	Wrote string `json:"wrote"`
}

// Record is what is noted on an object while it is held.
type Record struct {
	// By is the TDSet's name. A UID would not survive a restore from backup.
	By string
	// Own is the size to give back. Wrote is the size that we set last.
	Own, Wrote Size
}

// marks are our annotations on an object, read once as it enters the cache.
type marks struct {
	ownSize    string
	hasOwnSize bool
	// note is empty if its annotation is missing or spoilt. The own size does not depend on it.
	note note
}

// marksIn returns nil if there are none.
func marksIn(annotations map[string]string) *marks {
	ownSize, hasOwnSize := annotations[OwnSizeAnnotation]
	text, hasNote := annotations[heldAnnotation]
	if !hasOwnSize && !hasNote {
		return nil
	}
	m := &marks{ownSize: ownSize, hasOwnSize: hasOwnSize}
	_ = json.Unmarshal([]byte(text), &m.note)
	return m
}

// Record returns nil if the object is not held.
func (o *Object) Record() (*Record, error) {
	if o.marks == nil || !o.marks.hasOwnSize {
		return nil, nil
	}
	text, n := o.marks.ownSize, o.marks.note
	if n.Kind != o.Kind.Name && (n.Kind != "" || len(o.OwnerReferences) > 0) {
		return nil, nil
	}
	own, ok := o.parseSize(text)
	if !ok {
		return nil, status.Stalled(status.InvalidOwnSize, "%v has %q in the annotation %s: write its size, such as %v, or remove the annotation.",
			o, status.Shorten(text, 40), OwnSizeAnnotation, o.Size)
	}
	wrote, ok := o.parseSize(n.Wrote)
	if !ok {
		wrote = o.Size
	}
	return &Record{By: n.By, Own: own, Wrote: wrote}, nil
}

// Holder returns the name of the TDSet that holds the object, if one does.
func (o *Object) Holder() string {
	if o.marks != nil && o.marks.note.Kind == o.Kind.Name {
		return o.marks.note.By
	}
	return ""
}

func (o *Object) parseSize(text string) (size Size, ok bool) {
	first, second, isRange := strings.Cut(text, "-")
	low, err := strconv.ParseUint(first, 10, 31)
	if o.Kind != HPA {
		return Size{Min: int32(low)}, err == nil && !isRange
	}
	high, highErr := strconv.ParseUint(second, 10, 31)
	return Size{Min: int32(low), Max: int32(high)}, err == nil && highErr == nil && high >= max(1, low)
}

// annotations are those of a merge patch: nil removes one.
func (r *Record) annotations(kind *Kind) map[string]*string {
	if r == nil {
		return map[string]*string{OwnSizeAnnotation: nil, heldAnnotation: nil}
	}
	text, _ := json.Marshal(note{By: r.By, Kind: kind.Name, Wrote: r.Wrote.String()})
	return map[string]*string{OwnSizeAnnotation: new(r.Own.String()), heldAnnotation: new(string(text))}
}

// Held is an object and its record, which is nil if it is not held yet.
type Held struct {
	*Object
	Was *Record
}

// OwnSize allows for what others did since our last write. A deploy sets a new
// own size. A write through /scale is only something to undo.
func (h Held) OwnSize() Size {
	if h.Was == nil {
		return h.Size
	}
	own := h.Was.Own
	if h.Size.Min != h.Was.Wrote.Min && !h.ViaScale {
		own.Min = h.Size.Min
	}
	if h.Size.Max != h.Was.Wrote.Max {
		own.Max = h.Size.Max
	}
	if h.Kind == HPA {
		own.Min = min(own.Min, own.Max)
	}
	return own
}
