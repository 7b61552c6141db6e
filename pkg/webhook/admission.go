package webhook

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	admissionv1 "k8s.io/api/admission/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Verdict is the answer to an admission request. The zero Verdict allows it.
type Verdict struct {
	// Refusal denies the request. An error from k8s.io/apimachinery/pkg/api/errors keeps its details.
	Refusal error
	// Warnings are shown to the client either way.
	Warnings []string
	// Patch changes the object. Only a mutating webhook may give one.
	Patch []Operation
}

// Operation is one step of a JSON patch.
type Operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value"`
}

// Admit serves admission reviews. decide must have no side effects, since the
// request may be a dry run, or be refused at a later stage.
func Admit(decide func(context.Context, *admissionv1.AdmissionRequest) Verdict) http.Handler {
	return reviewing(func(r *http.Request, review *admissionv1.AdmissionReview) (err error) {
		request := review.Request
		if review.GroupVersionKind() != admissionv1.SchemeGroupVersion.WithKind("AdmissionReview") || request == nil || request.UID == "" {
			return errors.New("send an admission.k8s.io/v1 AdmissionReview with a request and its uid")
		}
		verdict := decide(r.Context(), request)
		response := &admissionv1.AdmissionResponse{UID: request.UID, Allowed: verdict.Refusal == nil, Warnings: verdict.Warnings}
		if verdict.Refusal != nil {
			response.Result = statusOf(verdict.Refusal)
		} else if len(verdict.Patch) > 0 {
			response.PatchType = new(admissionv1.PatchTypeJSONPatch)
			response.Patch, err = json.Marshal(verdict.Patch)
		}
		review.Request, review.Response = nil, response
		return err
	})
}

func statusOf(err error) *metav1.Status {
	refusal, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok {
		refusal = apierrors.NewBadRequest(err.Error())
	}
	return &refusal.ErrStatus
}
