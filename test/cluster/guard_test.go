//go:build cluster

package cluster

import (
	"fmt"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	"schedule.rs/tdset-controller/internal/controller/book"
)

// deployTenTimes has Helm state a size of 1 for a Deployment that is held at 2. Every other deploy is a rollout.
func (c *cluster) deployTenTimes(helm string) {
	const held, deploys = 2, 10
	deploy := func(n int) {
		values, err := yaml.Marshal(map[string]string{"objects": fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: sale, labels: {deploy: "%d"}}, spec: {
			replicas: 1, selector: {matchLabels: {app: sale}}, template: {metadata: {labels: {app: sale, rollout: "%d"}}, spec: {
				terminationGracePeriodSeconds: 1, containers: [{name: app, image: %q, args: [sleep, "3600"]}]}}}}`, n, n/2, book.DefaultImage)})
		c.must(err)
		_, err = c.Cluster.Run(c.Context(), helm, string(values), "upgrade", "--install", "sale", "../testdata/chart", "--values", "-")
		c.must(err)
		c.kubectl("", "rollout status deployment/sale --timeout=90s")
	}
	deploy(0)
	c.kubectl(fmt.Sprintf(`{apiVersion: schedule.rs/v1, kind: TDSet, metadata: {name: sale}, spec: {
		scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: sale}, defaultReplica: %d}}`, held), "apply -f -")
	c.says("", "get deployment sale", "2/2")
	c.says("", "scale deployment sale --replicas=5 --dry-run=server", "TDSet sale holds Deployment sale")

	// The watches see every state, however short.
	deployments, err := c.Kube.AppsV1().Deployments("default").Watch(c.Context(), metav1.ListOptions{FieldSelector: "metadata.name=sale"})
	c.must(err)
	pods, err := c.Kube.CoreV1().Pods("default").Watch(c.Context(), metav1.ListOptions{LabelSelector: "app=sale"})
	c.must(err)
	sizes, names := sets.New[int32](), sets.New[string]()
	var watching sync.WaitGroup
	watching.Go(func() {
		for event := range deployments.ResultChan() {
			if d, ok := event.Object.(*appsv1.Deployment); ok {
				sizes.Insert(*d.Spec.Replicas)
			}
		}
	})
	watching.Go(func() {
		for event := range pods.ResultChan() {
			if pod, ok := event.Object.(*corev1.Pod); ok {
				names.Insert(pod.Name)
			}
		}
	})
	for n := range deploys {
		deploy(n + 1)
	}
	deployments.Stop()
	pods.Stop()
	watching.Wait()

	// A pod that was stopped would have been replaced, and so add to the count.
	if want := held + held*deploys/2; !sizes.Equal(sets.New[int32](held)) || len(names) != want {
		c.Errorf("the deploys went through the sizes %v and %d pods, want %d and %d", sets.List(sizes), len(names), held, want)
	}
	c.kubectl("", "delete tdset sale")
	c.says("", "get deployment sale", "1/1")
}
