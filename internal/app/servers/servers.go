// Package servers runs the controller's small HTTP servers.
package servers

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	"k8s.io/klog/v2"

	"schedule.rs/tdset-controller/pkg/webhook"
)

// IsOff reports whether an address turns its server off.
func IsOff(address string) bool { return address == "0" || address == "" }

// Start serves handler on address until ctx ends. flag names the setting in messages.
func Start(ctx context.Context, flag, address string, handler http.Handler) error {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	return start(ctx, flag, address, server, server.Serve)
}

// StartWebhook is Start with TLS.
func StartWebhook(ctx context.Context, address, certDir string, handler http.Handler) error {
	if IsOff(address) {
		return nil
	}
	server, err := webhook.NewServer(certDir, handler)
	if err != nil {
		return fmt.Errorf("%w; check --webhook-cert-dir", err)
	}
	return start(ctx, "--webhook-bind-address", address, server, func(l net.Listener) error { return server.ServeTLS(l, "", "") })
}

func start(ctx context.Context, flag, address string, server *http.Server, serve func(net.Listener) error) error {
	if IsOff(address) {
		return nil
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return fmt.Errorf("%w: give %s another address, or 0 to turn that server off", err, flag)
	}
	klog.InfoS("Listening", "flag", flag, "address", listener.Addr().String())
	server.ErrorLog = klog.NewStandardLogger("INFO")
	context.AfterFunc(ctx, func() { _ = server.Close() })
	go func() {
		if err := serve(listener); !errors.Is(err, http.ErrServerClosed) {
			klog.ErrorS(err, "Stopped listening", "flag", flag)
		}
	}()
	return nil
}

// Health answers the probes. Neither depends on the API server, since a restart
// would not cure its outage.
func Health(ready func() bool) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if !ready() {
			http.Error(w, "the caches are still filling", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	return mux
}

// Metrics answers Prometheus.
func Metrics() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.Handler())
	return mux
}
