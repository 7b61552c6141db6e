package clients

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	"schedule.rs/tdset-controller/internal/observe/metrics"
)

type failureKey struct{}

// OnWatchFailure has report called when an informer under ctx finds the server away, or
// restored from a backup. A reflector tells no one of either: it just resumes its watch.
func OnWatchFailure(ctx context.Context, report func(error)) context.Context {
	return context.WithValue(ctx, failureKey{}, report)
}

// reportFailures is the transport of informers. Under OnWatchFailure it sends a small list before each watch that resumes.
func reportFailures(next http.RoundTripper) http.RoundTripper {
	return transportFunc(func(r *http.Request) (*http.Response, error) {
		report, isWanted := r.Context().Value(failureKey{}).(func(error))
		if !isWanted {
			report = func(error) {}
		} else if err := checkHistory(next, r); err != nil {
			report(err)
		}
		response, err := next.RoundTrip(r)
		switch {
		case r.Context().Err() != nil:
			// The informer is stopping.
		case err != nil:
			metrics.WatchErrors.Inc()
			report(fmt.Errorf("GET %s: %w", r.URL.Path, err))
		case response.StatusCode > http.StatusInternalServerError:
			// 502, 503 and 504 mean that the server is away.
			metrics.WatchErrors.Inc()
			report(fmt.Errorf("GET %s: %s", r.URL.Path, response.Status))
		case response.StatusCode >= http.StatusBadRequest && !r.URL.Query().Has("sendInitialEvents"):
			// An older server refuses every streaming list, and the reflector then sends a plain one.
			metrics.WatchErrors.Inc()
		}
		return response, err
	})
}

// checkHistory finds a restore whose outage we have missed, as a laptop that slept does. It fails if an informer
// has to list again, or is about to resume from a resourceVersion that the server has not reached.
// The server would accept that, and stay silent.
func checkHistory(next http.RoundTripper, watch *http.Request) error {
	query := watch.URL.Query()
	from := query.Get("resourceVersion")
	if from == "" || from == "0" {
		// This is the first list.
		return nil
	}
	if !query.Has("watch") || query.Has("sendInitialEvents") {
		return fmt.Errorf("the watch of %s could not resume", watch.URL.Path)
	}
	// A list that names no resourceVersion gets the newest.
	request := watch.Clone(watch.Context())
	request.URL.RawQuery = "limit=1"
	request.Header.Set("Accept", "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json")
	response, err := next.RoundTrip(request)
	if err != nil {
		return fmt.Errorf("GET %s: %w", request.URL.Path, err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		// The watch is about to meet the same refusal.
		return nil
	}
	var list metav1.PartialObjectMetadataList
	if err := json.NewDecoder(response.Body).Decode(&list); err != nil {
		return fmt.Errorf("GET %s: %w", request.URL.Path, err)
	}
	if order, err := resourceversion.CompareResourceVersion(from, list.ResourceVersion); err == nil && order > 0 {
		return fmt.Errorf("etcd seems to have been restored: the cache of %s is at resourceVersion %s, and the server at %s", request.URL.Path, from, list.ResourceVersion)
	}
	return nil
}
