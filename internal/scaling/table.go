package scaling

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
)

// Table is the rows in rows.go, as one installation has changed them. The zero value changes nothing.
type Table struct {
	added   []Row
	skipped []schema.GroupKind
}

// NewTable adds rows, and takes the skipped kinds out of "*".
func NewTable(added []Row, skipped []string) (t Table, _ error) {
	for i, row := range added {
		if err := t.check(row); err != nil {
			return t, fmt.Errorf("kinds[%d]: %w", i, err)
		}
		t.added = append(t.added, row)
	}
	for _, text := range skipped {
		if t.Row(ParseKind(text)) == nil {
			return t, fmt.Errorf("%q cannot be skipped, since \"*\" has no such kind: write for example CronJob or Rollout.argoproj.io", text)
		}
		t.skipped = append(t.skipped, ParseKind(text))
	}
	return t, nil
}

var (
	kindPattern = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9-]*(\.[a-z0-9-]+)*$`)
	specField   = regexp.MustCompile(`^spec(\.[\w-]+)+$`)
	anyField    = regexp.MustCompile(`^[\w-]+(\.[\w-]+)+$`)
)

func (t Table) check(row Row) error {
	kind, isSwitch := ParseKind(row.Kind), row.Field+row.Annotation != ""
	switch {
	case !kindPattern.MatchString(row.Kind):
		return fmt.Errorf("kind is %q: write a kind and its group, such as Widget.example.com", row.Kind)
	case t.Row(kind) != nil || SelectableKind(kind) != nil || kind == HPA.GroupKind:
		return fmt.Errorf("%s has a row already", row.Kind)
	case row.SizeField != "" && isSwitch || row.Field != "" && row.Annotation != "":
		return errors.New("write only one of sizeField, field and annotation")
	case row.SizeField+row.Field != "" && !specField.MatchString(row.SizeField+row.Field):
		return fmt.Errorf("%q is no field of the spec: write for example spec.replicas", row.SizeField+row.Field)
	case row.Annotation != "" && (validation.IsQualifiedName(row.Annotation) != nil || strings.HasPrefix(row.Annotation, "schedule.rs/")):
		return fmt.Errorf("%q is no annotation of that kind's: write for example example.com/paused", row.Annotation)
	case !isSwitch && row.Asleep != nil:
		return errors.New("asleep goes with field or annotation")
	case isSwitch && scalarType(string(row.Asleep)) == "":
		return errors.New("give asleep the value that puts the kind to sleep: true, false, a whole number or a string")
	case row.Annotation != "" && scalarType(string(row.Asleep)) != "string":
		return errors.New(`an annotation's value is a string: put asleep in quotes, as in "true"`)
	case row.PodsField != "" && row.ReadyField == "":
		return errors.New("podsField needs readyField")
	}
	for _, field := range []string{row.ReadyField, row.PodsField} {
		if field != "" && !anyField.MatchString(field) {
			return fmt.Errorf("%q is no field: write for example status.readyReplicas", field)
		}
	}
	return nil
}

// Row returns a kind's row, or nil.
func (t Table) Row(kind schema.GroupKind) *Row {
	if i := slices.IndexFunc(t.added, func(row Row) bool { return ParseKind(row.Kind) == kind }); i >= 0 {
		return &t.added[i]
	}
	return rowOf[kind]
}

// All returns the kinds of "*".
func (t Table) All() []schema.GroupKind {
	all := slices.Clone(DefaultKinds)
	for _, row := range slices.Concat(rows, t.added) {
		if kind := ParseKind(row.Kind); !slices.Contains(t.skipped, kind) {
			all = append(all, kind)
		}
	}
	return all
}

// SleepingField returns the field that a count of 0 sets in a kind of the table, as a JSON pointer, and its value as JSON.
func (t Table) SleepingField(kind schema.GroupKind) (pointer, value string, found bool) {
	switch row := t.Row(kind); {
	case SelectableKind(kind) != nil:
		return pathOf(replicasField).pointer(), "0", true
	case row == nil || row.ViaScale() && !row.KnowsScale():
		return "", "", false
	case kind == ScaledObject:
		return annotation(row.Annotation).pointer(), pausedAtZero, true
	case row.Annotation != "":
		return annotation(row.Annotation).pointer(), string(row.Asleep), true
	case row.Field != "":
		return pathOf(row.Field).pointer(), string(row.Asleep), true
	case row.SizeField != "":
		return pathOf(row.SizeField).pointer(), "0", true
	default:
		return pathOf(row.scaleField).pointer(), "0", true
	}
}
