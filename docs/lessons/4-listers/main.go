// Lesson 4: shared informers, listers and indexes.
package main

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/testenv"
	"schedule.rs/tdset-controller/internal/testenv/lesson"
	bookv1 "schedule.rs/tdset-controller/pkg/apis/book/v1"
	"schedule.rs/tdset-controller/pkg/generated/clientset/versioned"
	"schedule.rs/tdset-controller/pkg/generated/informers/externalversions"
)

func main() { lesson.Run(run) }

func run(ctx context.Context, cluster *testenv.Cluster) {
	clientset := lesson.Must(versioned.NewForConfig(cluster.Config))
	client := clientset.BookV1().Books("default")
	for name, author := range map[string]string{"emma": "Austen", "persuasion": "Austen", "ulysses": "Joyce"} {
		lesson.Must(client.Create(ctx, &bookv1.Book{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: bookv1.BookSpec{Title: name, Author: author}}, metav1.CreateOptions{}))
	}

	lesson.Title("A factory makes one informer for each kind")
	factory := externalversions.NewSharedInformerFactory(clientset, 0)
	books := factory.Book().V1().Books()
	fmt.Println("asked twice, it gives the same cache:", books.Informer().GetStore() == factory.Book().V1().Books().Informer().GetStore())
	lesson.Check(books.TypedInformer().AddTypedIndexers(cache.TypedIndexers[*bookv1.Book]{
		"author": func(book *bookv1.Book) ([]string, error) { return []string{book.Spec.Author}, nil },
	}))
	watching, stopWatching := context.WithCancel(ctx)
	factory.StartWithContext(watching)
	lesson.Check(factory.WaitForCacheSyncWithContext(ctx).AsError())

	// From here on the cache hears nothing. A real one lags by milliseconds; this one for good.
	stopWatching()
	factory.Shutdown()

	lesson.Title("Listers and indexes need no server")
	lister := books.Lister().Books("default")
	fmt.Println("emma is by", lesson.Must(lister.Get("emma")).Spec.Author)
	fmt.Println("books by Austen:", len(lesson.Must(books.TypedInformer().GetTypedIndexer().ByTypedIndex("author", "Austen"))))

	lesson.Title("A lister hands out the cached object itself")
	lesson.Must(lister.Get("ulysses")).Spec.Author = "Homer"
	fmt.Println("every reader of the cache now sees", lesson.Must(lister.Get("ulysses")).Spec.Author)
	fmt.Println("the server still has", lesson.Must(client.Get(ctx, "ulysses", metav1.GetOptions{})).Spec.Author)

	lesson.Title("A stale read, and the 409 that follows")
	for _, title := range []string{"Emma", "EMMA"} {
		book := lesson.Must(lister.Get("emma")).DeepCopy()
		book.Spec.Title = title
		_, err := client.Update(ctx, book, metav1.UpdateOptions{})
		fmt.Printf("setting the title to %s: conflict=%t\n", title, apierrors.IsConflict(err))
	}
	fmt.Println("the server has", lesson.Must(client.Get(ctx, "emma", metav1.GetOptions{})).Spec.Title)
}
