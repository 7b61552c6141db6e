package validation

import (
	"fmt"
	"slices"
	"time"

	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
	"schedule.rs/tdset-controller/pkg/schedule"
)

// A longer stretch without a window is taken to be meant.
const longestGap = time.Hour

// Two rules that give an own size of 1 and one of probeSize the same sizes are the same.
const probeSize = 100

// Gaps warns where no window is open for a short while, and the count jumps for it.
func Gaps(spec *schedulev1.TDSetSpec) (warnings []string) {
	const inWindow = "window"
	// UTC keeps clock changes from making gaps of their own.
	bare := schedulev1.TDSetSpec{DefaultReplica: spec.DefaultReplica, SchedulingConfig: slices.Clone(spec.SchedulingConfig)}
	for i := range bare.SchedulingConfig {
		bare.SchedulingConfig[i].Name = inWindow
	}
	rules, errs := schedule.Parse(&bare, nil)
	if errs != nil {
		return nil
	}
	anyYear := time.Date(2001, time.January, 1, 0, 0, 0, 0, time.UTC)
	var before, gap schedule.Change
	seen := map[[2]time.Duration]bool{}
	for after := range rules.Plan(anyYear, anyYear.AddDate(1, 0, 0)) {
		differs := func(c schedule.Change) bool {
			return c.Size(probeSize, false) != gap.Size(probeSize, false) || c.Size(1, false) != gap.Size(1, false)
		}
		length := after.From.Sub(gap.From)
		when := [2]time.Duration{gap.From.Sub(gap.From.Truncate(24 * time.Hour)), length}
		if before.Rule == inWindow && gap.Rule != inWindow && length <= longestGap && differs(before) && differs(after) && !seen[when] {
			seen[when] = true
			outcome := fmt.Sprintf("the default of %d applies", gap.Replicas)
			if gap.Released {
				outcome = "the workload is released"
			}
			warnings = append(warnings, fmt.Sprintf("spec.schedulingConfig: no window is open from %s to %s, so %s for that short while: close the gap, or give it a window if it is meant",
				gap.From.Format("15:04"), after.From.Format("15:04"), outcome))
		}
		before, gap = gap, after
	}
	return warnings
}
