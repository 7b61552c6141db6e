//go:build cluster

package cluster

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"schedule.rs/tdset-controller/internal/controller/book"
)

// server is a workload and its Service. It first runs a command, and exits if that fails.
func server(kind, name, first string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Service, metadata: {name: %[2]s}, spec: {selector: {app: %[2]s}, ports: [{port: 80}]}}
---
{apiVersion: apps/v1, kind: %[1]s, metadata: {name: %[2]s, labels: {app: %[2]s}}, spec: {selector: {matchLabels: {app: %[2]s}}, template: {metadata: {labels: {app: %[2]s}}, spec: {
  terminationGracePeriodSeconds: 2, containers: [{name: app, image: %[3]q, readinessProbe: {tcpSocket: {port: 80}, periodSeconds: 1},
    args: [sh, -c, "%[4]s && echo %[2]s > /index.html && exec httpd -f -h /"]}]}}}}`, kind, name, book.DefaultImage, first)
}

// reach fails unless a Service answers. There is no DNS, so it uses the variable that the kubelet sets.
// A ready pod reaches kube-proxy's rules within a second or so, which a second and a third try cover.
func reach(service string) string {
	try := fmt.Sprintf("timeout 1 wget -q -O - http://$%s_SERVICE_HOST", strings.ToUpper(service))
	return fmt.Sprintf("(%[1]s || (sleep 1; %[1]s) || (sleep 1; %[1]s))", try)
}

// sleepAndWakeANamespace has a database that takes ten seconds to start, an API that exits
// if it cannot reach that, a front end that needs the API, and a CronJob that needs the front end.
func (c *cluster) sleepAndWakeANamespace() {
	const in = "-n staging "
	c.kubectl("", "create namespace staging")
	for _, w := range [][3]string{{"StatefulSet", "db", "sleep 10"}, {"Deployment", "api", reach("db")}, {"Deployment", "web", reach("api")}} {
		c.kubectl(server(w[0], w[1], w[2]), in+"apply -f -")
		c.says("", in+"get "+w[0]+" "+w[1], "1/1")
	}
	c.kubectl(fmt.Sprintf(`{apiVersion: batch/v1, kind: CronJob, metadata: {name: report}, spec: {schedule: "* * * * *", jobTemplate: {spec: {
		backoffLimit: 0, ttlSecondsAfterFinished: 3, template: {spec: {restartPolicy: Never, containers: [{name: app, image: %q, args: [sh, -c, "%s"]}]}}}}}}`,
		book.DefaultImage, reach("web")), in+"apply -f -")

	// The watch sees every state, however short.
	pods, err := c.Kube.CoreV1().Pods("staging").Watch(c.Context(), metav1.ListOptions{})
	c.must(err)
	faults := sets.New[string]()
	var watching sync.WaitGroup
	watching.Go(func() {
		for event := range pods.ResultChan() {
			if pod, ok := event.Object.(*corev1.Pod); ok && pod.DeletionTimestamp == nil {
				for _, container := range pod.Status.ContainerStatuses {
					if container.RestartCount > 0 || container.State.Terminated != nil && container.State.Terminated.ExitCode != 0 {
						faults.Insert(pod.Name)
					}
				}
			}
		}
	})

	c.kubectl(`{apiVersion: schedule.rs/v1, kind: TDSet, metadata: {name: nights}, spec: {selector: {}, kinds: ["*"], defaultReplica: 0,
		stages: [{name: data, kinds: [StatefulSet]}, {name: backend, selector: {matchLabels: {app: api}}}]}}`, in+"apply -f -")
	c.says("", in+"get pods", "No resources found")
	// The CronJob controller notes nothing while it is suspended, so the clock says when a run has been missed.
	asleep := metav1.Now()
	c.eventually("the CronJob has missed a run", func() error {
		if metav1.Now().Minute() == asleep.Minute() {
			return errors.New("it is still the same minute")
		}
		return nil
	})
	c.says("", in+"get pods,jobs", "No resources found")

	c.kubectl("", in+`patch tdset nights --type=merge -p {"spec":{"defaultReplica":null}}`)
	c.eventually("the missed Job has succeeded", func() error {
		report, err := c.Kube.BatchV1().CronJobs("staging").Get(c.Context(), "report", metav1.GetOptions{})
		if err == nil && !asleep.Before(report.Status.LastSuccessfulTime) {
			err = fmt.Errorf("its status is %+v", report.Status)
		}
		return err
	})
	c.says("", in+"get tdset nights -o wide", "Reconciled")
	pods.Stop()
	watching.Wait()
	if len(faults) > 0 {
		c.Errorf("these pods failed or restarted: %v\n%s", sets.List(faults), c.kubectl("", in+"get events"))
	}
	c.kubectl("", "delete namespace staging --wait=false")
}
