package survey

import (
	"cmp"
	"fmt"
	"strings"

	"schedule.rs/tdset-controller/internal/observe/timeline"
)

// Lines says why the workload has its size, and how to change that.
func (e Explanation) Lines(namespace string) (lines []string) {
	say := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	sizes := fmt.Sprintf("%s %s has a size of %d, with %s ready.", e.Kind, e.Name, e.Size, timeline.Plural(int(e.Ready), "pod"))
	if e.OwnSize != nil {
		sizes += fmt.Sprintf(" Its own size is %d.", *e.OwnSize)
	}
	if e.OnOff {
		sizes = fmt.Sprintf("%s %s is %s.", e.Kind, e.Name, DescribeSize(e.Workload, e.Size))
	}
	if e.OnOff && e.OwnSize != nil {
		sizes += fmt.Sprintf(" Its owner has it %s.", DescribeSize(e.Workload, *e.OwnSize))
	}
	say("%s", sizes)
	if b := e.Bounds; b != nil {
		say("Its bounds are %s, and its own are %s.", b.Now, b.Own)
	}
	if hpa := e.HPA; hpa != nil && hpa.Bounds == hpa.OwnBounds {
		say("Its HPA %s has its own bounds, %s.", hpa.Name, hpa.Bounds)
	} else if hpa != nil {
		say("Its HPA %s has the bounds %s, and its own are %s.", hpa.Name, hpa.Bounds, hpa.OwnBounds)
	}
	for _, other := range e.Others {
		say("TDSet %s leaves it alone: %s.", other.TDSet, other.Cause)
	}

	switch by := e.By; {
	case by != nil:
		say("TDSet %s %s", by.Name, DescribeSchedule(*by))
		if by.ClusterTDSet != "" {
			say("Its schedule is that of ClusterTDSet %s.", by.ClusterTDSet)
		}
		if by.HasStages {
			say("Stage: %s", e.Stage)
		}
		say("State: %s", DescribeState(e.Workload))
		if by.Stalled || by.Reason == NotReported {
			say("The TDSet reports %s. See: kubectl tdset status %s -n %s", by.Reason, by.Name, namespace)
		}
		say("%s -n %s", advice(e), namespace)
		if by.OverrideUntil != nil {
			say("To end the override: kubectl tdset override %s --clear -n %s", by.Name, namespace)
		}
		if by.Suspended && by.Rule != "" && by.ClusterTDSet != "" {
			say("To end the suspension, as a cluster administrator: kubectl tdset resume %s -A", by.Name)
		} else if by.Suspended && by.Rule != "" {
			say("To end the suspension: kubectl tdset resume %s -n %s", by.Name, namespace)
		}
	case e.TDSetsUnread && e.OwnSize != nil:
		say("Its record says that TDSet %s holds it. Ask someone who may read that.", cmp.Or(e.RecordedBy...))
	case e.TDSetsUnread:
		say("No TDSet holds it now.")
	case e.OwnSize != nil && e.Goal != e.Size:
		say("No TDSet asks for it any more, so a running controller gives it its own size back. Without one: kubectl tdset release -n %s", namespace)
	case e.OwnSize != nil:
		say("It was held by a TDSet that is now suspended or invalid. See: kubectl tdset status -n %s", namespace)
	case e.Owner != "":
		say("No TDSet scales it. It belongs to %s, which may set its size: ask about that.", e.Owner)
	default:
		say("No TDSet scales it, so its size is its owner's.")
	}
	return lines
}

// advice is the command that changes the size of a workload that a TDSet scales.
func advice(e Explanation) string {
	by, them := e.By, "it"
	if by.IsCap {
		them = "it, and all that the TDSet selects"
	}
	// The end of an override need not be followed by a change of the schedule.
	end := ""
	if by.NextChange == nil || by.OverrideUntil != nil {
		end = " --for 2h"
	}
	isLowered := e.OwnSize != nil && e.Goal < *e.OwnSize || e.State == Lowered || e.State == Asleep && e.Bounds != nil
	switch {
	case e.State == Failed || e.State == NotReady && !isLowered:
		return fmt.Sprintf("Another count will not help: its pods have to be mended. See: kubectl describe %s/%s", strings.ToLower(e.Kind), e.Name)
	case e.GraceEnds != nil && by.ClusterTDSet != "":
		return fmt.Sprintf("Only a cluster administrator can end that sooner, in spec.gracePeriod: kubectl edit ctds %s", by.Name)
	case e.GraceEnds != nil:
		return fmt.Sprintf("To end that sooner, shorten spec.gracePeriod: kubectl edit tds %s", by.Name)
	case isLowered:
		return fmt.Sprintf("To wake %s: kubectl tdset wake %s%s", them, by.Name, end)
	case e.State == Off && !e.ViaScale:
		return fmt.Sprintf("To start it, deploy it turned on. See: kubectl describe %s/%s", strings.ToLower(e.Kind), e.Name)
	case e.State == Off && (by.IsCap || by.Replicas == nil):
		return fmt.Sprintf("To start it, deploy it with a size. While the TDSet is awake, this does too: kubectl scale %s/%s --replicas 1", strings.ToLower(e.Kind), e.Name)
	case by.IsCap || e.OnOff || by.Replicas == nil && !by.OwnsTarget:
		return fmt.Sprintf("To stop %s: kubectl tdset sleep %s%s", them, by.Name, end)
	}
	return fmt.Sprintf("To run another count: kubectl tdset override %s --replicas %d --for 2h", by.Name, e.Goal+1)
}
