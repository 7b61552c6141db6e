// Package inspect answers the inspector's questions from the caches, in the words of kubectl tdset.
package inspect

import (
	"context"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/app/clients"
	"schedule.rs/tdset-controller/internal/app/scopes"
	"schedule.rs/tdset-controller/internal/kube/status"
	"schedule.rs/tdset-controller/internal/observe/inspector"
	"schedule.rs/tdset-controller/internal/observe/trace"
	"schedule.rs/tdset-controller/internal/scaling"
	"schedule.rs/tdset-controller/pkg/schedule"
)

type source struct {
	cluster *clients.Cluster
	keepers scopes.Keepers
}

// New returns a Source. Each question reads the scopes of that moment.
func New(cluster *clients.Cluster, keepers scopes.Keepers) inspector.Source {
	return source{cluster, keepers}
}

func (s source) Ping(ctx context.Context) error {
	return s.cluster.Kube.Discovery().RESTClient().Get().AbsPath("/readyz").MaxRetries(0).Do(ctx).Error()
}

func (s source) Informers() (all [][]inspector.Informer) {
	for _, scope := range s.keepers.Current() {
		all = append(all, scope.Informers.All())
	}
	return all
}

// scopeOf returns nil if the namespace is not watched.
func (s source) scopeOf(namespace string) *scopes.Scope {
	for _, scope := range s.keepers.Current() {
		if watched := scope.Informers.Namespace; watched == namespace || watched == metav1.NamespaceAll {
			return scope
		}
	}
	return nil
}

func (s source) Schedule(key trace.Key) (rules *schedule.Schedule) {
	name, _ := cache.ParseObjectName(key.Name)
	switch scope := s.scopeOf(name.Namespace); {
	case scope == nil:
	case key.Kind == "TDSet":
		rules = scope.Policies.Schedule(name)
	case key.Kind == "ClusterTDSet" && scope.ClusterTDSets != nil:
		rules = scope.ClusterTDSets.Schedule(name)
	}
	return rules
}

func (s source) Entries(matches func(string) bool) (entries []inspector.Entry) {
	for _, scope := range s.keepers.Current() {
		own := ownEntries(scope)
		if matches == nil {
			entries = append(entries, own...)
			continue
		}
		workloads, holders := matchingWorkloads(scope, matches)
		entries = slices.Concat(entries, workloads, slices.DeleteFunc(own, func(e inspector.Entry) bool { return !matches(e.Object) && !holders[e.Object] }))
	}
	return entries
}

// ownEntries lists the objects of our own kinds. A lister cannot fail to list.
func ownEntries(scope *scopes.Scope) (entries []inspector.Entry) {
	tdsets, _ := scope.Informers.TDSets.Lister().List(labels.Everything())
	for _, tds := range tdsets {
		entries = append(entries, entryOf("TDSet", tds, tds.Spec.Suspend, tds.Status.Conditions))
	}
	books, _ := scope.Informers.Books.Lister().List(labels.Everything())
	for _, book := range books {
		entries = append(entries, entryOf("Book", book, false, book.Status.Conditions))
	}
	if scope.ClusterTDSets != nil {
		for _, ctds := range scope.ClusterTDSets.All() {
			entries = append(entries, entryOf("ClusterTDSet", ctds, ctds.Spec.Suspend, ctds.Status.Conditions))
		}
	}
	return entries
}

func entryOf(kind string, obj metav1.Object, isSuspended bool, conditions []metav1.Condition) inspector.Entry {
	entry := inspector.Entry{Object: kind + "/" + cache.MetaObjectToName(obj).String(), Kind: kind, Namespace: obj.GetNamespace(), Name: obj.GetName()}
	switch stall := meta.FindStatusCondition(conditions, status.TypeStalled); {
	case obj.GetDeletionTimestamp() != nil:
		entry.Mark = "being deleted"
	case stall != nil && strings.HasPrefix(stall.Reason, "Invalid"):
		entry.Mark, entry.Note = "invalid", stall.Reason
	case stall != nil:
		entry.Mark, entry.Note = "stalled", stall.Reason
	case isSuspended:
		entry.Mark = "suspended"
	}
	return entry
}

func matchingWorkloads(scope *scopes.Scope, matches func(string) bool) (entries []inspector.Entry, holders map[string]bool) {
	holders = map[string]bool{}
	for _, o := range scope.Workloads.All(scope.Informers.Namespace, scope.Leading.Load()) {
		if o.Target != nil || !matches(o.Namespace+"/"+o.Name) {
			continue
		}
		entry := workloadEntry(o.Ref(), "no TDSet")
		holder, _ := scope.Workloads.Snapshot(o.Ref(), o, time.Now()).Holder()
		if owner := metav1.GetControllerOfNoCopy(o); owner != nil {
			entry.Note, holders[owner.Kind+"/"+o.Namespace+"/"+owner.Name] = owner.Kind+" "+owner.Name, true
		} else if holder != nil {
			entry.Note, holders["TDSet/"+o.Namespace+"/"+holder.Name] = "TDSet "+holder.Name, true
		}
		entries = append(entries, entry)
	}
	return entries, holders
}

func workloadEntry(ref scaling.Ref, note string) inspector.Entry {
	return inspector.Entry{Object: trace.Workload + "/" + ref.String(), Kind: ref.Kind, Namespace: ref.Namespace, Name: ref.Name, Note: note}
}
