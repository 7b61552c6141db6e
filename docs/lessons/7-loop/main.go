// Lesson 7: a whole controller. It gives each Book a ConfigMap with its title.
package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/docs/lessons/internal/loop"
	"schedule.rs/tdset-controller/internal/testenv"
	"schedule.rs/tdset-controller/internal/testenv/lesson"
	bookv1 "schedule.rs/tdset-controller/pkg/apis/book/v1"
	"schedule.rs/tdset-controller/pkg/generated/clientset/versioned"
	"schedule.rs/tdset-controller/pkg/generated/informers/externalversions"
	booklisters "schedule.rs/tdset-controller/pkg/generated/listers/book/v1"
)

type controller struct {
	kube       kubernetes.Interface
	books      booklisters.BookLister
	configMaps corelisters.ConfigMapLister
}

func (c *controller) reconcile(ctx context.Context, key cache.ObjectName) (time.Duration, error) {
	// 1. Read what is wanted. A lister's only error is NotFound.
	book, err := c.books.Books(key.Namespace).Get(key.Name)
	if apierrors.IsNotFound(err) {
		// The garbage collector deletes the child.
		return 0, nil
	}
	wanted := &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Name: book.Name + "-title", OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(book, bookv1.SchemeGroupVersion.WithKind("Book"))}},
		Data:       map[string]string{"title": book.Spec.Title},
	}

	// 2. Read what there is, and 3. write only the difference.
	live, err := c.configMaps.ConfigMaps(key.Namespace).Get(wanted.Name)
	switch client := c.kube.CoreV1().ConfigMaps(key.Namespace); {
	case apierrors.IsNotFound(err):
		_, err = client.Create(ctx, wanted, metav1.CreateOptions{})
	case !metav1.IsControlledBy(live, book):
		err = fmt.Errorf("the ConfigMap %s is someone else's", live.Name)
	case live.Data["title"] != book.Spec.Title:
		edited := live.DeepCopy()
		edited.Data = wanted.Data
		_, err = client.Update(ctx, edited, metav1.UpdateOptions{})
	}
	return 0, err
}

func main() { lesson.Run(run) }

func run(ctx context.Context, cluster *testenv.Cluster) {
	books := externalversions.NewSharedInformerFactory(lesson.Must(versioned.NewForConfig(cluster.Config)), 0).Book().V1().Books()
	configMaps := informers.NewSharedInformerFactory(cluster.Kube, 0).Core().V1().ConfigMaps()
	c := &controller{kube: cluster.Kube, books: books.Lister(), configMaps: configMaps.Lister()}
	go func() {
		lesson.Check(loop.Run(ctx, c.reconcile,
			loop.Watch{Informer: books.Informer(), Key: loop.Itself},
			loop.Watch{Informer: configMaps.Informer(), Key: loop.Owner("Book")},
		))
	}()

	// try acts as a user, and waits for the controller to give the ConfigMap a title.
	try := func(stdin, command, title string) {
		fmt.Println("kubectl", command)
		lesson.Must(cluster.Kubectl(ctx, stdin, strings.Fields(command)...))
		lesson.Await(ctx, "emma-title says "+title, func() bool {
			child, err := cluster.Kube.CoreV1().ConfigMaps("default").Get(ctx, "emma-title", metav1.GetOptions{})
			return err == nil && child.Data["title"] == title
		})
		fmt.Println("emma-title says", title)
	}
	lesson.Title("A new Book")
	try(`{apiVersion: christianb93.github.com/v1, kind: Book, metadata: {name: emma}, spec: {title: Emma, author: Austen}}`, "create -f -", "Emma")
	lesson.Title("An edit of the Book")
	try("", `patch book emma --type=merge -p {"spec":{"title":"EMMA"}}`, "EMMA")
	lesson.Title("Drift: an edit of the child")
	try("", `patch configmap emma-title -p {"data":{"title":"Ulysses"}}`, "EMMA")
	lesson.Title("Drift: the child is deleted")
	try("", "delete configmap emma-title --wait=false", "EMMA")
}
