// Package events tells users, through Events and the log, what the controller did.
//
// client-go's recorder drops Events when many come at once, and thins out those
// of a busy object. Each of ours stands for a real change, so each is sent.
package events

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/record/util"
	"k8s.io/klog/v2"

	"schedule.rs/tdset-controller/internal/kube/status"
)

const source = "tdset-controller"

// Recorder sends Events about one object.
type Recorder struct {
	client  corev1client.EventsGetter
	subject corev1.ObjectReference
	later   *[]func(context.Context)
}

// About returns a Recorder for obj.
func About(client corev1client.EventsGetter, kind schema.GroupVersionKind, obj metav1.Object) Recorder {
	return Recorder{client: client, subject: corev1.ObjectReference{
		APIVersion: kind.GroupVersion().String(), Kind: kind.Kind,
		Namespace: obj.GetNamespace(), Name: obj.GetName(), UID: obj.GetUID(),
	}}
}

// Into returns a Recorder that sends nothing itself, but appends each sending to later.
func (r Recorder) Into(later *[]func(context.Context)) Recorder {
	r.later = later
	return r
}

// Normal records a change.
func (r Recorder) Normal(ctx context.Context, reason, format string, args ...any) {
	r.record(ctx, corev1.EventTypeNormal, reason, fmt.Sprintf(format, args...))
}

// Warning records something that a person should look at.
func (r Recorder) Warning(ctx context.Context, reason, format string, args ...any) {
	r.record(ctx, corev1.EventTypeWarning, reason, fmt.Sprintf(format, args...))
}

// NewStall warns of the Stalled condition in after, unless before had it already.
// Call it when after has been saved, so that it never repeats, after a restart either.
func (r Recorder) NewStall(ctx context.Context, before, after []metav1.Condition) {
	was, is := meta.FindStatusCondition(before, status.TypeStalled), meta.FindStatusCondition(after, status.TypeStalled)
	if is != nil && (was == nil || was.Reason != is.Reason || was.ObservedGeneration != is.ObservedGeneration) {
		r.Warning(ctx, is.Reason, "%s", is.Message)
	}
}

func (r Recorder) record(ctx context.Context, eventType, reason, message string) {
	now, later := time.Now(), r.later
	if r.later = nil; later == nil {
		r.send(ctx, now, eventType, reason, message)
	} else {
		*later = append(*later, func(ctx context.Context) { r.send(ctx, now, eventType, reason, message) })
	}
}

// send only logs a failure: a lost Event must not undo or repeat the change.
func (r Recorder) send(ctx context.Context, now time.Time, eventType, reason, message string) {
	logger := klog.FromContext(ctx)
	logger.Info("Event", "type", eventType, "reason", reason, "message", message)
	_, err := r.client.Events(r.subject.Namespace).Create(ctx, &corev1.Event{
		ObjectMeta:          metav1.ObjectMeta{Name: util.GenerateEventName(r.subject.Name, now.UnixNano())},
		InvolvedObject:      r.subject,
		Type:                eventType,
		Reason:              reason,
		Message:             status.Shorten(message, 1024),
		Source:              corev1.EventSource{Component: source},
		ReportingController: source,
		FirstTimestamp:      metav1.NewTime(now),
		LastTimestamp:       metav1.NewTime(now),
		Count:               1,
	}, metav1.CreateOptions{})
	if err != nil {
		logger.Error(err, "Could not record the Event", "reason", reason)
	}
}
