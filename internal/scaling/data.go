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
	return o != nil && (o.deletesClaims || o.Kind.GroupKind == cloudNativePG) && !o.allowsDataLoss
}

// protectData takes out of a goal whatever would lower the workload. It may still be raised.
func protectData(goal Write, h withRecord, holder *Policy) (_ Write, blocked bool) {
	switch {
	case h.Target != nil && goal.To.Max < h.ownSize().Max:
		return release(h), true
	case h.Target == nil && goal.To.Min < h.Size.Min:
		return keep(h, holder), true
	}
	return goal, false
}

// reportDataLoss says that a workload is not lowered: as a warning under a selector, and else as a Stall.
func (plan *Plan) reportDataLoss(w *Object, blocked bool) {
	cause := "it has whenScaled: Delete"
	if !w.deletesClaims {
		cause = "CloudNativePG deletes those of each instance that it removes"
	}
	message := fmt.Sprintf("%v is not lowered, because that would delete volumes: %s. To allow that, annotate it with %s=true.", w, cause, allowDataLossAnnotation)
	switch holder := plan.Holder; {
	case holder == nil && blocked:
		plan.addErr(status.Stalled(status.WouldLoseData, "%s Or scale it to its own size yourself.", message))
	case holder == nil || holder.Suspended:
	case holder.Selector != nil:
		plan.PassedOver, plan.Warnings = !plan.Held, append(plan.Warnings, message)
	default:
		plan.addErr(status.Stalled(status.WouldLoseData, "%s", message))
	}
}
