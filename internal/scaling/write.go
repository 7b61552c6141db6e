package scaling

import (
	"encoding/json"
	"fmt"
	"time"

	"schedule.rs/tdset-controller/internal/kube/status"
	"schedule.rs/tdset-controller/pkg/webhook"
)

// Write is a goal for one object, To and Record, and the requests that reach it, Patch
// and Scale. Each request is safe by itself, so the controller may die between any two.
type Write struct {
	Object *Object
	To     Size
	// Record is nil to take all that is ours off the object.
	Record *Record
	// Patch says to send JSONPatch to the object. Scale says to send To through /scale, after that.
	Patch, Scale bool
	// SetsSize says that the patch has To in it, and has to be followed by Disown.
	SetsSize bool
	// releases says that Record is kept only until the object has its own size back.
	releases bool
}

// withRequests works out the requests that reach a goal. stored is the record that the object has.
func (w Write) withRequests(stored *Record, now time.Time) Write {
	o := w.Object
	// A size that a deploy has taken out only counts as 1. If 1 is what we want, it still has to be written.
	resizes := w.To != o.Size || o.hasNoSize && stored != nil && (w.Record == nil || w.Record.Wrote == w.To)
	switch {
	case resizes && w.Record == nil:
		w.Record, w.releases = &Record{By: o.RecordedBy(), Own: w.To, Wrote: w.To, Applied: o.applied.String()}, true
		if stored != nil {
			w.Record.Before = stored.Before
		}
		return w.withResize(stored, now)
	case resizes:
		return w.withResize(stored, now)
	case w.Record == nil:
		w.Patch = o.HasMarks()
	default:
		// A tool that states the own size may stay its owner. Taking that away each time could start an endless exchange.
		sizeHasWrongOwner := o.ownership.weOwnASizeField || o.ownership.manager != "" && o.Size != w.Record.Own
		recordHasWrongOwner := o.ownership.noteWasReplaced() || o.ownership.editedAt > 0
		w.Patch = !o.hasRecord(w.Record) || sizeHasWrongOwner || recordHasWrongOwner
	}
	return w
}

// withResize fills in the requests of a Write that changes the size.
func (w Write) withResize(stored *Record, now time.Time) Write {
	if !w.Object.Kind.ViaScale() {
		// The size goes into the patch with the record. That makes us its owner, until a second patch gives it up.
		w.Patch, w.SetsSize = true, true
		return w
	}
	// /scale cannot carry the record, so a change may take two requests. Before the size is
	// overwritten, the own size and the health are stored, and the size loses its owner. The rest of the record can wait.
	w.Scale = true
	w.Patch = stored == nil || stored.Own != w.Record.Own || stored.Before != w.Record.Before || stored.From.After(now) || w.Object.ownership.sizeHasOwner()
	return w
}

// Doing says what the write is for, to follow "Cannot" in a message.
func (w Write) Doing() string {
	if w.releases {
		return fmt.Sprintf("scale %v back to the %v in its annotation %s", w.Object, w.Object.Kind.driver.spell(w.To), ownSizeKey)
	}
	return "scale " + w.Object.String()
}

// Finish returns the patch that is left once the size has been written. after is the object as it then is.
func (w Write) Finish(after *Object) Write {
	finish := Write{Object: after, To: after.Size, Record: w.Record, Patch: true}
	if w.releases && after.Size == w.To {
		finish.Record = nil
	}
	return finish
}

// Disown is Finish for the second patch of a write with SetsSize. A workload with pods keeps its record, by which a start is tracked.
func (w Write) Disown(after *Object) Write {
	disown := w.Finish(after)
	if w.Object.Target == nil && !w.Object.hasNoStatus {
		disown.Record = w.Record
	}
	return disown
}

// JSONPatch is all that is ever written to an object besides /scale, so no write can
// start a rollout. A merge patch could not edit managedFields without sending all of it.
func (w Write) JSONPatch() ([]byte, error) {
	// Optimistic concurrency: the patch fails if the object has changed, which may have been a deploy.
	ops := append([]webhook.Operation{{Op: "replace", Path: "/metadata/resourceVersion", Value: w.Object.ResourceVersion}}, w.recordOperations()...)
	if w.SetsSize {
		ops = append(ops, w.sizeOperations()...)
	}
	return json.Marshal(ops)
}

