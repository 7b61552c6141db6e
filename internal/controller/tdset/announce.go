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
// Its key is the TDSet's name, and it goes on after that TDSet is deleted.
type Announcer struct {
	Events corev1client.EventsGetter
	Queue  func(tdset cache.ObjectName, delay time.Duration)

	mu     sync.Mutex
	unsent map[cache.ObjectName][]announcement
}

type announcement struct {
	*workload.Change
	at time.Time
}

func (a *Announcer) add(tdset cache.ObjectName, change *workload.Change) {
	if change.Kind == nil {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.unsent == nil {
		a.unsent = map[cache.ObjectName][]announcement{}
	}
	a.unsent[tdset] = append(a.unsent[tdset], announcement{change, time.Now()})
	a.Queue(tdset, announceDelay)
}

// Announce sends the next few Events of a TDSet's workloads, and requeues the key if more are left.
func (a *Announcer) Announce(ctx context.Context, tdset cache.ObjectName, _ time.Time) (wakeAt time.Time, _ error) {
	left, err := a.sendBatch(ctx, tdset)
	if left > 0 && err == nil {
		a.Queue(tdset, 0)
	}
	return time.Time{}, err
}

// sendBatch fails only if the API server asks us to wait, and then keeps the rest.
func (a *Announcer) sendBatch(ctx context.Context, tdset cache.ObjectName) (left int, err error) {
	a.mu.Lock()
	batch := a.unsent[tdset][:min(announceBatch, len(a.unsent[tdset]))]
	a.mu.Unlock()
	sent := 0
	for _, next := range batch {
		about := &metav1.ObjectMeta{Namespace: tdset.Namespace, Name: next.Name, UID: next.UID}
		// The log has the TDSet's Event, and ten thousand of these would bury it.
		quiet := klog.NewContext(ctx, klog.FromContext(ctx).V(2))
		if _, err = next.asEvent(tdset.Name).Send(quiet, a.Events, next.Kind.Resource.GroupVersion().WithKind(next.Kind.Kind), about); err != nil {
			break
		}
		sent++
	}

	a.mu.Lock()
	defer a.mu.Unlock()
	if a.unsent[tdset] = a.unsent[tdset][sent:]; len(a.unsent[tdset]) == 0 {
		delete(a.unsent, tdset)
	}
	return len(a.unsent[tdset]), err
}

// asEvent says who changed the size, why, and until when.
func (a announcement) asEvent(tdset string) events.List {
	event := events.Event{Type: corev1.EventTypeNormal, Reason: "Scaled", Time: a.at}
	change := fmt.Sprintf("%s from %v to %v", a.Object, a.From, a.To)
	switch holder := a.Holder; {
	case holder == nil && tdset == "":
		event.Reason, event.Message = "Released", fmt.Sprintf("Scaled %s, its own size, since no TDSet holds it any more", change)
	case holder == nil:
		event.Reason, event.Message = "Released", fmt.Sprintf("Scaled %s, its own size, since TDSet %s no longer holds it", change, tdset)
	case holder.Next == nil:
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
