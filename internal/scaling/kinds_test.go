package scaling

import (
	"fmt"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"schedule.rs/tdset-controller/internal/kube/status"
	"schedule.rs/tdset-controller/pkg/schedule"
)

func relative(d schedule.Decision, edits ...func(*Policy)) *Policy {
	p := count(0, edits...)
	p.Decision, p.Released = d, true
	return p
}

func TestRelativeCounts(t *testing.T) {
	half, double, atLeast5 := schedule.Decision{Percent: 50}, schedule.Decision{Percent: 200}, schedule.Decision{MinReplicas: 5}
	for _, c := range []struct {
		policy              *Policy
		workload, hpa, want string
	}{
		{relative(half, selector), "3", "", "own 3, scale to 2"},
		{relative(half, selector), "1", "", ""},
		{relative(half, selector), "0 own 20 wrote 0", "", "scale to 10"},
		{relative(half), "6 own 20 wrote 10 helm", "", "own 6, scale to 3"},
		{relative(double, selector), "3", "", "own 3, scale to 6"},
		{relative(double), "0", "", ""},
		{relative(atLeast5), "0", "", ""},
		{relative(atLeast5, selector), "2", "", "own 2, scale to 5"},
		{relative(atLeast5, selector), "0 own 8 wrote 0", "", "scale to 8"},

		{relative(half), "4", "3-9", "bounds 2-5 and own 3-9"},
		{relative(half), "0 own 8 wrote 0", "3-9", "bounds 2-5 and own 3-9, scale to 4"},
		{relative(atLeast5, selector), "2", "2-4", "bounds 5-5 and own 2-4"},
		{relative(atLeast5, selector), "7", "6-9", ""},
		{relative(schedule.Decision{MinReplicas: 5, MaxReplicas: 20}), "2", "2-9", "bounds 5-20 and own 2-9"},

		// A lead makes a count overlap with the own size, or with a share of it.
		{relative(schedule.Decision{AtLeast: 4}), "2", "", "own 2, scale to 4"},
		{relative(schedule.Decision{AtLeast: 4}), "4 own 6 wrote 4", "", "scale to 6"},
		{relative(schedule.Decision{AtLeast: 4, Percent: 50}, selector), "2", "", ""},
		{relative(schedule.Decision{AtLeast: 4, Percent: 50}, selector), "6", "", "own 6, scale to 4"},
		{relative(schedule.Decision{AtLeast: 4, MaxReplicas: 6}), "4", "2-10", "bounds 4-10 and own 2-10"},
	} {
		if got := requests(Decide(snapshot(c.workload, c.hpa, c.policy), midnight)); got != c.want {
			t.Errorf("%+v on %q with the HPA %q sends %q, want %q", c.policy.Decision, c.workload, c.hpa, got, c.want)
		}
	}
}

// custom reads an object of one of the table's kinds.
func custom(t *testing.T, kind, annotations, spec string) *Object {
	name := ParseKind(kind)
	text, err := yaml.YAMLToJSON(fmt.Appendf(nil, "{kind: %s, metadata: {namespace: ns, name: web, annotations: {%s}}, spec: {%s}}", name.Kind, annotations, spec))
	var u unstructured.Unstructured
	if err != nil || u.UnmarshalJSON(text) != nil {
		t.Fatal(spec, err)
	}
	return FromCustom(CustomKind(name.Kind, schema.GroupVersionResource{Group: name.Group}, *rowOf[name], nil), &u)
}

// These are the stored forms, which every later version must read. Each is released.
func TestRecordsOfTheTablesKinds(t *testing.T) {
	const keda, paused = "ScaledObject.keda.sh", "autoscaling.keda.sh/paused-replicas"
	for _, c := range []struct{ kind, field, own, wrote, annotations, spec, want string }{
		{"CronJob", "spec.suspend", "false", "true", ``, `suspend: true`, `add /spec/suspend false`},
		{"CronWorkflow.argoproj.io", "spec.suspend", "absent", "true", ``, `suspend: true`, `remove /spec/suspend`},
		{"Prometheus.monitoring.coreos.com", "spec.replicas", "absent", "1", ``, `replicas: 1`, `remove /spec/replicas`},
		{"VirtualMachine.kubevirt.io", "spec.runStrategy", "Always", "Halted", ``, `runStrategy: Halted`, `add /spec/runStrategy "Always"`},
		{"Cluster.postgresql.cnpg.io", "cnpg.io/hibernation", `"absent"`, "on", `cnpg.io/hibernation: "on"`, ``, `add /metadata/annotations/cnpg.io~1hibernation "absent"`},
		{keda, paused, "absent-8", "2-2", ``, `minReplicaCount: 2, maxReplicaCount: 2`, `remove /spec/minReplicaCount; add /spec/maxReplicaCount 8`},
		{keda, paused, "1-absent paused at 2", "1-absent paused at 0", paused + `: "0"`, `minReplicaCount: 1`, `add /metadata/annotations/autoscaling.keda.sh~1paused-replicas "2"`},

		// A deploy has gone over from running to runStrategy.
		{"VirtualMachine.kubevirt.io", "spec.running", "true", "false", ``, `runStrategy: Always`, ``},
		// A record is only ever a value of the row's own field and type.
		{"CronJob", "spec.schedule", "false", "true", ``, `suspend: true`, status.InvalidOwnSize},
		{"CronJob", "spec.suspend", `{"a":1}`, "true", ``, `suspend: true`, status.InvalidOwnSize},
		{"CronJob", "spec.suspend", "1", "true", ``, `suspend: true`, status.InvalidOwnSize},
		{keda, paused, "5-2", "2-2", ``, ``, status.InvalidOwnSize},
	} {
		record := fmt.Sprintf(`%s: %q, %s: '{"by":"nights","kind":%q,"field":%q,"wrote":%q,"applied":"0"}', %s`, ownSizeKey, c.own, heldKey, ParseKind(c.kind).Kind, c.field, c.wrote, c.annotations)
		o := custom(t, c.kind, record, c.spec)
		plan := Decide(Snapshot{Ref: o.Ref()}.With(o), midnight)
		var got []string
		if status.Is(plan.Err, status.InvalidOwnSize) {
			got = append(got, status.InvalidOwnSize)
		}
		for _, w := range plan.Writes {
			for _, op := range w.sizeOperations() {
				got = append(got, strings.TrimSuffix(fmt.Sprintf("%s %s %s", op.Op, op.Path, fields{"v": op.Value}.json(path{"v"})), " "))
			}
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%s with an own size of %s: got %q, want %q", c.kind, c.own, got, c.want)
		}
	}
}

