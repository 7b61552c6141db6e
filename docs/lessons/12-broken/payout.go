package broken

import (
	"context"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/docs/lessons/internal/loop"
)

// Payout takes each ConfigMap of a namespace for an invoice, and starts one Job that pays it.
func Payout(ctx context.Context, kube kubernetes.Interface, namespace string) error {
	factory := informers.NewSharedInformerFactoryWithOptions(kube, 0, informers.WithNamespace(namespace))
	invoices, jobs := factory.Core().V1().ConfigMaps(), factory.Batch().V1().Jobs()

	reconcile := func(ctx context.Context, key cache.ObjectName) (time.Duration, error) {
		invoice, err := invoices.Lister().ConfigMaps(namespace).Get(key.Name)
		if apierrors.IsNotFound(err) {
			return 0, nil
		}
		started, err := jobs.Lister().Jobs(namespace).List(labels.Set{"invoice": invoice.Name}.AsSelector())
		if err != nil || len(started) > 0 {
			return 0, err
		}
		_, err = kube.BatchV1().Jobs(namespace).Create(ctx, jobFor(invoice), metav1.CreateOptions{})
		return 0, err
	}
	return loop.Run(ctx, reconcile,
		loop.Watch{Informer: invoices.Informer(), Key: loop.Itself},
		loop.Watch{Informer: jobs.Informer(), Key: loop.Owner("ConfigMap")},
	)
}

func jobFor(invoice *corev1.ConfigMap) *batchv1.Job {
	return &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{
			GenerateName:    "pay-" + invoice.Name + "-",
			Labels:          map[string]string{"invoice": invoice.Name},
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(invoice, corev1.SchemeGroupVersion.WithKind("ConfigMap"))},
		},
		Spec: batchv1.JobSpec{Template: corev1.PodTemplateSpec{Spec: corev1.PodSpec{
			RestartPolicy: corev1.RestartPolicyNever,
			Containers:    []corev1.Container{{Name: "pay", Image: "bank:1", Args: []string{invoice.Data["amount"]}}},
		}}},
	}
}
