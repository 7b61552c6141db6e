// Lesson 2: list and watch by hand.
package main

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"schedule.rs/tdset-controller/internal/testenv"
	"schedule.rs/tdset-controller/internal/testenv/lesson"
)

func main() { lesson.Run(run) }

func run(ctx context.Context, cluster *testenv.Cluster) {
	client := cluster.Kube.CoreV1().ConfigMaps("default")
	create := func(name string) {
		lesson.Must(client.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{}))
	}
	open := func(options metav1.ListOptions) watch.Interface { return lesson.Must(client.Watch(ctx, options)) }
	// follow prints events up to the first of the type last.
	follow := func(stream watch.Interface, last watch.EventType) {
		defer stream.Stop()
		for event := range stream.ResultChan() {
			lesson.Check(ctx.Err())
			switch obj := event.Object.(type) {
			case *metav1.Status:
				fmt.Println(event.Type, obj.Code, obj.Reason)
			case *corev1.ConfigMap:
				fmt.Printf("%s name=%q annotations=%v\n", event.Type, obj.Name, obj.Annotations)
			}
			if event.Type == last {
				return
			}
		}
	}

	lesson.Title("A list is the objects, and the resourceVersion at which that was true")
	create("a")
	list := lesson.Must(client.List(ctx, metav1.ListOptions{}))
	fmt.Println("listed", list.Items[0].Name)

	lesson.Title("A watch from there replays what happened before it began")
	create("b")
	lesson.Check(client.Delete(ctx, "a", metav1.DeleteOptions{}))
	resume := metav1.ListOptions{ResourceVersion: list.ResourceVersion}
	follow(open(resume), watch.Deleted)

	lesson.Title("A change in another namespace is not for us, but a bookmark moves us past it")
	now := lesson.Must(client.List(ctx, metav1.ListOptions{})).ResourceVersion
	// Bookmarks come once a minute, and just before a watch's time is up.
	stream := open(metav1.ListOptions{ResourceVersion: now, AllowWatchBookmarks: true, TimeoutSeconds: new(int64(10))})
	lesson.Must(cluster.Kube.CoreV1().ConfigMaps("kube-public").Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "c"}}, metav1.CreateOptions{}))
	follow(stream, watch.Bookmark)

	lesson.Title("History is short, and a restarted server has none")
	cluster.KillAPIServer()
	lesson.Check(cluster.StartAPIServer(ctx))
	follow(open(resume), watch.Error)

	lesson.Title("A streaming list starts afresh: all objects, then a bookmark that says so")
	follow(open(metav1.ListOptions{SendInitialEvents: new(true), ResourceVersionMatch: metav1.ResourceVersionMatchNotOlderThan, AllowWatchBookmarks: true}), watch.Bookmark)
}
