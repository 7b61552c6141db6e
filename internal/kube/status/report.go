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

	"schedule.rs/tdset-controller/internal/kube/alarm"
)

// The types of condition.
const (
	TypeReady       = "Ready"
	TypeReconciling = "Reconciling"
	TypeStalled     = "Stalled"
)

// listed is how many errors a message quotes. A thousand workloads may fail at once.
const listed = 3

// Retrying is the reason of Reconciling after a request failed.
const Retrying = "Retrying"

// Report collects what the conditions are made from: errors, and how far the pods are.
type Report struct {
	stalls    []*Stall
	failures  []error
	progress  string
	waiting   bool
	suspended bool
}

// Add records the error of a step, or each of several that errors.Join has joined. nil adds nothing.
func (r *Report) Add(err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, err := range joined.Unwrap() {
			r.Add(err)
		}
	} else if stall, ok := errors.AsType[*Stall](err); ok {
		if !slices.ContainsFunc(r.stalls[:min(len(r.stalls), listed)], func(s *Stall) bool { return *s == *stall }) {
			r.stalls = append(r.stalls, stall)
		}
	} else if err != nil && len(r.failures) < listed {
		r.failures = append(r.failures, err)
	}
}

// AddAhead adds a Stall that gives the conditions their reason, unless the first one stops the scaling. nil adds nothing.
func (r *Report) AddAhead(stall *Stall) {
	switch {
	case stall == nil:
	case len(r.stalls) > 0 && !LeavesScalingOn(r.stalls[0].Reason):
		r.stalls = slices.Insert(r.stalls, 1, stall)
	default:
		r.stalls = slices.Insert(r.stalls, 0, stall)
	}
}

// Requeue turns the error of a reconcile into what the loop needs: the failures
// that deserve a quick retry, and a wake-up that is early enough for any Stall.
func Requeue(err error, now, planned time.Time) (wakeAt time.Time, _ error) {
	var r Report
	if r.Add(err); r.WillRetry() {
		planned = alarm.Earliest(planned, now.Add(RetryEvery))
	}
	return planned, r.Err()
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
			r.Add(Stalled(RolloutStuck, "Deployment %s is past its progress deadline. See why with: kubectl -n %s describe deployment %[1]s", d.Name, d.Namespace))
		}
	}
}

// Err returns the failures that deserve a quick retry.
func (r *Report) Err() error { return errors.Join(r.failures...) }

// Outdated reports whether the reconcile worked from a stale cache. Its status is
// then not written, because the retry that follows will have newer objects.
func (r *Report) Outdated() bool { return errors.Is(r.Err(), ErrOutdated) }

// HasTrouble reports whether any step failed.
func (r *Report) HasTrouble() bool { return r.failures != nil || r.stalls != nil }

// WillRetry reports whether something failed that is going to be tried again.
func (r *Report) WillRetry() bool {
	return r.failures != nil || slices.ContainsFunc(r.stalls, func(s *Stall) bool { return s.Retry })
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

	conditions := slices.DeleteFunc(slices.Clone(old), func(c metav1.Condition) bool {
		return c.Type != TypeReady && c.Type != abnormal || c.LastTransitionTime.IsZero()
	})
	set := func(kind string, status metav1.ConditionStatus) {
		meta.SetStatusCondition(&conditions, metav1.Condition{Type: kind, Status: status, Reason: reason, Message: Shorten(message, 4096),
			ObservedGeneration: generation, LastTransitionTime: metav1.NewTime(now.Truncate(time.Second))})
	}
	if abnormal == "" {
		set(TypeReady, metav1.ConditionTrue)
	} else {
		set(TypeReady, metav1.ConditionFalse)
		set(abnormal, metav1.ConditionTrue)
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
