package test

import (
	"bytes"
	"encoding/json"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
)

// proxy stands between a controller and the API server. It records requests,
// and lets a test interfere with them.
type proxy struct {
	server *httptest.Server

	mu       sync.Mutex
	requests []string
	fault    fault
}

// fault handles a request in the proxy's place; pass sends it on.
type fault func(w http.ResponseWriter, r *http.Request, pass http.Handler)

func (e *env) newProxy() *proxy {
	target, err := url.Parse(e.cluster.Config.Host)
	e.must(err)
	transport, err := rest.TransportFor(rest.AnonymousClientConfig(e.cluster.Config))
	e.must(err)
	quiet := log.New(io.Discard, "", 0)
	pass := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }, Transport: transport, FlushInterval: -1, ErrorLog: quiet}

	p := &proxy{}
	p.server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.mu.Lock()
		p.requests = append(p.requests, summarize(r))
		fault := p.fault
		p.mu.Unlock()
		if fault != nil {
			fault(w, r, pass)
		} else {
			pass.ServeHTTP(w, r)
		}
	}))
	p.server.EnableHTTP2, p.server.Config.ErrorLog = true, quiet
	p.server.StartTLS()
	e.Cleanup(func() {
		p.server.CloseClientConnections()
		p.server.Close()
	})
	return p
}

// summarize gives, for example, "PATCH deployments/shop" or "WATCH services".
func summarize(r *http.Request) string {
	verb, parts := r.Method, strings.Split(r.URL.Path, "/")
	if r.URL.Query().Get("watch") == "true" {
		verb = "WATCH"
	}
	if i := slices.Index(parts, "namespaces"); i > 0 && len(parts) > i+2 {
		return verb + " " + strings.Join(parts[i+2:], "/")
	}
	return verb + " " + r.URL.Path
}

// peek returns a request's body, and leaves it to be read again.
func peek(r *http.Request) string {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	return string(body)
}

func isWrite(request string) bool {
	return !strings.HasPrefix(request, "GET ") && !strings.HasPrefix(request, "WATCH ") && !strings.Contains(request, " leases")
}

func (p *proxy) config(token string) *rest.Config {
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: p.server.Certificate().Raw})
	return &rest.Config{Host: p.server.URL, BearerToken: token, TLSClientConfig: rest.TLSClientConfig{CAData: certificate}}
}

func (p *proxy) inject(f fault) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.fault = f
}

// take returns the requests since it was last called.
func (p *proxy) take() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	requests := p.requests
	p.requests = nil
	return requests
}

// takeWrites is take without reads and the Lease, as one line.
func (p *proxy) takeWrites() string {
	return strings.Join(slices.DeleteFunc(p.take(), func(request string) bool { return !isWrite(request) }), ", ")
}

func refuse(w http.ResponseWriter, refusal *apierrors.StatusError) {
	status := refusal.ErrStatus
	status.APIVersion, status.Kind = "v1", "Status"
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(int(status.Code))
	_ = json.NewEncoder(w).Encode(status)
}

// failing answers one kind of request with an internal error.
func failing(request string) fault {
	return func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if summarize(r) == request {
			refuse(w, apierrors.NewInternalError(errors.New("injected")))
		} else {
			pass.ServeHTTP(w, r)
		}
	}
}

// failingWrites answers every write with an internal error.
func failingWrites(w http.ResponseWriter, r *http.Request, pass http.Handler) {
	if isWrite(summarize(r)) {
		refuse(w, apierrors.NewInternalError(errors.New("injected")))
		return
	}
	pass.ServeHTTP(w, r)
}

// unavailable answers as a load balancer does that has no server left.
func unavailable(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
	refuse(w, apierrors.NewServiceUnavailable("injected"))
}
