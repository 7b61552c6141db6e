package scaling

import (
	"encoding/json"
	"math"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// path leads to a field of an object. nil leads to none.
type path []string

// pathOf reads "spec.replicas", or ".spec.replicas" as a CRD has it.
func pathOf(field string) path {
	if field == "" {
		return nil
	}
	return strings.Split(strings.TrimPrefix(field, "."), ".")
}

func annotation(key string) path { return path{"metadata", "annotations", key} }

func (p path) String() string { return strings.Join(p, ".") }

// pointer spells the path for a JSON patch.
func (p path) pointer() (pointer string) {
	for _, name := range p {
		pointer += "/" + strings.ReplaceAll(name, "/", "~1")
	}
	return pointer
}

// fields is an object whose shape only its kind's row knows.
type fields map[string]any

// at returns nil for a field that is absent or null.
func (f fields) at(p path) any {
	if p == nil {
		return nil
	}
	value, _, _ := unstructured.NestedFieldNoCopy(f, p...)
	return value
}

func (f fields) text(p path) string {
	text, _ := f.at(p).(string)
	return text
}

// count reads a number, the length of a list, or true as 1.
func (f fields) count(p path) int32 {
	switch value := f.at(p).(type) {
	case int64:
		return int32(min(max(value, 0), math.MaxInt32))
	case []any:
		return int32(len(value))
	case bool:
		if value {
			return 1
		}
	}
	return 0
}

// json returns nil for a field that is absent.
func (f fields) json(p path) []byte {
	if f.at(p) == nil {
		return nil
	}
	// What was decoded from JSON can be encoded.
	encoded, _ := json.Marshal(f.at(p))
	return encoded
}

// missingParents counts the objects above a field that a patch would have to create.
func (f fields) missingParents(p path) (n uint8) {
	for len(p) > 1 && f.at(p[:len(p)-1]) == nil {
		p, n = p[:len(p)-1], n+1
	}
	return n
}

// hugeQuantity matches a value such as "1e-999999999", which a CRD may admit, and which would take hours to decode.
var hugeQuantity = regexp.MustCompile(`"\s*[+-]?[0-9.]*[eE][+-]?[0-9]{3,}\s*"`)

// decode returns as much of some JSON as fits a T. A field may have the usual name and another shape.
func decode[T any](encoded []byte) (value T) {
	_ = json.Unmarshal(hugeQuantity.ReplaceAll(encoded, []byte(`"0"`)), &value)
	return value
}
