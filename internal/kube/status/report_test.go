package status

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

var noon = time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)

func summary(conditions []metav1.Condition) string {
	var parts []string
	for _, c := range conditions {
		parts = append(parts, fmt.Sprintf("%s=%s/%s", c.Type, c.Status, c.Reason))
	}
	return strings.Join(parts, " ")
}

func TestConditions(t *testing.T) {
	deployment := func(ready int32, conditions ...appsv1.DeploymentCondition) *appsv1.Deployment {
		return &appsv1.Deployment{Spec: appsv1.DeploymentSpec{Replicas: new(int32(2))},
			Status: appsv1.DeploymentStatus{Replicas: 2, UpdatedReplicas: 2, ReadyReplicas: ready, Conditions: conditions}}
	}
	late := appsv1.DeploymentCondition{Type: appsv1.DeploymentProgressing, Reason: "ProgressDeadlineExceeded"}
	for want, fill := range map[string]func(*Report){
		"Ready=True/Reconciled":                                func(r *Report) { r.Rollout(deployment(2)) },
		"Ready=False/Progressing Reconciling=True/Progressing": func(r *Report) { r.Rollout(deployment(1)) },
		"Ready=False/RolloutStuck Stalled=True/RolloutStuck":   func(r *Report) { r.Rollout(deployment(1, late)) },
		"Ready=False/Retrying Reconciling=True/Retrying":       func(r *Report) { r.Add(errors.New("timeout")) },
		"Ready=False/Conflict Stalled=True/Conflict": func(r *Report) {
			r.Add(errors.Join(errors.New("timeout"), errors.Join(nil, Stalled(Conflict, "taken"))))
		},
	} {
		var r Report
		fill(&r)
		if got := summary(r.Conditions([]metav1.Condition{{Type: "Available"}}, 1, noon)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestTransitionTimeMovesOnlyWithTheStatus(t *testing.T) {
	var ready, waiting Report
	waiting.Progress("", true)
	first := ready.Conditions(nil, 1, noon)
	if got := ready.Conditions(first, 2, noon.Add(time.Hour))[0].LastTransitionTime; !got.Time.Equal(noon) {
		t.Errorf("still ready, but the time moved to %v", got)
	}
	if got := waiting.Conditions(first, 2, noon.Add(time.Hour))[0].LastTransitionTime; got.Time.Equal(noon) {
		t.Error("no longer ready, but the time stayed")
	}
}

func TestRefusal(t *testing.T) {
	resource, kind := schema.GroupResource{Resource: "services"}, schema.GroupKind{Kind: "Service"}
	for _, c := range []struct {
		err  error
		want string
	}{
		{apierrors.NewForbidden(resource, "shop", errors.New("quota")), Forbidden},
		{apierrors.NewInvalid(kind, "shop", field.ErrorList{field.Required(field.NewPath("spec"), "")}), Rejected},
		{apierrors.NewInvalid(kind, "shop", field.ErrorList{field.Invalid(field.NewPath("metadata", "uid"), "1", "immutable")}), "outdated"},
		// This is the answer to a JSON patch whose path is missing.
		{apierrors.NewGenericServerResponse(422, "", schema.GroupResource{}, "", "remove operation does not apply", 0, false), "outdated"},
		{apierrors.NewConflict(resource, "shop", errors.New("changed")), "outdated"},
		{apierrors.NewTooManyRequests("slow down", 1), "retry"},
		{apierrors.NewInternalError(errors.New("etcd")), "retry"},
	} {
		var r Report
		refusal := Refusal("create Service shop", c.err)
		r.Add(refusal)
		got, wantWake := "retry", noon.Add(RetryEvery)
		if errors.Is(r.Err(), ErrOutdated) {
			got = "outdated"
		} else if r.Err() == nil {
			got = r.Conditions(nil, 1, noon)[1].Reason
		}
		if wake, _ := Requeue(refusal, noon, time.Time{}); got != c.want || !wake.Equal(wantWake) {
			t.Errorf("%v gives %s and a wake-up at %v, want %s and %v", c.err, got, wake, c.want, wantWake)
		}
	}
}

func TestShortenKeepsWholeCharacters(t *testing.T) {
	if got := Shorten(strings.Repeat("界", 10), 11); got != "界界..." || !utf8.ValidString(got) {
		t.Errorf("got %q", got)
	}
}
