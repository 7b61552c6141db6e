package tdset

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/client-go/util/workqueue"

	"schedule.rs/tdset-controller/internal/controller/workload"
)

const (
	// parallelJobs is how many of a selector's workloads are written at a time.
	parallelJobs = 32
	// leastPatience lets a pass that runs into the next boundary still reach its last workloads.
	leastPatience = 2 * time.Second
)

// job is the steps for one workload and its HPA, and their outcome.
type job struct {
	objects  *workload.Cache
	workload *workload.Object
	steps    []workload.Step
	isHeld   bool

	changes []string
	err     error
}

// run does jobs side by side, so that one that fails or is slow holds up no other.
func (p *pass) run(ctx context.Context, order workload.Order, jobs []*job) {
	var writing []*job
	for _, j := range jobs {
		if slices.ContainsFunc(j.steps, workload.Step.IsNeeded) {
			writing = append(writing, j)
		} else {
			p.do(ctx, order, j)
		}
	}
	if len(writing) > 0 && p.tds != nil && p.tds.DeletionTimestamp == nil && !p.report.Note(p.protect(ctx)) {
		return
	}
	workqueue.ParallelizeUntil(context.WithoutCancel(ctx), parallelJobs, len(writing), func(i int) {
		// The loop's own guard does not reach this goroutine.
		defer func() {
			if cause := recover(); cause != nil {
				writing[i].err = fmt.Errorf("panic: %v", cause)
			}
		}()
		p.doInTime(ctx, order, writing[i])
	})
	for _, j := range jobs {
		p.report.Note(j.err)
		for _, step := range j.steps {
			p.report.Note(p.histories[step.UID].Contest(step.Object, p.now))
		}
	}
}

// doInTime keeps a request that hangs from making a selector's other workloads
// late: their next pass cannot begin before this one ends.
func (p *pass) doInTime(ctx context.Context, order workload.Order, j *job) {
	if !order.IsCap {
		p.do(ctx, order, j)
		return
	}
	limited, cancel := context.WithTimeout(ctx, max(time.Until(p.nextPass), leastPatience))
	defer cancel()
	if p.do(limited, order, j); j.err != nil && limited.Err() != nil && ctx.Err() == nil {
		j.err = fmt.Errorf("gave up waiting at a boundary: %w", j.err)
	}
}

func (p *pass) do(ctx context.Context, order workload.Order, j *job) {
	for _, step := range j.steps {
		history := p.histories[step.UID]
		if !history.MayWrite(step, order, p.now) {
			continue
		}
		if step.IsNeeded() {
			objects := j.objects
			if step.Kind == workload.HPA {
				objects = p.Workloads.HPAs
			}
			after, err := objects.Apply(ctx, step)
			if after.Size != step.Size {
				j.changes = append(j.changes, fmt.Sprintf("%v from %v to %v", after, step.Size, after.Size))
			}
			if step.Kind != workload.HPA {
				j.workload = after
			}
			// An HPA that cannot be changed must not keep its workload asleep.
			if err != nil {
				j.err = err
				continue
			}
		}
		history.Took(step, order, p.now)
	}
}

// history returns what is remembered of an object, and keeps it for the next pass.
func (p *pass) history(o *workload.Object) *workload.History {
	if p.histories[o.UID] == nil {
		p.histories[o.UID] = cmp.Or(p.remembered[o.UID], &workload.History{})
	}
	return p.histories[o.UID]
}
