// Package informers sets up the shared informers: one watch and one cache for
// each kind, however many controllers read it.
package informers

import (
	"context"
	"errors"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	kubeinformers "k8s.io/client-go/informers"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/controller/workload"
	"schedule.rs/tdset-controller/internal/observe/trace"
	"schedule.rs/tdset-controller/pkg/generated/clientset/versioned"
	"schedule.rs/tdset-controller/pkg/generated/informers/externalversions"
	bookinformers "schedule.rs/tdset-controller/pkg/generated/informers/externalversions/book/v1"
	scheduleinformers "schedule.rs/tdset-controller/pkg/generated/informers/externalversions/schedule/v1"
)

// Managed labels every child, so that a cache can leave out all other objects.
var Managed = labels.Set{"app.kubernetes.io/managed-by": "tdset-controller"}

// Set holds the informers for one namespace, or for all.
type Set struct {
	// Namespace is "" for all.
	Namespace string

	TDSets    scheduleinformers.TypedTDSetInformer
	Calendars scheduleinformers.TypedCalendarInformer
	Books     bookinformers.TypedBookInformer
	// These two hold only what is Managed.
	Services   coreinformers.TypedServiceInformer
	ConfigMaps coreinformers.TypedConfigMapInformer
	// Deployments, StatefulSets and HPAs are all held, but trimmed.
	workload.Known

	custom       externalversions.SharedInformerFactory
	all, managed kubeinformers.SharedInformerFactory
}

// New returns informers that have not started. A factory runs only those whose
// Informer or Lister was asked for before Start.
func New(kube kubernetes.Interface, custom versioned.Interface, namespace string) *Set {
	// A resync would replay the cache on a timer. Each object has an alarm instead.
	const noResync = 0
	s := &Set{
		Namespace: namespace,
		custom: externalversions.NewSharedInformerFactoryWithOptions(custom, noResync,
			externalversions.WithNamespace(namespace), externalversions.WithTransform(trim),
			externalversions.WithInformerName(trace.InformerName("custom/"+namespace))),
		all: kubeinformers.NewSharedInformerFactoryWithOptions(kube, noResync,
			kubeinformers.WithNamespace(namespace), kubeinformers.WithTransform(trim),
			kubeinformers.WithInformerName(trace.InformerName("all/"+namespace))),
		managed: kubeinformers.NewSharedInformerFactoryWithOptions(kube, noResync,
			kubeinformers.WithNamespace(namespace), kubeinformers.WithTransform(trim),
			kubeinformers.WithInformerName(trace.InformerName("managed/"+namespace)),
			kubeinformers.WithTweakListOptions(func(o *metav1.ListOptions) { o.LabelSelector = Managed.String() })),
	}
	s.TDSets = s.custom.Schedule().V1().TDSets()
	s.Calendars = s.custom.Schedule().V1().Calendars()
	s.Books = s.custom.Book().V1().Books()
	s.Services = s.managed.Core().V1().Services()
	s.ConfigMaps = s.managed.Core().V1().ConfigMaps()
	s.Deployments = cache.NewTypedSharedIndexInformer[*workload.Object](s.all.Apps().V1().Deployments().Informer())
	s.StatefulSets = cache.NewTypedSharedIndexInformer[*workload.Object](s.all.Apps().V1().StatefulSets().Informer())
	s.HPAs = cache.NewTypedSharedIndexInformer[*workload.Object](s.all.Autoscaling().V2().HorizontalPodAutoscalers().Informer())
	return s
}

// Named is an informer and the resource that it watches.
type Named struct {
	Resource string
	cache.SharedInformer
}

// All returns the informers, for the inspector.
func (s *Set) All() []Named {
	return []Named{
		{"tdsets", s.TDSets.Informer()}, {"calendars", s.Calendars.Informer()}, {"books", s.Books.Informer()},
		{"deployments", s.Deployments}, {"statefulsets", s.StatefulSets}, {"horizontalpodautoscalers", s.HPAs},
		{"services", s.Services.Informer()}, {"configmaps", s.ConfigMaps.Informer()},
	}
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

// trim runs on each object before it is cached, and may run on its own result.
func trim(obj any) (any, error) {
	if arrived, ok := obj.(metav1.Object); ok {
		trace.Arrived(arrived)
	}
	switch obj := obj.(type) {
	case *appsv1.Deployment:
		if !isOurs(obj) {
			return workload.FromDeployment(obj), nil
		}
		obj.ManagedFields = nil
		trimmed := workload.FromDeployment(obj)
		var err error
		trimmed.Whole, err = obj.Marshal()
		return trimmed, err
	case *appsv1.StatefulSet:
		return workload.FromStatefulSet(obj), nil
	case *autoscalingv2.HorizontalPodAutoscaler:
		return workload.FromHPA(obj), nil
	case metav1.Object:
		// About half of an object's memory. An update without it leaves it as it is.
		obj.SetManagedFields(nil)
	}
	return obj, nil
}

func isOurs(d *appsv1.Deployment) bool {
	owner := metav1.GetControllerOfNoCopy(d)
	return owner != nil && (owner.Kind == "TDSet" || owner.Kind == "Book")
}
