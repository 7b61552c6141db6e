// Package events tells users, through Events and the log, what the controller did.
//
// client-go's recorder drops Events when many come at once, and thins out those
// of a busy object. Each of ours stands for a real change, so each is sent.
package events

import (
	"cmp"
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/record/util"
	"k8s.io/klog/v2"

	"schedule.rs/tdset-controller/internal/kube/status"
)

const source = "tdset-controller"

// Event is one that has not been sent yet.
type Event struct {
	Type, Reason, Message string
	Time                  time.Time
}

// List collects the Events of a reconcile, so that sending them delays no other write.
type List []Event

// Normal adds an Event about a change.
func (l *List) Normal(reason, format string, args ...any) {
	*l = append(*l, Event{corev1.EventTypeNormal, reason, fmt.Sprintf(format, args...), time.Now()})
}

// Warning adds an Event about something that a person should look at.
func (l *List) Warning(reason, message string) {
	*l = append(*l, Event{corev1.EventTypeWarning, reason, message, time.Now()})
}

// NewStall warns of the Stalled condition in after, unless before had it already.
// Call it once after has been saved: the warning then never repeats, even across a restart.
func (l *List) NewStall(before, after []metav1.Condition) {
	was, is := meta.FindStatusCondition(before, status.TypeStalled), meta.FindStatusCondition(after, status.TypeStalled)
	if is != nil && (was == nil || was.Reason != is.Reason || was.ObservedGeneration != is.ObservedGeneration) {
		l.Warning(is.Reason, is.Message)
	}
}

// Send sends the Events about obj. If the API server asks us to wait, it returns
// the rest with that error. Any other failure is only logged: an Event is not worth a retry.
func (l List) Send(ctx context.Context, client corev1client.EventsGetter, kind schema.GroupVersionKind, obj metav1.Object) (unsent List, _ error) {
	logger := klog.FromContext(ctx)
	for i, e := range l {
		// Kubernetes keeps the Events of cluster-scoped objects in the namespace default.
		_, err := client.Events(cmp.Or(obj.GetNamespace(), metav1.NamespaceDefault)).Create(ctx, &corev1.Event{
			ObjectMeta: metav1.ObjectMeta{Name: util.GenerateEventName(obj.GetName(), e.Time.UnixNano())},
			InvolvedObject: corev1.ObjectReference{
				APIVersion: kind.GroupVersion().String(), Kind: kind.Kind, Namespace: obj.GetNamespace(), Name: obj.GetName(), UID: obj.GetUID(),
			},
			Type:                e.Type,
			Reason:              e.Reason,
			Message:             status.Shorten(e.Message, 1024),
			Source:              corev1.EventSource{Component: source},
			ReportingController: source,
			FirstTimestamp:      metav1.NewTime(e.Time),
			LastTimestamp:       metav1.NewTime(e.Time),
			Count:               1,
		}, metav1.CreateOptions{})
		if _, throttled := apierrors.SuggestsClientDelay(err); throttled {
			return l[i:], status.Refusal("record an Event", err)
		}
		logger.Info("Event", "type", e.Type, "reason", e.Reason, "message", e.Message)
		if err != nil {
			logger.Error(err, "Could not record the Event", "reason", e.Reason)
		}
	}
	return nil, nil
}
