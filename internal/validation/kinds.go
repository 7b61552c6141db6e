package validation

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"schedule.rs/tdset-controller/internal/scaling"
	"schedule.rs/tdset-controller/internal/validation/suggest"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// neverSelected has the kinds that people would list, and that a selector leaves alone.
var neverSelected = map[string]string{
	"Job":                     "a Job that has started runs to its end: name CronJob, so that no new one starts",
	"DaemonSet":               "a DaemonSet has one pod on each node, and goes when the nodes do",
	"Pod":                     "a pod that is stopped cannot be brought back: name the kind that runs it",
	"HorizontalPodAutoscaler": "an HPA is scaled along with its workload: name the workload's kind",
}

// kindAdvice returns why a selector cannot look through an entry of kinds, or "" if it may.
func kindAdvice(entry string, table scaling.Table) string {
	kind := scaling.ParseKind(entry)
	switch {
	case entry == "*" || table.Row(kind) != nil:
		return ""
	case scaling.HasNoSafeSleep(kind):
		return "it has no safe sleep, since its operator takes a smaller size for the removal of members and their data"
	case neverSelected[scaling.SpellKind(kind)] != "":
		return neverSelected[scaling.SpellKind(kind)]
	case TargetAdvice(kind, table) != "":
		return `write a kind that can be scaled, with its group unless it is one of Kubernetes itself, or "*"` + SuggestKind(entry, table)
	}
	return ""
}

// SuggestKind guesses which of the table's kinds was meant, for the end of a message.
func SuggestKind(entry string, table scaling.Table) string {
	var known []string
	for _, kind := range table.All() {
		lacksGroup := strings.EqualFold(strings.TrimSuffix(entry, "s"), strings.TrimSuffix(kind.Kind, "s"))
		hasVersion := strings.HasPrefix(entry, kind.Kind+".v") && strings.HasSuffix(entry, "."+kind.Group)
		if lacksGroup || hasVersion {
			entry = scaling.SpellKind(kind)
		}
		known = append(known, scaling.SpellKind(kind))
	}
	return suggest.Among(entry, known)
}

// ExpandKinds returns the kinds that a list names, each once. It leaves out those that Selection finds fault with.
func ExpandKinds(entries schedulev1.Kinds, table scaling.Table) []schema.GroupKind {
	kinds := []schema.GroupKind{}
	for _, entry := range entries {
		named := []schema.GroupKind{scaling.ParseKind(entry)}
		if entry == "*" {
			named = table.All()
		}
		for _, kind := range named {
			if kindAdvice(entry, table) == "" && !slices.Contains(kinds, kind) {
				kinds = append(kinds, kind)
			}
		}
	}
	return kinds
}

// SelectedKinds returns the kinds that a TDSet's selector looks through.
func SelectedKinds(spec *schedulev1.TDSetSpec, table scaling.Table) []schema.GroupKind {
	if spec.Kinds == nil {
		return scaling.DefaultKinds
	}
	return ExpandKinds(spec.Kinds, table)
}

// Selection returns what is wrong with spec.kinds and spec.stages. The rest of the TDSet works in spite of it.
func Selection(spec *schedulev1.TDSetSpec, table scaling.Table) (errs field.ErrorList) {
	checkKinds := func(path *field.Path, entries schedulev1.Kinds) {
		for i, entry := range entries {
			if advice := kindAdvice(entry, table); advice != "" {
				errs = append(errs, field.Invalid(path.Child("kinds").Index(i), entry, advice))
			}
		}
	}
	checkKinds(field.NewPath("spec"), spec.Kinds)
	for i, stage := range spec.Stages {
		path := field.NewPath("spec", "stages").Index(i)
		checkKinds(path, stage.Kinds)
		errs = append(errs, metav1validation.ValidateLabelSelector(stage.Selector, metav1validation.LabelSelectorValidationOptions{}, path.Child("selector"))...)
	}
	return errs
}

// unknownKinds warns of each listed kind that has no row, and that looks like a slip for one that has.
func unknownKinds(spec *schedulev1.TDSetSpec, table scaling.Table) (warnings []string) {
	for i, entry := range spec.Kinds {
		kind := scaling.ParseKind(entry)
		if guess := SuggestKind(entry, table); guess != "" && kindAdvice(entry, table) == "" && table.Row(kind) == nil && scaling.SelectableKind(kind) == nil {
			warnings = append(warnings, fmt.Sprintf("spec.kinds[%d]: %s is not a kind that the controller knows, so it needs a scale subresource%s", i, entry, guess))
		}
	}
	return warnings
}

// selectorOf makes an absent selector match everything, and an invalid one nothing.
func selectorOf(given *metav1.LabelSelector) labels.Selector {
	if given == nil {
		return labels.Everything()
	}
	selector, err := metav1.LabelSelectorAsSelector(given)
	if err != nil {
		return labels.Nothing()
	}
	return selector
}
