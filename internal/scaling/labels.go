package scaling

import "strings"

// Labels is an object's labels as "key=value,key=value,". The API server allows
// neither sign within a label. A map would be half of all that is cached of a workload.
type Labels string

func pack(labels map[string]string) Labels {
	size := 0
	for key, value := range labels {
		size += len(key) + len(value) + len("=,")
	}
	var packed strings.Builder
	packed.Grow(size)
	for key, value := range labels {
		packed.WriteString(key)
		packed.WriteByte('=')
		packed.WriteString(value)
		packed.WriteByte(',')
	}
	return Labels(packed.String())
}

// Lookup returns the value of a label. With Has and Get, it lets a selector match Labels.
func (l Labels) Lookup(key string) (value string, found bool) {
	for label := range strings.SplitSeq(string(l), ",") {
		if name, value, isLabel := strings.Cut(label, "="); isLabel && name == key {
			return value, true
		}
	}
	return "", false
}

// Has reports whether there is such a label.
func (l Labels) Has(key string) bool {
	_, found := l.Lookup(key)
	return found
}

// Get returns "" for a label that is missing.
func (l Labels) Get(key string) string {
	value, _ := l.Lookup(key)
	return value
}
