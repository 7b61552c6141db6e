// Package survey works out what TDSets do to a cluster, for the plugin's status, why and --wait, and for the inspector.
// It reads each kind once, writes nothing, and then asks scaling.Decide, as the controller does.
package survey

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/kubernetes"

	"schedule.rs/tdset-controller/internal/controller/clustertdset"
	"schedule.rs/tdset-controller/internal/controller/workload"
	"schedule.rs/tdset-controller/internal/scaling"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
	"schedule.rs/tdset-controller/pkg/generated/clientset/versioned"
)

// Reader has the clients that a survey reads with.
type Reader struct {
	Kube      kubernetes.Interface
	Custom    versioned.Interface
	Workloads workload.Client
}

// Query says what to read.
type Query struct {
	// Namespace is "" for all. Pods are then left out, since a cluster has very many.
	Namespace string
	// Trial is read as if it were applied.
	Trial Trial
	// Also is a workload to read even if no TDSet names its kind.
	Also *scaling.Ref
}

// Trial is objects from a file.
type Trial struct {
	TDSets        []schedulev1.TDSet
	ClusterTDSets []schedulev1.ClusterTDSet
	Calendars     []schedulev1.Calendar
}

func (t Trial) isEmpty() bool { return t.TDSets == nil && t.ClusterTDSets == nil }

// facts is what was read from the cluster.
type facts struct {
	tdsets    []schedulev1.TDSet
	calendars []schedulev1.Calendar
	objects   []workload.Listed
	pods      []corev1.Pod
	warnings  []corev1.Event
	budgets   []policyv1.PodDisruptionBudget

	table scaling.Table
	// missing has the kinds that were looked for, and that the cluster cannot scale.
	missing map[schema.GroupKind]error

	conflicts []string

	// unread says what could not be read, and what follows from that.
	unread                        []string
	unreadKinds                   map[schema.GroupKind]error
	calendarsUnread, tdsetsUnread bool
}

func (f *facts) couldNotRead(what, so string, err error) {
	cause := err.Error()
	if apierrors.IsForbidden(err) {
		cause = "you may not list them"
	}
	f.unread = append(f.unread, fmt.Sprintf("%s could not be read (%s), so %s", what, cause, so))
}

// Read surveys a namespace, or all. It fails only if the server does not answer, or if the
// TDSets cannot be read and the query is about those. The Survey names whatever else could not be.
func (r Reader) Read(ctx context.Context, q Query) (*Survey, error) {
	f := &facts{table: r.Workloads.Table, missing: map[schema.GroupKind]error{}, unreadKinds: map[schema.GroupKind]error{}}
	list, err := r.Custom.ScheduleV1().TDSets(q.Namespace).List(ctx, metav1.ListOptions{})
	switch isTrial := !q.Trial.isEmpty(); {
	case err == nil:
		f.tdsets = list.Items
	case apierrors.IsNotFound(err) && isTrial:
		// The CRD is not installed, so there are no others.
	case apierrors.IsNotFound(err):
		return nil, fmt.Errorf("the cluster has no TDSet CRD (%w): to try a TDSet before installing, use kubectl tdset status -f FILE", err)
	case apierrors.IsForbidden(err) && (isTrial || q.Also != nil):
		f.tdsetsUnread = true
		f.couldNotRead("TDSets", "one that already scales a workload is not seen", err)
	case apierrors.IsForbidden(err) && q.Namespace == metav1.NamespaceAll:
		return nil, fmt.Errorf("%w: name a namespace with -n in place of -A", err)
	default:
		return nil, err
	}
	all := slices.Concat(f.tdsets, q.Trial.TDSets)
	for _, ctds := range q.Trial.ClusterTDSets {
		all = append(all, *clustertdset.Template(&ctds))
	}

	r.readCalendars(ctx, f, all, q.Trial.Calendars)
	r.readWorkloads(ctx, f, q, all)
	if q.Trial.ClusterTDSets != nil {
		namespaces, err := r.readNamespaces(ctx, q.Namespace)
		if err != nil {
			return nil, fmt.Errorf("a ClusterTDSet cannot be tried without the namespaces' labels: %w", err)
		}
		q.Trial.TDSets = slices.Concat(q.Trial.TDSets, f.childrenOf(q.Trial, namespaces))
	}
	if budgets, err := r.Kube.PolicyV1().PodDisruptionBudgets(q.Namespace).List(ctx, metav1.ListOptions{}); err == nil {
		f.budgets = budgets.Items
	} else {
		f.couldNotRead("PodDisruptionBudgets", "none is checked", err)
	}
	if q.Namespace != metav1.NamespaceAll {
		r.readPods(ctx, f, q.Namespace)
	}
	return newSurvey(f, q.Trial, time.Now()), ctx.Err()
}

// Of surveys what the controller has cached, for the inspector. That has no pods.
func Of(tdsets []*schedulev1.TDSet, calendars []*schedulev1.Calendar, objects []*scaling.Object, table scaling.Table) *Survey {
	f := &facts{table: table}
	for _, tds := range tdsets {
		f.tdsets = append(f.tdsets, *tds)
	}
	for _, calendar := range calendars {
		f.calendars = append(f.calendars, *calendar)
	}
	for _, o := range objects {
		f.objects = append(f.objects, workload.Listed{Object: o})
	}
	return newSurvey(f, Trial{}, time.Now())
}

func (r Reader) readPods(ctx context.Context, f *facts, namespace string) {
	if pods, err := r.Kube.CoreV1().Pods(namespace).List(ctx, metav1.ListOptions{}); err == nil {
		f.pods = pods.Items
	} else {
		f.couldNotRead("Pods", "neither what still runs nor why a pod is not ready is known", err)
	}
	// Only an Event tells of a pod that a StatefulSet could not create.
	if !slices.ContainsFunc(f.objects, func(o workload.Listed) bool { return o.Kind == scaling.StatefulSet && o.Pods < o.Size.Min }) {
		return
	}
	if events, err := r.Kube.CoreV1().Events(namespace).List(ctx, metav1.ListOptions{FieldSelector: "type=Warning,involvedObject.kind=StatefulSet"}); err == nil {
		f.warnings = events.Items
	} else {
		f.couldNotRead("Events", "it is not known why a StatefulSet lacks pods", err)
	}
}

// readCalendars asks only if a TDSet names a Calendar that the trial does not have.
func (r Reader) readCalendars(ctx context.Context, f *facts, tdsets []schedulev1.TDSet, given []schedulev1.Calendar) {
	named := sets.New[string]()
	for _, tds := range tdsets {
		named.Insert(calendarsOf(&tds)...)
	}
	for _, calendar := range given {
		named.Delete(calendar.Name)
	}
	if named.Len() == 0 {
		return
	}
	list, err := r.Custom.ScheduleV1().Calendars().List(ctx, metav1.ListOptions{})
	if err == nil {
		f.calendars = list.Items
	} else if !apierrors.IsNotFound(err) {
		f.calendarsUnread = true
		f.couldNotRead("Calendars", "the coming week is worked out without their dates", err)
	}
}

func calendarsOf(tds *schedulev1.TDSet) (names []string) {
	for _, e := range tds.Spec.Exceptions {
		if e.Calendar != "" {
			names = append(names, e.Calendar)
		}
	}
	return names
}
