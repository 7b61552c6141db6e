package scaling

import (
	"fmt"
	"testing"
	"time"

	"schedule.rs/tdset-controller/internal/kube/status"
)

// contest is a workload that is held at 4, and a manager that keeps setting another size.
type contest struct {
	memory     Memory
	now        time.Time
	size       int
	template   uint32
	generation int64
}

func (c *contest) decide(size int, manager string) Plan {
	s := snapshot(fmt.Sprintf("%d own %d wrote 4 %s", size, c.size, manager), "", count(4, func(p *Policy) { p.Generation = c.generation }))
	s.Memory, s.Workload.template = c.memory, c.template
	plan := Decide(s, c.now)
	c.memory = plan.Memory
	return plan
}

// overturn has the manager set its size after so long, and lets the controller answer.
func (c *contest) overturn(after time.Duration) Plan {
	c.now = c.now.Add(after)
	plan := c.decide(c.size, "helm")
	if len(plan.Writes) > 0 {
		c.decide(4, "")
	}
	return plan
}

func TestARivalCausesAPause(t *testing.T) {
	for size, pause := range map[int]time.Duration{9: 5 * time.Minute, 1: 25 * time.Second} {
		c := &contest{now: midnight, size: size}
		for i := range 5 {
			if plan := c.overturn(30 * time.Second); len(plan.Writes) == 0 || plan.Err != nil {
				t.Fatalf("at size %d, change %d is not simply undone: %v", size, i, plan.Err)
			}
		}
		plan := c.overturn(time.Second)
		if ends := c.now.Add(pause); !status.Is(plan.Err, status.Contested) || requests(plan) != "" || plan.WakeAt.After(ends) {
			t.Fatalf("at size %d, the fifth undo in a row gives %q, %v, until %v", size, requests(plan), plan.Err, plan.WakeAt)
		}
		if plan := c.overturn(pause - time.Second); requests(plan) != "" {
			t.Errorf("at size %d, the pause ends early", size)
		}
		if plan := c.overturn(time.Second); requests(plan) == "" || !status.Is(plan.Err, status.Contested) {
			t.Errorf("at size %d, the end of the pause gives %q, %v", size, requests(plan), plan.Err)
		}
		c.overturn(time.Second)
		c.generation++
		if plan := c.overturn(0); requests(plan) == "" {
			t.Errorf("at size %d, an edit does not end the pause", size)
		}
		c.now = c.now.Add(time.Minute)
		if plan := c.decide(4, ""); plan.Err != nil {
			t.Errorf("at size %d, after a quiet minute: %v", size, plan.Err)
		}
	}
}

func TestWhoIsNoRival(t *testing.T) {
	for name, c := range map[string]struct {
		every         time.Duration
		deploys, warn bool
	}{
		"a pipeline that changes the pod template": {time.Second, true, false},
		"a tool that resets the size now and then": {31 * time.Second, false, true},
	} {
		contest := &contest{now: midnight, size: 1}
		var plan Plan
		for range 20 {
			if c.deploys {
				contest.template++
			}
			if plan = contest.overturn(c.every); len(plan.Writes) == 0 || plan.Err != nil {
				t.Fatalf("%s is not undone at once: %v", name, plan.Err)
			}
		}
		if (len(plan.Warnings) > 0) != c.warn {
			t.Errorf("%s draws the warnings %q", name, plan.Warnings)
		}
	}
}
