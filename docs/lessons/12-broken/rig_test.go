//go:build exercise

package broken

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"

	"schedule.rs/tdset-controller/internal/testenv"
	"schedule.rs/tdset-controller/internal/testenv/lesson"
)

var cluster *testenv.Cluster

func TestMain(m *testing.M) {
	// The faults that the tests cause would fill the screen.
	klog.SetLogger(klog.Logger{})
	code := 1
	lesson.Main(func(ctx context.Context) {
		cluster = lesson.Start(ctx)
		code = m.Run()
	})
	os.Exit(code)
}

// rig is a namespace on a real API server.
type rig struct {
	*testing.T
	kube      kubernetes.Interface
	namespace string
}

func newRig(t *testing.T) *rig {
	r := &rig{T: t, kube: cluster.Kube}
	namespace, err := r.kube.CoreV1().Namespaces().Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "test-"}}, metav1.CreateOptions{})
	r.must(err)
	r.namespace = namespace.Name
	return r
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) kubectl(args string) {
	r.Helper()
	_, err := cluster.Kubectl(r.Context(), "", strings.Fields("--namespace="+r.namespace+" "+args)...)
	r.must(err)
}

func (r *rig) createDeployment(name string, size int) {
	r.kubectl(fmt.Sprint("create deployment ", name, " --image=app:1 --replicas=", size))
}

func (r *rig) size(name string) int32 {
	d, err := r.kube.AppsV1().Deployments(r.namespace).Get(r.Context(), name, metav1.GetOptions{})
	r.must(err)
	return *d.Spec.Replicas
}

// configMapUID returns "" for one that is missing.
func (r *rig) configMapUID(namespace, name string) string {
	found, err := r.kube.CoreV1().ConfigMaps(namespace).Get(r.Context(), name, metav1.GetOptions{})
	if !apierrors.IsNotFound(err) {
		r.must(err)
	}
	return string(found.UID)
}

var patience = flag.Duration("patience", 10*time.Second, "how long to wait for what a correct controller does at once")

// soon is for what a broken controller never does.
func (r *rig) soon(isTrue func() bool) bool { return r.within(*patience, isTrue) }

func (r *rig) within(limit time.Duration, isTrue func() bool) bool {
	return wait.PollUntilContextTimeout(r.Context(), 50*time.Millisecond, limit, true, func(context.Context) (bool, error) { return isTrue(), nil }) == nil
}

func (r *rig) await(what string, isTrue func() bool) {
	r.Helper()
	if !r.within(time.Minute, isTrue) {
		r.Fatal("gave up waiting until", what)
	}
}

// sender takes a request to the API server.
type sender func(*http.Request) (*http.Response, error)

func (s sender) RoundTrip(request *http.Request) (*http.Response, error) { return s(request) }

var errDead = errors.New("the process has died")

// start runs a controller. Each of its requests passes through interfere, unless that is nil.
func (r *rig) start(controller func(context.Context, kubernetes.Interface, string) error, interfere func(*http.Request, sender) (*http.Response, error)) (stop func()) {
	config := rest.CopyConfig(cluster.Config)
	if interfere != nil {
		config.Wrap(func(next http.RoundTripper) http.RoundTripper {
			return sender(func(request *http.Request) (*http.Response, error) { return interfere(request, next.RoundTrip) })
		})
	}
	ctx, cancel := context.WithCancel(r.Context())
	var running sync.WaitGroup
	running.Go(func() {
		if err := controller(ctx, kubernetes.NewForConfigOrDie(config), r.namespace); err != nil {
			r.Error(err)
		}
	})
	stop = func() { cancel(); running.Wait() }
	r.Cleanup(stop)
	return stop
}

// delayed returns a function that sends a request later, and whether the request has some text in it.
func (r *rig) delayed(request *http.Request, send sender, text string) (deliver func(), hasText bool) {
	body, _ := io.ReadAll(request.Body)
	copied := request.Clone(r.Context())
	copied.Body = io.NopCloser(bytes.NewReader(body))
	return func() {
		response, err := send(copied)
		r.must(err)
		response.Body.Close()
	}, bytes.Contains(body, []byte(text))
}

// gated is a stream that delivers nothing while its gate is locked.
type gated struct {
	io.ReadCloser
	gate *sync.RWMutex
}

func (g gated) Read(p []byte) (int, error) {
	n, err := g.ReadCloser.Read(p)
	g.gate.RLock()
	defer g.gate.RUnlock()
	return n, err
}
