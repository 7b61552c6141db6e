// Package scopes keeps the caches that the controllers read. A Scope is one set
// of them, and a Keeper replaces it when it can no longer be trusted.
package scopes

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/klog/v2"

	"schedule.rs/tdset-controller/internal/app/clients"
	"schedule.rs/tdset-controller/internal/app/informers"
	"schedule.rs/tdset-controller/internal/app/options"
	"schedule.rs/tdset-controller/internal/controller/book"
	"schedule.rs/tdset-controller/internal/controller/clustertdset"
	"schedule.rs/tdset-controller/internal/controller/policy"
	"schedule.rs/tdset-controller/internal/controller/workload"
	"schedule.rs/tdset-controller/internal/kube/owned"
	"schedule.rs/tdset-controller/internal/scaling"
)

// Scope is the caches for one namespace, or for all. They stay full while this replica stands by.
type Scope struct {
	Cluster   *clients.Cluster
	Informers *informers.Set
	Children  owned.Kinds
	Policies  *policy.Store
	Workloads *workload.Caches
	Books     *book.Reconciler
	// ClusterTDSets is nil if they are not served.
	ClusterTDSets *clustertdset.Reconciler

	// Leading is set while this replica leads. It has the caches of custom kinds, for the inspector.
	Leading atomic.Pointer[workload.Reconciler]

	// InUse ends when the scope is retired, and its informers stop.
	InUse  context.Context
	retire func()
	// trusted ends, with the cause, when a list or a watch first fails.
	trusted context.Context
}

// Start returns a Scope once its caches are full. It lasts until ctx ends.
func Start(ctx context.Context, cluster *clients.Cluster, namespace string, opts options.Options) (*Scope, error) {
	whyNot, err := cluster.CheckClusterTDSets(ctx, namespace)
	if err != nil {
		return nil, err
	}
	shared := informers.New(cluster.Watch.Kube, cluster.Watch.Custom, namespace, whyNot == "")
	children, childrenErr := owned.NewKinds(cluster.Kube, shared.Services, shared.ConfigMaps, shared.Deployments, shared.OwnedDeployment)
	policies, policiesErr := policy.NewStore(shared.TDSets, shared.Calendars.Lister(), opts.Finalizer, opts.Table)
	workloads, workloadsErr := workload.NewCaches(policies, map[*scaling.Kind]workload.Informer{
		scaling.Deployment: shared.Deployments, scaling.StatefulSet: shared.StatefulSets, scaling.HPA: shared.HPAs,
	}, cluster.Self())
	books, booksErr := book.New(cluster.Kube, cluster.Custom, shared.Books, children, opts.BookServer())
	if err := errors.Join(childrenErr, policiesErr, workloadsErr, booksErr); err != nil {
		return nil, err
	}
	var clusterTDSets *clustertdset.Reconciler
	if whyNot == "" {
		if clusterTDSets, err = clustertdset.New(cluster.Kube, cluster.Custom, shared.ClusterTDSets, shared.Namespaces, policies, cluster.OwnNamespace()); err != nil {
			return nil, err
		}
		policies.Owners = clusterTDSets
	} else {
		klog.InfoS("Running without ClusterTDSets", "namespace", namespace, "cause", whyNot)
	}

	inUse, retire := context.WithCancel(ctx)
	trusted, distrust := context.WithCancelCause(inUse)
	// The transport sees outages. The informers see refusals, and objects that do not decode.
	err = shared.Start(clients.OnWatchFailure(inUse, distrust), distrust)
	if err == nil {
		err = shared.WaitUntilFull(trusted)
	}
	if err != nil {
		retire()
		return nil, err
	}
	if clusterTDSets == nil && namespace == metav1.NamespaceAll {
		go awaitClusterTDSets(trusted, cluster, distrust)
	}
	return &Scope{
		Cluster: cluster, Informers: shared, Children: children, Policies: policies, Workloads: workloads, Books: books, ClusterTDSets: clusterTDSets,
		InUse: inUse, retire: retire, trusted: trusted,
	}, nil
}

var errClusterTDSetsCame = errors.New("ClusterTDSets can be served now")

// awaitClusterTDSets has the scope replaced once the CRD and the rights are there. It polls, since no watch shows a new right.
func awaitClusterTDSets(ctx context.Context, cluster *clients.Cluster, replace func(error)) {
	err := wait.PollUntilContextCancel(ctx, 10*time.Second, false, func(ctx context.Context) (bool, error) {
		whyNot, err := cluster.CheckClusterTDSets(ctx, metav1.NamespaceAll)
		return err == nil && whyNot == "", nil
	})
	if err == nil {
		replace(errClusterTDSetsCame)
	}
}
