package test

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
)

// await returns an object once it exists.
func await[T runtime.Object](e *env, get getter[T], name string) (obj T) {
	e.Helper()
	eventually(e, fmt.Sprintf("reading %T %s", obj, name), nil, func() (err error) {
		obj, err = get(e.Context(), name, metav1.GetOptions{})
		return err
	})
	return obj
}

func awaitGone[T runtime.Object](e *env, get getter[T], name string) {
	e.Helper()
	eventually(e, name+" is gone", true, func() bool {
		_, err := get(e.Context(), name, metav1.GetOptions{})
		return apierrors.IsNotFound(err)
	})
}

func (e *env) deployment(name string) *appsv1.Deployment {
	e.Helper()
	return await(e, e.kube.AppsV1().Deployments(e.namespace).Get, name)
}

func (e *env) service(name string) *corev1.Service {
	e.Helper()
	return await(e, e.kube.CoreV1().Services(e.namespace).Get, name)
}

func (e *env) container(deployment string) corev1.Container {
	e.Helper()
	return e.deployment(deployment).Spec.Template.Spec.Containers[0]
}

func (e *env) awaitSize(deployment string, want int32) {
	e.Helper()
	eventually(e, "the size of "+deployment, want, func() int32 { return *e.deployment(deployment).Spec.Replicas })
}

// editDeployment sends a strategic merge patch, written in YAML, as manager.
func (e *env) editDeployment(name, manager, patch string) {
	e.Helper()
	_, err := e.kube.AppsV1().Deployments(e.namespace).Patch(e.Context(), name, types.StrategicMergePatchType, e.json(patch), metav1.PatchOptions{FieldManager: manager})
	e.must(err)
}

func (e *env) createDeployments(prefix string, n, replicas int) {
	e.Helper()
	for i := range n {
		e.must(e.create("apps", "deployments", plainDeployment(fmt.Sprint(prefix, i), replicas)).Do(e.Context()).Error())
	}
}

// plainDeployment returns the manifest of a Deployment that no TDSet made.
func plainDeployment(name string, replicas int) string {
	return workloadManifest("Deployment", name, replicas)
}

func workloadManifest(kind, name string, replicas int) string {
	return fmt.Sprintf(`apiVersion: apps/v1
kind: %s
metadata: {name: %s, labels: {app: %[2]s}}
spec:
  replicas: %d
  selector: {matchLabels: {app: %[2]s}}
  template:
    metadata: {labels: {app: %[2]s}}
    spec: {containers: [{name: app, image: "app:1"}]}`, kind, name, replicas)
}

func plainService(name string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Service, metadata: {name: %s}, spec: {ports: [{port: 99}]}}", name)
}
