// Package status turns the outcome of a reconcile into conditions as kstatus
// reads them: Ready always, Reconciling while pods catch up, Stalled while a
// person must act.
package status

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The types of condition.
const (
	TypeReady       = "Ready"
	TypeReconciling = "Reconciling"
	TypeStalled     = "Stalled"
)

// listed keeps status small when a thousand workloads fail at once.
const listed = 3

// Retrying is the reason of Reconciling after a request failed.
const Retrying = "Retrying"

// Report collects the outcome of one reconcile. A step that fails is noted
// here, so the steps that do not depend on it still run.
type Report struct {
	stalls    []*Stall
	failures  []error
	progress  string
	waiting   bool
	suspended bool
}

// Note records the outcome of a step, and reports whether it succeeded.
func (r *Report) Note(err error) bool {
	if stall, ok := errors.AsType[*Stall](err); ok {
		if !slices.ContainsFunc(r.stalls[:min(len(r.stalls), listed)], func(s *Stall) bool { return *s == *stall }) {
			r.stalls = append(r.stalls, stall)
		}
	} else if err != nil && len(r.failures) < listed {
		r.failures = append(r.failures, err)
	}
	return err == nil
}

// Progress records how far the pods are, and whether they still have to catch up.
func (r *Report) Progress(message string, waiting bool) {
	r.progress, r.waiting = message, waiting
}

// Suspend records that nothing is being scaled.
func (r *Report) Suspend() { r.suspended = true }

// Rollout records the progress of a Deployment.
func (r *Report) Rollout(d *appsv1.Deployment) {
	want, seen := *d.Spec.Replicas, d.Status
	current := seen.ObservedGeneration >= d.Generation
	waiting := !current || seen.Replicas != want || seen.UpdatedReplicas != want || seen.ReadyReplicas != want
	r.Progress(fmt.Sprintf("%d of %d pods are ready.", seen.ReadyReplicas, want), waiting)
	for _, c := range seen.Conditions {
		if current && waiting && c.Type == appsv1.DeploymentProgressing && c.Reason == "ProgressDeadlineExceeded" {
			r.Note(Stalled(RolloutStuck, "Deployment %s is past its progress deadline. See why with: kubectl -n %s describe deployment %[1]s", d.Name, d.Namespace))
		}
	}
}

// Err returns the failures that deserve a quick retry.
func (r *Report) Err() error { return errors.Join(r.failures...) }

// Outdated reports whether the reconcile worked from a stale cache. What it saw
// is then not worth saving, as the retry is about to see better.
func (r *Report) Outdated() bool { return errors.Is(r.Err(), ErrOutdated) }

// HasTrouble reports whether any step failed.
func (r *Report) HasTrouble() bool { return r.failures != nil || r.stalls != nil }

// WillRetry reports whether something failed that is going to be tried again.
func (r *Report) WillRetry() bool {
	return r.failures != nil || slices.ContainsFunc(r.stalls, func(s *Stall) bool { return s.Retry })
}

// Wake returns planned, or an earlier time if a stall must be tried again.
func (r *Report) Wake(now, planned time.Time) time.Time {
	retry := now.Add(RetryEvery)
	if r.WillRetry() && (planned.IsZero() || retry.Before(planned)) {
		return retry
	}
	return planned
}

// Conditions returns all the conditions that an object should have. Each keeps
// its lastTransitionTime from old unless its status changes.
func (r *Report) Conditions(old []metav1.Condition, generation int64, now time.Time) []metav1.Condition {
	var abnormal, reason, message string
	switch {
	case len(r.stalls) > 0:
		var messages []string
		for _, stall := range r.stalls[:min(len(r.stalls), listed)] {
			messages = append(messages, stall.Message)
		}
		if more := len(r.stalls) - listed; more > 0 {
			messages = append(messages, fmt.Sprintf("There are %d more like these.", more))
		}
		abnormal, reason, message = TypeStalled, r.stalls[0].Reason, strings.Join(messages, " ")
	case r.failures != nil:
		abnormal, reason, message = TypeReconciling, Retrying, r.Err().Error()
	case r.waiting:
		abnormal, reason, message = TypeReconciling, "Progressing", r.progress
	case r.suspended:
		reason, message = "Suspended", r.progress
	default:
		reason, message = "Reconciled", r.progress
	}

	condition := func(kind string, status metav1.ConditionStatus) metav1.Condition {
		return metav1.Condition{Type: kind, Status: status, Reason: reason, Message: Shorten(message, 4096),
			ObservedGeneration: generation, LastTransitionTime: metav1.NewTime(now.Truncate(time.Second))}
	}
	if abnormal == "" {
		return KeepTransitionTimes(old, []metav1.Condition{condition(TypeReady, metav1.ConditionTrue)})
	}
	return KeepTransitionTimes(old, []metav1.Condition{condition(TypeReady, metav1.ConditionFalse), condition(abnormal, metav1.ConditionTrue)})
}

// KeepTransitionTimes gives conditions the times of old ones with the same status.
func KeepTransitionTimes(old, conditions []metav1.Condition) []metav1.Condition {
	for i, c := range conditions {
		if before := meta.FindStatusCondition(old, c.Type); before != nil && before.Status == c.Status && !before.LastTransitionTime.IsZero() {
			conditions[i].LastTransitionTime = before.LastTransitionTime
		}
	}
	return conditions
}

// Shorten cuts text to at most limit bytes, since the API server refuses long messages.
func Shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit-len("...")], "") + "..."
}
