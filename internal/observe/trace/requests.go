package trace

import (
	"net/http"
	"path"
	"time"
)

// Request records a request and its answer, which is nil if there was none.
func Request(request *http.Request, answer *http.Response, took time.Duration, isInformer bool) {
	r := recorder
	if r == nil {
		return
	}
	outcome := "no answer"
	if answer != nil {
		outcome = answer.Status
	}
	if isInformer {
		how := "list"
		if query := request.URL.Query(); query.Has("sendInitialEvents") {
			how = "streaming list"
		} else if query.Has("watch") {
			how = "watch"
		}
		r.updateWatch(path.Base(request.URL.Path), func(w *Watch) { w.Requests, w.Last = w.Requests+1, how+": "+outcome })
		return
	}
	stage := "read"
	r.mu.Lock()
	if r.totals.Requests++; request.Method != http.MethodGet {
		stage = "write"
		r.totals.Writes++
	}
	r.mu.Unlock()
	Note(request.Context(), stage, "%s %s: %s, in %v.", request.Method, request.URL.Path, outcome, took.Round(100*time.Microsecond))
}
