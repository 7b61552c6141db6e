// Monkey shows a mutating, a validating and a conversion webhook at work on a
// local cluster. A Monkey has no controller, so it harms no pod.
package main

import (
	"context"
	_ "embed" // For the manifests.
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"schedule.rs/tdset-controller/internal/testenv"
	"schedule.rs/tdset-controller/pkg/webhook"
)

//go:embed install.yaml
var install string

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "monkey:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, out io.Writer) error {
	programs, err := testenv.FindPrograms(ctx, os.Stderr)
	if err != nil {
		return err
	}
	cluster, err := testenv.Start(ctx, programs)
	if err != nil {
		return err
	}
	defer cluster.Stop()

	calls := make(chan string, 1000)
	mux := http.NewServeMux()
	mux.Handle("/mutate-monkey", webhook.Admit(defaultCount))
	mux.Handle("/validate-monkey", webhook.Admit(validateSelector))
	mux.Handle("/convert-monkey", webhook.Convert(convert))
	stop, err := serve(ctx, cluster, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case calls <- r.URL.Path:
		default:
		}
		mux.ServeHTTP(w, r)
	}))
	defer stop()
	if err != nil {
		return err
	}
	tour(ctx, cluster, calls, out)
	return nil
}

// serve starts the webhooks, and returns once the API server calls them.
func serve(ctx context.Context, cluster *testenv.Cluster, handler http.Handler) (stop func(), err error) {
	stop = func() {}
	caBundle, err := testenv.WriteWebhookCertificate(cluster.Dir)
	if err != nil {
		return stop, err
	}
	server, err := webhook.NewServer(cluster.Dir, handler)
	if err != nil {
		return stop, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return stop, err
	}
	go func() { _ = server.ServeTLS(listener, "", "") }()
	stop = func() { _ = server.Close() }

	filled := strings.NewReplacer("$URL", "https://"+listener.Addr().String(), "$CA", base64.StdEncoding.EncodeToString(caBundle)).Replace(install)
	if _, err := cluster.Kubectl(ctx, filled, "apply", "-f", "-"); err != nil {
		return stop, err
	}
	// Only a Monkey that the first webhook completed can be refused by the second.
	return stop, wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		answer, _ := cluster.Kubectl(ctx, manifest("probe", `selector: "("`), "create", "--dry-run=server", "-f", "-")
		return strings.Contains(answer, "denied the request"), nil
	})
}
