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
	// A patch that adds a field to a missing spec would make the API server refuse the update.
	if record == nil || err != nil || updated.hasNoSpec {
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
	s.Memory = Memory{{uid: updated.UID, record: record, found: &old.Size}}

	plan := Decide(s, now)
	for _, w := range plan.Writes {
		// A release is left to the controller, which also removes our field ownership.
		if w.Object != updated || w.Record == nil || w.releases {
			continue
		}
		if patch = w.recordOperations(); w.Scale || w.SetsBounds {
			return append(patch, w.sizeOperations()...), plan.Holder
		}
	}
	return patch, nil
}
