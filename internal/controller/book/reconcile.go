// Package book reconciles Books. It is the smaller of the two reconcilers, and
// the one to read first: read the object, keep its children, report.
package book

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/app/clients"
	"schedule.rs/tdset-controller/internal/app/informers"
	"schedule.rs/tdset-controller/internal/controller/book/page"
	"schedule.rs/tdset-controller/internal/kube/events"
	"schedule.rs/tdset-controller/internal/kube/fresh"
	"schedule.rs/tdset-controller/internal/kube/owned"
	"schedule.rs/tdset-controller/internal/kube/status"
	bookv1 "schedule.rs/tdset-controller/pkg/apis/book/v1"
)

// Kind names Books in owner references and Events.
var Kind = bookv1.SchemeGroupVersion.WithKind("Book")

// Reconciler reconciles Books.
type Reconciler struct {
	clients  clients.Clients
	books    *fresh.Cache[*bookv1.Book]
	children owned.Kinds
	image    string
}

// New returns a Reconciler whose pods run image. Call it before the informers start.
func New(clients clients.Clients, shared *informers.Set, children owned.Kinds, image string) (*Reconciler, error) {
	books, err := fresh.New(shared.Books.TypedInformer(), func(name cache.ObjectName) (*bookv1.Book, error) {
		return shared.Books.Lister().Books(name.Namespace).Get(name.Name)
	})
	return &Reconciler{clients: clients, books: books, children: children, image: image}, err
}

// Reconcile makes the cluster serve one Book.
func (r *Reconciler) Reconcile(ctx context.Context, name cache.ObjectName, now time.Time) (time.Time, error) {
	// 1. Read, from the cache. The key says only that something may have changed.
	book, found := r.books.Get(name)
	if !found || book.DeletionTimestamp != nil {
		// The garbage collector removes the children, by their owner references.
		return time.Time{}, nil
	}
	client := r.clients.Custom.BookV1().Books(name.Namespace)
	owner := owned.Owner{Object: book, Kind: Kind, Events: events.About(r.clients.Kube.CoreV1(), Kind, book),
		Live: func(ctx context.Context) (metav1.Object, error) {
			return client.Get(ctx, name.Name, metav1.GetOptions{})
		}}

	// 2. Keep the children. A step that fails is noted, and the others still run.
	var report status.Report
	seen := r.keepChildren(ctx, book, owner, &report)

	// 3. Report, if there is news. The cache shares its Book, so edit a copy.
	seen.ObservedGeneration = book.Generation
	seen.Conditions = report.Conditions(book.Status.Conditions, book.Generation, now)
	var err error
	if !report.Outdated() && !equality.Semantic.DeepEqual(book.Status, seen) {
		changed := book.DeepCopy()
		changed.Status = seen
		if err = r.books.Update(ctx, changed, client.UpdateStatus); err == nil {
			owner.Events.NewStall(ctx, book.Status.Conditions, seen.Conditions)
		}
	}
	return report.Wake(now, time.Time{}), errors.Join(report.Err(), status.Refusal("write status", err))
}

func (r *Reconciler) keepChildren(ctx context.Context, book *bookv1.Book, owner owned.Owner, report *status.Report) bookv1.BookStatus {
	html, err := page.Render(book.Spec.Title, book.Spec.Author, book.Spec.Text)
	if err != nil {
		report.Note(status.Stalled(status.PageTooBig, "Cannot publish: %v. Any earlier page stays.", err))
		if lastGood, found := r.children.ConfigMaps.Get(owner, childName(book)); found {
			html = lastGood.Data[pageKey]
		}
	}
	if html != "" {
		// Pods would serve a stranger's ConfigMap, so they wait for ours.
		if _, err := r.children.ConfigMaps.Ensure(ctx, owner, configMap(book, html)); report.Note(err) {
			_, err = r.children.Deployments.Ensure(ctx, owner, deployment(book, html, r.image))
			report.Note(err)
		}
	}

	seen := bookv1.BookStatus{Selector: podLabels(book).String()}
	if d, found := r.children.Deployments.Get(owner, childName(book)); found {
		seen.Replicas, seen.ReadyReplicas = d.Status.Replicas, d.Status.ReadyReplicas
		report.Rollout(d)
	}
	if s, err := r.children.Services.Ensure(ctx, owner, service(book)); report.Note(err) {
		seen.URL = fmt.Sprintf("http://%s.%s.svc/", s.Name, s.Namespace)
	}
	return seen
}
