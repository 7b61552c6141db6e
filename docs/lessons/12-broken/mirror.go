package broken

import (
	"context"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/docs/lessons/internal/loop"
)

// Mirror keeps a copy of each ConfigMap of a namespace in NAMESPACE-public, which has nothing else.
// An owner reference cannot cross namespaces, so it deletes the copies itself.
func Mirror(ctx context.Context, kube kubernetes.Interface, namespace string) error {
	public := namespace + "-public"
	originals := informers.NewSharedInformerFactoryWithOptions(kube, 0, informers.WithNamespace(namespace)).Core().V1().ConfigMaps()
	client := kube.CoreV1().ConfigMaps(public)

	reconcile := func(ctx context.Context, key cache.ObjectName) (time.Duration, error) {
		original, originalErr := originals.Lister().ConfigMaps(namespace).Get(key.Name)
		mirrored, err := client.Get(ctx, key.Name, metav1.GetOptions{})
		if err != nil && !apierrors.IsNotFound(err) {
			return 0, err
		}
		switch hasOriginal, hasCopy := originalErr == nil, err == nil; {
		case hasOriginal && !hasCopy:
			_, err = client.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: key.Name}, Data: original.Data}, metav1.CreateOptions{})
		case hasOriginal && !maps.Equal(mirrored.Data, original.Data):
			mirrored.Data = original.Data
			_, err = client.Update(ctx, mirrored, metav1.UpdateOptions{})
		case !hasOriginal && hasCopy:
			err = client.Delete(ctx, key.Name, metav1.DeleteOptions{})
		default:
			return 0, nil
		}
		return 0, err
	}
	return loop.Run(ctx, reconcile, loop.Watch{Informer: originals.Informer(), Key: loop.Itself})
}
