package status

import (
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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
	Overruled        = "Overruled"
	WouldLoseData    = "WouldLoseData"
	PageTooBig       = "PageTooBig"
	RolloutStuck     = "RolloutStuck"
	PodsNotReady     = "PodsNotReady"
	TDSetsStalled    = "TDSetsStalled"
)

// LeavesScalingOn reports whether a TDSet that is stalled for this reason still
// scales its workload, or at least for an override.
func LeavesScalingOn(reason string) bool {
	return slices.Contains([]string{InvalidSchedule, CalendarNotFound, InvalidCalendar, RolloutStuck, PodsNotReady, Contested}, reason)
}

// RetryEvery is how often a Stall with Retry is tried again.
const RetryEvery = 10 * time.Second

// Stall is an error that lasts until a person acts. It goes into status, where
// any other error goes to the queue for a quick retry.
type Stall struct {
	Reason string
	// Message names the cause and the cure.
	Message string
	// Retry is set if no watch event would show the fix, as when someone grants a missing right.
	Retry bool
}

func (s *Stall) Error() string { return s.Message }

// Stalled returns a Stall that needs no retry, because its fix will arrive as a watch event.
func Stalled(reason, format string, args ...any) *Stall {
	return &Stall{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// RetryStalled returns a Stall that is tried again every RetryEvery.
func RetryStalled(reason, format string, args ...any) *Stall {
	return &Stall{Reason: reason, Message: fmt.Sprintf(format, args...), Retry: true}
}

// Is reports whether err is a Stall with this reason.
func Is(err error, reason string) bool {
	stall, ok := errors.AsType[*Stall](err)
	return ok && stall.Reason == reason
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
		return RetryStalled(Forbidden, "Cannot %s: %v. Grant the controller that right, or lift the quota or policy that forbids it.", doing, err)
	case patchMissed(err), apierrors.IsConflict(err), apierrors.IsNotFound(err), apierrors.IsAlreadyExists(err):
		return fmt.Errorf("cannot %s: %w: %s", doing, ErrOutdated, err.Error())
	case apierrors.IsInvalid(err), apierrors.IsBadRequest(err), apierrors.IsRequestEntityTooLargeError(err):
		return RetryStalled(Rejected, "Cannot %s: %v. Correct the spec, or the policy that refuses it.", doing, err)
	case apierrors.IsTooManyRequests(err):
		return fmt.Errorf("cannot %s yet, because the API server is throttling the controller: %w", doing, err)
	}
	return fmt.Errorf("cannot %s: %w", doing, err)
}

// ErrOutdated says that the cache was behind the server. That is routine, and
// is retried without showing in status.
var ErrOutdated = errors.New("the object changed meanwhile")

// OutdatedCount counts the reconciles in a row that have ended in ErrOutdated.
type OutdatedCount uint8

// Next counts one more reconcile. After about five seconds of retries the cause is no
// stale cache, and it returns an ordinary error, which shows in status.
func (n OutdatedCount) Next(err error) (OutdatedCount, error) {
	const routine = 8
	switch {
	case !errors.Is(err, ErrOutdated):
		return 0, err
	case n < routine:
		return n + 1, err
	}
	return n, errors.New(err.Error())
}

// patchMissed reports whether a patch met another object than the one it was made
// for. The API server calls that invalid, and not a conflict: it blames metadata.uid
// if that differs, and names nothing at all if a path of a JSON patch is missing.
func patchMissed(err error) bool {
	refusal, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok || !apierrors.IsInvalid(err) || refusal.ErrStatus.Details == nil {
		return false
	}
	details := refusal.ErrStatus.Details
	return details.Name == "" && len(details.Causes) == 0 ||
		slices.ContainsFunc(details.Causes, func(cause metav1.StatusCause) bool { return cause.Field == "metadata.uid" })
}
