// Lesson 3: an informer, assembled by hand from a reflector, a FIFO and an indexer.
package main

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/testenv"
	"schedule.rs/tdset-controller/internal/testenv/lesson"
)

func main() { lesson.Run(run) }

func run(ctx context.Context, cluster *testenv.Cluster) {
	kubectl := func(args ...string) { lesson.Must(cluster.Kubectl(ctx, "", args...)) }

	// The indexer is the cache. The FIFO consults it to notice what a relist lacks.
	indexer := cache.NewIndexer(cache.DeletionHandlingMetaNamespaceKeyFunc, cache.Indexers{})
	fifo := cache.NewRealFIFOWithOptions(cache.RealFIFOOptions{KnownObjects: indexer})
	// The reflector lists and watches, and puts all that it hears into the FIFO.
	source := cache.NewListWatchFromClient(cluster.Kube.CoreV1().RESTClient(), "configmaps", "default", fields.Everything())
	reflector := cache.NewReflector(source, &corev1.ConfigMap{}, fifo, 0)
	connect := func() (disconnect func()) {
		connected, cancel := context.WithCancel(ctx)
		ended := make(chan error)
		go func() { ended <- reflector.ListAndWatchWithContext(connected) }()
		return func() { cancel(); <-ended }
	}
	// pop is the informer's own loop: take a change, apply it to the cache, tell the handlers.
	pop := func(n int) {
		var told []string
		for range n {
			lesson.Must(fifo.Pop(func(item any, _ bool) error {
				delta := item.(cache.Deltas).Oldest()
				told = append(told, fmt.Sprintf("%s %s as %T", delta.Type, lesson.Must(cache.DeletionHandlingMetaNamespaceKeyFunc(delta.Object)), delta.Object))
				if delta.Type == cache.Deleted {
					return indexer.Delete(delta.Object)
				}
				return indexer.Update(delta.Object)
			}))
		}
		for _, line := range slices.Sorted(slices.Values(told)) {
			fmt.Println(line)
		}
		fmt.Println("the cache has", slices.Sorted(slices.Values(indexer.ListKeys())))
	}

	lesson.Title("The first list")
	kubectl("create", "configmap", "a")
	disconnect := connect()
	pop(1)

	lesson.Title("A watch event")
	kubectl("create", "configmap", "b")
	pop(1)

	lesson.Title("A resync replays the cache, so it cannot know that b is gone")
	disconnect()
	kubectl("delete", "configmap", "b")
	lesson.Check(fifo.Resync())
	pop(2)

	lesson.Title("A relist asks the server, and what is missing becomes a tombstone")
	defer connect()()
	pop(2)
}