func TestAScaledObjectStaysValid(t *testing.T) {
	o := custom(t, "ScaledObject.keda.sh", ``, `idleReplicaCount: 2, minReplicaCount: 5, maxReplicaCount: 9`)
	p := count(1, selector, func(p *Policy) { p.ClaimedKinds = p.Kinds })
	if got := requests(Decide(Snapshot{Ref: o.Ref(), Candidates: []*Policy{p}}.With(o), midnight)); got != "bounds 3-3 and own 5-9" {
		t.Errorf("got %q", got)
	}
}

func TestARowIsChecked(t *testing.T) {
	for row, want := range map[string]string{
		`{kind: Widget.example.com}`:                                               "",
		`{kind: Job, field: spec.suspend, asleep: true}`:                           "",
		`{sizeField: spec.size}`:                                                   "write a kind and its group",
		`{kind: CronJob.batch, sizeField: spec.size}`:                              "has a row already",
		`{kind: Deployment}`:                                                       "has a row already",
		`{kind: W.example.com, sizeField: spec.size, field: spec.a, asleep: true}`: "only one of",
		`{kind: W.example.com, field: metadata.name, asleep: x}`:                   "no field of the spec",
		`{kind: W.example.com, field: spec.paused}`:                                "give asleep",
		`{kind: W.example.com, field: spec.paused, asleep: [1]}`:                   "give asleep",
		`{kind: W.example.com, sizeField: spec.size, asleep: 0}`:                   "asleep goes with",
		`{kind: W.example.com, annotation: example.com/off, asleep: on}`:           "in quotes",
		`{kind: W.example.com, annotation: schedule.rs/held, asleep: x}`:           "no annotation",
		`{kind: W.example.com, sizeField: spec.size, readyField: "status[0]"}`:     "is no field",
	} {
		var parsed Row
		if err := yaml.UnmarshalStrict([]byte(row), &parsed); err != nil {
			t.Fatal(err)
		}
		if _, err := NewTable([]Row{parsed}, nil); (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", row, err, want)
		}
	}
}

func TestTheGracePeriod(t *testing.T) {
	const old, changed = 1, 2
	ago := func(minutes time.Duration) int64 { return midnight.Add(-minutes * time.Minute).Unix() }
	for name, c := range map[string]struct {
		policy           *Policy
		workload, hpa    string
		created, written int64
		recorded, seen   TemplateChange
		want             string
	}{
		"an old workload":                   {policy: count(0), workload: "3", want: "own 3, scale to 0"},
		"a new one":                         {policy: count(0), workload: "3", created: ago(14)},
		"a new one, under a higher count":   {policy: count(5), workload: "3", created: ago(14), want: "own 3, scale to 5"},
		"a new one with an HPA":             {policy: count(1, selector), workload: "3", hpa: "2-10", created: ago(14)},
		"its period has ended":              {policy: count(0), workload: "3", created: ago(16), want: "own 3, scale to 0"},
		"a deploy shortly before a restart": {policy: count(0), workload: "3", written: ago(5)},
		"a deploy that we see":              {policy: count(0), workload: "0 own 3 wrote 0", seen: TemplateChange{old, ago(600)}, want: "scale to 3"},
		"one of only a size":                {policy: count(0), workload: "3", written: ago(0), seen: TemplateChange{changed, ago(600)}, want: "own 3, scale to 0"},
		"the same, and then a restart":      {policy: count(0), workload: "0 own 3 wrote 0", written: ago(0), recorded: TemplateChange{changed, ago(600)}},
		"a deploy while no controller ran":  {policy: count(0), workload: "0 own 3 wrote 0", written: ago(5), recorded: TemplateChange{old, ago(600)}, want: "scale to 3"},
		"one that was long ago":             {policy: count(0), workload: "0 own 3 wrote 0", written: ago(50), recorded: TemplateChange{old, ago(600)}, want: "own 3"},
	} {
		c.policy.GracePeriod = 15 * time.Minute
		s := snapshot(c.workload, c.hpa, c.policy)
		w := s.Workload
		w.CreationTimestamp, w.templateAt, w.template = metav1.Unix(c.created, 0), c.written, changed
		if s.Memory = (Memory{{uid: w.UID, template: c.seen}}); w.marks != nil {
			w.marks.note.Template = c.recorded
		}
		plan := Decide(s, midnight)
		if got := requests(plan); got != c.want || !plan.WakeAt.Equal(plan.GraceEnds) {
			t.Errorf("%s: got %q, want %q, with a wake-up at %v and an end at %v", name, got, c.want, plan.WakeAt, plan.GraceEnds)
		}
	}
}
