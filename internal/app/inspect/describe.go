package inspect

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/app/scopes"
	"schedule.rs/tdset-controller/internal/controller/clustertdset"
	"schedule.rs/tdset-controller/internal/kube/status"
	"schedule.rs/tdset-controller/internal/observe/inspector"
	"schedule.rs/tdset-controller/internal/observe/trace"
	"schedule.rs/tdset-controller/internal/plugin/survey"
	"schedule.rs/tdset-controller/internal/scaling"
)

// maxRelated is how many of a TDSet's workloads are listed. Those that need a look come first.
const maxRelated = 100

func (s source) Describe(key trace.Key) (answer inspector.Answer, exists bool) {
	namespace, name, isNamespaced := strings.Cut(key.Name, "/")
	if !isNamespaced {
		namespace, name = "", key.Name
	}
	scope := s.scopeOf(namespace)
	switch {
	case scope == nil:
	case key.Kind == trace.Workload:
		kind, name, _ := strings.Cut(name, "/")
		return describeWorkload(scope, scaling.Ref{GroupKind: scaling.ParseKind(kind), Namespace: namespace, Name: name})
	case key.Kind == "TDSet":
		return describeTDSet(scope, cache.NewObjectName(namespace, name))
	case key.Kind == "Book":
		if book, err := scope.Informers.Books.Lister().Books(namespace).Get(name); err == nil {
			return inspector.Answer{Entry: entryOf(key.Kind, book, false, book.Status.Conditions), Lines: reportOf("book", book, book.Status.Conditions, nil)}, true
		}
	case key.Kind == "ClusterTDSet" && scope.ClusterTDSets != nil:
		return describeClusterTDSet(scope, name)
	}
	return answer, false
}

func surveyOf(scope *scopes.Scope, namespace string) *survey.Survey {
	tdsets, _ := scope.Informers.TDSets.Lister().TDSets(namespace).List(labels.Everything())
	calendars, _ := scope.Informers.Calendars.Lister().List(labels.Everything())
	// The size of a kind outside the table takes a request, so those are left to the plugin.
	objects := slices.DeleteFunc(scope.Workloads.All(namespace, scope.Leading.Load()), (*scaling.Object).NeedsScale)
	return survey.Of(tdsets, calendars, objects, scope.Policies.Table)
}

func describeWorkload(scope *scopes.Scope, ref scaling.Ref) (inspector.Answer, bool) {
	e, err := surveyOf(scope, ref.Namespace).Explain(ref)
	if err != nil {
		return inspector.Answer{}, false
	}
	e.Workload = withoutQuotes(e.Workload)
	answer := inspector.Answer{Entry: workloadEntry(ref, ""), Lines: e.Lines(ref.Namespace)}
	if e.State == survey.Failed || e.State == survey.NotReady {
		answer.Lines = append(answer.Lines, fmt.Sprintf("To see why its pods are not ready: kubectl tdset why %s/%s -n %s", strings.ToLower(ref.Kind), ref.Name, ref.Namespace))
	}
	if name, isBooks := strings.CutPrefix(e.Owner, "Book "); isBooks {
		answer.Story = trace.Key{Kind: "Book", Name: ref.Namespace + "/" + name}
		answer.Related, answer.RelatedTotal = []inspector.Entry{{Object: "Book/" + answer.Story.Name, Kind: "Book", Namespace: ref.Namespace, Name: name}}, 1
	}
	if e.By == nil {
		return answer, true
	}
	if tds, found := scope.Policies.TDSets.Get(cache.NewObjectName(ref.Namespace, e.By.Name)); found {
		answer.Related, answer.RelatedTotal = []inspector.Entry{entryOf("TDSet", tds, tds.Spec.Suspend, tds.Status.Conditions)}, 1
		answer.Zone, answer.Story = scope.Policies.For(tds, time.Now()).Zone, trace.Key{Kind: "TDSet", Name: cache.MetaObjectToName(tds).String()}
	}
	return answer, true
}

