package owned

import (
	"errors"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/fresh"
	"schedule.rs/tdset-controller/internal/informers"
	"schedule.rs/tdset-controller/internal/workload"
)

// Kinds has a Kind for each kind of child.
type Kinds struct {
	Deployments *Kind[*appsv1.Deployment]
	Services    *Kind[*corev1.Service]
	ConfigMaps  *Kind[*corev1.ConfigMap]
}

// NewKinds returns Kinds that read from shared and write through kube.
func NewKinds(kube kubernetes.Interface, shared *informers.Set) (Kinds, error) {
	deployments, deploymentsErr := fresh.New(shared.Deployments, func(name cache.ObjectName) (*appsv1.Deployment, error) {
		if trimmed, err := workload.Lister(shared.Deployments)(name); err == nil && trimmed.Whole != nil {
			return trimmed.Whole, nil
		}
		return nil, apierrors.NewNotFound(appsv1.Resource("deployments"), name.Name)
	})
	services, servicesErr := fresh.New(shared.Services.TypedInformer(), func(name cache.ObjectName) (*corev1.Service, error) {
		return shared.Services.Lister().Services(name.Namespace).Get(name.Name)
	})
	configMaps, configMapsErr := fresh.New(shared.ConfigMaps.TypedInformer(), func(name cache.ObjectName) (*corev1.ConfigMap, error) {
		return shared.ConfigMaps.Lister().ConfigMaps(name.Namespace).Get(name.Name)
	})
	return Kinds{
		Deployments: &Kind[*appsv1.Deployment]{
			name: "Deployment", empty: &appsv1.Deployment{}, cache: deployments,
			client: func(namespace string) client[*appsv1.Deployment] { return kube.AppsV1().Deployments(namespace) },
			// The earlier operator labelled only the pods. A selector cannot
			// change, so one that differs could not be mended either.
			marks: func(d *appsv1.Deployment) map[string]string { return d.Spec.Selector.MatchLabels },
		},
		Services: &Kind[*corev1.Service]{
			name: "Service", empty: &corev1.Service{}, cache: services,
			client: func(namespace string) client[*corev1.Service] { return kube.CoreV1().Services(namespace) },
			marks:  (*corev1.Service).GetLabels,
		},
		ConfigMaps: &Kind[*corev1.ConfigMap]{
			name: "ConfigMap", empty: &corev1.ConfigMap{}, cache: configMaps,
			client: func(namespace string) client[*corev1.ConfigMap] { return kube.CoreV1().ConfigMaps(namespace) },
			marks:  (*corev1.ConfigMap).GetLabels,
		},
	}, errors.Join(deploymentsErr, servicesErr, configMapsErr)
}
