package status

import (
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// The reasons of the Stalled condition.
const (
	InvalidSchedule  = "InvalidSchedule"
	InvalidSpec      = "InvalidSpec"
	CalendarNotFound = "CalendarNotFound"
	InvalidCalendar  = "InvalidCalendar"
	Conflict         = "Conflict"
	Contested        = "Contested"
	TargetNotFound   = "TargetNotFound"
	InvalidOwnSize   = "InvalidOwnSize"
	Forbidden        = "Forbidden"
	Rejected         = "Rejected"
	PageTooBig       = "PageTooBig"
	RolloutStuck     = "RolloutStuck"
)

// LeavesScalingOn reports whether a TDSet that is stalled for this reason still
// scales its workload, or at least for an override.
func LeavesScalingOn(reason string) bool {
	return slices.Contains([]string{InvalidSchedule, CalendarNotFound, InvalidCalendar, RolloutStuck, Contested}, reason)
}

// RetryEvery is how often a stall is tried again when no watch would tell of its cure.
const RetryEvery = 10 * time.Second

// Stall is an error that lasts until a person acts. It goes into status, where
// any other error goes to the queue for a quick retry.
type Stall struct {
	Reason string
	// Message names the cause and the cure.
	Message string
	// Retry is set when no watch would tell of the cure.
	Retry bool
}

func (s *Stall) Error() string { return s.Message }

// Stalled returns a Stall whose cure arrives as a watch event.
func Stalled(reason, format string, args ...any) *Stall {
	return &Stall{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// Refusal turns the error of a request into a Stall if asking again soon would
// get the same answer. doing is what was tried, such as "create Service shop".
func Refusal(doing string, err error) error {
	switch {
	case err == nil:
		return nil
	case apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		return &Stall{Reason: Forbidden, Message: "Cannot " + doing + ": the namespace is being deleted."}
	case apierrors.IsForbidden(err):
		return &Stall{Reason: Forbidden, Retry: true, Message: fmt.Sprintf(
			"Cannot %s: %v. Grant the controller that right, or lift the quota or policy that forbids it.", doing, err)}
	case replaced(err):
		return fmt.Errorf("cannot %s: %w", doing, ErrOutdated)
	case apierrors.IsInvalid(err), apierrors.IsBadRequest(err), apierrors.IsRequestEntityTooLargeError(err):
		return &Stall{Reason: Rejected, Retry: true, Message: fmt.Sprintf(
			"Cannot %s: %v. Correct the spec, or the policy that refuses it.", doing, err)}
	case apierrors.IsConflict(err), apierrors.IsNotFound(err), apierrors.IsAlreadyExists(err):
		return fmt.Errorf("cannot %s: %w: %w", doing, ErrOutdated, err)
	}
	return fmt.Errorf("cannot %s: %w", doing, err)
}

// ErrOutdated says that the cache was behind the server. That is routine, and
// is retried without a word in status.
var ErrOutdated = errors.New("the object changed meanwhile")

// replaced reports whether a patch that named a UID met another object.
func replaced(err error) bool {
	refusal, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok || refusal.ErrStatus.Details == nil {
		return false
	}
	for _, cause := range refusal.ErrStatus.Details.Causes {
		if cause.Field == "metadata.uid" {
			return true
		}
	}
	return false
}
