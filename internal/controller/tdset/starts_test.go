package tdset

import (
	"fmt"
	"testing"
	"time"

	"schedule.rs/tdset-controller/internal/controller/workload"
	"schedule.rs/tdset-controller/internal/scaling"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

func TestAStartKeepsItsPlaceInStatus(t *testing.T) {
	summary := workload.Summary{Unread: []scaling.Ref{{GroupKind: scaling.Deployment.GroupKind, Name: "unread"}}}
	for i := range 60 {
		w := &scaling.Object{Kind: scaling.Deployment}
		w.Name = fmt.Sprintf("web-%02d", i)
		summary.Starting = append(summary.Starting, scaling.Progress{Start: scaling.NewStart(scaling.Health{}, at(8)), Workload: w, Size: 1, Timeout: time.Hour})
	}
	stored := &schedulev1.TDSetStatus{Starting: []schedulev1.StartingWorkload{
		{Kind: "Deployment", Name: "ready"}, {Kind: "Deployment", Name: "unread"}, {Kind: "Deployment", Name: "web-59"},
	}}
	s := classifyStarts(summary, stored, at(8))
	if got := fmt.Sprintln(len(s.listed), s.listed[0].Name, s.listed[1].Name, s.listed[2].Name, s.awaited); got != "50 unread web-59 web-00 60\n" || !s.wakeAt.Equal(at(9)) {
		t.Errorf("got %q, and a wake-up at %v", got, s.wakeAt)
	}

	s = classifyStarts(summary, stored, at(9))
	const want = "Deployment web-00 has not started, and has 0 of 1 pods ready: no room. "
	message := describeFailures(s.failed, map[scaling.Ref]string{s.failed[0].Workload.Ref(): "no room."})
	if message[:len(want)] != want || message[len(message)-31:] != "Deployment web-19, and 40 more." {
		t.Errorf("got %q", message)
	}
}
