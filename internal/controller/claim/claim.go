// Package claim is what the controller notes on a TDSet that holds workloads. It
// is in metadata, since status does not survive a restore from backup.
package claim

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

// Claim is the finalizer and the annotation.
type Claim struct {
	// Finalizer makes a deletion wait until the workloads are released.
	Finalizer bool
	// Kinds are the other kinds of which an object may be held. Nothing watches
	// them unless told, and the spec may have moved on to another target.
	Kinds []metav1.TypeMeta
}

// Of reads a TDSet's claim.
func Of(tds *schedulev1.TDSet) Claim {
	c := Claim{Finalizer: slices.Contains(tds.Finalizers, finalizer)}
	if text := tds.Annotations[kindsAnnotation]; text != "" && json.Unmarshal([]byte(text), &c.Kinds) != nil {
		c.Kinds = nil
	}
	return c
}

// Kinds returns the claimed kinds of a TDSet, which may be nil.
func Kinds(tds *schedulev1.TDSet) (kinds []schema.GroupVersionKind) {
	if tds != nil {
		for _, kind := range Of(tds).Kinds {
			kinds = append(kinds, kind.GroupVersionKind())
		}
	}
	return kinds
}

// With returns a claim that has these as well.
func (c Claim) With(kinds []metav1.TypeMeta, finalizer bool) Claim {
	for _, kind := range kinds {
		if !slices.Contains(c.Kinds, kind) {
			c.Kinds = append(c.Kinds, kind)
		}
	}
	c.Finalizer = c.Finalizer || finalizer
	return c
}

// Set gives a TDSet a claim. If it has that already, Set returns tds itself.
func Set(ctx context.Context, client versioned.Interface, tds *schedulev1.TDSet, c Claim) (*schedulev1.TDSet, error) {
	if has := Of(tds); has.Finalizer == c.Finalizer && slices.Equal(has.Kinds, c.Kinds) {
		return tds, nil
	}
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
