// Package informers sets up the shared informers: one watch and one cache for
// each kind, however many controllers read it.
package informers

import (
	"context"
	"errors"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	appsinformers "k8s.io/client-go/informers/apps/v1"
	autoscalinginformers "k8s.io/client-go/informers/autoscaling/v2"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/informers/internalinterfaces"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/kube/owned"
	"schedule.rs/tdset-controller/internal/observe/inspector"
	"schedule.rs/tdset-controller/internal/observe/metrics"
	"schedule.rs/tdset-controller/internal/observe/trace"
	"schedule.rs/tdset-controller/internal/scaling"
	"schedule.rs/tdset-controller/pkg/generated/clientset/versioned"
	"schedule.rs/tdset-controller/pkg/generated/informers/externalversions"
	bookinformers "schedule.rs/tdset-controller/pkg/generated/informers/externalversions/book/v1"
	scheduleinformers "schedule.rs/tdset-controller/pkg/generated/informers/externalversions/schedule/v1"
)

// Set holds the informers for one namespace, or for all.
type Set struct {
	// Namespace is "" for all.
	Namespace string

	TDSets    scheduleinformers.TypedTDSetInformer
	Calendars scheduleinformers.TypedCalendarInformer
	Books     bookinformers.TypedBookInformer
	// These two hold only what has the label owned.Managed.
	Services   coreinformers.ServiceIndexInformer
	ConfigMaps coreinformers.ConfigMapIndexInformer
	// These hold every object, but trimmed.
	Deployments, StatefulSets, HPAs cache.TypedSharedIndexInformer[*scaling.Object]
	// These two are nil if ClusterTDSets are not served.
	ClusterTDSets scheduleinformers.TypedClusterTDSetInformer
	Namespaces    coreinformers.NamespaceIndexInformer
}

// New returns informers that have not started.
//
// Our own kinds come from the generated factory. The built-in ones are made one by one, because
// client-go's factory imports the informer of every kind there is, which is a fifth of the first build.
func New(kube kubernetes.Interface, custom versioned.Interface, namespace string, withClusterTDSets bool) *Set {
	// A resync would replay the cache on a timer. Each object has an alarm instead.
	const noResync = 0
	name := trace.InformerName()
	factory := externalversions.NewSharedInformerFactoryWithOptions(custom, noResync,
		externalversions.WithNamespace(namespace), externalversions.WithInformerName(name))
	all := func() internalinterfaces.InformerOptions {
		return internalinterfaces.InformerOptions{InformerName: name, Indexers: cache.Indexers{cache.NamespaceIndex: cache.MetaNamespaceIndexFunc}}
	}
	managed := internalinterfaces.InformerOptions{InformerName: name, TweakListOptions: func(o *metav1.ListOptions) { o.LabelSelector = owned.Managed.String() }}
	trimmed := cache.NewTypedSharedIndexInformer[*scaling.Object]
	s := &Set{
		Namespace:    namespace,
		TDSets:       factory.Schedule().V1().TDSets(),
		Calendars:    factory.Schedule().V1().Calendars(),
		Books:        factory.Book().V1().Books(),
		Services:     coreinformers.NewTypedServiceInformerWithOptions(kube, namespace, managed),
		ConfigMaps:   coreinformers.NewTypedConfigMapInformerWithOptions(kube, namespace, managed),
		Deployments:  trimmed(appsinformers.NewDeploymentInformerWithOptions(kube, namespace, all())),
		StatefulSets: trimmed(appsinformers.NewStatefulSetInformerWithOptions(kube, namespace, all())),
		HPAs:         trimmed(autoscalinginformers.NewHorizontalPodAutoscalerInformerWithOptions(kube, namespace, all())),
	}
	if withClusterTDSets {
		s.ClusterTDSets = factory.Schedule().V1().ClusterTDSets()
		s.Namespaces = coreinformers.NewTypedNamespaceInformerWithOptions(kube, internalinterfaces.InformerOptions{InformerName: name})
	}
	return s
}