// withoutQuotes leaves out a cause that quotes Kubernetes. A policy's refusal of a pod may repeat a part of that, such as a password.
func withoutQuotes(w survey.Workload) survey.Workload {
	if w.State == survey.Failed || w.State == survey.NotReady || w.State == survey.Starting {
		w.Cause = ""
	}
	return w
}

func describeTDSet(scope *scopes.Scope, name cache.ObjectName) (inspector.Answer, bool) {
	tds, found := scope.Policies.TDSets.Get(name)
	reports := surveyOf(scope, name.Namespace).Reports(name.Name)
	if !found || len(reports) != 1 {
		return inspector.Answer{}, false
	}
	r, current := reports[0], scope.Policies.For(tds, time.Now())
	answer := inspector.Answer{
		Entry: entryOf("TDSet", tds, tds.Spec.Suspend, tds.Status.Conditions), Zone: current.Zone,
		Lines: []string{"It " + survey.DescribeSchedule(r)}, RelatedTotal: len(r.Workloads),
	}
	if tds.DeletionTimestamp != nil {
		answer.Lines = []string{"It is being deleted, and goes once its workloads have their own sizes back."}
	}
	if r.ClusterTDSet != "" {
		answer.Lines = append(answer.Lines, fmt.Sprintf("Its schedule is that of ClusterTDSet %s.", r.ClusterTDSet))
	}
	if r.Stalled || r.Reason == status.Retrying {
		answer.Lines = append(answer.Lines, reportOf("tds", tds, tds.Status.Conditions, current.Err)...)
	}
	for _, w := range r.Workloads[:min(len(r.Workloads), maxRelated)] {
		note := fmt.Sprintf("size %s, %s", survey.DescribeSize(w, w.Size), survey.DescribeState(withoutQuotes(w)))
		if w.State == survey.Blocked && scaling.SelectableKind(w.Ref.GroupKind) == nil {
			note = "ask kubectl tdset why"
		}
		answer.Related = append(answer.Related, workloadEntry(w.Ref, note))
	}
	return answer, true
}

func describeClusterTDSet(scope *scopes.Scope, name string) (inspector.Answer, bool) {
	ctds, err := scope.Informers.ClusterTDSets.Lister().Get(name)
	if err != nil {
		return inspector.Answer{}, false
	}
	_, fault := clustertdset.Parse(ctds)
	answer := inspector.Answer{Entry: entryOf("ClusterTDSet", ctds, ctds.Spec.Suspend, ctds.Status.Conditions), Lines: reportOf("ctds", ctds, ctds.Status.Conditions, fault)}
	if rules := scope.ClusterTDSets.Schedule(cache.ObjectName{Name: name}); rules != nil {
		answer.Zone = rules.Location()
	}
	children := slices.DeleteFunc(ownEntries(scope), func(e inspector.Entry) bool { return e.Kind != "TDSet" || e.Name != name })
	slices.SortFunc(children, func(a, b inspector.Entry) int { return strings.Compare(a.Namespace, b.Namespace) })
	answer.Related, answer.RelatedTotal = children[:min(len(children), maxRelated)], len(children)
	return answer, true
}

// reportOf gives the Ready condition. The message of a failure may quote the API server, and so only fault, which is about a schedule, is told.
func reportOf(resource string, obj metav1.Object, conditions []metav1.Condition, fault error) []string {
	ready := meta.FindStatusCondition(conditions, status.TypeReady)
	switch {
	case ready == nil:
		return []string{"No controller has reported on it yet."}
	case fault != nil:
		return []string{ready.Reason + ": " + fault.Error()}
	case ready.Reason != status.Retrying && !meta.IsStatusConditionTrue(conditions, status.TypeStalled):
		return []string{ready.Reason + ": " + ready.Message}
	}
	return []string{strings.TrimSuffix(fmt.Sprintf("It reports %s. To see why: kubectl describe %s %s -n %s", ready.Reason, resource, obj.GetName(), obj.GetNamespace()), " -n ")}
}
