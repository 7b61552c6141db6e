package clustertdset

import (
	"hash/fnv"
	"math/rand/v2"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"schedule.rs/tdset-controller/internal/controller/policy"
	"schedule.rs/tdset-controller/internal/kube/owned"
	"schedule.rs/tdset-controller/internal/observe/timeline"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// This file says which TDSets a ClusterTDSet should have. It sends no request.

// maxOverrideAnnotation repeats spec.maxOverride on each TDSet, for tenants: no RoleBinding lets them read the ClusterTDSet.
const maxOverrideAnnotation = "schedule.rs/max-override"

// Selects reports whether a namespace is to have a TDSet. ownNamespace is the controller's.
func Selects(selector labels.Selector, namespace *corev1.Namespace, ownNamespace string) bool {
	if IsReserved(namespace.Name) || namespace.Name == ownNamespace || namespace.DeletionTimestamp != nil {
		return false
	}
	return selector.Matches(labels.Set(namespace.Labels))
}

// IsReserved reports whether a namespace is one of Kubernetes itself.
func IsReserved(namespace string) bool { return strings.HasPrefix(namespace, "kube-") }

// Template returns what the TDSets of all namespaces have in common. It shares memory with ctds.
func Template(ctds *schedulev1.ClusterTDSet) *schedulev1.TDSet {
	spec := &ctds.Spec
	tds := &schedulev1.TDSet{
		ObjectMeta: metav1.ObjectMeta{
			Name: ctds.Name, Labels: owned.Managed, OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(ctds, Kind)},
		},
		Spec: schedulev1.TDSetSpec{
			Selector: spec.Selector, Kinds: spec.Kinds, Stages: spec.Stages, GracePeriod: spec.GracePeriod, TimeZone: spec.TimeZone,
			SchedulingConfig: spec.SchedulingConfig, DefaultReplica: spec.DefaultReplica, Exceptions: spec.Exceptions, Suspend: spec.Suspend,
			LeadTime: spec.LeadTime, Ramp: spec.Ramp, ReadyTimeout: spec.ReadyTimeout, IntervalMint: spec.IntervalMint,
		},
	}
	if spec.MaxOverride != "" {
		tds.Annotations = map[string]string{maxOverrideAnnotation: spec.MaxOverride}
	}
	return tds
}

// Child returns the TDSet of one namespace. It shares memory with ctds.
func Child(ctds *schedulev1.ClusterTDSet, namespace string) *schedulev1.TDSet {
	tds := Template(ctds)
	tds.Namespace = namespace
	if share := shareOf(duration(ctds.Spec.Stagger), namespace); share > 0 {
		tds.Spec.LeadTime = timeline.Duration(duration(ctds.Spec.LeadTime) + share)
	}
	return tds
}

// shareOf depends on the name alone, so a namespace keeps its time when others come and go.
func shareOf(stagger time.Duration, namespace string) time.Duration {
	hash := fnv.New64a()
	hash.Write([]byte(namespace))
	// The generator spreads out the hashes of names such as team-1 and team-2.
	seconds := rand.NewPCG(hash.Sum64(), 0).Uint64() % uint64(stagger/time.Second+1)
	return time.Duration(seconds) * time.Second
}

// duration reads a field that the schema has checked. One that is absent is 0.
func duration(text string) time.Duration {
	d, _ := time.ParseDuration(text)
	return d
}

// IsOurs reports whether a TDSet with a ClusterTDSet's name was made by it. The owner reference usually says so,
// which is all that policy.IsFromCluster asks. If a tenant has removed that, status does, and after a restore from backup, the label.
func IsOurs(tds *schedulev1.TDSet) bool {
	if tds.Spec.Selector == nil {
		// Ours all have one, and the API server lets no TDSet gain one.
		return false
	}
	isOrphan := metav1.GetControllerOfNoCopy(tds) == nil && owned.IsManaged(tds)
	return policy.IsFromCluster(tds) || tds.Status.ClusterTDSet == tds.Name || isOrphan
}

// putBack returns a copy of a TDSet with all edits undone but the override, which is only cut back.
func putBack(live, wanted *schedulev1.TDSet, now time.Time) *schedulev1.TDSet {
	tds := live.DeepCopy()
	tds.OwnerReferences, tds.Labels = wanted.OwnerReferences, labels.Merge(tds.Labels, wanted.Labels)
	delete(tds.Annotations, maxOverrideAnnotation)
	tds.Annotations = labels.Merge(tds.Annotations, wanted.Annotations)

	override := tds.Spec.Override
	tds.Spec = wanted.Spec
	if override == nil {
		return tds
	}
	until, err := time.Parse(time.RFC3339, override.Until)
	if err != nil {
		// An override that cannot be read would stop the whole schedule, so it goes.
		return tds
	}
	if limit, isLimited := MaxOverride(wanted); isLimited && until.After(now.Add(limit)) {
		override.Until = now.Add(limit).UTC().Format(time.RFC3339)
	}
	tds.Spec.Override = override
	return tds
}

// MaxOverride returns the limit that a TDSet's ClusterTDSet sets, if there is one.
func MaxOverride(tds *schedulev1.TDSet) (limit time.Duration, isLimited bool) {
	limit, err := time.ParseDuration(tds.Annotations[maxOverrideAnnotation])
	return limit, err == nil && policy.IsFromCluster(tds)
}
