package importer_test

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"pgregory.net/rapid"

	"schedule.rs/tdset-controller/internal/plugin/importer"
	"schedule.rs/tdset-controller/internal/plugin/manifest"
	"schedule.rs/tdset-controller/internal/scaling"
	"schedule.rs/tdset-controller/internal/validation"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
	"schedule.rs/tdset-controller/pkg/schedule"
)

// Each tool has a file that states its rule for one workload, the Deployment shop/web, and shares no
// code with the importer. This file compares the two for every minute of a year.

// The seed is fixed so that a failure repeats. To explore, pass -rapid.seed and -rapid.checks.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "20271031", "rapid.checks": "25", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

const ownSize = 7

// The tools run from started, so that at now their state no longer depends on how they began.
var (
	now     = time.Date(2027, 1, 6, 12, 0, 0, 0, time.UTC)
	started = now.AddDate(0, 0, -35)
	ended   = now.AddDate(1, 0, 0)
)

// Santiago changes its clocks at midnight.
var zones = rapid.SampledFrom([]string{"Europe/Berlin", "America/New_York", "America/Santiago", "Australia/Sydney", "Asia/Kolkata", "UTC"})

// clockTimes are minutes of a day.
var clockTimes = rapid.Custom(func(t *rapid.T) int {
	return rapid.SampledFrom([]int{8, 20, 6, 18, 0, 2, 3, 12, 23}).Draw(t, "hour")*60 + rapid.SampledFrom([]int{0, 0, 30, 59}).Draw(t, "minute")
})

func clock(minute int) string { return fmt.Sprintf("%02d:%02d", minute/60, minute%60) }

// reading is an instant, and what the local clock then shows.
type reading struct {
	at      time.Time
	weekday time.Weekday
	minute  int
}

var readings sync.Map

// minutesIn returns every minute from started to ended.
func minutesIn(zone string) []reading {
	if known, found := readings.Load(zone); found {
		return known.([]reading)
	}
	location, err := time.LoadLocation(zone)
	if err != nil {
		panic(err)
	}
	var minutes []reading
	for at := started.In(location); at.Before(ended); at = at.Add(time.Minute) {
		hour, minute, _ := at.Clock()
		minutes = append(minutes, reading{at, at.Weekday(), hour*60 + minute})
	}
	readings.Store(zone, minutes)
	return minutes
}

func translate(t rapid.TB, tool string, manifests ...string) *importer.Result {
	files := importer.NewFiles(manifest.Parse("file", []byte(strings.Join(manifests, "\n---\n"))), "")
	result, err := importer.Translate(tool, importer.Options{Source: files, Now: now, WithSaved: true})
	if err != nil || files.Faults != nil {
		t.Fatalf("%v, %v", err, files.Faults)
	}
	return result
}

// holderOf returns the spec that scales shop/web, which has the label tier=front. It has no rules if none does.
func holderOf(t *rapid.T, policies []importer.Policy) (spec schedulev1.TDSetSpec) {
	matches := func(given *metav1.LabelSelector, set labels.Set) bool {
		selector, err := metav1.LabelSelectorAsSelector(given)
		return err == nil && selector.Matches(set)
	}
	strongest := 0
	for _, p := range policies {
		selects := matches(p.Spec.Selector, labels.Set{"tier": "front"}) && (p.Spec.Kinds == nil || slices.Contains(p.Spec.Kinds, "Deployment"))
		strength := 0
		switch {
		case p.Namespace == "shop" && p.Spec.ScaleTargetRef != nil && p.Spec.ScaleTargetRef.Kind == "Deployment" && p.Spec.ScaleTargetRef.Name == "web":
			strength = 3
		case p.Namespace == "shop" && selects:
			strength = 2
		case matches(p.Namespaces, labels.Set{"kubernetes.io/metadata.name": "shop"}) && selects:
			strength = 1
		}
		if strength > strongest {
			spec, strongest = p.Spec, strength
		}
		tds := &schedulev1.TDSet{ObjectMeta: metav1.ObjectMeta{Name: p.Name}, Spec: p.Spec}
		if errs, warnings := validation.TDSet(tds, nil, scaling.Table{}, now); len(errs)+len(warnings) > 0 {
			t.Fatalf("%s would not pass validate --strict: %v, %v", p.Name, errs, warnings)
		}
	}
	return spec
}

// compare calls theirs for each minute in turn. A result that leaves something out has admitted that it differs.
func compare(t *rapid.T, result *importer.Result, zone string, theirs func(reading) int32) {
	if result.LeftOut != nil {
		t.Skip(result.LeftOut)
	}
	spec := holderOf(t, result.Policies)
	rules, errs := schedule.Parse(&spec, nil)
	if errs != nil {
		t.Fatal(errs)
	}
	hasWarned := slices.ContainsFunc(result.Notes, func(note string) bool { return strings.Contains(note, "which the clocks skip or repeat") })
	changes := slices.Collect(rules.Plan(now, ended))
	var ours int32
	for _, minute := range minutesIn(zone) {
		want := theirs(minute)
		if len(changes) > 0 && !minute.at.Before(changes[0].From) {
			ours, changes = changes[0].Size(ownSize, spec.Selector != nil), changes[1:]
		}
		if ours != want && !minute.at.Before(now) && (!hasWarned || !isNearClockChange(minute.at)) {
			t.Fatalf("at %s the tool gives %d, and the import %d:\n%s", minute.at.Format("Mon 2006-01-02 15:04 MST"), want, ours, printed(t, result.Policies))
		}
	}
}

// isNearClockChange allows a month, since cron drops a time that the clocks skip, and a line may fire only monthly.
func isNearClockChange(at time.Time) bool {
	const month = 32 * 24 * time.Hour
	_, change := at.Add(-month).ZoneBounds()
	return !change.IsZero() && change.Sub(at) < month
}

func printed(t rapid.TB, policies []importer.Policy) string {
	var text strings.Builder
	for _, p := range policies {
		if err := manifest.Write(&text, p.Comment, p.Object()); err != nil {
			t.Fatal(err)
		}
	}
	return text.String()
}

func deployment(namespace, name, metadata string) string {
	return fmt.Sprintf("{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: %s, name: %s, %s}}", namespace, name, metadata)
}

func keyOf[V any](choices map[string]V) *rapid.Generator[string] {
	return rapid.SampledFrom(slices.Sorted(maps.Keys(choices)))
}
