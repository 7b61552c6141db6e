package main

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	appslisters "k8s.io/client-go/listers/apps/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/docs/lessons/internal/loop"
)

// networkLabel is on each child and each pod, with the network's name.
const networkLabel = "lessons.example/network"

type controller struct {
	kube    kubernetes.Interface
	dynamic dynamic.Interface

	networks     cache.GenericLister
	secrets      corelisters.SecretLister
	services     corelisters.ServiceLister
	statefulSets appslisters.StatefulSetLister
	pods         corelisters.PodLister
}

// step is one version of the controller's work on a network.
type step func(*controller, context.Context, *network) (requeueAfter time.Duration, _ error)

var steps = []step{(*controller).step1, (*controller).step2, (*controller).step3}

func runController(ctx context.Context, kube kubernetes.Interface, client dynamic.Interface, work step) error {
	// With the label, the caches hold only our own objects, and not every Secret of the cluster.
	factory := informers.NewSharedInformerFactoryWithOptions(kube, 0, informers.WithTweakListOptions(func(o *metav1.ListOptions) { o.LabelSelector = networkLabel }))
	core, statefulSets := factory.Core().V1(), factory.Apps().V1().StatefulSets()
	ours := dynamicinformer.NewFilteredDynamicInformer(client, networks, metav1.NamespaceAll, 0, cache.Indexers{}, nil)
	c := &controller{
		kube: kube, dynamic: client, networks: ours.Lister(),
		secrets: core.Secrets().Lister(), services: core.Services().Lister(), statefulSets: statefulSets.Lister(), pods: core.Pods().Lister(),
	}

	reconcile := func(ctx context.Context, key cache.ObjectName) (time.Duration, error) {
		cached, err := c.networks.ByNamespace(key.Namespace).Get(key.Name)
		if apierrors.IsNotFound(err) {
			// The garbage collector deletes the children, and all that we have told the daemons ends with them.
			return 0, nil
		}
		// The conversion makes a copy, which we may edit.
		var n network
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(cached.(*unstructured.Unstructured).Object, &n); err != nil {
			return 0, err
		}
		if n.DeletionTimestamp != nil {
			// In a foreground deletion the children go first. Do not make them again.
			return 0, nil
		}
		return work(c, ctx, &n)
	}

	// A pod's owner is the StatefulSet, so the label leads to the network, for the other children too.
	itsNetwork := func(child metav1.Object) cache.ObjectName {
		return cache.NewObjectName(child.GetNamespace(), child.GetLabels()[networkLabel])
	}
	return loop.Run(ctx, reconcile,
		loop.Watch{Informer: ours.Informer(), Key: loop.Itself},
		loop.Watch{Informer: core.Secrets().Informer(), Key: itsNetwork},
		loop.Watch{Informer: core.Services().Informer(), Key: itsNetwork},
		loop.Watch{Informer: statefulSets.Informer(), Key: itsNetwork},
		loop.Watch{Informer: core.Pods().Informer(), Key: itsNetwork},
	)
}
