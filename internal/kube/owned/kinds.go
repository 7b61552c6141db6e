package owned

import (
	"context"
	"errors"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/kube/fresh"
	"schedule.rs/tdset-controller/internal/kube/status"
)

// Kinds has a Kind for each kind of child.
type Kinds struct {
	Deployments *Kind[*appsv1.Deployment]
	Services    *Kind[*corev1.Service]
	ConfigMaps  *Kind[*corev1.ConfigMap]
	kube        kubernetes.Interface
}

// NewKinds returns Kinds that read from these informers and write through kube.
// getDeployment reads from deploymentInformer, which may cache Deployments in another form.
func NewKinds(kube kubernetes.Interface, serviceInformer, configMapInformer cache.SharedIndexInformer,
	deploymentInformer cache.SharedInformer, getDeployment func(cache.ObjectName) (*appsv1.Deployment, error)) (Kinds, error) {
	deployments, deploymentsErr := fresh.New(deploymentInformer, getDeployment)
	services, servicesErr := fresh.New(serviceInformer, func(name cache.ObjectName) (*corev1.Service, error) {
		return corelisters.NewServiceLister(serviceInformer.GetIndexer()).Services(name.Namespace).Get(name.Name)
	})
	configMaps, configMapsErr := fresh.New(configMapInformer, func(name cache.ObjectName) (*corev1.ConfigMap, error) {
		return corelisters.NewConfigMapLister(configMapInformer.GetIndexer()).ConfigMaps(name.Namespace).Get(name.Name)
	})
	return Kinds{
		kube: kube,
		Deployments: &Kind[*appsv1.Deployment]{
			name: "Deployment", empty: &appsv1.Deployment{}, cache: deployments,
			client: func(namespace string) client[*appsv1.Deployment] { return kube.AppsV1().Deployments(namespace) },
			// The earlier operator labelled only the pods. A selector cannot
			// change, so one that differs could not be patched either.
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

// Scale sets a Deployment's size through /scale, which costs the API server less
// than a patch does. On failure it returns d.
func (k Kinds) Scale(ctx context.Context, d *appsv1.Deployment, replicas int32) (*appsv1.Deployment, error) {
	// The answer is only a Scale. With the resourceVersion in the request, the
	// rest of the Deployment is known to be as cached.
	scale, err := k.kube.AppsV1().Deployments(d.Namespace).UpdateScale(ctx, d.Name, &autoscalingv1.Scale{
		ObjectMeta: metav1.ObjectMeta{Namespace: d.Namespace, Name: d.Name, ResourceVersion: d.ResourceVersion},
		Spec:       autoscalingv1.ScaleSpec{Replicas: replicas},
	}, metav1.UpdateOptions{})
	if err != nil {
		return d, status.Refusal("scale Deployment "+d.Name, err)
	}
	scaled := *d
	scaled.ResourceVersion, scaled.Generation, scaled.Spec.Replicas = scale.ResourceVersion, d.Generation+1, &scale.Spec.Replicas
	k.Deployments.cache.Wrote(cache.MetaObjectToName(d), &scaled, nil)
	return &scaled, nil
}
