package scaling

import (
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"schedule.rs/tdset-controller/internal/kube/status"
)

// allowDataLossAnnotation is set by users, on a workload whose volumes may be deleted.
const allowDataLossAnnotation = "schedule.rs/allow-data-loss"

// cloudNativePG deletes an instance's volumes along with the instance.
var cloudNativePG = schema.GroupKind{Group: "postgresql.cnpg.io", Kind: "Cluster"}

// losesData reports whether lowering the workload is known to destroy data, and is not allowed to. o may be nil.
func (o *Object) losesData() bool {
	if o == nil || o.allowsDataLoss {
		return false
	}
	if owner := o.PodOwner(); owner != o && owner.allowsDataLoss {
		return false
	}
	return o.PodOwner().deletesClaims || o.Kind.GroupKind == cloudNativePG && o.Kind.ViaScale()
}

// LosesDataAt reports whether scaling the workload to size would delete volumes.
func (o *Object) LosesDataAt(size int32) bool { return o.losesData() && size < o.Size.Min }

// protectData takes out of a goal whatever would take the workload below its present size. It may still be raised.
func (plan *Plan) protectData(goal Write, h withRecord, size int32) Write {
	limit := goal.To.Min
	if h.Size.isBounds() {
		if goal.To.effective().Max < h.ownSize().effective().Max {
			// Its HPA or ScaledObject is never capped.
			goal = release(h)
		}
		limit = goal.To.effective().Max
	}
	if limit < size && goal.To != h.Size {
		plan.blockedSize = &limit
		return keep(h, plan.Holder)
	}
	return goal
}

// reportDataLoss says that a workload is not lowered: as a warning under a selector, and else as a Stall.
func (plan *Plan) reportDataLoss(w *Object) {
	cause := "it has whenScaled: Delete"
	if owner := w.PodOwner(); owner != w && owner.deletesClaims {
		cause = owner.String() + " has whenScaled: Delete"
	} else if !w.deletesClaims {
		cause = "CloudNativePG deletes those of each instance that it removes"
	}
	message := fmt.Sprintf("%v will not be lowered, because that would delete volumes: %s. To allow that, annotate it with %s=true.", w, cause, allowDataLossAnnotation)
	switch holder := plan.Holder; {
	case holder == nil && plan.blockedSize != nil:
		plan.addErr(status.Stalled(status.WouldLoseData, "%s Or scale it to %d yourself.", message, *plan.blockedSize))
	case holder == nil || holder.Suspended:
	case holder.Selector != nil:
		plan.PassedOver, plan.Warnings = !plan.Held, append(plan.Warnings, message)
		plan.Unselectable = "lowering it would delete its volumes"
	default:
		plan.addErr(status.Stalled(status.WouldLoseData, "%s", message))
	}
}
