// Package broken has four controllers, each with one mistake. README.md says how to find them.
package broken

import (
	"context"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/docs/lessons/internal/loop"
)

// Nap keeps a Deployment at zero while it has the label nap, and then gives it its size back.
// Meanwhile the size is kept in a ConfigMap of the same name.
func Nap(ctx context.Context, kube kubernetes.Interface, namespace string) error {
	deployments := informers.NewSharedInformerFactoryWithOptions(kube, 0, informers.WithNamespace(namespace)).Apps().V1().Deployments()
	reconcile := func(ctx context.Context, key cache.ObjectName) (time.Duration, error) {
		d, err := deployments.Lister().Deployments(namespace).Get(key.Name)
		if apierrors.IsNotFound(err) {
			return 0, nil
		}
		if d.Labels["nap"] != "" {
			return 0, sleep(ctx, kube, d)
		}
		return 0, wake(ctx, kube, d)
	}
	return loop.Run(ctx, reconcile, loop.Watch{Informer: deployments.Informer(), Key: loop.Itself})
}

func sleep(ctx context.Context, kube kubernetes.Interface, d *appsv1.Deployment) error {
	if *d.Spec.Replicas == 0 {
		return nil
	}
	note := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: d.Name}, Data: map[string]string{"size": strconv.Itoa(int(*d.Spec.Replicas))}}
	if err := resize(ctx, kube, d, 0); err != nil {
		return err
	}
	return save(ctx, kube, d.Namespace, note)
}

func wake(ctx context.Context, kube kubernetes.Interface, d *appsv1.Deployment) error {
	notes := kube.CoreV1().ConfigMaps(d.Namespace)
	note, err := notes.Get(ctx, d.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	} else if err != nil {
		return err
	}
	size, err := strconv.ParseInt(note.Data["size"], 10, 32)
	if err != nil {
		return err
	}
	if err := notes.Delete(ctx, d.Name, metav1.DeleteOptions{}); err != nil {
		return err
	}
	return resize(ctx, kube, d, int32(size))
}

func resize(ctx context.Context, kube kubernetes.Interface, d *appsv1.Deployment, size int32) error {
	d = d.DeepCopy()
	d.Spec.Replicas = &size
	_, err := kube.AppsV1().Deployments(d.Namespace).Update(ctx, d, metav1.UpdateOptions{})
	return err
}

// save creates a ConfigMap, or replaces the one that is there.
func save(ctx context.Context, kube kubernetes.Interface, namespace string, wanted *corev1.ConfigMap) error {
	client := kube.CoreV1().ConfigMaps(namespace)
	_, err := client.Create(ctx, wanted, metav1.CreateOptions{})
	if apierrors.IsAlreadyExists(err) {
		_, err = client.Update(ctx, wanted, metav1.UpdateOptions{})
	}
	return err
}
