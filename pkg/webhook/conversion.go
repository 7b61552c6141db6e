package webhook

import (
	"errors"
	"net/http"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Convert serves conversion reviews. convert gets and returns one object as JSON.
// It runs on reads too, so one object that it refuses breaks every list of the kind.
func Convert(convert func(object []byte, toAPIVersion string) ([]byte, error)) http.Handler {
	return reviewing(func(_ *http.Request, review *apiextensionsv1.ConversionReview) error {
		request := review.Request
		if review.GroupVersionKind() != apiextensionsv1.SchemeGroupVersion.WithKind("ConversionReview") || request == nil || request.UID == "" {
			return errors.New("send an apiextensions.k8s.io/v1 ConversionReview with a request and its uid")
		}
		response := &apiextensionsv1.ConversionResponse{UID: request.UID, Result: metav1.Status{Status: metav1.StatusSuccess}}
		for _, object := range request.Objects {
			converted, err := convert(object.Raw, request.DesiredAPIVersion)
			if err != nil {
				response.ConvertedObjects, response.Result = nil, *statusOf(err)
				break
			}
			response.ConvertedObjects = append(response.ConvertedObjects, runtime.RawExtension{Raw: converted})
		}
		review.Request, review.Response = nil, response
		return nil
	})
}
