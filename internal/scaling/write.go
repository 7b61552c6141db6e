package scaling

import (
	"encoding/json"
	"strings"

	"schedule.rs/tdset-controller/internal/kube/status"
)

// Write is a goal for one object, To and Record, and the requests that reach it, Patch
// and Scale. Each request is safe by itself, so the controller may die between any two.
type Write struct {
	Object *Object
	To     Size
	// Record is nil to release the object.
	Record *Record
	// Patch says to send JSONPatch to the object. Scale says to send To through /scale, after that.
	Patch, Scale bool

	disown, setBounds bool
}

// operation is one step of a JSON patch (RFC 6902). Its value may be any JSON.
type operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value,omitempty"`
}

// JSONPatch is all that is ever written to an object besides /scale, so no write can
// start a rollout. A merge patch could not edit managedFields without sending all of it.
func (w Write) JSONPatch() ([]byte, error) {
	o := w.Object
	// Optimistic concurrency: the patch fails if the object has changed, which may have been a deploy.
	ops := []operation{{"replace", "/metadata/resourceVersion", o.ResourceVersion}}
	if w.Record != nil {
		m := o.Kind.marksFor(w.Record)
		text, err := json.Marshal(m.note)
		if err != nil {
			return nil, err
		}
		ops = append(ops, add("annotations", o.hasAnnotations, ownSizeKey, m.ownSize), add("annotations", true, heldKey, string(text)))
		if m.label != "" {
			ops = append(ops, add("labels", o.Labels != "", ownSizeKey, m.label))
		}
	} else if m := o.marks; m != nil {
		ops = appendRemove(ops, m.hasOwnSize, pointerTo("annotations", ownSizeKey))
		ops = appendRemove(ops, m.hasNote, pointerTo("annotations", heldKey))
		ops = appendRemove(ops, m.label != "", pointerTo("labels", ownSizeKey))
	}
	for _, pointer := range o.ownership.pointers {
		ops = appendRemove(ops, w.disown, pointer)
	}
	if w.setBounds {
		ops = append(ops, operation{"add", "/spec/minReplicas", w.To.Min}, operation{"add", "/spec/maxReplicas", w.To.Max})
	}
	return json.Marshal(ops)
}

// add sets a key in a map of the metadata. A JSON patch has to create the map if it is missing.
func add(field string, exists bool, key, value string) operation {
	if exists {
		return operation{"add", pointerTo(field, key), value}
	}
	return operation{"add", "/metadata/" + field, map[string]string{key: value}}
}

func appendRemove(ops []operation, wanted bool, pointer string) []operation {
	if wanted {
		return append(ops, operation{Op: "remove", Path: pointer})
	}
	return ops
}

func pointerTo(field, key string) string {
	return "/metadata/" + field + "/" + strings.ReplaceAll(key, "/", "~1")
}

// Verify fails if an admission policy has changed what JSONPatch asked for.
// Without its record, scaling the object would lose its own size.
func (w Write) Verify(patched *Object) error {
	if w.Record != nil && !patched.hasRecord(w.Record) {
		return status.RetryStalled(status.Overruled, "A policy removes or changes the record of the own size of %v. Let it keep all that begins with schedule.rs/.", patched)
	}
	if w.setBounds {
		return w.verifySize(patched)
	}
	return nil
}

// AfterScale returns o as a write through /scale has left it, given the server's answer.
func (w Write) AfterScale(o Object, resourceVersion string, size int32) (*Object, error) {
	o.ResourceVersion, o.Size, o.ownership = resourceVersion, Size{Min: size}, ownership{}
	return &o, w.verifySize(&o)
}

func (w Write) verifySize(stored *Object) error {
	if stored.Size == w.To {
		return nil
	}
	return status.RetryStalled(status.Overruled, "A policy changed the size of %v from the %v that was asked for to %v. Change the policy or the count.", stored, w.To, stored.Size)
}
