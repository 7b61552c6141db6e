package scaling

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"schedule.rs/tdset-controller/internal/kube/status"
	"schedule.rs/tdset-controller/pkg/schedule"
)

var (
	web      = Ref{GroupKind: Deployment.GroupKind, Namespace: "ns", Name: "web"}
	midnight = time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)
)

// object reads "5" (not held) or "5 own 3 wrote 0". A last word "helm" says that Helm owns
// the size, as after a deploy, "velero" that a restore owns all, and "v1" that the record has format 1.
func object(kind *Kind, text string) *Object {
	const size, note = `"f:spec":{"f:replicas":{},"f:maxReplicas":{},"f:selector":{}}`, `"f:metadata":{"f:annotations":{"f:schedule.rs/held":{}}}`
	words := strings.Fields(text)
	last := words[len(words)-1]
	meta := &metav1.ObjectMeta{Namespace: "ns", Name: "web", UID: types.UID(kind.Kind), ResourceVersion: "7"}
	if len(words) >= 5 {
		// These are the stored forms, which every later version must read.
		format2 := `,"applied":"0"`
		if last == "v1" {
			format2 = ""
		} else if kind == Deployment {
			meta.Labels, format2 = map[string]string{"schedule.rs/own-size": words[2]}, fmt.Sprintf(`,"label":%q%s`, words[2], format2)
		}
		meta.Annotations = map[string]string{
			"schedule.rs/own-size": words[2],
			"schedule.rs/held":     fmt.Sprintf(`{"by":"nights","kind":%q,"wrote":%q%s}`, kind.Kind, words[4], format2),
		}
		meta.ManagedFields = []metav1.ManagedFieldsEntry{entry(FieldManager, "", "{"+note+"}")}
	}
	switch last {
	case "helm":
		meta.ManagedFields = append(meta.ManagedFields, entry("helm", "", "{"+size+"}"))
	case "velero":
		meta.ManagedFields = []metav1.ManagedFieldsEntry{entry("velero", "", "{"+note+","+size+"}")}
	}
	o := Object{Kind: kind}
	o.Size, _ = kind.driver.parse(words[0])
	o.Pods, o.Ready = o.Size.Min, o.Size.Min
	if kind == HPA {
		o.Target = &web
	}
	return o.WithMetadata(meta)
}

func entry(manager, subresource, fields string) metav1.ManagedFieldsEntry {
	return metav1.ManagedFieldsEntry{Manager: manager, Subresource: subresource, FieldsV1: metav1.NewFieldsV1(fields)}
}

func count(n int32, edits ...func(*Policy)) *Policy {
	p := &Policy{Name: "nights", Scope: Scope{Target: web}, ReadyTimeout: 10 * time.Minute, Revision: Revision{Decision: schedule.Decision{Replicas: n}}}
	for _, edit := range edits {
		edit(p)
	}
	return p
}

func selector(p *Policy)  { p.Scope = Scope{Selector: labels.Everything(), Kinds: Table{}.All()} }
func suspended(p *Policy) { p.Suspended = true }
func deleting(p *Policy)  { p.Deleting = true }
func elsewhere(p *Policy) { p.Target.Name = "other" }
func younger(p *Policy)   { p.Name, p.UID, p.Created = "days", "days", midnight }

func snapshot(workload, hpa string, candidates ...*Policy) Snapshot {
	s := Snapshot{Ref: web, Candidates: candidates}
	if workload != "" {
		s = s.With(object(Deployment, workload))
	}
	if hpa != "" {
		s = s.With(object(HPA, hpa))
	}
	return s
}

// requests lists a plan's requests in order.
func requests(plan Plan) string {
	var all []string
	for _, w := range plan.Writes {
		patch := "no record"
		if w.Record != nil {
			patch = fmt.Sprintf("own %v", w.Record.Own)
			if w.Record.By != "nights" {
				patch += " by " + w.Record.By
			}
		}
		if w.SetsSize {
			patch = fmt.Sprintf("bounds %v and %s", w.To, patch)
		}
		if w.Patch {
			all = append(all, patch)
		}
		if w.Scale {
			all = append(all, fmt.Sprint("scale to ", w.To))
		}
	}
	return strings.Join(all, ", ")
}

