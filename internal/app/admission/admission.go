// Package admission is the optional webhooks: two for TDSets, of which one checks ClusterTDSets too, and the guard for the workloads that they hold.
package admission

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"schedule.rs/tdset-controller/internal/controller/clustertdset"
	"schedule.rs/tdset-controller/internal/controller/policy"
	"schedule.rs/tdset-controller/internal/controller/tdset"
	"schedule.rs/tdset-controller/internal/controller/workload"
	"schedule.rs/tdset-controller/internal/validation"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
	"schedule.rs/tdset-controller/pkg/webhook"
)

// lookUpTimeout ends a slow look-up for a warning before the API server gives up on the whole webhook.
const lookUpTimeout = 2 * time.Second

// Hooks has what the webhooks read the cluster with.
type Hooks struct {
	Client workload.Client
	// Caches returns the current ones by namespace, or under "" for all.
	Caches func() map[string]*workload.Caches
}

// Handler serves all three.
func Handler(h Hooks) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/validate-tdset", admit(h.validate, h.validateCluster))
	mux.Handle("/mutate-tdset", admit(recordUser, nil))
	mux.Handle("/mutate-workload", webhook.Admit(h.guard))
	return mux
}

// change is a request to store a TDSet. On creation, old is empty.
type change struct {
	user     string
	old, tds schedulev1.TDSet
}

func admit(decide func(context.Context, *change) webhook.Verdict, decideCluster func(*admissionv1.AdmissionRequest) webhook.Verdict) http.Handler {
	return webhook.Admit(func(ctx context.Context, request *admissionv1.AdmissionRequest) webhook.Verdict {
		if request.Operation == admissionv1.Delete || request.SubResource != "" {
			return webhook.Verdict{}
		} else if request.Kind.Kind == clustertdset.Kind.Kind && decideCluster != nil {
			return decideCluster(request)
		}
		c := change{user: request.UserInfo.Username}
		err := utiljson.Unmarshal(request.Object.Raw, &c.tds)
		if err == nil && request.Operation == admissionv1.Update {
			err = utiljson.Unmarshal(request.OldObject.Raw, &c.old)
		}
		switch {
		case err != nil && len(request.Object.Raw) > 0:
			// Mutating webhooks run before schema validation, which will refuse a wrong type with a better message.
			return webhook.Verdict{}
		case c.tds.Kind != tdset.Kind.Kind:
			return webhook.Verdict{Refusal: fmt.Errorf("this webhook takes TDSets, and got the kind %q", c.tds.Kind)}
		}
		if request.Namespace != "" {
			c.tds.Namespace = request.Namespace
		}
		return decide(ctx, &c)
	})
}

func (h Hooks) validate(ctx context.Context, c *change) webhook.Verdict {
	isUpdate := c.old.Kind != ""
	if c.tds.DeletionTimestamp != nil || isUpdate && equality.Semantic.DeepEqual(c.old.Spec, c.tds.Spec) {
		return webhook.Verdict{}
	}
	caches, watched := h.cachesFor(c.tds.Namespace)
	if caches == nil {
		return webhook.Verdict{}
	}
	calendars, _ := caches.Policies.Calendars.For(&c.tds.Spec)
	errs, warnings := validation.TDSet(&c.tds, calendars, h.Client.Table, time.Now())
	if isUpdate && len(errs) > 0 {
		stored, _ := validation.TDSet(&c.old, calendars, h.Client.Table, time.Now())
		errs, warnings = excuseStored(errs, stored, warnings)
	}
	if len(errs) > 0 {
		return webhook.Verdict{Refusal: apierrors.NewInvalid(tdset.Kind.GroupKind(), c.tds.Name, errs), Warnings: warnings}
	}
	if policy.IsFromCluster(&c.tds) {
		// Its ClusterTDSet has had the other warnings, which the controller would only log once for each namespace.
		return webhook.Verdict{Warnings: tenantWarnings(caches, c)}
	}
	if watched {
		ctx, cancel := context.WithTimeout(ctx, lookUpTimeout)
		defer cancel()
		warnings = append(warnings, clusterWarnings(ctx, h.Client, caches, &c.tds)...)
	}
	return webhook.Verdict{Warnings: warnings}
}

// excuseStored turns each error that the stored object has too into a warning, so that an override can still be set.
func excuseStored(errs, stored field.ErrorList, warnings []string) (fresh field.ErrorList, _ []string) {
	for _, err := range errs {
		if slices.ContainsFunc(stored, func(s *field.Error) bool { return s.Error() == err.Error() }) {
			warnings = append(warnings, err.Error())
		} else {
			fresh = append(fresh, err)
		}
	}
	return fresh, warnings
}

// cachesFor returns some caches even for a namespace that is not watched, since each has all Calendars.
// They are nil only while every namespace is forbidden.
func (h Hooks) cachesFor(namespace string) (caches *workload.Caches, watched bool) {
	for key, some := range h.Caches() {
		if caches = some; key == namespace || key == metav1.NamespaceAll {
			return caches, true
		}
	}
	return caches, false
}

// recordUser notes who changed override or suspend. Any other request gets the
// note that was there before, whatever it claims.
func recordUser(_ context.Context, c *change) webhook.Verdict {
	const key = schedulev1.OverrideByAnnotation
	user, isSet := c.old.Annotations[key]
	if c.old.Spec.Suspend != c.tds.Spec.Suspend || !equality.Semantic.DeepEqual(c.old.Spec.Override, c.tds.Spec.Override) && !isCutBack(c) {
		user, isSet = c.user, true
	}
	op := webhook.Operation{Op: "add", Path: "/metadata/annotations/" + strings.ReplaceAll(key, "/", "~1"), Value: user}
	switch claimed, isClaimed := c.tds.Annotations[key]; {
	case isClaimed == isSet && claimed == user:
		return webhook.Verdict{}
	case !isSet:
		op.Op = "remove"
	case c.tds.Annotations == nil:
		op.Path, op.Value = "/metadata/annotations", map[string]string{key: user}
	}
	return webhook.Verdict{Patch: []webhook.Operation{op}}
}
