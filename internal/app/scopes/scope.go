// Package scopes keeps the caches that the controllers read. A Scope is one set
// of them, and a Keeper replaces it when it can no longer be trusted.
package scopes

import (
	"context"
	"errors"

	"schedule.rs/tdset-controller/internal/app/clients"
	"schedule.rs/tdset-controller/internal/app/informers"
	"schedule.rs/tdset-controller/internal/app/options"
	"schedule.rs/tdset-controller/internal/controller/book"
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

	// InUse ends when the scope is retired, and its informers stop.
	InUse  context.Context
	retire func()
	// trusted ends, with the cause, when a list or a watch first fails.
	trusted context.Context
}

// Start returns a Scope once its caches are full. It lasts until ctx ends.
func Start(ctx context.Context, cluster *clients.Cluster, namespace string, opts options.Options) (*Scope, error) {
	shared := informers.New(cluster.Watch.Kube, cluster.Watch.Custom, namespace)
	children, childrenErr := owned.NewKinds(cluster.Kube, shared.Services, shared.ConfigMaps, shared.Deployments, shared.OwnedDeployment)
	policies, policiesErr := policy.NewStore(shared.TDSets, shared.Calendars.Lister(), opts.Finalizer, opts.Table)
	workloads, workloadsErr := workload.NewCaches(policies, map[*scaling.Kind]workload.Informer{
		scaling.Deployment: shared.Deployments, scaling.StatefulSet: shared.StatefulSets, scaling.HPA: shared.HPAs,
	}, cluster.Self())
	books, booksErr := book.New(cluster.Kube, cluster.Custom, shared.Books, children, opts.BookServer())
	if err := errors.Join(childrenErr, policiesErr, workloadsErr, booksErr); err != nil {
		return nil, err
	}

	inUse, retire := context.WithCancel(ctx)
	trusted, distrust := context.WithCancelCause(inUse)
	// The transport sees outages. The informers see refusals, and objects that do not decode.
	err := shared.Start(clients.OnWatchFailure(inUse, distrust), distrust)
	if err == nil {
		err = shared.WaitUntilFull(trusted)
	}
	if err != nil {
		retire()
		return nil, err
	}
	return &Scope{
		Cluster: cluster, Informers: shared, Children: children, Policies: policies, Workloads: workloads, Books: books,
		InUse: inUse, retire: retire, trusted: trusted,
	}, nil
}
