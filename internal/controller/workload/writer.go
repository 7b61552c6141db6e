package workload

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// sizeWriter finds who set the size last. A deploy always leaves its manager
// owning the field. A write through /scale may leave no trace at all: a Scale
// omits a count of zero, and from then on nobody owns the field.
func (k *Kind) sizeWriter(entries []metav1.ManagedFieldsEntry) (manager string, viaScale bool) {
	var latest *metav1.ManagedFieldsEntry
	for i := range entries {
		entry := &entries[i]
		switch {
		case entry.Subresource == "scale":
			return entry.Manager, true
		case entry.Subresource != "" || entry.FieldsV1 == nil:
		case !slices.ContainsFunc(k.sizeFields, func(path string) bool { return owns(entry.FieldsV1.GetRawBytes(), path) }):
		case latest == nil || latest.Manager == FieldManager || entry.Manager != FieldManager && latest.Time.Before(entry.Time):
			latest = entry
		}
	}
	if latest == nil {
		return "", k != HPA
	}
	return latest.Manager, false
}

// owns reports whether a manager's set of fields has a path such as .spec.replicas.
func owns(fields []byte, path string) bool {
	names := strings.Split(strings.TrimPrefix(path, "."), ".")
	// This runs for every event of every workload, and most sets fail here.
	if !bytes.Contains(fields, []byte(`"f:`+names[len(names)-1]+`"`)) {
		return false
	}
	for _, name := range names {
		var children map[string]json.RawMessage
		if json.Unmarshal(fields, &children) != nil {
			return false
		}
		fields = children["f:"+name]
	}
	return fields != nil
}
