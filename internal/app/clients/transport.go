package clients

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"schedule.rs/tdset-controller/internal/observe/trace"
)

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// oneConnection gives every client the transport of the first. With a custom dialer
// client-go would give each its own, and close it when idle. The watches keep this
// one open, so a boundary after a quiet night does not wait for a TLS handshake.
func oneConnection() func(http.RoundTripper) http.RoundTripper {
	var first http.RoundTripper
	return func(own http.RoundTripper) http.RoundTripper {
		if first == nil {
			first = own
		}
		return first
	}
}

func traced(isInformer bool) func(http.RoundTripper) http.RoundTripper {
	return func(next http.RoundTripper) http.RoundTripper {
		return transportFunc(func(r *http.Request) (*http.Response, error) {
			started := time.Now()
			response, err := next.RoundTrip(r)
			trace.Request(r, response, time.Since(started), isInformer)
			return response, err
		})
	}
}

type guardKey struct{}

// WithGuard makes each request under ctx ask guard just before it is sent.
func WithGuard(ctx context.Context, guard func() error) context.Context {
	return context.WithValue(ctx, guardKey{}, guard)
}

func guarded(next http.RoundTripper) http.RoundTripper {
	return transportFunc(func(r *http.Request) (*http.Response, error) {
		if guard, ok := r.Context().Value(guardKey{}).(func() error); ok {
			if err := guard(); err != nil {
				if r.Body != nil {
					_ = r.Body.Close()
				}
				return nil, err
			}
		}
		return next.RoundTrip(r)
	})
}

// returnLongWaits hands a 429 to the caller if its Retry-After does not fit into the
// request's time-out. client-go would wait until that ends, and report only the time-out.
func returnLongWaits(next http.RoundTripper) http.RoundTripper {
	return transportFunc(func(r *http.Request) (*http.Response, error) {
		response, err := next.RoundTrip(r)
		if err != nil || response.StatusCode != http.StatusTooManyRequests {
			return response, err
		}
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
		if deadline, ok := r.Context().Deadline(); !ok || seconds <= 0 || time.Duration(seconds)*time.Second < time.Until(deadline)/2 {
			return response, nil
		}
		// Without the header client-go does not retry. The wait moves into the body, which becomes the error.
		refusal := apierrors.NewTooManyRequests(fmt.Sprintf("429 Too Many Requests, retry after %d seconds", seconds), seconds).ErrStatus
		refusal.APIVersion, refusal.Kind = "v1", "Status"
		body, err := json.Marshal(refusal)
		_ = response.Body.Close()
		response.Header, response.Body = http.Header{"Content-Type": {"application/json"}}, io.NopCloser(bytes.NewReader(body))
		return response, err
	})
}
