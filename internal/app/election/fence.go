package election

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

var errDeposed = errors.New("this replica no longer holds the Lease")

// fence wraps the Lease lock, and remembers when it was last renewed. Each request
// checks that first. client-go's elector alone is too slow: after the process was
// frozen it tries to renew for a whole deadline, while the workers already write.
type fence struct {
	resourcelock.Interface
	deadline time.Duration
	// renewed is when the last successful renewal was sent; nil if another holds the Lease.
	renewed atomic.Pointer[time.Time]
}

func (f *fence) Get(ctx context.Context) (*resourcelock.LeaderElectionRecord, []byte, error) {
	// A request that hangs must not use up the whole deadline.
	ctx, cancel := context.WithTimeout(ctx, f.deadline/2)
	defer cancel()
	record, raw, err := f.Interface.Get(ctx)
	if err == nil && record.HolderIdentity != f.Identity() {
		f.renewed.Store(nil)
	}
	return record, raw, err
}

func (f *fence) Create(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return f.write(ctx, record, f.Interface.Create)
}

func (f *fence) Update(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return f.write(ctx, record, f.Interface.Update)
}

func (f *fence) write(ctx context.Context, record resourcelock.LeaderElectionRecord, send func(context.Context, resourcelock.LeaderElectionRecord) error) error {
	ctx, cancel := context.WithTimeout(ctx, f.deadline/2)
	defer cancel()
	sent := time.Now()
	err := send(ctx, record)
	if err == nil {
		f.renewed.Store(&sent)
	}
	return err
}

func (f *fence) check() error {
	renewed := f.renewed.Load()
	// The monotonic clock stops while a machine sleeps, so the wall clock is asked too.
	if renewed == nil || max(time.Since(*renewed), time.Since(renewed.Round(0))) > f.deadline {
		return errDeposed
	}
	return nil
}
