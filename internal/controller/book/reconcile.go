// Package book reconciles Books. It is the smallest reconciler, and the one to
// read first: read the object, sync its children, write its status.
package book

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/controller/book/page"
	"schedule.rs/tdset-controller/internal/kube/events"
	"schedule.rs/tdset-controller/internal/kube/fresh"
	"schedule.rs/tdset-controller/internal/kube/owned"
	"schedule.rs/tdset-controller/internal/kube/status"
	bookv1 "schedule.rs/tdset-controller/pkg/apis/book/v1"
	"schedule.rs/tdset-controller/pkg/generated/clientset/versioned"
	bookinformers "schedule.rs/tdset-controller/pkg/generated/informers/externalversions/book/v1"
)

// Kind names Books in owner references and Events.
var Kind = bookv1.SchemeGroupVersion.WithKind("Book")

// Reconciler reconciles Books.
type Reconciler struct {
	kube     kubernetes.Interface
	custom   versioned.Interface
	books    *fresh.Cache[*bookv1.Book]
	children owned.Kinds
	server   Server
}

// New returns a Reconciler for Books. Call it before the informers start.
func New(kube kubernetes.Interface, custom versioned.Interface, informer bookinformers.BookInformer, children owned.Kinds, server Server) (*Reconciler, error) {
	books, err := fresh.New(informer.Informer(), func(name cache.ObjectName) (*bookv1.Book, error) {
		return informer.Lister().Books(name.Namespace).Get(name.Name)
	})
	return &Reconciler{kube: kube, custom: custom, books: books, children: children, server: server}, err
}

// Reconcile makes the cluster serve one Book.
func (r *Reconciler) Reconcile(ctx context.Context, name cache.ObjectName, now time.Time) (time.Time, error) {
	// 1. Read, from the cache. The key says only that something may have changed.
	book, found := r.books.Get(name)
	if !found || book.DeletionTimestamp != nil {
		// The garbage collector removes the children, by their owner references.
		return time.Time{}, nil
	}
	client := r.custom.BookV1().Books(name.Namespace)
	owner := owned.Owner{Object: book, Kind: Kind, Events: &events.List{},
		Live: func(ctx context.Context) (metav1.Object, error) {
			return client.Get(ctx, name.Name, metav1.GetOptions{})
		}}

	// 2. Sync the children. The Service does not depend on the pods, so it is synced even if they fail.
	podsErr := r.syncPods(ctx, book, owner)
	svc, serviceErr := r.children.Services.Ensure(ctx, owner, service(book))
	syncErr := errors.Join(podsErr, serviceErr)

	// 3. Work out the status, from what exists now.
	var report status.Report
	report.Add(syncErr)
	seen := bookv1.BookStatus{ObservedGeneration: book.Generation, Selector: podLabels(book).String()}
	if d, found := r.children.Deployments.Get(owner, childName(book)); found {
		seen.Replicas, seen.ReadyReplicas = d.Status.Replicas, d.Status.ReadyReplicas
		report.Rollout(d)
	}
	if serviceErr == nil {
		seen.URL = fmt.Sprintf("http://%s.%s.svc/", svc.Name, svc.Namespace)
	}
	seen.Conditions = report.Conditions(book.Status.Conditions, book.Generation, now)

	// 4. Write it, if it has changed. The cache shares its Book, so edit a copy.
	var statusErr error
	if !report.Outdated() && !equality.Semantic.DeepEqual(book.Status, seen) {
		changed := book.DeepCopy()
		changed.Status = seen
		if statusErr = r.books.Update(ctx, changed, client.UpdateStatus); statusErr == nil {
			owner.Events.NewStall(book.Status.Conditions, seen.Conditions)
		}
	}
	_, eventsErr := owner.Events.Send(ctx, r.kube.CoreV1(), Kind, book)
	wakeAt, retryErr := status.Requeue(syncErr, now, time.Time{})
	return wakeAt, errors.Join(retryErr, status.Refusal("write status", statusErr), eventsErr)
}

// syncPods syncs the ConfigMap that holds the page, and the Deployment that serves it.
func (r *Reconciler) syncPods(ctx context.Context, book *bookv1.Book, owner owned.Owner) error {
	html, pageErr := page.Render(book.Spec.Title, book.Spec.Author, book.Spec.Text)
	if pageErr != nil {
		pageErr = status.Stalled(status.PageTooBig, "Cannot publish: %v. Any earlier page stays.", pageErr)
		lastGood, found := r.children.ConfigMaps.Get(owner, childName(book))
		if !found || lastGood.Data[pageKey] == "" {
			return pageErr
		}
		html = lastGood.Data[pageKey]
	}
	// Stop if the ConfigMap is not ours, or the pods would serve someone else's.
	if _, err := r.children.ConfigMaps.Ensure(ctx, owner, configMap(book, html)); err != nil {
		return errors.Join(pageErr, err)
	}
	_, err := r.children.Deployments.Ensure(ctx, owner, deployment(book, html, r.server))
	return errors.Join(pageErr, err)
}
