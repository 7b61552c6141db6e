package trace

import (
	"context"
	"fmt"
	"time"

	"k8s.io/client-go/tools/cache"
)

// work is one reconcile.
type work struct {
	key Key
	// cause is nil if the key was queued by a change of status alone.
	cause *cause
	// isFollowUp is for the queues that only finish or report what another has begun.
	isFollowUp bool
}

type contextKey struct{}

// With says which key the work under ctx is for. stage is that of its queue.
func With[K fmt.Stringer](ctx context.Context, kind, stage string, name K) context.Context {
	r := recorder
	if r == nil {
		return ctx
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	w := work{key: Key{kind, name.String()}, isFollowUp: stage != mainQueue}
	h := r.historyOf(w.key, false)
	if !w.isFollowUp {
		w.cause = r.causeWaitingWith(w.key)
		r.waiting.Remove(w.key)
	} else if h != nil {
		w.cause = h.current()
	}
	if h != nil && w.cause != nil && kind != Workload {
		h.actOn(w.cause)
	}
	return context.WithValue(ctx, contextKey{}, w)
}

// during calls record with mu held, if the work under ctx is recorded.
func during(ctx context.Context, record func(*Recorder, work)) {
	if w, ok := ctx.Value(contextKey{}).(work); ok {
		recorder.mu.Lock()
		defer recorder.mu.Unlock()
		record(recorder, w)
	}
}

// Note records a step of the work under ctx.
func Note(ctx context.Context, stage, format string, args ...any) {
	if recorder == nil {
		return
	}
	step := Step{Stage: stage, Text: fmt.Sprintf(format, args...)}
	during(ctx, func(r *Recorder, w work) {
		if h := r.historyOf(w.key, false); h != nil && stage == "write" && w.cause != nil && !w.isFollowUp {
			h.actOn(w.cause)
		} else if w.isFollowUp && stage != "write" {
			w.cause = nil
		}
		r.add(w.key, w.cause, step)
	})
}

// HandedOn records that the work under ctx is about to queue a workload, which so has the same cause.
func HandedOn[K fmt.Stringer](ctx context.Context, workload K) {
	if recorder == nil {
		return
	}
	during(ctx, func(r *Recorder, w work) {
		if _, isKnown := r.holders.Get(workload.String()); !isKnown {
			r.holders.Add(workload.String(), w.key.Name)
		}
		key := Key{Workload, workload.String()}
		if w.cause != nil && (!w.cause.isEcho || r.causeWaitingWith(key) == nil) {
			r.waiting.Add(key, w.cause)
		}
	})
}

// HeldBy records which TDSet holds the workload that the work under ctx is for.
func HeldBy(ctx context.Context, tdset cache.ObjectName) {
	if recorder != nil {
		during(ctx, func(r *Recorder, w work) { r.holders.Add(w.key.Name, tdset.String()) })
	}
}

// Reconciled records the end of a reconcile.
func Reconciled(ctx context.Context, took time.Duration, wakeAt time.Time, err error) {
	if recorder == nil {
		return
	}
	if err != nil {
		Note(ctx, "worker", "The reconcile must be tried again, after %v of work. Status or the log has the cause.", took.Round(time.Microsecond))
		during(ctx, func(r *Recorder, w work) {
			// The retry has the same cause, unless a newer one waits.
			if w.cause != nil && !w.isFollowUp && r.causeWaitingWith(w.key) == nil {
				r.waiting.Add(w.key, w.cause)
			}
		})
	} else {
		Note(ctx, "worker", "The reconcile is done, in %v.", took.Round(time.Microsecond))
	}
	if !wakeAt.IsZero() {
		Note(ctx, "worker", "The next wake-up is at %s.", wakeAt.UTC().Format(time.RFC3339))
	}
}
