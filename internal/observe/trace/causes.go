package trace

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"
)

// cause is an edit or an alarm. A change of status alone is none.
type cause struct {
	id    int
	at    time.Time
	title string
	// subject is the object that it has happened to.
	subject Key
	// first has the steps that come before any handler.
	first []Step
	// isIncidental says that in another object's history, it is worth telling only if it has changed a size.
	isIncidental bool
	// mayBeOurs says that it could be a write of our own that comes back, and isEcho that it is.
	mayBeOurs, isEcho bool
}

func (r *Recorder) newCause(title string, subject Key) *cause {
	r.lastCause++
	return &cause{id: r.lastCause, at: time.Now(), title: title, subject: subject}
}

// causeWaitingWith returns nil if the key was queued for none. Hold mu.
func (r *Recorder) causeWaitingWith(key Key) *cause {
	kept, _ := r.waiting.Get(key)
	c, _ := kept.(*cause)
	return c
}

// Event is what a handler has been told. Old is nil unless Change is "updated".
type Event struct {
	Change   string
	Old, Obj metav1.Object
}

// trimmed is a workload as it is cached, with little of its metadata.
type trimmed interface {
	KindName() string
	// Fingerprint changes with all that decides its size.
	Fingerprint() string
}

func (e Event) subject() Key {
	kind := reflect.TypeOf(e.Obj).Elem().Name()
	if workload, ok := e.Obj.(trimmed); ok {
		kind = workload.KindName()
	}
	return Key{kind, cache.MetaObjectToName(e.Obj).String()}
}

// describe says what has become of the object. It returns "" for what is no cause.
func (e Event) describe() string {
	old, obj := e.Old, e.Obj
	workload, isWorkload := obj.(trimmed)
	switch {
	case e.Change == "deleted" && obj.GetDeletionTimestamp() != nil:
		// It had finalizers, so its deletion has been told already.
		return ""
	case e.Change == "deleted", old != nil && old.GetDeletionTimestamp() == nil && obj.GetDeletionTimestamp() != nil:
		return "was deleted"
	case old == nil && time.Since(obj.GetCreationTimestamp().Time) < 5*time.Second:
		return "was created"
	case old == nil:
		return "was listed, as its watch began"
	case isWorkload && workload.Fingerprint() != old.(trimmed).Fingerprint():
		return "was edited"
	case isWorkload:
		return ""
	case old.GetGeneration() != obj.GetGeneration():
		return "was edited" + editedFields(old, obj)
	case !maps.Equal(old.GetLabels(), obj.GetLabels()):
		return "had its labels changed"
	case !maps.Equal(old.GetAnnotations(), obj.GetAnnotations()):
		return "had its annotations changed"
	case !slices.Equal(old.GetFinalizers(), obj.GetFinalizers()), len(old.GetOwnerReferences()) != len(obj.GetOwnerReferences()):
		return "had its finalizers or owners changed"
	case obj.GetGeneration() == 0:
		// A ConfigMap or a Service counts no generations.
		return "was edited"
	}
	return ""
}

// editedFields gives such as " (override, timeZone)". It names the fields of the spec, and none of their values.
func editedFields(old, obj metav1.Object) string {
	before, after := reflect.ValueOf(old).Elem().FieldByName("Spec"), reflect.ValueOf(obj).Elem().FieldByName("Spec")
	var names []string
	for i := 0; after.IsValid() && i < after.NumField(); i++ {
		if !reflect.DeepEqual(before.Field(i).Interface(), after.Field(i).Interface()) {
			name, _, _ := strings.Cut(after.Type().Field(i).Tag.Get("json"), ",")
			names = append(names, name)
		}
	}
	if names == nil {
		return ""
	}
	return " (" + strings.Join(names, ", ") + ")"
}

