package owned

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Entry returns the first entry of a list that matches, after appending blank
// if none does. A Shape edits entries this way so that others' entries survive.
func Entry[T any](list *[]T, blank T, matches func(T) bool) *T {
	i := slices.IndexFunc(*list, matches)
	if i < 0 {
		i, *list = len(*list), append(*list, blank)
	}
	return &(*list)[i]
}

// ShapePods makes a Deployment run pods with these labels and a container of
// this name, which it returns.
func ShapePods(d *appsv1.Deployment, podLabels map[string]string, container string) *corev1.Container {
	if d.Spec.Selector == nil {
		d.Spec.Selector = &metav1.LabelSelector{MatchLabels: podLabels}
	}
	d.Spec.Template.Labels = labels.Merge(d.Spec.Template.Labels, podLabels)
	blank := corev1.Container{Name: container, ImagePullPolicy: corev1.PullIfNotPresent}
	return Entry(&d.Spec.Template.Spec.Containers, blank, func(c corev1.Container) bool { return c.Name == container })
}

// ShapePort gives a container a named TCP port.
func ShapePort(c *corev1.Container, name string, number int32) {
	port := Entry(&c.Ports, corev1.ContainerPort{}, func(p corev1.ContainerPort) bool { return p.Name == name })
	port.Name, port.ContainerPort, port.Protocol = name, number, corev1.ProtocolTCP
	// A strategic merge patch identifies a port by its number, so drop any other port with ours.
	c.Ports = slices.DeleteFunc(c.Ports, func(p corev1.ContainerPort) bool {
		return p.Name != name && p.ContainerPort == number && p.Protocol == corev1.ProtocolTCP
	})
}

// Service describes a Service that forwards a port to the named port of the
// pods with these labels. Going by name keeps it right during a rollout.
func Service(name string, podLabels map[string]string, portName string, number int32) Child[*corev1.Service] {
	return Child[*corev1.Service]{Name: name, Labels: podLabels, Shape: func(s *corev1.Service) {
		s.Spec.Selector = podLabels
		port := Entry(&s.Spec.Ports, corev1.ServicePort{}, func(p corev1.ServicePort) bool { return p.Name == portName || p.Name == "" })
		port.Name, port.Port, port.Protocol, port.TargetPort = portName, number, corev1.ProtocolTCP, intstr.FromString(portName)
		s.Spec.Ports = slices.DeleteFunc(s.Spec.Ports, func(p corev1.ServicePort) bool {
			return p.Name != portName && p.Port == number && p.Protocol == corev1.ProtocolTCP
		})
	}}
}
