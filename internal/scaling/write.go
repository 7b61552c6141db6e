package scaling

import (
	"encoding/json"
	"fmt"
	"strings"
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
	// SetsBounds says that the patch has To in it, and has to be followed by Finish.
	SetsBounds bool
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
		return o.Kind.driver.resize(w, stored, now)
	case resizes:
		return o.Kind.driver.resize(w, stored, now)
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

// Doing says what the write is for, to follow "Cannot" in a message.
func (w Write) Doing() string {
	if w.releases {
		return fmt.Sprintf("scale %v back to the %v in its annotation %s", w.Object, w.To, ownSizeKey)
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

// JSONPatch is all that is ever written to an object besides /scale, so no write can
// start a rollout. A merge patch could not edit managedFields without sending all of it.
func (w Write) JSONPatch() ([]byte, error) {
	// Optimistic concurrency: the patch fails if the object has changed, which may have been a deploy.
	ops := append([]webhook.Operation{{Op: "replace", Path: "/metadata/resourceVersion", Value: w.Object.ResourceVersion}}, w.recordOperations()...)
	if w.SetsBounds {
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
	for _, pointer := range o.ownership.disown {
		remove(true, pointer)
	}
	return ops
}

func (w Write) sizeOperations() (ops []webhook.Operation) {
	for n, field := range w.Object.Kind.sizeFields {
		ops = append(ops, webhook.Operation{Op: "add", Path: "/" + strings.Join(field, "/"), Value: w.To.fields()[n]})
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
	return "/metadata/" + field + "/" + strings.ReplaceAll(key, "/", "~1")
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
	return status.RetryStalled(status.Overruled, "A policy changed the size of %v from the %v that was asked for to %v. Change the policy or the count.", stored, w.To, stored.Size)
}

// AfterScale returns o as a write through /scale has left it, given the server's answer.
func (o Object) AfterScale(resourceVersion string, size int32) *Object {
	o.ResourceVersion, o.Size, o.hasNoSize, o.StatusLags = resourceVersion, Size{Min: size}, false, true
	return &o
}
