package importer

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"schedule.rs/tdset-controller/internal/scaling"
	"schedule.rs/tdset-controller/internal/validation"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
	"schedule.rs/tdset-controller/pkg/schedule"
)

// Policy is a TDSet, or with Namespaces a ClusterTDSet.
type Policy struct {
	// Comment names its source.
	Comment         string
	Namespace, Name string
	Namespaces      *metav1.LabelSelector
	Spec            schedulev1.TDSetSpec
}

// Object returns the policy as its kind.
func (p Policy) Object() runtime.Object {
	kind, name, spec := metav1.TypeMeta{APIVersion: schedulev1.SchemeGroupVersion.String(), Kind: "TDSet"}, metav1.ObjectMeta{Namespace: p.Namespace, Name: p.Name}, p.Spec
	if p.Namespaces == nil {
		return &schedulev1.TDSet{TypeMeta: kind, ObjectMeta: name, Spec: spec}
	}
	kind.Kind = "ClusterTDSet"
	return &schedulev1.ClusterTDSet{TypeMeta: kind, ObjectMeta: name, Spec: schedulev1.ClusterTDSetSpec{
		NamespaceSelector: p.Namespaces, Selector: spec.Selector, Kinds: spec.Kinds, GracePeriod: spec.GracePeriod,
		TimeZone: spec.TimeZone, SchedulingConfig: spec.SchedulingConfig, DefaultReplica: spec.DefaultReplica, Exceptions: spec.Exceptions,
	}}
}

// add numbers a name that is taken. A ClusterTDSet takes its name in every namespace.
func (r *Result) add(p Policy) {
	clashes := func(other Policy) bool {
		return other.Name == p.Name && (other.Namespace == p.Namespace || other.Namespaces != nil || p.Namespaces != nil)
	}
	const longestName = 240
	p.Name = strings.TrimRight(p.Name[:min(len(p.Name), longestName)], ".-")
	for n, base := 2, p.Name; slices.ContainsFunc(r.Policies, clashes); n++ {
		p.Name = fmt.Sprint(base, "-", n)
	}
	r.Policies = append(r.Policies, p)
}

// untranslated follows the source of a workload that is kept awake because its schedule is left out.
const untranslated = ", whose schedule could not be translated"

// addTarget adds a TDSet for one workload, which beats any selector. With no rules it keeps the workload awake.
func (t *translation) addTarget(source string, target scaling.Ref, apiVersion string, spec schedulev1.TDSetSpec) {
	comment := "From " + source + "."
	if !hasRules(spec) {
		comment += " It keeps this workload awake, as the annotation schedule.rs/exclude=true on it would."
	}
	spec.ScaleTargetRef = &schedulev1.ScaleTargetRef{APIVersion: apiVersion, Kind: target.Kind, Name: target.Name}
	t.add(Policy{Comment: comment, Namespace: target.Namespace, Name: strings.ToLower(target.Kind) + "-" + target.Name, Spec: spec})
}

func hasRules(spec schedulev1.TDSetSpec) bool {
	return spec.SchedulingConfig != nil || spec.Exceptions != nil || spec.DefaultReplica != nil
}

// withKind adds a kind to the policy whose spec is otherwise that of p, or else adds p for that kind.
func withKind(policies []Policy, p Policy, kind schema.GroupKind) []Policy {
	for i, other := range policies {
		if p.Spec.Kinds = other.Spec.Kinds; reflect.DeepEqual(other.Spec, p.Spec) {
			policies[i].Spec.Kinds = append(policies[i].Spec.Kinds, scaling.SpellKind(kind))
			if len(p.Comment) > len(other.Comment) {
				policies[i].Comment = p.Comment
			}
			return policies
		}
	}
	p.Spec.Kinds = schedulev1.Kinds{scaling.SpellKind(kind)}
	return append(policies, p)
}

// addSelectors takes the result of withKind.
func (t *translation) addSelectors(policies []Policy) {
	for _, p := range policies {
		if slices.Equal(slices.Sorted(slices.Values(p.Spec.Kinds)), []string{"Deployment", "StatefulSet"}) {
			p.Spec.Kinds = nil
		}
		t.add(p)
	}
}

// finish returns a schedule that passes validate --strict, or why none does. source, and the cron lines that it came from, are for notes.
func (t *translation) finish(source string, spec schedulev1.TDSetSpec, lines ...cronLine) (schedulev1.TDSetSpec, error) {
	rules, errs := schedule.Parse(&spec, nil)
	if errs != nil {
		return schedulev1.TDSetSpec{}, errors.New(errs[0].ErrorBody())
	}
	for _, i := range slices.Backward(rules.UnusedWindows()) {
		spec.SchedulingConfig = slices.Delete(slices.Clone(spec.SchedulingConfig), i, i+1)
	}
	spec = withoutGaps(spec)
	const limit = 200
	if len(spec.SchedulingConfig) > limit || len(spec.Exceptions) > limit {
		return schedulev1.TDSetSpec{}, fmt.Errorf("it would take more than the %d windows or exceptions that a TDSet may have", limit)
	}
	for _, warning := range validation.ZoneWarnings(spec.TimeZone) {
		t.note("%s: %s", source, warning)
	}
	t.noteClockChange(source, spec, rules.Location(), lines)
	return spec, nil
}

// unsteadyMinutes returns the readings of a zone's clock that are skipped or repeated in the coming year, as times in UTC.
func unsteadyMinutes(zone *time.Location, now time.Time) (minutes []time.Time) {
	for at := now.In(zone); ; {
		_, jump := at.ZoneBounds()
		if jump.IsZero() || jump.After(now.AddDate(1, 0, 7)) {
			return minutes
		}
		_, before := at.Zone()
		_, after := jump.Zone()
		for offset := min(before, after); offset < max(before, after); offset += 60 {
			minutes = append(minutes, jump.UTC().Add(time.Duration(offset)*time.Second))
		}
		at = jump
	}
}

// noteClockChange tells of a schedule that acts at such a reading, since the tools differ there.
// A cron line counts even if it changes no size, as cron then drops it or runs it twice.
func (t *translation) noteClockChange(source string, spec schedulev1.TDSetSpec, zone *time.Location, lines []cronLine) {
	// Read in UTC, the schedule tells what it does at each reading of the clock.
	byClock, _ := schedule.Parse(&schedulev1.TDSetSpec{SchedulingConfig: spec.SchedulingConfig, DefaultReplica: spec.DefaultReplica}, nil)
	for _, at := range unsteadyMinutes(zone, t.Now) {
		next, changes := byClock.NextChange(at.Add(-time.Second))
		if changes && next.From.Equal(at) || slices.ContainsFunc(lines, func(c cronLine) bool { return c.firesAt(at) }) {
			t.note("%s acts at %s, which the clocks skip or repeat on %s. There a TDSet acts once, as soon as the clock shows that time or later.",
				source, at.Format("15:04"), at.Format(time.DateOnly))
			return
		}
	}
}
