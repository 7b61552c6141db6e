package scaling

import (
	"time"

	"schedule.rs/tdset-controller/pkg/webhook"
)

// Guard decides about an update of a held object before it is stored. It returns what the controller
// would write just afterwards, as a patch of the update itself, so that no pod stops or starts in between.
// The snapshot must already contain the updated object. keeper is the TDSet that does not let the update's size through, or nil.
func Guard(s Snapshot, old, updated *Object, now time.Time) (patch []webhook.Operation, keeper *Policy) {
	record, err := old.Record(now)
	if record == nil || err != nil || updated.Kind != old.Kind {
		return nil, nil
	}
	// The update may drop the record, as kubectl replace does, or come on top of a deploy that is not recorded yet.
	record.Own = old.ownSizeSince(*record)
	if old.LosesDataAt(updated.Size.Min) && updated.losesData() {
		// The pods that a TDSet added have volumes too, whatever its count is now.
		w := keep(withRecord{Object: updated, record: record}, nil)
		w.To = old.Size
		return append(w.recordOperations(), w.sizeOperations()...), nil
	}
	s.Memory = Memory{{uid: updated.UID, kind: old.Kind, record: record, found: &old.Size}}
	if old.Target == nil && old.template != updated.template {
		s.Memory[0].template.Checksum = old.template
	}

	plan := Decide(s, now)
	for _, w := range plan.Writes {
		// A release is left to the controller, which also removes our field ownership. A grace period
		// has to begin within the request, or kubectl rollout status would be content with no pod.
		inGrace := !plan.GraceEnds.IsZero()
		if w.Object.UID != updated.UID || w.Record == nil || w.releases && !inGrace {
			continue
		}
		if plan.Holder.HasStages() && !inGrace && (w.Scale || w.SetsSize) {
			// Only the leader knows whether it is this stage's turn for another size.
			w.To, w.Record.Wrote = old.Size, old.Size
		}
		if patch = w.recordOperations(); w.Scale || w.SetsSize {
			return append(patch, w.sizeOperations()...), plan.Holder
		}
	}
	return patch, nil
}
