package scaling

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
)

// Row says how one kind sleeps. With no SizeField, Field or Annotation, that is through /scale.
// Fields are written as in spec.replicas. The tags are the keys of the configuration file's kinds, which users keep.
type Row struct {
	// Kind is written as in a TDSet's spec.kinds.
	Kind string `json:"kind"`
	// SizeField holds a number of pods.
	SizeField string `json:"sizeField"`
	// Field or Annotation has the value Asleep at a count of 0, and its own at any other.
	Field      string          `json:"field"`
	Annotation string          `json:"annotation"`
	Asleep     json.RawMessage `json:"asleep"`
	// ReadyField counts the ready pods, or is true when the object is ready. PodsField counts all pods.
	ReadyField string `json:"readyField"`
	PodsField  string `json:"podsField"`

	// The rest is for the traps of our own rows.

	// maxField makes SizeField a minimum.
	maxField string
	// scaleField is what /scale writes. It is known here so that nobody has to read a large CRD.
	scaleField string
	// older is used in place of this row by an object that has its Field.
	older *Row
	// templateField is spec.template if empty. resourcesField has one pod's resources, where there is no pod template.
	templateField, resourcesField string
	// awakeField counts the pods of a switch that is on, and each unit of a size has shardsField pods.
	awakeField, shardsField string
	// asleepCondition is True once the pods are gone, and absent while the object is awake.
	asleepCondition string
	// jobsField lists what a kind with no pods of its own has started, and still runs.
	jobsField string
	// startsJobs says that the kind has no pods of its own, and isCron that it wakes after all others.
	startsJobs, isCron bool
	// atomicSpec says that some of the kind's CRDs let a manager own only all of the spec, or none of it.
	atomicSpec bool
	// names finds the workload whose pods or template the object uses, and says whether it scales that.
	names func(object fields) (_ *Ref, scales bool)
	// noReturn has the settings under which the object would not come back as it was.
	noReturn []setting
}

// setting is a problem if its field has any value but those allowed.
type setting struct {
	field   path
	allowed []string
	problem string
}

const kedaPrefix = "autoscaling.keda.sh/"

// KEDA reads any other value of its annotations as true.
var kedaFalse = []string{"false", "False", "FALSE", "f", "F", "0"}

// rows are the kinds that "*" adds to Deployment and StatefulSet. docs/kinds.md gives the reasons.
var rows = []Row{
	{
		Kind: "CronJob", Field: "spec.suspend", Asleep: []byte("true"),
		templateField: "spec.jobTemplate.spec.template", jobsField: "status.active", startsJobs: true, isCron: true,
	},
	{
		Kind: "Rollout.argoproj.io", ReadyField: "status.readyReplicas", PodsField: "status.replicas",
		scaleField: "spec.replicas", names: workloadRefOf,
	},
	{
		Kind: "CronWorkflow.argoproj.io", Field: "spec.suspend", Asleep: []byte("true"),
		templateField: "spec.workflowSpec", jobsField: "status.active", startsJobs: true, isCron: true, atomicSpec: true,
	},
	{
		Kind: "ScaledObject.keda.sh", SizeField: "spec.minReplicaCount", maxField: "spec.maxReplicaCount", Annotation: kedaPrefix + "paused-replicas",
		names: scaleTargetOf,
		noReturn: []setting{
			{annotation(kedaPrefix + "paused"), kedaFalse, "its owner has paused it, so KEDA would not bring its pods back"},
			{annotation(kedaPrefix + "paused-scale-out"), kedaFalse, "it has paused-scale-out, so KEDA would not bring its pods back"},
		},
	},
	{
		Kind: "ScaledJob.keda.sh", Annotation: kedaPrefix + "paused", Asleep: []byte(`"true"`),
		templateField: "spec.jobTargetRef.template", startsJobs: true,
	},
	{
		Kind: "Cluster.postgresql.cnpg.io", Annotation: "cnpg.io/hibernation", Asleep: []byte(`"on"`), ReadyField: "status.readyInstances", PodsField: "status.instances",
		scaleField: "spec.instances", resourcesField: "spec.resources", awakeField: "spec.instances", asleepCondition: "cnpg.io/hibernation",
	},
	{
		Kind: "VirtualMachine.kubevirt.io", Field: "spec.runStrategy", Asleep: []byte(`"Halted"`), ReadyField: "status.ready", PodsField: "status.created",
		older:          &Row{Field: "spec.running", Asleep: []byte("false")},
		resourcesField: "spec.template.spec.domain.resources",
		noReturn: []setting{
			{pathOf("spec.runStrategy"), []string{"Always", "RerunOnFailure", "Halted"}, "its runStrategy would not bring it back as it was"},
		},
	},
	{
		Kind: "Prometheus.monitoring.coreos.com", SizeField: "spec.replicas", ReadyField: "status.availableReplicas", PodsField: "status.replicas",
		scaleField: "spec.shards", shardsField: "spec.shards", resourcesField: "spec.resources",
	},
	{
		Kind: "Alertmanager.monitoring.coreos.com", SizeField: "spec.replicas", ReadyField: "status.availableReplicas", PodsField: "status.replicas",
		scaleField: "spec.replicas", resourcesField: "spec.resources",
	},
	{Kind: "postgresql.acid.zalan.do", SizeField: "spec.numberOfInstances", names: statefulSetOf},
}

// ScaledObject is watched whether or not a TDSet lists it, since what it names is never ours to scale.
var ScaledObject = ParseKind("ScaledObject.keda.sh")

// ParseKind reads an entry of spec.kinds. A kind with no group is one of Kubernetes itself.
func ParseKind(text string) schema.GroupKind {
	kind := schema.ParseGroupKind(text)
	if kind.Group == "" {
		kind.Group = groupOf[kind.Kind]
	}
	return kind
}

var groupOf = map[string]string{
	"Deployment": "apps", "StatefulSet": "apps", "ReplicaSet": "apps", "DaemonSet": "apps",
	"CronJob": "batch", "Job": "batch", "HorizontalPodAutoscaler": "autoscaling",
}

// SpellKind is the reverse of ParseKind.
func SpellKind(kind schema.GroupKind) string {
	if groupOf[kind.Kind] == kind.Group {
		return kind.Kind
	}
	return kind.String()
}

// Table is our own rows, as one installation has changed them. The zero value changes nothing.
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

var rowOf = func() map[schema.GroupKind]*Row {
	byKind := map[schema.GroupKind]*Row{}
	for i, row := range rows {
		byKind[ParseKind(row.Kind)] = &rows[i]
	}
	return byKind
}()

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

// NamesOthers reports whether objects of a kind may scale a workload of another.
func NamesOthers(kind schema.GroupKind) bool {
	return rowOf[kind] != nil && rowOf[kind].names != nil
}

func isCron(kind schema.GroupKind) bool {
	return rowOf[kind] != nil && rowOf[kind].isCron
}
