package scaling

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"schedule.rs/tdset-controller/pkg/schedule"
)

// Kubernetes does not say when a pod template changed. A process that sees the change knows,
// and stores it in the record for the next one. Without either, managedFields has an upper bound.

// TemplateChange is the checksum of a pod template, and the Unix time since which the workload has had it. It is stored in records.
type TemplateChange struct {
	Checksum uint32 `json:"checksum"`
	Since    int64  `json:"since"`
}

// templateWrittenAt returns the last time that an owner of the pod template changed anything.
func (k *Kind) templateWrittenAt(obj metav1.Object) (latest int64) {
	for _, entry := range obj.GetManagedFields() {
		if entry.Subresource == "" && (mentions(entry, k.templateField[len(k.templateField)-1]) || k.row.atomicSpec && entry.Manager != FieldManager && ownsWholeSpec(entry)) {
			latest = max(latest, timeOf(entry))
		}
	}
	return latest
}

// templateChange returns the workload's present template, and since when it has had that.
func (s Snapshot) templateChange(now time.Time) TemplateChange {
	w := s.Workload
	if w == nil {
		return TemplateChange{}
	}
	var recorded TemplateChange
	if record, _ := w.Record(now); record != nil {
		recorded = record.Template
	}
	switch seen := s.Memory.of(w.UID).template; {
	case w.template == 0:
		// It has none, or takes it from a workload that is not cached yet.
		return recorded
	case seen.Checksum == w.template:
		return seen
	case seen.Checksum != 0:
		return TemplateChange{w.template, now.Unix()}
	case recorded.Checksum == w.template:
		return recorded
	}
	return TemplateChange{w.template, min(w.templateAt, now.Unix())}
}

// applyGracePeriod returns the goal during the workload's grace period, in which it is not held below its own size.
func (plan *Plan) applyGracePeriod(s Snapshot, goal Write, current withRecord, now time.Time) Write {
	holder := plan.Holder
	if !holder.scalesNow() || holder.GracePeriod == 0 || s.Workload == nil || !current.ownSize().IsAbove(goal.To) {
		return goal
	}
	if s.Workload.Kind.row.startsJobs {
		// It has no rollout to prove, and its Jobs would fail while the rest sleeps.
		return goal
	}
	// These times are in whole seconds, so one more cuts no period short.
	ends := time.Unix(max(plan.template.Since, s.Workload.CreationTimestamp.Unix())+1, 0).Add(holder.GracePeriod)
	if !now.Before(ends) {
		return goal
	}
	plan.GraceEnds = ends
	plan.wakeBy(ends)
	atLeastOwn := *holder
	atLeastOwn.Decision = schedule.Decision{Released: true, Percent: max(holder.Percent, 100), MinReplicas: holder.MinReplicas, AtLeast: max(holder.Replicas, holder.AtLeast)}
	return s.goal(&atLeastOwn, current)
}