// All returns the informers, each with the name of its resource.
func (s *Set) All() []inspector.Informer {
	named := func(resource string, informer cache.SharedInformer) inspector.Informer {
		return inspector.Informer{Resource: resource, SharedInformer: informer}
	}
	all := []inspector.Informer{
		named("tdsets", s.TDSets.Informer()), named("calendars", s.Calendars.Informer()), named("books", s.Books.Informer()),
		named("deployments", s.Deployments), named("statefulsets", s.StatefulSets), named("horizontalpodautoscalers", s.HPAs),
		named("services", s.Services), named("configmaps", s.ConfigMaps),
	}
	if s.ClusterTDSets != nil {
		all = append(all, named("clustertdsets", s.ClusterTDSets.Informer()), named("namespaces", s.Namespaces))
	}
	return all
}

// OwnedDeployment returns the whole of a Deployment that a TDSet or a Book owns.
func (s *Set) OwnedDeployment(name cache.ObjectName) (*appsv1.Deployment, error) {
	obj, found, _ := s.Deployments.GetStore().GetByKey(name.String())
	if !found || obj.(*scaling.Object).Whole == nil {
		return nil, apierrors.NewNotFound(appsv1.Resource("deployments"), name.Name)
	}
	whole := &appsv1.Deployment{}
	return whole, whole.Unmarshal(obj.(*scaling.Object).Whole)
}

// Start runs the informers until ctx ends. It calls report when a list or a watch fails.
func (s *Set) Start(ctx context.Context, report func(error)) error {
	onError := func(ctx context.Context, r *cache.Reflector, err error) {
		// The client's transport has counted those with a status code, but not an object that does not decode.
		if _, isRefusal := errors.AsType[*apierrors.StatusError](err); !isRefusal {
			metrics.WatchErrors.Inc()
		}
		// After these the reflector lists again, which the transport reports.
		if !apierrors.IsResourceExpired(err) && !apierrors.IsTooManyRequests(err) {
			report(err)
		}
		cache.DefaultWatchErrorHandler(ctx, r, err)
	}
	for _, informer := range s.All() {
		if err := errors.Join(informer.SetTransform(trim), informer.SetWatchErrorHandlerWithContext(onError)); err != nil {
			return err
		}
		go informer.RunWithContext(ctx)
	}
	return nil
}

// WaitUntilFull returns when the caches are full, or ctx has ended. Before
// that, a missing object could be one that is yet to be listed.
func (s *Set) WaitUntilFull(ctx context.Context) error {
	for _, informer := range s.All() {
		cache.WaitFor(ctx, "", informer.HasSyncedChecker())
	}
	return context.Cause(ctx)
}

// trim runs on each object before it is cached, and may run on its own result.
func trim(obj any) (any, error) {
	if arrived, ok := obj.(metav1.Object); ok {
		trace.Arrived(arrived)
	}
	switch obj := obj.(type) {
	case *appsv1.Deployment:
		if !isOurs(obj) {
			return scaling.FromDeployment(obj), nil
		}
		obj.ManagedFields = nil
		trimmed := scaling.FromDeployment(obj)
		var err error
		trimmed.Whole, err = obj.Marshal()
		return trimmed, err
	case *appsv1.StatefulSet:
		return scaling.FromStatefulSet(obj), nil
	case *autoscalingv2.HorizontalPodAutoscaler:
		return scaling.FromHPA(obj), nil
	case metav1.Object:
		// These two are most of an object's memory. We send only patches and status, so they stay on the server.
		obj.SetManagedFields(nil)
		if annotations := obj.GetAnnotations(); annotations[corev1.LastAppliedConfigAnnotation] != "" {
			if delete(annotations, corev1.LastAppliedConfigAnnotation); len(annotations) == 0 {
				obj.SetAnnotations(nil)
			}
		}
	}
	return obj, nil
}

func isOurs(d *appsv1.Deployment) bool {
	owner := metav1.GetControllerOfNoCopy(d)
	return owner != nil && (owner.Kind == "TDSet" || owner.Kind == "Book")
}
