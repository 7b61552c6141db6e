// Package webhook serves the API server's admission and conversion reviews, for
// any kind. A review is one JSON object sent by POST, and the answer is the same
// object with a response in place of the request.
package webhook

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"os"

	"k8s.io/klog/v2"
)

// maxBody is above an object and its old version at the API server's own limit.
const maxBody = 8 << 20

// reviewing reads a review, lets answer turn it into its answer, and sends it back.
func reviewing[Review any](answer func(*http.Request, *Review) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review Review
		code, err := read(w, r, &review)
		if err == nil {
			code, err = http.StatusBadRequest, answer(r, &review)
		}
		if err != nil {
			// Otherwise the server would wait for the rest of the body before answering.
			w.Header().Set("Connection", "close")
			http.Error(w, err.Error(), code)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		if err := json.NewEncoder(w).Encode(review); err != nil {
			klog.FromContext(r.Context()).Error(err, "Could not answer a review", "path", r.URL.Path)
		}
	})
}

func read[Review any](w http.ResponseWriter, r *http.Request, review *Review) (code int, err error) {
	tooLarge := errors.New("the body is over 8 MiB")
	switch mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); {
	case r.Method != http.MethodPost:
		w.Header().Set("Allow", http.MethodPost)
		return http.StatusMethodNotAllowed, errors.New("send a review by POST")
	case mediaType != "application/json":
		return http.StatusUnsupportedMediaType, errors.New("send a review as application/json")
	case r.ContentLength > maxBody:
		return http.StatusRequestEntityTooLarge, tooLarge
	}
	body, err := io.ReadAll(io.LimitReader(r.Body, maxBody+1))
	switch {
	case len(body) > maxBody:
		return http.StatusRequestEntityTooLarge, tooLarge
	case errors.Is(err, os.ErrDeadlineExceeded):
		return http.StatusRequestTimeout, errors.New("the body came too slowly")
	case err == nil:
		err = json.Unmarshal(body, review)
	}
	if err != nil {
		return http.StatusBadRequest, fmt.Errorf("the body is not a review: %w", err)
	}
	return http.StatusOK, nil
}
