// Package container turns a TDSet's spec.container into the pods of its Deployment.
package container

import (
	"encoding/json"
	"maps"
	"math"
	"regexp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"schedule.rs/tdset-controller/internal/kube/owned"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// PortName is the name of the container's port.
const PortName = "tdset"

// PodLabels are those of the earlier operator. They are its Deployments'
// selectors, which cannot change, and any other label would restart the pods.
func PodLabels(tdset string) map[string]string {
	return map[string]string{
		"app.kubernetes.io/name":       "TDSet",
		"app.kubernetes.io/instance":   owned.LabelValue(tdset),
		"app.kubernetes.io/version":    "v1",
		"app.kubernetes.io/part-of":    "tdset-operator",
		"app.kubernetes.io/created-by": "controller-manager",
	}
}

// fieldsAnnotation lists, on the Deployment, the optional fields that came from
// the spec. It tells a variable that was taken out of the spec, which must go,
// from one that someone else added, which must stay.
const fieldsAnnotation = "schedule.rs/container-fields"

type containerFields struct {
	Args     bool                  `json:"args,omitempty"`
	Env      []string              `json:"env,omitempty"`
	Requests []corev1.ResourceName `json:"requests,omitempty"`
	Limits   []corev1.ResourceName `json:"limits,omitempty"`
}

// Container is spec.container in the form in which the API server stores it.
// Any other form would differ from the stored one for ever.
type Container struct {
	// Labels are the PodLabels.
	Labels map[string]string

	name             string
	image            string
	port             int32
	args             []string
	env              []corev1.EnvVar
	requests, limits corev1.ResourceList
}

// The schema refuses what is past these, and ParseQuantity would compute 1e-999999999 for hours.
const longestQuantity = 32

var hugeExponent = regexp.MustCompile(`[eE][+-]?[0-9]{3}`)

// Parse reads spec.container, which must be present.
func Parse(tds *schedulev1.TDSet) (Container, field.ErrorList) {
	spec, path := tds.Spec.Container, field.NewPath("spec", "container")
	var errs field.ErrorList
	if spec.Image == "" {
		errs = append(errs, field.Required(path.Child("image"), "write an image such as nginx:1.29"))
	}
	if spec.Port < 1 || spec.Port > math.MaxUint16 {
		errs = append(errs, field.Invalid(path.Child("port"), spec.Port, "write 1 to 65535"))
	}
	quantity := func(path *field.Path, text schedulev1.Quantity) resource.Quantity {
		if len(text) <= longestQuantity && !hugeExponent.MatchString(string(text)) {
			if amount, err := resource.ParseQuantity(string(text)); err == nil && amount.Sign() >= 0 {
				return amount
			}
		}
		errs = append(errs, field.Invalid(path, text, `write an amount such as 2, 500m, "0.5" or 64Mi`))
		return resource.Quantity{}
	}
	resources := func(path *field.Path, amounts map[corev1.ResourceName]schedulev1.Quantity) corev1.ResourceList {
		list := corev1.ResourceList{}
		for _, name := range slices.Sorted(maps.Keys(amounts)) {
			amount := quantity(path.Key(string(name)), amounts[name])
			amount.RoundUp(resource.Milli)
			list[name] = amount
		}
		return list
	}

	c := Container{
		Labels: PodLabels(tds.Name), name: owned.ContainerName(tds.Name), image: spec.Image, port: int32(spec.Port), args: spec.Args,
		requests: resources(path.Child("resources", "requests"), spec.Resources.Requests),
		limits:   resources(path.Child("resources", "limits"), spec.Resources.Limits),
	}
	for i, given := range spec.Env {
		variable := corev1.EnvVar{Name: given.Name, Value: given.Value}
		if from := given.ValueFrom.DeepCopy(); from != nil {
			variable.ValueFrom = &corev1.EnvVarSource{ConfigMapKeyRef: from.ConfigMapKeyRef, SecretKeyRef: from.SecretKeyRef, FieldRef: from.FieldRef}
			if from.FieldRef != nil && from.FieldRef.APIVersion == "" {
				from.FieldRef.APIVersion = "v1"
			}
			if ref := from.ResourceFieldRef; ref != nil {
				variable.ValueFrom.ResourceFieldRef = &corev1.ResourceFieldSelector{ContainerName: ref.ContainerName, Resource: ref.Resource}
				if ref.Divisor != "" {
					variable.ValueFrom.ResourceFieldRef.Divisor = quantity(path.Child("env").Index(i).Child("valueFrom", "resourceFieldRef", "divisor"), ref.Divisor)
				}
			}
		}
		c.env = append(c.env, variable)
	}
	for _, name := range slices.Sorted(maps.Keys(c.limits)) {
		if request := c.requests[name]; request.Cmp(c.limits[name]) > 0 {
			errs = append(errs, field.Invalid(path.Child("resources", "requests").Key(string(name)), request.String(), "write no more than the limit"))
		}
	}
	return c, errs
}

// Shape gives a Deployment this container, and leaves what others added.
func (c Container) Shape(d *appsv1.Deployment) {
	var before containerFields
	// If the note is missing or spoilt, no field counts as ours and none is removed.
	_ = json.Unmarshal([]byte(d.Annotations[fieldsAnnotation]), &before)
	now := containerFields{Args: len(c.args) > 0, Requests: slices.Sorted(maps.Keys(c.requests)), Limits: slices.Sorted(maps.Keys(c.limits))}
	for _, variable := range c.env {
		now.Env = append(now.Env, variable.Name)
	}

	live := owned.ShapePods(d, c.Labels, c.name)
	live.Image = c.image
	owned.ShapePort(live, PortName, c.port)
	if before.Args || now.Args {
		live.Args = c.args
	}
	live.Env = mergeEnv(live.Env, c.env, slices.Concat(before.Env, now.Env))
	live.Resources.Requests = mergeResources(live.Resources.Requests, c.requests, before.Requests)
	live.Resources.Limits = mergeResources(live.Resources.Limits, c.limits, before.Limits)

	if note, _ := json.Marshal(now); string(note) == "{}" {
		delete(d.Annotations, fieldsAnnotation)
	} else {
		metav1.SetMetaDataAnnotation(&d.ObjectMeta, fieldsAnnotation, string(note))
	}
}

// mergeEnv puts the wanted variables, in order, into the places of those that
// are ours. Order matters, since a value can refer to an earlier variable.
func mergeEnv(live, wanted []corev1.EnvVar, ours []string) []corev1.EnvVar {
	var merged []corev1.EnvVar
	for _, variable := range live {
		if !slices.Contains(ours, variable.Name) {
			merged = append(merged, variable)
		} else if len(wanted) > 0 {
			merged, wanted = append(merged, wanted[0]), wanted[1:]
		}
	}
	return append(merged, wanted...)
}

func mergeResources(live, wanted corev1.ResourceList, ours []corev1.ResourceName) corev1.ResourceList {
	merged := corev1.ResourceList{}
	for name, amount := range live {
		if !slices.Contains(ours, name) {
			merged[name] = amount
		}
	}
	maps.Copy(merged, wanted)
	return merged
}
