package survey

import (
	"fmt"
	"strings"

	"schedule.rs/tdset-controller/internal/observe/timeline"
	"schedule.rs/tdset-controller/internal/scaling"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// This file has the words that the plugin and the inspector share.

// ThenSuspended follows the end of an override that no schedule will take over from.
const ThenSuspended = "After that it changes no size, since it is suspended or invalid."

// DescribeSchedule says what a TDSet asks for, by which rule and until when.
func DescribeSchedule(r Report) string {
	count := fmt.Sprintf("%s (%s)", DescribeCount(r.Replicas, r.RelativeCount, r.IsCap), r.Rule)
	switch {
	case r.Suspended && r.Rule == "":
		return "changes no size, since its spec is invalid."
	case r.Suspended && r.OverrideUntil == nil:
		return "is suspended, and changes no size until it is resumed."
	case r.Trial:
		count = "would run " + count
	default:
		count = "runs " + count
	}
	if r.Suspended {
		return fmt.Sprintf("%s until %s. %s", count, timeline.Moment(*r.OverrideUntil), ThenSuspended)
	}
	if r.NextChange == nil {
		return count + ", with no change ahead."
	}
	return fmt.Sprintf("%s until %s, then %s.", count, timeline.Moment(r.NextChange.Time), DescribeCount(r.NextChange.Replicas, r.NextChange.RelativeCount, r.IsCap))
}

var stateWords = map[State]string{
	Failed: "failed to start", Blocked: "cannot be scaled", NotReady: "not ready",
	Starting: "starting", Stopping: "stopping", Asleep: "asleep", Lowered: "lowered",
	Raised: "raised", Awake: "awake", Off: "turned off by its owner", LeftAlone: "left alone",
}

// DescribeSize gives "on" and "off" for a kind that has only those.
func DescribeSize(w Workload, size int32) string {
	switch {
	case !w.OnOff:
		return fmt.Sprint(size)
	case size > 0:
		return "on"
	}
	return "off"
}

// DescribeGoal follows "due to" or "would".
func DescribeGoal(w Workload) string {
	if w.OnOff {
		return "be turned " + DescribeSize(w, w.Goal)
	}
	return fmt.Sprint("go to ", w.Goal)
}

// DescribeState gives a state with its cause.
func DescribeState(w Workload) string {
	switch {
	case w.WaitsFor != "":
		return strings.TrimPrefix(w.Cause, "it ")
	case w.State == Due && w.Cause != "":
		return fmt.Sprintf("due to %s: %s", DescribeGoal(w), w.Cause)
	case w.State == Due:
		return "due to " + DescribeGoal(w)
	case w.Cause != "":
		return stateWords[w.State] + ": " + w.Cause
	}
	return stateWords[w.State]
}

// DescribeCount puts a count into words. Under a selector it is a cap.
func DescribeCount(replicas *int32, relative *schedulev1.RelativeCount, isCap bool) string {
	switch {
	case replicas == nil && isCap:
		return timeline.Relative(scaling.DecisionOf(nil, relative), "each workload's own size")
	case replicas == nil:
		return timeline.Relative(scaling.DecisionOf(nil, relative), "its own size")
	case isCap && *replicas > 0:
		return "at most " + timeline.Plural(int(*replicas), "replica") + " a workload"
	}
	return timeline.Plural(int(*replicas), "replica")
}
