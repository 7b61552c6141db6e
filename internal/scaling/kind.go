package scaling

import (
	"cmp"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Kind says how the objects of one kind are sized: a Row, and what the API server has said about the kind.
type Kind struct {
	schema.GroupKind
	Resource schema.GroupVersionResource
	// BuiltIn kinds are always watched, and are cached with their size.
	BuiltIn bool
	// HasScale says that the kind has that subresource, whether or not we write through it.
	HasScale bool
	// IsGuessed says that the kind's CRD could not be read, so only /scale knows an object's size for sure.
	IsGuessed bool

	row    Row
	driver driver
	// fields hold the size. They are all that we ever write, apart from the record.
	fields        [fieldCount]path
	templateField path
	// noteField names the field in the record of a kind that is not sized through /scale.
	noteField string
	// ignoresHPAs is for a kind of which an HPA scales something other than we do.
	ignoresHPAs bool
	// recordInLabel is for a kind whose annotations kubectl rollout undo replaces.
	recordInLabel bool
	// Some objects are sized in another way than their kind: see variantFor.
	older, scaled *Kind
}

// The built-in kinds. CustomKind makes any other.
var (
	Deployment = &Kind{
		GroupKind: schema.GroupKind{Group: appsv1.GroupName, Kind: "Deployment"}, Resource: appsv1.SchemeGroupVersion.WithResource("deployments"),
		BuiltIn: true, HasScale: true, driver: replicas{}, fields: [fieldCount]path{pathOf(replicasField)}, templateField: pathOf(templateField), recordInLabel: true,
	}
	StatefulSet = &Kind{
		GroupKind: schema.GroupKind{Group: appsv1.GroupName, Kind: "StatefulSet"}, Resource: appsv1.SchemeGroupVersion.WithResource("statefulsets"),
		BuiltIn: true, HasScale: true, driver: replicas{}, fields: [fieldCount]path{pathOf(replicasField)}, templateField: pathOf(templateField),
	}
	HPA = &Kind{
		GroupKind: schema.GroupKind{Group: autoscalingv2.GroupName, Kind: "HorizontalPodAutoscaler"}, Resource: autoscalingv2.SchemeGroupVersion.WithResource("horizontalpodautoscalers"),
		BuiltIn: true, driver: bounds{}, fields: [fieldCount]path{pathOf("spec.minReplicas"), pathOf("spec.maxReplicas")}, templateField: pathOf(templateField),
	}

	// BuiltIn has the HPA first, which is the order in which they are written.
	BuiltIn = []*Kind{HPA, Deployment, StatefulSet}
	// Selectable are the built-in workloads. DefaultKinds names them, for a selector that lists no kinds.
	Selectable   = []*Kind{Deployment, StatefulSet}
	DefaultKinds = []schema.GroupKind{Deployment.GroupKind, StatefulSet.GroupKind}
)

// These are where most kinds keep their size and their pod template.
const replicasField, templateField = "spec.replicas", "spec.template"

// Scale is what a kind's CRD says of its /scale subresource. It is empty if that could not be read.
type Scale struct {
	SizeField, PodsField string
	// HasReady says that the schema has status.readyReplicas. An object leaves that out while it is 0.
	HasReady bool
}

// ViaScale reports whether the row has no field of its own to write.
func (r Row) ViaScale() bool { return r.SizeField+r.Field+r.Annotation == "" }

// KnowsScale reports whether CustomKind needs nothing from the CRD.
func (r Row) KnowsScale() bool { return r.scaleField != "" }

// CustomKind describes a kind that is not built in. scale is nil if it has no such subresource, and row is empty if it is not in the table.
func CustomKind(name string, resource schema.GroupVersionResource, row Row, scale *Scale) *Kind {
	k := Kind{
		GroupKind: schema.GroupKind{Group: resource.Group, Kind: name}, Resource: resource, HasScale: scale != nil,
		row: row, templateField: pathOf(cmp.Or(row.templateField, templateField)),
	}
	var scaled *Kind
	if scale != nil {
		scaled = k.throughScale(*scale)
	}
	if row.ViaScale() {
		return scaled
	}
	k.scaled = scaled
	if row.older != nil {
		k.older = k.throughPatch(*row.older)
	}
	return k.throughPatch(row)
}

// throughScale and throughPatch each fill in a copy of k, so one kind can have several variants.
func (k Kind) throughScale(scale Scale) *Kind {
	sizeField := cmp.Or(k.row.scaleField, scale.SizeField)
	if !k.row.ViaScale() {
		// The row is about another field.
		k.row = Row{}
	}
	if scale.HasReady {
		k.row.ReadyField = cmp.Or(k.row.ReadyField, "status.readyReplicas")
	}
	k.row.PodsField = cmp.Or(k.row.PodsField, scale.PodsField, "status.replicas")
	k.driver, k.fields[minField], k.IsGuessed = replicas{}, pathOf(cmp.Or(sizeField, replicasField)), sizeField == ""
	return &k
}

func (k Kind) throughPatch(row Row) *Kind {
	k.fields = [fieldCount]path{pathOf(row.SizeField), pathOf(row.maxField), pathOf(row.Field)}
	if row.Annotation != "" {
		k.fields[switchField] = annotation(row.Annotation)
	}
	switch {
	case row.maxField != "":
		k.driver = pausable{}
	case row.SizeField != "":
		k.driver = number{}
	default:
		k.driver = onOff{asleep: string(row.Asleep)}
	}
	k.noteField = cmp.Or(row.Annotation, row.Field, row.SizeField)
	k.ignoresHPAs = k.scaled == nil || k.scaled.fields[minField].String() != row.SizeField
	return &k
}

// variantFor picks the way in which one object is sized.
func (k *Kind) variantFor(u *unstructured.Unstructured) *Kind {
	if m := k.readMarks(u); k.scaled != nil && m != nil && m.note.Kind != "" && m.note.Field == "" {
		// It was taken hold of before its kind had a row, so its record is of the field behind /scale.
		return k.scaled
	}
	if k.older != nil && fields(u.Object).at(k.older.fields[switchField]) != nil {
		return k.older
	}
	return k
}

// ViaScale reports whether sizes are written through /scale.
func (k *Kind) ViaScale() bool { return k.driver == replicas{} }

// IsSwitch reports whether the kind is only ever on or off.
func (k *Kind) IsSwitch() bool {
	_, isSwitch := k.driver.(onOff)
	return isSwitch
}

// IsCounted is false for a switch of which we do not know the number of pods. Its sizes are 1 and 0.
func (k *Kind) IsCounted() bool { return !k.IsSwitch() || k.row.awakeField != "" }

// Describe puts a size into words.
func (k *Kind) Describe(size Size) string {
	switch {
	case k.IsCounted():
		return size.String()
	case size.Min > 0:
		return "on"
	}
	return "off"
}

// SelectableKind returns nil for a kind that is not Selectable.
func SelectableKind(name schema.GroupKind) *Kind {
	for _, kind := range Selectable {
		if kind.GroupKind == name {
			return kind
		}
	}
	return nil
}
