package policy

import (
	"context"
	"encoding/json"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
	"schedule.rs/tdset-controller/pkg/generated/clientset/versioned"
)

// Both are stored in users' clusters, and must stay readable.
const (
	finalizer       = "schedule.rs/release"
	kindsAnnotation = "schedule.rs/held-kinds"
)

// Claim is what the controller puts on a TDSet before it holds a workload. It is
// in metadata, since status does not survive a restore from backup.
type Claim struct {
	// Finalizer makes a deletion wait until the workloads are released.
	Finalizer bool
	// Kinds are the custom kinds of which an object may be held. After an edit of
	// scaleTargetRef or kinds and a restart, nothing else would say where to look for it.
	Kinds []metav1.TypeMeta
}

// ClaimOf reads a TDSet's claim.
func ClaimOf(tds *schedulev1.TDSet) Claim {
	c := Claim{Finalizer: slices.Contains(tds.Finalizers, finalizer)}
	if text := tds.Annotations[kindsAnnotation]; text != "" && json.Unmarshal([]byte(text), &c.Kinds) != nil {
		c.Kinds = nil
	}
	return c
}

// GroupKinds returns the claimed kinds without their versions.
func (c Claim) GroupKinds() (kinds []schema.GroupKind) {
	for _, t := range c.Kinds {
		kinds = append(kinds, t.GroupVersionKind().GroupKind())
	}
	return kinds
}

// Equal reports whether two claims are the same.
func (c Claim) Equal(other Claim) bool {
	return c.Finalizer == other.Finalizer && slices.Equal(c.Kinds, other.Kinds)
}

// PatchClaim gives a TDSet a claim.
func PatchClaim(ctx context.Context, client versioned.Interface, tds *schedulev1.TDSet, c Claim) (*schedulev1.TDSet, error) {
	// An update would send the spec back as Go spells it, which GitOps tools see as drift.
	var patch struct {
		Metadata struct {
			ResourceVersion string             `json:"resourceVersion"`
			Finalizers      []string           `json:"finalizers"`
			Annotations     map[string]*string `json:"annotations"`
		} `json:"metadata"`
	}
	meta := &patch.Metadata
	meta.ResourceVersion, meta.Annotations = tds.ResourceVersion, map[string]*string{kindsAnnotation: nil}
	meta.Finalizers = slices.DeleteFunc(slices.Clone(tds.Finalizers), func(name string) bool { return name == finalizer })
	if c.Finalizer {
		meta.Finalizers = append(meta.Finalizers, finalizer)
	}
	if len(c.Kinds) > 0 {
		text, _ := json.Marshal(c.Kinds)
		meta.Annotations[kindsAnnotation] = new(string(text))
	}
	body, err := json.Marshal(patch)
	if err != nil {
		return nil, err
	}
	return client.ScheduleV1().TDSets(tds.Namespace).Patch(ctx, tds.Name, types.MergePatchType, body, metav1.PatchOptions{})
}
