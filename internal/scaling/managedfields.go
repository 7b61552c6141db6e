package scaling

import (
	"bytes"
	"encoding/json"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Each entry of metadata.managedFields lists one manager's fields as nested JSON,
// such as {"f:spec":{"f:replicas":{}}}. This file searches that.

// mentions reports whether a manager owns a field of this name, anywhere in the object.
func mentions(entry metav1.ManagedFieldsEntry, name string) bool {
	return entry.FieldsV1 != nil && bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:`+name+`"`))
}

var spec = path{"spec"}

// ownsWholeSpec reports whether an entry has the spec as one value, which is how an atomic one is owned.
func ownsWholeSpec(entry metav1.ManagedFieldsEntry) bool {
	var top map[string]json.RawMessage
	return entry.FieldsV1 != nil && json.Unmarshal(entry.FieldsV1.GetRawBytes(), &top) == nil && string(top["f:spec"]) == "{}"
}

// findField looks for a field in a manager's entry. It returns a JSON pointer to the
// largest part of the entry that holds nothing else, and "" is the whole entry.
func findField(entry metav1.ManagedFieldsEntry, path []string) (pointer string, found bool) {
	// This runs for every event of every workload, and most entries fail here.
	if !mentions(entry, path[len(path)-1]) {
		return "", false
	}
	fields := entry.FieldsV1.GetRawBytes()
	for depth, name := range path {
		var children map[string]json.RawMessage
		if json.Unmarshal(fields, &children) != nil {
			return "", false
		}
		if fields = children["f:"+name]; len(children) > 1 {
			pointer = pointerToField(path[:depth+1])
		}
	}
	return pointer, fields != nil
}

func pointerToField(path []string) string {
	pointer := "/fieldsV1"
	for _, name := range path {
		pointer += "/f:" + strings.ReplaceAll(name, "/", "~1")
	}
	return pointer
}

// timeOf returns the Unix time of a manager's last change.
func timeOf(entry metav1.ManagedFieldsEntry) int64 {
	if entry.Time == nil {
		return 0
	}
	return entry.Time.Unix()
}
