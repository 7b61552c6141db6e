// Package inspector serves a read-only page that shows the control loop at work.
package inspector

import (
	"embed"
	"encoding/json"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/observe/timeline"
	"schedule.rs/tdset-controller/internal/observe/trace"
	"schedule.rs/tdset-controller/pkg/schedule"
)

//go:embed index.html inspect.css inspect.js
var page embed.FS

// maxListed keeps an answer small in a large fleet. The page has a filter.
const maxListed = 200

// Scope is the caches of one namespace, or of all.
type Scope struct {
	Informers []Informer
	// Schedule returns nil for a TDSet or a ClusterTDSet that is missing or invalid.
	Schedule func(tdset cache.ObjectName) *schedule.Schedule
}

// Informer is an informer and the resource that it watches.
type Informer struct {
	Resource string
	cache.SharedInformer
}

type inspector struct {
	recorder *trace.Recorder
	scopes   func() []Scope
}

// Address puts loopback in the place of a missing host.
func Address(flag string) string {
	if strings.HasPrefix(flag, ":") {
		return "127.0.0.1" + flag
	}
	return flag
}

// Handler serves the page for a server that listens on address.
func Handler(address string, recorder *trace.Recorder, scopes func() []Scope) http.Handler {
	i, mux := inspector{recorder, scopes}, http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(page))
	mux.HandleFunc("GET /state", i.state)
	mux.HandleFunc("GET /week.svg", i.week)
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

type (
	state struct {
		Caches  []cacheState       `json:"caches"`
		Queues  []trace.QueueState `json:"queues"`
		Totals  trace.Totals       `json:"totals"`
		Objects []string           `json:"objects"`
		Steps   []trace.Step       `json:"steps"`
	}
	cacheState struct {
		Resource string `json:"resource"`
		trace.Watch
		Objects          int    `json:"objects"`
		ReflectorVersion string `json:"reflectorVersion"`
		CacheVersion     string `json:"cacheVersion"`
	}
)

// state copies all that it needs before it writes, so a slow browser holds no lock.
func (i inspector) state(w http.ResponseWriter, r *http.Request) {
	watches, totals := i.recorder.Pipeline()
	s := state{Queues: i.recorder.Queues(), Totals: totals, Steps: i.recorder.Steps(followed(r))}
	for n, scope := range i.scopes() {
		for row, informer := range scope.Informers {
			keys := informer.GetStore().ListKeys()
			if n == 0 {
				s.Caches = append(s.Caches, cacheState{Resource: informer.Resource, Watch: watches[informer.Resource],
					ReflectorVersion: informer.LastSyncResourceVersion(), CacheVersion: informer.GetStore().LastStoreSyncResourceVersion()})
			}
			s.Caches[row].Objects += len(keys)
			kind := map[string]string{"tdsets": "TDSet", "clustertdsets": "ClusterTDSet", "books": "Book"}[informer.Resource]
			for _, key := range keys {
				if kind != "" && strings.Contains(key, r.FormValue("filter")) {
					s.Objects = append(s.Objects, kind+"/"+key)
				}
			}
		}
	}
	slices.Sort(s.Objects)
	s.Objects = s.Objects[:min(len(s.Objects), maxListed)]
	w.Header().Set("Content-Type", "application/json")
	// This fails only if the browser has gone away.
	_ = json.NewEncoder(w).Encode(s)
}

// followed reads a parameter such as TDSet/default/shop.
func followed(r *http.Request) trace.Key {
	kind, key, _ := strings.Cut(r.FormValue("object"), "/")
	return trace.Key{Kind: kind, Name: key}
}

func (i inspector) week(w http.ResponseWriter, r *http.Request) {
	key, _ := cache.ParseObjectName(followed(r).Name)
	for _, scope := range i.scopes() {
		if rules := scope.Schedule(key); rules != nil {
			now := time.Now().Truncate(time.Second)
			if week, err := timeline.New(key.String(), rules, now, now.AddDate(0, 0, 7)); err == nil {
				w.Header().Set("Content-Type", "image/svg+xml")
				_ = timeline.WriteSVG(w, week)
				return
			}
		}
	}
	http.Error(w, "no such TDSet with a valid schedule", http.StatusNotFound)
}
