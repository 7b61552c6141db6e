package admission

import (
	"fmt"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/controller/clustertdset"
	"schedule.rs/tdset-controller/internal/controller/policy"
	"schedule.rs/tdset-controller/internal/controller/workload"
	"schedule.rs/tdset-controller/internal/observe/timeline"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
	"schedule.rs/tdset-controller/pkg/webhook"
)

// This file is about ClusterTDSets, and the TDSets that they own.

func (h Hooks) validateCluster(request *admissionv1.AdmissionRequest) webhook.Verdict {
	ctds, old := decodeCluster(request.Object), decodeCluster(request.OldObject)
	caches, _ := h.cachesFor(metav1.NamespaceAll)
	if ctds == nil || caches == nil || ctds.DeletionTimestamp != nil || old != nil && equality.Semantic.DeepEqual(old.Spec, ctds.Spec) {
		return webhook.Verdict{}
	}
	calendars, _ := caches.Policies.Calendars.For(&clustertdset.Template(ctds).Spec)
	errs, warnings := clustertdset.Validate(ctds, calendars, h.Client.Table, time.Now())
	if old != nil {
		stored, _ := clustertdset.Validate(old, calendars, h.Client.Table, time.Now())
		errs, warnings = excuseStored(errs, stored, warnings)
	}
	if len(errs) > 0 {
		return webhook.Verdict{Refusal: apierrors.NewInvalid(clustertdset.Kind.GroupKind(), ctds.Name, errs), Warnings: warnings}
	}
	return webhook.Verdict{Warnings: warnings}
}

// decodeCluster returns nil if there is no object. The schema refuses one that does not decode.
func decodeCluster(raw runtime.RawExtension) *schedulev1.ClusterTDSet {
	var ctds schedulev1.ClusterTDSet
	if utiljson.Unmarshal(raw.Raw, &ctds) != nil || ctds.Kind == "" {
		return nil
	}
	return &ctds
}

// tenantWarnings tells someone who edits a ClusterTDSet's TDSet what will not last.
func tenantWarnings(caches *workload.Caches, c *change) (warnings []string) {
	wanted := caches.Policies.Wanted(cache.MetaObjectToName(&c.tds))
	if wanted == nil {
		return nil
	}
	// A standby's cache may not have an edit of the ClusterTDSet yet, so this can be wrong for a moment. It is only a warning.
	if wanted.Spec.Override = c.tds.Spec.Override; !equality.Semantic.DeepEqual(wanted.Spec, c.tds.Spec) {
		warnings = append(warnings, fmt.Sprintf("this TDSet belongs to ClusterTDSet %s, which puts back every edit but spec.override", wanted.Name))
	}
	if limit, isLimited := clustertdset.MaxOverride(wanted); isLimited && policy.IsOverridden(&c.tds, time.Now().Add(limit)) {
		warnings = append(warnings, fmt.Sprintf("spec.override.until: ClusterTDSet %s cuts it back to %s from now", wanted.Name, timeline.Duration(limit)))
	}
	return warnings
}

// isCutBack reports whether a change of override is the controller's, for maxOverride. The override is then still its author's.
func isCutBack(c *change) bool {
	before, after := c.old.Spec.Override, c.tds.Spec.Override
	limit, isLimited := clustertdset.MaxOverride(&c.tds)
	return isLimited && before != nil && after != nil && equality.Semantic.DeepEqual(before.Count, after.Count) &&
		policy.IsOverridden(&c.old, time.Now().Add(limit)) && strings.HasPrefix(c.user, "system:serviceaccount:")
}
