package scaling

import (
	"encoding/json"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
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
	// refersTo finds the workload whose pods or template the object uses, and says whether it scales that.
	refersTo func(object fields) (_ *Ref, scales bool)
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
		scaleField: "spec.replicas", refersTo: workloadRefOf,
	},
	{
		Kind: "CronWorkflow.argoproj.io", Field: "spec.suspend", Asleep: []byte("true"),
		templateField: "spec.workflowSpec", jobsField: "status.active", startsJobs: true, isCron: true, atomicSpec: true,
	},
	{
		Kind: "ScaledObject.keda.sh", SizeField: "spec.minReplicaCount", maxField: "spec.maxReplicaCount", Annotation: kedaPrefix + "paused-replicas",
		refersTo: scaleTargetOf,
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
	{Kind: "postgresql.acid.zalan.do", SizeField: "spec.numberOfInstances", refersTo: statefulSetOf},
}

// ScaledObject is watched whether or not a TDSet lists it, since what it names is never ours to scale.
var ScaledObject = ParseKind("ScaledObject.keda.sh")

var rowOf = func() map[schema.GroupKind]*Row {
	byKind := map[schema.GroupKind]*Row{}
	for i, row := range rows {
		byKind[ParseKind(row.Kind)] = &rows[i]
	}
	return byKind
}()

// RefersToOthers reports whether objects of a kind may scale a workload of another.
func RefersToOthers(kind schema.GroupKind) bool {
	return rowOf[kind] != nil && rowOf[kind].refersTo != nil
}

func isCron(kind schema.GroupKind) bool {
	return rowOf[kind] != nil && rowOf[kind].isCron
}

// The operators of these take a smaller size for the removal of members, and of their data.
var noSafeSleep = []string{"Kafka.kafka.strimzi.io", "KafkaNodePool.kafka.strimzi.io", "Elasticsearch.elasticsearch.k8s.elastic.co"}

// HasNoSafeSleep reports whether a selector must leave a kind alone, although it may have /scale.
func HasNoSafeSleep(kind schema.GroupKind) bool { return slices.Contains(noSafeSleep, kind.String()) }

// sleepsViaScale is false for a kind whose /scale must not be taken to zero, by us or by KEDA for us.
func sleepsViaScale(kind schema.GroupKind) bool {
	row := rowOf[kind]
	return !HasNoSafeSleep(kind) && (row == nil || row.ViaScale() || row.scaleField == row.SizeField)
}
