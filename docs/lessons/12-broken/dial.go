package broken

import (
	"context"
	"fmt"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"k8s.io/klog/v2"

	"schedule.rs/tdset-controller/docs/lessons/internal/loop"
)

// Dial gives each Deployment the size that the ConfigMap of its name states. It runs in several replicas, of which one leads.
func Dial(ctx context.Context, kube kubernetes.Interface, namespace string) error {
	lock := &resourcelock.LeaseLock{
		LeaseMeta: metav1.ObjectMeta{Namespace: namespace, Name: "dial"}, Client: kube.CoordinationV1(),
		LockConfig: resourcelock.ResourceLockConfig{Identity: rand.String(8)},
	}
	// A replica that loses the Lease stands again.
	for ctx.Err() == nil {
		leaderelection.RunOrDie(ctx, leaderelection.LeaderElectionConfig{
			Lock: lock, LeaseDuration: 3 * time.Second, RenewDeadline: 2 * time.Second, RetryPeriod: 200 * time.Millisecond,
			Callbacks: leaderelection.LeaderCallbacks{
				OnStartedLeading: func(whileLeading context.Context) {
					if err := lead(whileLeading, kube, namespace); err != nil {
						klog.ErrorS(err, "Cannot lead")
					}
				},
				OnStoppedLeading: func() {},
			},
		})
	}
	return nil
}

func lead(ctx context.Context, kube kubernetes.Interface, namespace string) error {
	factory := informers.NewSharedInformerFactoryWithOptions(kube, 0, informers.WithNamespace(namespace))
	dials, deployments := factory.Core().V1().ConfigMaps(), factory.Apps().V1().Deployments()

	reconcile := func(ctx context.Context, key cache.ObjectName) (time.Duration, error) {
		dial, dialErr := dials.Lister().ConfigMaps(namespace).Get(key.Name)
		d, deploymentErr := deployments.Lister().Deployments(namespace).Get(key.Name)
		if apierrors.IsNotFound(dialErr) || apierrors.IsNotFound(deploymentErr) {
			// One of the two does not exist. Its creation will bring us back.
			return 0, nil
		}
		size, err := strconv.ParseInt(dial.Data["size"], 10, 32)
		if err != nil || *d.Spec.Replicas == int32(size) {
			return 0, err
		}
		patch := fmt.Appendf(nil, `{"spec":{"replicas":%d}}`, size)
		_, err = kube.AppsV1().Deployments(namespace).Patch(ctx, d.Name, types.MergePatchType, patch, metav1.PatchOptions{})
		return 0, err
	}
	return loop.Run(ctx, reconcile,
		loop.Watch{Informer: dials.Informer(), Key: loop.Itself},
		loop.Watch{Informer: deployments.Informer(), Key: loop.Itself},
	)
}
