package clients

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"schedule.rs/tdset-controller/internal/scaling"
)

// requests has one for each client, by its name.
func requests(c *Cluster) map[string]func(context.Context) error {
	get := metav1.GetOptions{}
	return map[string]func(context.Context) error{
		"Kube": func(ctx context.Context) error { return failure(c.Kube.AppsV1().Deployments("ns").Get(ctx, "it", get)) },
		"Custom": func(ctx context.Context) error {
			return failure(c.Custom.ScheduleV1().TDSets("ns").Get(ctx, "it", get))
		},
		"Workloads": func(ctx context.Context) error {
			web := &scaling.Object{Kind: scaling.Deployment, ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "it"}}
			return failure(c.Workloads.Apply(ctx, scaling.Write{Object: web, Scale: true}))
		},
		"Watch.Kube": func(ctx context.Context) error {
			return failure(c.Watch.Kube.AppsV1().Deployments("ns").Get(ctx, "it", get))
		},
		"Watch.Custom": func(ctx context.Context) error {
			return failure(c.Watch.Custom.ScheduleV1().TDSets("ns").Get(ctx, "it", get))
		},
		"Watch.Dynamic": func(ctx context.Context) error {
			return failure(c.Watch.Dynamic.Resource(scaling.HPA.Resource).Namespace("ns").Get(ctx, "it", get))
		},
		"Leases": func(ctx context.Context) error { return failure(c.Leases.Leases("ns").Get(ctx, "it", get)) },
	}
}

func failure[T any](_ T, err error) error { return err }

// connectToMock returns clients of a server that has no objects, and the sender's address for each request.
func connectToMock(t *testing.T, opts Options) (*Cluster, <-chan string) {
	senders := make(chan string, 100)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		senders <- r.RemoteAddr
		http.NotFound(w, r)
	}))
	server.EnableHTTP2 = true
	server.StartTLS()
	t.Cleanup(server.Close)

	opts.Kubeconfig = filepath.Join(t.TempDir(), "kubeconfig")
	text := fmt.Appendf(nil, "current-context: c\ncontexts: [{name: c, context: {cluster: c}}]\n"+
		"clusters: [{name: c, cluster: {server: %q, insecure-skip-tls-verify: true}}]", server.URL)
	if err := os.WriteFile(opts.Kubeconfig, text, 0o600); err != nil {
		t.Fatal(err)
	}
	cluster, err := New(opts, scaling.Table{})
	if err != nil {
		t.Fatal(err)
	}
	return cluster, senders
}

func TestWritesUseTheConnectionThatWatchesKeepOpen(t *testing.T) {
	cluster, senders := connectToMock(t, Options{})
	connections := map[string]string{}
	for client, send := range requests(cluster) {
		if err := send(t.Context()); len(senders) != 1 {
			t.Fatalf("%s sent %d requests: %v", client, len(senders), err)
		}
		connections[client] = <-senders
	}
	for client, connection := range connections {
		if shares := connection == connections["Watch.Kube"]; shares != (client != "Leases") {
			t.Errorf("%s shares the watches' connection: %t", client, shares)
		}
	}
}

func TestOneLimitHoldsBackAllButWatchesAndTheLease(t *testing.T) {
	cluster, senders := connectToMock(t, Options{QPS: 1e-6, Burst: 1})
	// The limiter refuses at once what it could not let through in time.
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	if err := requests(cluster)["Kube"](ctx); len(senders) != 1 {
		t.Fatalf("the burst was not let through: %v", err)
	}
	for client, send := range requests(cluster) {
		before := len(senders)
		err := send(ctx)
		if heldBack := len(senders) == before; heldBack != (client == "Kube" || client == "Custom" || client == "Workloads") {
			t.Errorf("%s was held back: %t (%v)", client, heldBack, err)
		}
	}
}