// recordOperations store or remove the record, and correct managedFields to match.
func (w Write) recordOperations() (ops []webhook.Operation) {
	o := w.Object
	remove := func(wanted bool, pointer string) {
		if wanted {
			ops = append(ops, webhook.Operation{Op: "remove", Path: pointer})
		}
	}
	if w.Record == nil {
		if m := o.marks; m != nil {
			remove(m.hasOwnSize, pointerTo("annotations", ownSizeKey))
			remove(m.hasNote, pointerTo("annotations", heldKey))
			remove(m.label != "", pointerTo("labels", ownSizeKey))
		}
		for _, i := range o.ownership.ourEntries {
			remove(true, fmt.Sprint("/metadata/managedFields/", i))
		}
		return ops
	}

	m := o.Kind.marksFor(w.Record)
	// A struct of strings always encodes.
	note, _ := json.Marshal(m.note)
	ops = append(ops, add("annotations", o.hasAnnotations, ownSizeKey, m.ownSize), add("annotations", true, heldKey, string(note)))
	if m.label != "" {
		ops = append(ops, add("labels", o.Labels != "", ownSizeKey, m.label))
	}
	for _, entry := range o.ownership.emptied {
		// The server drops an empty entry, and an object with no manager at all makes the next server-side apply fail.
		ops = append(ops, webhook.Operation{Op: "add", Path: entry + "/fieldsV1/f:kind", Value: struct{}{}})
	}
	for _, pointer := range o.ownership.disown {
		remove(true, pointer)
	}
	return ops
}

func (w Write) sizeOperations() (ops []webhook.Operation) {
	o := w.Object
	for n, field := range o.Kind.fields {
		if field == nil || w.To.hasSame(n, o.Size) && !o.hasNoSize {
			continue
		}
		value := w.To.value(n)
		if value == nil {
			ops = append(ops, webhook.Operation{Op: "remove", Path: field.pointer()})
			continue
		}
		// A JSON patch creates no parents.
		for range o.missingParents[n] {
			field, value = field[:len(field)-1], map[string]any{field[len(field)-1]: value}
		}
		ops = append(ops, webhook.Operation{Op: "add", Path: field.pointer(), Value: value})
	}
	return ops
}

// add sets a key in a map of the metadata. A JSON patch has to create the map if it is missing.
func add(field string, exists bool, key, value string) webhook.Operation {
	if exists {
		return webhook.Operation{Op: "add", Path: pointerTo(field, key), Value: value}
	}
	return webhook.Operation{Op: "add", Path: "/metadata/" + field, Value: map[string]string{key: value}}
}

func pointerTo(field, key string) string {
	return path{"metadata", field, key}.pointer()
}

// VerifyRecord fails if an admission policy has changed the record that JSONPatch asked for.
// Without its record, scaling the object would lose its own size.
func (w Write) VerifyRecord(patched *Object) error {
	if w.Record != nil && !patched.hasRecord(w.Record) {
		return status.RetryStalled(status.Overruled, "A policy removes or changes the record of the own size of %v. Let it keep all that begins with schedule.rs/.", patched)
	}
	return nil
}

// VerifySize fails if an admission policy has changed the size that was asked for.
func (w Write) VerifySize(stored *Object) error {
	if stored.Size == w.To {
		return nil
	}
	return status.RetryStalled(status.Overruled, "A policy changed the size of %v from the %v that was asked for to %v. Change the policy or the count.", stored, stored.Kind.Describe(w.To), stored.Kind.Describe(stored.Size))
}

// AfterScale returns o as a write through /scale has left it, given the server's answer.
func (o Object) AfterScale(resourceVersion string, size int32) *Object {
	o.ResourceVersion, o.Size, o.hasNoSize, o.StatusLags = resourceVersion, Size{Min: size}, false, true
	return &o
}