// A row is a policy, a workload, its HPA, and the exact requests.
func TestSizes(t *testing.T) {
	released := count(0, func(p *Policy) { p.Released = true })
	ceiling := count(4, func(p *Policy) { p.MaxReplicas = 6 })
	for _, c := range []struct {
		policy              *Policy
		workload, hpa, want string
	}{
		{count(0), "3 helm", "", "own 3, scale to 0"},
		{count(3), "3", "", "own 3"},
		{count(0), "0 own 3 wrote 0", "", ""},
		{count(0), "5 own 3 wrote 0 helm", "", "own 5, scale to 0"},
		{count(0), "5 own 3 wrote 0", "", "scale to 0"},
		{released, "7 helm", "", ""},
		{released, "5 own 3 wrote 0 helm", "", "no record"},
		// The size goes first, and the next reconcile sees to the record.
		{count(4), "0 own 3 wrote 0", "", "scale to 4"},
		{count(4), "4 own 3 wrote 0", "", "own 3"},
		{released, "0 own 3 wrote 0", "", "scale to 3"},
		{released, "3 own 3 wrote 0", "", "no record"},
		// A record of format 1 is rewritten, with no change of size.
		{count(0), "0 own 3 wrote 0 v1", "", "own 3"},
		{released, "0 own 3 wrote 0 v1", "", "scale to 3"},
		// A restore from backup owns the size, and is no deploy.
		{count(0), "0 own 3 wrote 0 velero", "", "own 3"},
		{count(0), "0 own 3 wrote 0 helm", "", "own 0"},
		{count(0, suspended), "5 own 3 wrote 0 helm", "", "own 5"},

		{count(2, selector), "5", "", "own 5, scale to 2"},
		{count(2, selector), "0", "", ""},
		{count(2, selector), "0 own 1 wrote 0", "", "scale to 1"},
		{count(2, selector), "1 own 5 wrote 2 helm", "", "no record"},

		{count(4), "3", "2-10", "bounds 4-10 and own 2-10"},
		{count(12), "3", "2-10", "bounds 12-12 and own 2-10"},
		{ceiling, "3", "2-10", "bounds 4-6 and own 2-10"},
		{count(4), "3", "4-20 own 2-10 wrote 4-10 helm", "own 2-20"},
		{count(0), "3", "2-10", "own 3, scale to 0"},
		{count(4), "0 own 3 wrote 0", "2-10", "bounds 4-10 and own 2-10, scale to 4"},
		{count(4), "7 own 3 wrote 4", "4-10 own 2-10 wrote 4-10", ""},
		{released, "7 own 3 wrote 4", "4-10 own 2-10 wrote 4-10", "bounds 2-10 and own 2-10, no record"},
		{released, "0 own 3 wrote 0", "2-10", "scale to 3"},
		{count(4), "", "4-10 own 2-10 wrote 4-10", ""},

		{count(1, selector), "3", "2-10", "bounds 1-1 and own 2-10"},
		{count(10, selector), "3", "1-1 own 2-10 wrote 1-1", "bounds 2-10 and own 2-10"},
		{count(0, selector), "0", "2-10", ""},
		{count(5, selector), "0", "2-10", "bounds 2-5 and own 2-10"},
		{count(5, selector), "0 own 3 wrote 0", "2-10", "bounds 2-5 and own 2-10, scale to 3"},
		{count(2, selector), "0 own 3 wrote 0", "2-10", "bounds 2-2 and own 2-10, scale to 2"},
	} {
		if got := requests(Decide(snapshot(c.workload, c.hpa, c.policy), midnight)); got != c.want {
			t.Errorf("%+v on %q with the HPA %q sends %q, want %q", c.policy.Decision, c.workload, c.hpa, got, c.want)
		}
	}
}

