package main

import (
	"context"
	"encoding/json"
	"fmt"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"schedule.rs/tdset-controller/pkg/webhook"
)

// defaultCount runs before the schema, so it can trust nothing about the object.
// It leaves whatever it cannot read for the schema to refuse.
func defaultCount(_ context.Context, request *admissionv1.AdmissionRequest) webhook.Verdict {
	var given struct {
		Spec *struct{ Count json.RawMessage }
	}
	switch err := json.Unmarshal(request.Object.Raw, &given); {
	case err != nil:
	case given.Spec == nil:
		return webhook.Verdict{Patch: []webhook.Operation{{Op: "add", Path: "/spec", Value: json.RawMessage(`{"count":1}`)}}}
	case given.Spec.Count == nil:
		return webhook.Verdict{Patch: []webhook.Operation{{Op: "add", Path: "/spec/count", Value: 1}}}
	}
	return webhook.Verdict{}
}

// validateSelector runs after the schema, and checks what a schema cannot.
func validateSelector(_ context.Context, request *admissionv1.AdmissionRequest) webhook.Verdict {
	var err error
	if request.Kind.Version == "v1" {
		var m monkeyV1
		if err = json.Unmarshal(request.Object.Raw, &m); err == nil && m.Spec.Selector != nil {
			_, err = labels.Parse(*m.Spec.Selector)
		}
	} else {
		var m monkeyV2
		if err = json.Unmarshal(request.Object.Raw, &m); err == nil {
			_, err = metav1.LabelSelectorAsSelector(m.Spec.Selector)
		}
		if text := asText(m.Spec.Selector); text != nil && len(*text) > 1024 {
			err = fmt.Errorf("as text it has %d characters, and v1 holds 1024", len(*text))
		}
	}
	if err != nil {
		return webhook.Verdict{Refusal: fmt.Errorf("spec.selector: %w; write one such as app=shop,tier in (web)", err)}
	}
	return webhook.Verdict{}
}
