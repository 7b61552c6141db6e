package scaling

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// FieldManager is the name under which the API server records the controller's writes.
const FieldManager = "tdset-controller"

// ownership is what metadata.managedFields says about an object's size.
//
// Whoever writes a field owns it, and a server-side apply fails on a field that
// another manager owns. So the size of a held workload is left without an owner.
// A write through /scale keeps it that way, while a deploy becomes its owner.
type ownership struct {
	// manager set the size last. It is empty if nobody owns the size.
	manager string
	// deployed says that it was neither we nor a write through /scale.
	deployed bool
	// ours says which of the kind's sizeFields we own.
	ours [2]bool
	// pointers are the parts of managedFields to remove, last first, to leave the size without an owner.
	pointers []string
}

func (k *Kind) readOwnership(entries []metav1.ManagedFieldsEntry) (o ownership) {
	var latest *metav1.ManagedFieldsEntry
	for i, entry := range slices.Backward(entries) {
		pointer, owns := "", entry.Subresource == "scale"
		for n, field := range k.sizeFields {
			if entry.Subresource != "" || entry.FieldsV1 == nil {
				break
			}
			if at, found := findField(entry.FieldsV1.GetRawBytes(), field); found {
				pointer, owns, o.ours[n] = at, true, o.ours[n] || entry.Manager == FieldManager
			}
		}
		if !owns {
			continue
		}
		o.pointers = append(o.pointers, fmt.Sprintf("/metadata/managedFields/%d%s", i, pointer))
		if latest == nil || latest.Manager == FieldManager || entry.Manager != FieldManager && !entry.Time.Before(latest.Time) {
			latest = &entries[i]
		}
	}
	if latest != nil {
		o.manager, o.deployed = latest.Manager, latest.Manager != FieldManager && latest.Subresource == ""
	}
	return o
}

// findField looks for a path such as .spec.replicas in a manager's set of fields.
// It points to the largest part that holds nothing else, and "" is the whole entry.
func findField(fields []byte, path string) (pointer string, found bool) {
	names := strings.Split(strings.TrimPrefix(path, "."), ".")
	// This runs for every event of every workload, and most sets fail here.
	if !bytes.Contains(fields, []byte(`"f:`+names[len(names)-1]+`"`)) {
		return "", false
	}
	for depth, name := range names {
		var children map[string]json.RawMessage
		if json.Unmarshal(fields, &children) != nil {
			return "", false
		}
		if fields = children["f:"+name]; len(children) > 1 {
			pointer = "/fieldsV1/f:" + strings.Join(names[:depth+1], "/f:")
		}
	}
	return pointer, fields != nil
}
