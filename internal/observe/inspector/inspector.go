// Package inspector serves a read-only page that says why a workload has its size, and what an edit has done.
package inspector

import (
	"context"
	"embed"
	"io/fs"
	"net"
	"net/http"
	"strings"
	"time"

	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/observe/trace"
	"schedule.rs/tdset-controller/pkg/schedule"
)

//go:embed index.html inspect.css *.js
var page embed.FS

// Source answers from the controller's caches.
type Source interface {
	// Informers has a list for each watched namespace.
	Informers() [][]Informer
	// Entries returns the TDSets, ClusterTDSets and Books. With a filter it returns those that match, and the workloads that do, with their holders.
	Entries(matches func(name string) bool) []Entry
	// Describe reports false if the object does not exist.
	Describe(trace.Key) (Answer, bool)
	// Schedule returns nil for what is missing or invalid.
	Schedule(trace.Key) *schedule.Schedule
	// Ping is the only one that asks the API server.
	Ping(context.Context) error
}

// Informer is an informer and the resource that it watches.
type Informer struct {
	Resource string
	cache.SharedInformer
}

// Entry is a line in a list.
type Entry struct {
	// Object is such as TDSet/default/shop, or Workload/default/Deployment.apps/web.
	Object    string `json:"object"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Mark is a state that deserves a look, such as "suspended". Note is any other.
	Mark string `json:"mark,omitempty"`
	Note string `json:"note,omitempty"`
}

// Answer is how one object is now.
type Answer struct {
	Entry
	Lines []string `json:"lines"`
	// Related has a TDSet's first workloads, of RelatedTotal, or the TDSet that scales a workload.
	Related      []Entry `json:"related"`
	RelatedTotal int     `json:"relatedTotal"`
	// Zone is the one to tell times in, and Story the object whose stories to tell.
	Zone  *time.Location `json:"-"`
	Story trace.Key      `json:"-"`
}

type inspector struct {
	recorder *trace.Recorder
	source   Source
	lessons  fs.FS
	pinger   pinger
}

// Address puts loopback in the place of a missing host.
func Address(flag string) string {
	if strings.HasPrefix(flag, ":") {
		return "127.0.0.1" + flag
	}
	return flag
}

// Handler serves the page for a server that listens on address. lessons has the folder docs/lessons.
func Handler(address string, recorder *trace.Recorder, source Source, lessons fs.FS) http.Handler {
	i, mux := &inspector{recorder: recorder, source: source, lessons: lessons}, http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(page))
	mux.HandleFunc("GET /state", i.state)
	mux.HandleFunc("GET /week.svg", i.weekSVG)
	mux.HandleFunc("GET /week.json", i.weekJSON)
	mux.HandleFunc("GET /lessons/{name}/README.md", i.lesson)
	bound, _, _ := net.SplitHostPort(address)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !isOwnHost(r.Host, bound) {
			http.Error(w, "open the inspector as localhost, or by the address that it listens on", http.StatusForbidden)
			return
		}
		w.Header().Set("Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		mux.ServeHTTP(w, r)
	})
}

// isOwnHost guards against DNS rebinding, where a web page points its own name at this machine.
func isOwnHost(header, bound string) bool {
	host, _, err := net.SplitHostPort(header)
	if err != nil {
		host = strings.Trim(header, "[]")
	}
	ip := net.ParseIP(host)
	return host == "localhost" || host == bound || ip.IsLoopback() || ip != nil && net.ParseIP(bound).IsUnspecified()
}
