// Lesson 11: what a fake can show, and what takes a real API server.
package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/fake"
	"k8s.io/client-go/rest"

	"schedule.rs/tdset-controller/internal/testenv"
	"schedule.rs/tdset-controller/internal/testenv/lesson"
)

func main() { lesson.Run(run) }

func run(ctx context.Context, cluster *testenv.Cluster) {
	lesson.Title("A fake clientset")
	probe(ctx, fake.NewClientset())
	lesson.Title("A real API server")
	probe(ctx, cluster.Kube)

	lesson.Title("A real API server, whose answers to writes get lost")
	config := rest.CopyConfig(cluster.Config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return loseAnswers{next} })
	configMaps := lesson.Must(kubernetes.NewForConfig(config)).CoreV1().ConfigMaps("default")
	_, err := configMaps.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "receipt"}}, metav1.CreateOptions{})
	fmt.Println("the create has failed:", err != nil)
	_, err = configMaps.Get(ctx, "receipt", metav1.GetOptions{})
	fmt.Println("the object exists:", err == nil)
}

// probe asks the questions on which a controller depends.
func probe(ctx context.Context, kube kubernetes.Interface) {
	client, labels := kube.AppsV1().Deployments("default"), map[string]string{"app": "web"}
	web := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Name: "web"}, Spec: appsv1.DeploymentSpec{
		Selector: &metav1.LabelSelector{MatchLabels: labels},
		Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: "app:1"}}}},
	}}
	created := lesson.Must(client.Create(ctx, web, metav1.CreateOptions{}))
	fmt.Println("fills in defaults:", created.Spec.Replicas != nil)
	fmt.Println("counts generations:", created.Generation > 0)

	created.Spec.Replicas = new(int32(2))
	updated := lesson.Must(client.Update(ctx, created, metav1.UpdateOptions{}))
	_, err := client.Update(ctx, created, metav1.UpdateOptions{})
	fmt.Println("refuses a stale write:", apierrors.IsConflict(err))

	updated.Spec.Replicas = new(int32(-1))
	_, err = client.Update(ctx, updated, metav1.UpdateOptions{})
	fmt.Println("refuses -1 replicas:", apierrors.IsInvalid(err))
}

// loseAnswers lets each write reach the server, and then breaks the connection.
type loseAnswers struct{ next http.RoundTripper }

func (l loseAnswers) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := l.next.RoundTrip(request)
	if err != nil || request.Method == http.MethodGet {
		return response, err
	}
	response.Body.Close()
	return nil, errors.New("the connection broke")
}
