package scaling

import (
	"cmp"
	"encoding/json"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"schedule.rs/tdset-controller/internal/kube/status"
)

// Record is what is stored on an object while it is held. docs/workloads.md has its formats.
type Record struct {
	// By is the TDSet's name. A UID would not survive a restore from backup.
	By string
	// Own is the size to give back. Wrote is the size that we set last.
	Own, Wrote Size
	// From is set if the record was written ahead of a boundary. It counts only from then.
	From time.Time
	// Applied is the checksum of kubectl's last-applied annotation when Own was worked out. Format 1 has none.
	Applied string
	// Before is how the workload was doing when we last lowered it.
	Before Health
	// Template is stored only under a grace period.
	Template TemplateChange
	// found is the size that the object last had while no deploy owned it, if the process knows. It is not stored.
	found *Size
}

func (r Record) isFormat1() bool { return r.Applied == "" }

// These are stored in users' clusters, so every later version must read them.
const (
	// ownSizeKey is an annotation and, on a Deployment, a label too: "3", "2-10" for an HPA, or "false" for a CronJob.
	ownSizeKey = "schedule.rs/own-size"
	// heldKey is an annotation with a note in JSON.
	heldKey = "schedule.rs/held"
)

// heldNote is the JSON in the annotation schedule.rs/held.
type heldNote struct {
	By string `json:"by"`
	// Kind exposes a copy: many operators copy their annotations to what they create.
	Kind string `json:"kind"`
	// Field is what was written, if not through /scale or to an HPA. It is only ever compared with the kind's row.
	Field string `json:"field,omitempty"`
	Wrote string `json:"wrote"`
	// Label repeats the label's value. If the two differ, the annotations came back from an old ReplicaSet.
	Label string `json:"label,omitempty"`
	// Applied, From, Before and Template are as in Record. Format 1 has none of them, and no Label.
	Applied  string         `json:"applied,omitempty"`
	From     string         `json:"from,omitempty"`
	Before   Health         `json:"before,omitzero"`
	Template TemplateChange `json:"template,omitzero"`
}

// marks are our label and annotations as they stand on an object. Record works out whether to believe them.
type marks struct {
	ownSize, label      string
	hasOwnSize, hasNote bool
	// note is empty if its annotation is missing or malformed. The own size does not depend on it.
	note heldNote
}

// readMarks returns nil if the object has none, or only copies of another object's.
func (k *Kind) readMarks(obj metav1.Object) *marks {
	var m marks
	var text string
	m.ownSize, m.hasOwnSize = obj.GetAnnotations()[ownSizeKey]
	text, m.hasNote = obj.GetAnnotations()[heldKey]
	if k.recordInLabel {
		m.label = obj.GetLabels()[ownSizeKey]
	}
	if m == (marks{}) {
		return nil
	}
	_ = json.Unmarshal([]byte(text), &m.note)
	if m.note.Kind != k.Kind && (m.note.Kind != "" || metav1.GetControllerOfNoCopy(obj) != nil) {
		return nil
	}
	return new(m)
}

// annotationsAreOld reports whether ours have come back from an old ReplicaSet, as by kubectl rollout undo.
// That replaces a Deployment's annotations and leaves its labels alone.
func (o *Object) annotationsAreOld() bool {
	m := o.marks
	if !o.Kind.recordInLabel {
		return false
	}
	if _, labelIsSize := (replicas{}).parse(m.label); labelIsSize && m.label != m.note.Label {
		return true
	}
	if m.label == "" && m.note.Label != "" {
		// The label went at a release, unless the annotations are still as we wrote them.
		return !o.ownership.noteIsOurs
	}
	if m.label == "" && o.ownership.weOwnASizeField && m.note.Wrote == o.Size.String() {
		// It is held in format 1, which has no label. An old own size is better than none.
		return false
	}
	return o.ownership.noteWasReplaced() && !o.ownership.noteIsRestored
}

// HasMarks reports whether anything of ours is on the object: any part of a record, or field ownership.
func (o *Object) HasMarks() bool { return o.marks != nil || o.ownership.ourEntries != nil }

// Record returns nil if the object is not held at now.
func (o *Object) Record(now time.Time) (*Record, error) {
	m := o.marks
	if m == nil {
		return nil, nil
	}
	text, n := m.ownSize, m.note
	if o.annotationsAreOld() || !m.hasOwnSize {
		// kubectl rollout undo has replaced the annotations, so only the label counts.
		if m.label == "" {
			return nil, nil
		}
		text, n = m.label, heldNote{}
	}
	if k := o.Kind; n.Kind != "" && n.Field != k.noteField {
		if k.row.older != nil && (n.Field == k.row.Field || n.Field == k.row.older.Field) {
			// A deploy has stated the kind's other field, and so a new own size.
			return nil, nil
		}
		return nil, status.Stalled(status.InvalidOwnSize, "%v has an own size of %q for %q, which is not what the table of kinds has. Pass a --config file with that row, or set the field yourself and remove the annotations %s and %s.",
			o, status.Shorten(text, 40), status.Shorten(cmp.Or(n.Field, "/scale"), 100), ownSizeKey, heldKey)
	}
	own, ok := o.Kind.driver.parse(text)
	if !ok {
		return nil, status.Stalled(status.InvalidOwnSize, "%v has %q for its own size: write the size that it is to get back into the annotation %s, as %s.",
			o, status.Shorten(text, 40), ownSizeKey, o.Kind.driver.example())
	}
	wrote, ok := o.Kind.driver.parse(n.Wrote)
	if !ok {
		wrote = o.Size
	}
	// If /scale has set the coming size already, a leader whose clock is ahead may have acted on the boundary.
	from, _ := time.Parse(time.RFC3339, n.From)
	if now.Before(from) && (o.Size != wrote || o.ownership.isDeployed()) {
		return nil, nil
	}
	return &Record{By: n.By, Own: o.withPodCount(own), Wrote: o.withPodCount(wrote), From: from, Applied: n.Applied, Before: n.Before, Template: n.Template}, nil
}

// RecordedBy returns the name of the TDSet in the object's record, or "".
func (o *Object) RecordedBy() string {
	if o.marks == nil || o.annotationsAreOld() {
		return ""
	}
	return o.marks.note.By
}

// marksFor spells a record in today's format.
func (k *Kind) marksFor(r *Record) marks {
	m := marks{ownSize: k.driver.spell(r.Own), hasOwnSize: true, hasNote: true, note: heldNote{
		By: r.By, Kind: k.Kind, Field: k.noteField, Wrote: k.driver.spell(r.Wrote), Applied: r.Applied, Before: r.Before, Template: r.Template,
	}}
	if !r.From.IsZero() {
		m.note.From = r.From.UTC().Format(time.RFC3339)
	}
	if k.recordInLabel {
		m.label, m.note.Label = m.ownSize, m.ownSize
	}
	return m
}

// hasRecord reports whether the object has exactly this record, in today's format.
func (o *Object) hasRecord(r *Record) bool { return o.marks != nil && *o.marks == o.Kind.marksFor(r) }
