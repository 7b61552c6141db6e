// Package informers sets up the shared informers: one watch and one cache for
// each kind, however many controllers read it.
package informers

import (
	"context"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	kubeinformers "k8s.io/client-go/informers"
	appsinformers "k8s.io/client-go/informers/apps/v1"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/kubernetes"

	"schedule.rs/tdset-controller/pkg/generated/clientset/versioned"
	"schedule.rs/tdset-controller/pkg/generated/informers/externalversions"
	bookinformers "schedule.rs/tdset-controller/pkg/generated/informers/externalversions/book/v1"
	scheduleinformers "schedule.rs/tdset-controller/pkg/generated/informers/externalversions/schedule/v1"
)

// Managed labels every child, so that a cache can leave out all other objects.
var Managed = labels.Set{"app.kubernetes.io/managed-by": "tdset-controller"}

// Set holds the informers for one namespace, or for all.
type Set struct {
	TDSets      scheduleinformers.TypedTDSetInformer
	Calendars   scheduleinformers.TypedCalendarInformer
	Books       bookinformers.TypedBookInformer
	Deployments appsinformers.TypedDeploymentInformer
	// These two hold only what is Managed.
	Services   coreinformers.TypedServiceInformer
	ConfigMaps coreinformers.TypedConfigMapInformer

	custom       externalversions.SharedInformerFactory
	all, managed kubeinformers.SharedInformerFactory
}

// New returns informers that have not started. A factory runs only those whose
// TypedInformer or Lister was asked for before Start.
func New(kube kubernetes.Interface, custom versioned.Interface, namespace string) *Set {
	// A resync would replay the cache on a timer. Each object has an alarm instead.
	const noResync = 0
	s := &Set{
		custom: externalversions.NewSharedInformerFactoryWithOptions(custom, noResync,
			externalversions.WithNamespace(namespace), externalversions.WithTransform(dropManagedFields)),
		all: kubeinformers.NewSharedInformerFactoryWithOptions(kube, noResync,
			kubeinformers.WithNamespace(namespace), kubeinformers.WithTransform(dropManagedFields)),
		managed: kubeinformers.NewSharedInformerFactoryWithOptions(kube, noResync,
			kubeinformers.WithNamespace(namespace), kubeinformers.WithTransform(dropManagedFields),
			kubeinformers.WithTweakListOptions(func(o *metav1.ListOptions) { o.LabelSelector = Managed.String() })),
	}
	s.TDSets = s.custom.Schedule().V1().TDSets()
	s.Calendars = s.custom.Schedule().V1().Calendars()
	s.Books = s.custom.Book().V1().Books()
	s.Deployments = s.all.Apps().V1().Deployments()
	s.Services = s.managed.Core().V1().Services()
	s.ConfigMaps = s.managed.Core().V1().ConfigMaps()
	return s
}

// Start runs the informers until ctx ends, and returns when their caches are
// full. Before that, a missing object could be one that is yet to be listed.
func (s *Set) Start(ctx context.Context) error {
	s.custom.StartWithContext(ctx)
	s.all.StartWithContext(ctx)
	s.managed.StartWithContext(ctx)
	return errors.Join(
		s.custom.WaitForCacheSyncWithContext(ctx).AsError(),
		s.all.WaitForCacheSyncWithContext(ctx).AsError(),
		s.managed.WaitForCacheSyncWithContext(ctx).AsError(),
	)
}

// dropManagedFields saves about half of an object's memory. An update without
// the field leaves it as it is on the server.
func dropManagedFields(obj any) (any, error) {
	if object, ok := obj.(metav1.Object); ok {
		object.SetManagedFields(nil)
	}
	return obj, nil
}
