package policy

import (
	"time"

	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// IsReported says that a TDSet's status is about its present spec and count.
func IsReported(tds *schedulev1.TDSet, now time.Time) bool {
	seen := tds.Status
	return seen.ObservedGeneration == tds.Generation && len(seen.Conditions) > 0 && (seen.NextChangeTime == nil || seen.NextChangeTime.After(now))
}
