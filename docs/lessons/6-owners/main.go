// Lesson 6: owners, status and finalizers, with this program in the controller's place.
package main

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"schedule.rs/tdset-controller/internal/testenv"
	"schedule.rs/tdset-controller/internal/testenv/lesson"
	bookv1 "schedule.rs/tdset-controller/pkg/apis/book/v1"
	"schedule.rs/tdset-controller/pkg/generated/clientset/versioned"
)

func main() { lesson.Run(run) }

func run(ctx context.Context, cluster *testenv.Cluster) {
	// The garbage collector is part of the controller-manager.
	lesson.Check(cluster.StartControllers("garbagecollector"))
	books := lesson.Must(versioned.NewForConfig(cluster.Config)).BookV1().Books("default")
	configMaps := cluster.Kube.CoreV1().ConfigMaps("default")
	book := lesson.Must(books.Create(ctx, &bookv1.Book{
		ObjectMeta: metav1.ObjectMeta{Name: "emma", Finalizers: []string{"lessons.example/wait"}},
		Spec:       bookv1.BookSpec{Title: "Emma", Author: "Austen"},
	}, metav1.CreateOptions{}))
	show := func(after string) {
		fmt.Printf("after %s: title=%s generation=%d observedGeneration=%d\n", after, book.Spec.Title, book.Generation, book.Status.ObservedGeneration)
	}

	lesson.Title("Spec and status have separate endpoints, and each ignores the other's half")
	book.Spec.Title, book.Status.ObservedGeneration = "Persuasion", 1
	book = lesson.Must(books.UpdateStatus(ctx, book, metav1.UpdateOptions{}))
	show("UpdateStatus")
	book.Spec.Title, book.Status.ObservedGeneration = "Persuasion", 2
	book = lesson.Must(books.Update(ctx, book, metav1.UpdateOptions{}))
	show("Update")

	lesson.Title("A child names its owner")
	owner := metav1.NewControllerRef(book, bookv1.SchemeGroupVersion.WithKind("Book"))
	child := lesson.Must(configMaps.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "emma-book", OwnerReferences: []metav1.OwnerReference{*owner}}}, metav1.CreateOptions{}))
	fmt.Println("a change of", child.Name, "maps to the key", metav1.GetControllerOf(child).Name)

	lesson.Title("A finalizer turns a deletion into an update")
	lesson.Check(books.Delete(ctx, "emma", metav1.DeleteOptions{}))
	book = lesson.Must(books.Get(ctx, "emma", metav1.GetOptions{}))
	fmt.Println("the Book is still there, with a deletionTimestamp:", book.DeletionTimestamp != nil)

	lesson.Title("Without it the Book goes, and the garbage collector removes the child")
	book.Finalizers = nil
	lesson.Must(books.Update(ctx, book, metav1.UpdateOptions{}))
	lesson.Await(ctx, "the child is gone", func() bool {
		_, err := configMaps.Get(ctx, child.Name, metav1.GetOptions{})
		return apierrors.IsNotFound(err)
	})
	fmt.Println(child.Name, "is gone")
}
