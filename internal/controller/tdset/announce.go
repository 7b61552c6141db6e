package tdset

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"

	"schedule.rs/tdset-controller/internal/controller/workload"
	"schedule.rs/tdset-controller/internal/kube/events"
	"schedule.rs/tdset-controller/internal/observe/timeline"
)

const (
	// announceDelay lets the rest of a boundary, and its report, go first.
	announceDelay = 2 * outcomeDelay
	// announceBatch is small, since the queue can give way to sizes only between two batches.
	announceBatch = 10
)

// Announcer gives each scaled workload an Event, so that kubectl describe says who scaled it.
type Announcer struct {
	Events corev1client.EventsGetter
	Queue  func(namespace Namespace, delay time.Duration)

	mu     sync.Mutex
	unsent map[Namespace][]announcement
}

// Namespace is the Announcer's key. Events are in no hurry, so one worker for each namespace is enough.
type Namespace string

func (n Namespace) String() string { return string(n) + "/" }

type announcement struct {
	*workload.Change
	tdset string
	at    time.Time
}

func (a *Announcer) add(tdset cache.ObjectName, change *workload.Change) {
	if change.Kind == nil {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.unsent == nil {
		a.unsent = map[Namespace][]announcement{}
	}
	namespace := Namespace(tdset.Namespace)
	// If others wait already, the key is queued or in work.
	if a.unsent[namespace] == nil {
		a.Queue(namespace, announceDelay)
	}
	a.unsent[namespace] = append(a.unsent[namespace], announcement{change, tdset.Name, time.Now()})
}

// Announce sends the next few Events of a namespace, and requeues the key if more are left.
func (a *Announcer) Announce(ctx context.Context, namespace Namespace, _ time.Time) (wakeAt time.Time, _ error) {
	left, err := a.sendBatch(ctx, namespace)
	if left > 0 && err == nil {
		a.Queue(namespace, 0)
	}
	return time.Time{}, err
}

// sendBatch fails only if the API server asks us to wait, and then keeps the rest.
func (a *Announcer) sendBatch(ctx context.Context, namespace Namespace) (left int, err error) {
	a.mu.Lock()
	batch := a.unsent[namespace][:min(announceBatch, len(a.unsent[namespace]))]
	a.mu.Unlock()
	sent := 0
	for _, next := range batch {
		about := &metav1.ObjectMeta{Namespace: string(namespace), Name: next.Name, UID: next.UID}
		// The log has the TDSet's Event, and ten thousand of these would bury it.
		quiet := klog.NewContext(ctx, klog.FromContext(ctx).V(2))
		if _, err = next.asEvent().Send(quiet, a.Events, next.Kind.Resource.GroupVersion().WithKind(next.Kind.Kind), about); err != nil {
			break
		}
		sent++
	}

	a.mu.Lock()
	defer a.mu.Unlock()
	if a.unsent[namespace] = a.unsent[namespace][sent:]; len(a.unsent[namespace]) == 0 {
		delete(a.unsent, namespace)
	}
	return len(a.unsent[namespace]), err
}

// asEvent says who changed the size, why, and until when.
func (a announcement) asEvent() events.List {
	event := events.Event{Type: corev1.EventTypeNormal, Reason: "Scaled", Time: a.at}
	switch holder, tdset, change := a.Holder, a.tdset, a.Text; {
	case holder == nil && tdset == "":
		event.Reason, event.Message = "Released", fmt.Sprintf("Scaled %s, its own size, since no TDSet holds it any more", change)
	case holder == nil:
		event.Reason, event.Message = "Released", fmt.Sprintf("Scaled %s, its own size, since TDSet %s no longer holds it", change, tdset)
	case holder.Next == nil || holder.Next.Suspended:
		event.Message = fmt.Sprintf("TDSet %s scaled %s (%s), with no change ahead", tdset, change, holder.Rule)
	default:
		event.Message = fmt.Sprintf("TDSet %s scaled %s (%s) until %s", tdset, change, holder.Rule, timeline.Moment(holder.Next.From.In(holder.Zone)))
	}
	return events.List{event}
}

// flush sends what is left, until ctx ends. Call it when the queue's workers have stopped.
func (a *Announcer) flush(ctx context.Context, workers int) {
	a.mu.Lock()
	names := slices.Collect(maps.Keys(a.unsent))
	a.mu.Unlock()
	workqueue.ParallelizeUntil(ctx, workers, len(names), func(i int) {
		for ctx.Err() == nil {
			if left, err := a.sendBatch(ctx, names[i]); left == 0 || err != nil {
				return
			}
		}
	})
}
