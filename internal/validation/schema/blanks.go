package schema

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// blankMeans has the fields whose absence changes a schedule in a way that is easy to miss.
var blankMeans = map[string]string{
	"startTime": "midnight", "endTime": "midnight", "timeZone": "UTC", "days": "every day", "daysOfMonth": "every day of the month",
	"defaultReplica": "the workload's own size", "matchLabels": "any labels", "matchExpressions": "any labels", "to": "the day of from",
	"kinds": "the kinds that apply when none are listed",
}

// Blanks warns of values in spec that were left blank, as an unset Helm value leaves them.
// The API server drops those without a word, except in a server-side apply. A blank list of rules is only an empty one, and passes.
func (k *Kind) Blanks(data []byte) (warnings []string) {
	var obj struct {
		Spec any `json:"spec"`
	}
	// Check reports what does not decode.
	_ = utiljson.Unmarshal(data, &obj)
	var visit func(path string, value any)
	visit = func(path string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(value)) {
				visit(path+"."+key, value[key])
			}
			return
		case []any:
			for i, item := range value {
				visit(fmt.Sprintf("%s[%d]", path, i), item)
			}
			return
		}
		name := path[strings.LastIndex(path, ".")+1:]
		if means := blankMeans[name]; means != "" && (value == nil || value == "" && name == "timeZone") {
			warnings = append(warnings, fmt.Sprintf("%s: it is blank, which means %s: give it a value, or leave it out", path, means))
		} else if value == nil && strings.HasPrefix(path, "spec.selector.matchLabels.") {
			warnings = append(warnings, path+": it is blank, so the selector loses this label, and with no other it selects every workload: give it a value")
		} else if value == nil && strings.HasPrefix(path, "spec.namespaceSelector.matchLabels.") {
			warnings = append(warnings, path+": it is blank, so the selector loses this label, and with no other it selects every namespace: give it a value")
		} else if kind := k.at(path).Type; value == nil && kind != "object" && kind != "array" {
			warnings = append(warnings, path+": it is blank, so it counts as left out: give it a value, or leave it out")
		}
	}
	visit("spec", obj.Spec)
	return warnings
}