// The workload is asleep, with a record by the TDSet nights.
func TestHolders(t *testing.T) {
	for name, c := range map[string]struct {
		candidates []*Policy
		want       string
	}{
		"its TDSet is gone":                  {nil, "scale to 3"},
		"its TDSet is being deleted":         {[]*Policy{count(0, deleting, suspended)}, "scale to 3"},
		"its TDSet has another target":       {[]*Policy{count(0, elsewhere)}, "scale to 3"},
		"a suspended TDSet releases nothing": {[]*Policy{count(0, elsewhere, suspended)}, ""},
		"the older wins":                     {[]*Policy{count(5, younger), count(0)}, ""},
		"a target beats a selector":          {[]*Policy{count(5, younger), count(0, selector)}, "scale to 5"},
		"a hand-over wakes nothing":          {[]*Policy{count(0, younger), count(0, deleting)}, "own 3 by days"},
		"a suspended winner changes nothing": {[]*Policy{count(5, younger, suspended), count(0, selector)}, ""},
		"nor does it take a record over":     {[]*Policy{count(5, younger, suspended), count(0, deleting)}, "scale to 3"},
		"a hand-over needs no finalizer":     {[]*Policy{count(5, younger, func(p *Policy) { p.Unclaimed = true }), count(0, deleting)}, "own 3 by days"},
		"the finalizer comes first":          {[]*Policy{count(5, func(p *Policy) { p.Unclaimed = true })}, ""},
	} {
		if got := requests(Decide(snapshot("0 own 3 wrote 0", "", c.candidates...), midnight)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

// Each step is the workload as one reconcile sees it, and that reconcile's requests.
func TestMemory(t *testing.T) {
	for name, c := range map[string]struct {
		candidates []*Policy
		steps      [][2]string
	}{
		"kubectl replace drops the record":   {[]*Policy{count(0)}, [][2]string{{"0 own 3 wrote 0", ""}, {"0", "own 3"}}},
		"and may state a size":               {[]*Policy{count(0)}, [][2]string{{"0 own 3 wrote 0", ""}, {"6 helm", "own 6, scale to 0"}}},
		"kubectl scale just after a release": {nil, [][2]string{{"0 own 3 wrote 0", "scale to 3"}, {"3 own 3 wrote 0", "no record"}, {"5 own 3 wrote 0", "no record"}, {"0", ""}}},
	} {
		var memory Memory
		for i, step := range c.steps {
			s := snapshot(step[0], "", c.candidates...)
			s.Memory = memory
			plan := Decide(s, midnight)
			if memory = plan.Memory; requests(plan) != step[1] {
				t.Errorf("%s, step %d: got %q, want %q", name, i, requests(plan), step[1])
			}
		}
	}
}

func TestTheRecordIsWrittenAheadOfTheBoundary(t *testing.T) {
	day := count(0, func(p *Policy) { p.Released, p.Next = true, &schedule.Change{From: midnight} })
	plan := Decide(snapshot("3 helm", "", day), midnight.Add(-time.Hour))
	if len(plan.Writes) > 0 || !plan.WakeAt.Equal(midnight.Add(-recordAhead)) {
		t.Fatalf("an hour before: %q, and a wake-up at %v", requests(plan), plan.WakeAt)
	}
	plan = Decide(snapshot("3 helm", "", day), plan.WakeAt)
	if requests(plan) != "own 3" {
		t.Fatalf("two minutes before: %q", requests(plan))
	}

	scaledEarly := snapshot("0", "", day)
	scaledEarly.Memory, scaledEarly.Workload.marks = plan.Memory, new(Deployment.marksFor(plan.Writes[0].Record))
	if got := requests(Decide(scaledEarly, midnight.Add(-time.Minute))); got != "no record" {
		t.Errorf("after a kubectl scale to the coming size: %q", got)
	}

	before, prepared := midnight.Add(-time.Minute), Deployment.marksFor(plan.Writes[0].Record)
	for name, c := range map[string]struct {
		size   string
		policy *Policy
		now    time.Time
		want   string
		held   bool
	}{
		"nothing more until the boundary":              {"3", day, before, "", false},
		"then only the size":                           {"3", count(0), midnight, "scale to 0", true},
		"and nothing after it":                         {"0", count(0), midnight, "", true},
		"kubectl scale before it counts":               {"5", day, before, "own 5", false},
		"so does a deploy of the coming size":          {"0 helm", day, before, "no record", false},
		"and after it is undone":                       {"5", count(0), midnight, "scale to 0", true},
		"an earlier hold needs a new record":           {"3", count(1), before, "own 3, scale to 1", false},
		"a suspension takes the record away":           {"3", count(0, suspended), before, "no record", false},
		"a hold with the clock set back rewrites from": {"0", count(1), before, "own 3, scale to 1", true},
		"a clock that is set back loses no size":       {"0", day, before, "own 3, scale to 3", true},
	} {
		s := snapshot(c.size, "", c.policy)
		s.Workload.marks = &prepared
		if plan := Decide(s, c.now); requests(plan) != c.want || plan.Held != c.held || plan.Err != nil {
			t.Errorf("%s: got %q, held %t, error %v", name, requests(plan), plan.Held, plan.Err)
		}
	}
}

func TestHalfARecordOnAnHPAIsRemoved(t *testing.T) {
	s := snapshot("", "4-10 own 2-10 wrote 4-10")
	s.Autoscalers[0].marks.hasOwnSize = false
	if got := requests(Decide(s, midnight)); got != "no record" {
		t.Errorf("got %q", got)
	}
}

func TestAnOwnSizeAnnotationAloneScalesNothing(t *testing.T) {
	w := Object{Kind: Deployment, Size: Size{Min: 2}}.WithMetadata(&metav1.ObjectMeta{Annotations: map[string]string{ownSizeKey: "0"}})
	if got := requests(Decide(Snapshot{Ref: web, Workload: w}, midnight)); got != "" {
		t.Errorf("got %q", got)
	}
}

func TestRecords(t *testing.T) {
	const note = `{"by":"nights","kind":"Deployment","wrote":"0","label":"2"}`
	for name, c := range map[string]struct{ label, ownSize, note, want string }{
		"format 1":                           {"", "2", `{"by":"nights","kind":"Deployment","wrote":"0"}`, "2"},
		"format 2":                           {"2", "2", note, "2"},
		"the user edits the annotation":      {"2", "4", note, "4"},
		"rollout undo drops the annotations": {"20", "", "", "20"},
		"rollout undo brings old ones back":  {"20", "2", note, "20"},
		"and does so after the release":      {"", "2", note, "none"},
		"a label that is no size":            {"junk", "2", note, "2"},
		"a copy from another kind":           {"", "2", `{"by":"nights","kind":"Rollout","wrote":"0"}`, "none"},
		"a word":                             {"2", "three", note, status.InvalidOwnSize},
		"a negative number":                  {"2", "-1", note, status.InvalidOwnSize},
		"bounds":                             {"2", "2-10", note, status.InvalidOwnSize},
		"too large a number":                 {"2", "99999999999", note, status.InvalidOwnSize},
	} {
		meta := &metav1.ObjectMeta{Labels: map[string]string{ownSizeKey: c.label}}
		if c.note != "" {
			meta.Annotations = map[string]string{ownSizeKey: c.ownSize, heldKey: c.note}
		}
		record, err := Object{Kind: Deployment}.WithMetadata(meta).Record(midnight)
		got := "none"
		if stall, ok := errors.AsType[*status.Stall](err); ok {
			got = stall.Reason
		} else if record != nil {
			got = record.Own.String()
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestThePatchLeavesTheSizeWithoutAnOwner(t *testing.T) {
	o := Object{Kind: StatefulSet, Size: Size{Min: 3}}.WithMetadata(&metav1.ObjectMeta{ResourceVersion: "7", ManagedFields: []metav1.ManagedFieldsEntry{
		entry("helm", "", `{"f:spec":{"f:replicas":{},"f:template":{}}}`),
		entry("labeller", "", `{"f:metadata":{"f:labels":{}},"f:spec":{"f:replicas":{}}}`),
		entry("kube-controller-manager", "status", `{"f:status":{"f:replicas":{}}}`),
		entry("kubectl", "scale", `{"f:spec":{"f:replicas":{}}}`),
	}})
	patch, err := count(0).hold(withRecord{Object: o}, Size{}).withRequests(nil, midnight).JSONPatch()
	const want = `[{"op":"replace","path":"/metadata/resourceVersion","value":"7"},` +
		`{"op":"add","path":"/metadata/annotations","value":{"schedule.rs/own-size":"3"}},` +
		`{"op":"add","path":"/metadata/annotations/schedule.rs~1held","value":"{\"by\":\"nights\",\"kind\":\"StatefulSet\",\"wrote\":\"0\",\"applied\":\"0\"}"},` +
		`{"op":"remove","path":"/metadata/managedFields/3","value":null},` +
		`{"op":"remove","path":"/metadata/managedFields/1/fieldsV1/f:spec","value":null},` +
		`{"op":"remove","path":"/metadata/managedFields/0/fieldsV1/f:spec/f:replicas","value":null}]`
	if string(patch) != want || err != nil {
		t.Errorf("got %s, %v", patch, err)
	}
}

// An HPA that may scale to zero wakes its workload only from a zero that it set itself.
func TestAWorkloadThatItsHPAIdledIsNotLeftOff(t *testing.T) {
	for _, c := range []struct {
		policy         *Policy
		workload, want string
		idled          bool
	}{
		{count(0), "0", "own 1", true},
		{count(0), "0", "own 0", false},
		{count(0, selector), "0", "", true},
		// The HPA's status was written a moment after its zero.
		{count(0), "0 own 0 wrote 0", "own 1", true},
		{count(0, deleting), "0 own 0 wrote 0 v1", "own 1, scale to 1", false},
		{count(0, deleting), "0 own 0 wrote 0", "no record", false},
	} {
		s := snapshot(c.workload, "0-10", c.policy)
		s.Autoscalers[0].scaledToZero = c.idled
		if got := requests(Decide(s, midnight)); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestWhatWouldLoseDataIsNotLowered(t *testing.T) {
	for _, c := range []struct {
		policy              *Policy
		workload, hpa, want string
		stalled             bool
	}{
		{count(0), "3", "", "", true},
		{count(0, selector), "3", "", "", false},
		{count(1, selector), "3", "2-10", "", false},
		{count(4), "3", "", "own 3, scale to 4", true},
		{count(0, deleting), "4 own 3 wrote 4", "", "", true},
		{count(0, deleting), "1 own 3 wrote 1", "", "scale to 3", false},
		{count(0, deleting), "15", "15-15 own 2-10 wrote 15-15", "", true},
		{count(0, deleting), "10", "15-15 own 2-10 wrote 15-15", "bounds 2-10 and own 2-10", false},
		{count(12), "15", "15-15 own 2-10 wrote 15-15", "", true},
	} {
		s := snapshot(c.workload, c.hpa, c.policy)
		s.Workload.deletesClaims = true
		plan := Decide(s, midnight)
		if requests(plan) != c.want || status.Is(plan.Err, status.WouldLoseData) != c.stalled || (len(plan.Warnings) > 0) != (c.policy.Selector != nil) {
			t.Errorf("%+v: got %q, error %v, warnings %q", c, requests(plan), plan.Err, plan.Warnings)
		}
	}
}

func TestTheGuardDeletesNoClaims(t *testing.T) {
	for _, policy := range []*Policy{count(3), count(2), count(3, suspended), count(3, deleting)} {
		old, s := object(Deployment, "5 own 2 wrote 5"), snapshot("2 own 2 wrote 5 helm", "", policy)
		old.deletesClaims, s.Workload.deletesClaims = true, true
		patch, _ := Guard(s, old, s.Workload, midnight)
		if last := patch[len(patch)-1]; last.Path != "/spec/replicas" || last.Value != int32(5) {
			t.Errorf("under %+v the patch is %v", policy, patch)
		}
	}
}