// causeOf returns the same cause to each handler that hears of an event, or nil. Hold mu.
func (r *Recorder) causeOf(e Event) *cause {
	subject, version, happened := e.subject(), e.Obj.GetResourceVersion(), e.describe()
	if happened == "" {
		return nil
	}
	title := fmt.Sprintf("%s %s %s", subject.Kind, e.Obj.GetName(), happened)
	if c, found := r.causes.Get(version); found && c.(*cause).title == title {
		return c.(*cause)
	}
	c := r.newCause(title, subject)
	r.causes.Add(version, c)
	c.isIncidental = e.Change == "added" || slices.Contains([]string{"TDSet", "ClusterTDSet", "Namespace"}, subject.Kind)
	// A TDSet's spec is written only by a ClusterTDSet, which to that TDSet is an edit like any other.
	c.mayBeOurs = happened != "was deleted" && (subject.Kind != "TDSet" || strings.HasPrefix(happened, "had its"))
	_, wasWritten := r.writes.Get(version)
	c.isEcho = c.mayBeOurs && wasWritten

	heard, wait := c.at, "It has passed through."
	if arrived, ok := r.arrivals.Get(version); ok {
		heard = arrived.(time.Time)
		wait = fmt.Sprintf("It took %v from here to the handler.", c.at.Sub(heard).Round(time.Microsecond))
	}
	c.first = []Step{
		{At: heard, Stage: "reflector", Text: fmt.Sprintf("It heard that %s, at resourceVersion %s.", title, version)},
		{At: heard, Stage: "fifo", Text: wait},
		{At: c.at, Stage: "cache", Text: "It has the change, before any handler is called."},
	}
	return c
}

// Handled records that a handler has mapped an event to a key. via says how. An empty one means that it has queued nothing.
func Handled[K fmt.Stringer](kind string, name K, e Event, via string) {
	r := recorder
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.totals.Handled++
	key, subject, version, c := Key{kind, name.String()}, e.subject(), e.Obj.GetResourceVersion(), r.causeOf(e)
	// An echo must not take the place of an edit that waits.
	if c != nil && via != "" && (!c.isEcho || r.causeWaitingWith(key) == nil) {
		r.waiting.Add(key, c)
	}
	if kind == Workload && subject.Kind == "TDSet" {
		// The TDSet's own handler tells of this event.
		return
	}
	h := r.historyOf(key, key == subject || c != nil && !c.isIncidental)
	if h == nil {
		return
	}
	if key == subject {
		h.isDeleted, h.sawStart = e.Change == "deleted", h.sawStart || e.Change == "added"
	}
	if c == nil {
		h.quiet++
	}

	mapped := "The handler mapped it to this key by " + via + "."
	if via == "" {
		mapped = "Nothing that a reconcile reads has changed, so the handler queued nothing."
	} else if key == subject {
		mapped = "The handler mapped it to its own key."
	}
	r.add(key, nil, Step{Stage: "watch", Text: fmt.Sprintf("%s %s was %s, at resourceVersion %s.", subject.Kind, e.Obj.GetName(), e.Change, version), version: version})
	r.add(key, c, Step{Stage: "handler", Text: mapped})
}

// Ignored records that a handler queued nothing for an update. That is of interest only in the object's own history.
func Ignored(kind string, e Event) {
	if recorder != nil && e.subject().Kind == kind {
		Handled(kind, cache.MetaObjectToName(e.Obj), e, "")
	}
}

// Rang records an alarm: a boundary, the end of a grace period, or a check.
func Rang[K fmt.Stringer](kind, stage string, name K) {
	r := recorder
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	key := Key{kind, name.String()}
	var c *cause
	if h := r.historyOf(key, stage == mainQueue); h != nil && stage == mainQueue {
		// At a boundary the alarms of a TDSet and of its workloads ring together, and are one cause.
		if h.alarm == nil || time.Since(h.alarm.at) > time.Second {
			h.alarm = r.newCause("An alarm rang", Key{})
			h.alarm.isIncidental = true
		}
		if c = h.alarm; kind != Workload {
			c.subject = key
		}
		r.waiting.Add(key, c)
	}
	r.add(key, c, Step{Stage: "alarm", Text: "The time that the last reconcile asked for has come. No watch event is involved."})
}

// Wrote records the resourceVersion that a write of ours gave an object.
func Wrote(version string) {
	r := recorder
	if r == nil || version == "" {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.writes.Add(version, nil)
	// The watch may have been quicker than the answer.
	if c, found := r.causes.Get(version); found {
		c.(*cause).isEcho = c.(*cause).mayBeOurs
	}
}
