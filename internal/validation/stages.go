package validation

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"schedule.rs/tdset-controller/internal/scaling"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// Stages returns a TDSet's stages, followed by those that it does not list. It is nil if there is no order to keep.
func Stages(spec *schedulev1.TDSetSpec, table scaling.Table) []scaling.Stage {
	var stages []scaling.Stage
	for _, given := range spec.Stages {
		// The schema admits only durations.
		timeout, _ := time.ParseDuration(given.Timeout)
		stage := scaling.Stage{Name: given.Name, Selector: selectorOf(given.Selector), Timeout: cmp.Or(timeout, scaling.DefaultStageTimeout)}
		if given.Kinds != nil && !slices.Contains(given.Kinds, "*") {
			stage.Kinds = ExpandKinds(given.Kinds, table)
		}
		for _, entry := range given.Kinds {
			stage.Cron = append(stage.Cron, scaling.CronKinds([]schema.GroupKind{scaling.ParseKind(entry)})...)
		}
		stages = append(stages, stage)
	}
	return scaling.WithLastStages(stages, SelectedKinds(spec, table))
}

// EmptyStages warns of each stage that no workload could ever be in, and of each kind in a stage that the selector does not look through.
func EmptyStages(spec *schedulev1.TDSetSpec, table scaling.Table) (warnings []string) {
	selected, stages := SelectedKinds(spec, table), Stages(spec, table)
	for i, stage := range stages[:len(spec.Stages)] {
		warn := func(field, format string, args ...any) {
			warnings = append(warnings, fmt.Sprintf("spec.stages[%d]%s: ", i, field)+fmt.Sprintf(format, args...))
		}
		for _, kind := range stage.Kinds {
			if !slices.Contains(selected, kind) {
				warn(".kinds", "stage %s can match no %s, since spec.kinds does not have that: add it there%s", stage.Name, scaling.SpellKind(kind), SuggestSelected(kind, table))
			}
		}
		kinds := slices.DeleteFunc(slices.Clone(selected), func(kind schema.GroupKind) bool { return !stage.Takes(kind) })
		isTaken := func(kind schema.GroupKind) bool {
			return slices.ContainsFunc(stages[:i], func(earlier scaling.Stage) bool {
				return earlier.Takes(kind) && implies(stage.Selector, earlier.Selector)
			})
		}
		switch {
		case !canBothMatch(stage.Selector, selectorOf(spec.Selector)):
			warn(".selector", "stage %s can match nothing, since no labels satisfy both this and spec.selector", stage.Name)
		case len(kinds) == 0 && stage.Kinds == nil:
			warn("", "stage %s can match nothing, since it takes CronJobs and CronWorkflows only if its kinds name them", stage.Name)
		case len(kinds) > 0 && len(slices.DeleteFunc(kinds, isTaken)) == 0:
			warn("", "stage %s can match nothing, since earlier stages take all that it would: a workload is in the first stage that it matches", stage.Name)
		}
	}
	return warnings
}

// SuggestSelected is SuggestKind for a kind that may be spelt right.
func SuggestSelected(kind schema.GroupKind, table scaling.Table) string {
	if slices.Contains(table.All(), kind) {
		return ""
	}
	return SuggestKind(scaling.SpellKind(kind), table)
}

// implies reports whether a has each of b's requirements, so that b matches all that a does.
func implies(a, b labels.Selector) bool {
	has, _ := a.Requirements()
	needs, matchesAny := b.Requirements()
	return matchesAny && !slices.ContainsFunc(needs, func(r labels.Requirement) bool { return !slices.ContainsFunc(has, r.Equal) })
}

// canBothMatch tries, for each label, all that could make a difference: its absence, each value that is named, and one that is not.
func canBothMatch(a, b labels.Selector) bool {
	first, _ := a.Requirements()
	second, _ := b.Requirements()
	byKey := map[string]labels.Requirements{}
	for _, r := range slices.Concat(first, second) {
		byKey[r.Key()] = append(byKey[r.Key()], r)
	}
	for key, requirements := range byKey {
		tries := []labels.Set{{}, {key: "no label has this value"}}
		for _, r := range requirements {
			for _, value := range r.ValuesUnsorted() {
				tries = append(tries, labels.Set{key: value})
			}
		}
		both := labels.NewSelector().Add(requirements...)
		if !slices.ContainsFunc(tries, func(try labels.Set) bool { return both.Matches(try) }) {
			return false
		}
	}
	return true
}
