package survey

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/controller/policy"
	"schedule.rs/tdset-controller/internal/kube/status"
	"schedule.rs/tdset-controller/internal/scaling"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
	schedulelisters "schedule.rs/tdset-controller/pkg/generated/listers/schedule/v1"
	"schedule.rs/tdset-controller/pkg/schedule"
)

// Survey is a cluster at one instant. Its methods send no request.
type Survey struct {
	*facts
	now        time.Time
	namespaces map[string]*namespace
	// all has the TDSets by namespace and name.
	all     []*tdset
	isTrial bool
}

// namespace is what lies in one.
type namespace struct {
	tdsets    []*tdset
	workloads map[scaling.Ref]*subject
	budgets   []policyv1.PodDisruptionBudget
	// dropped has the workloads that a TDSet no longer asks for, and that still have its record.
	dropped map[*tdset][]*subject
	// strays are the pods of anything but a workload.
	strays []corev1.Pod
}

type tdset struct {
	*schedulev1.TDSet
	policy  *policy.Compiled
	isTrial bool
}

// subject is a workload, and what the controller would decide about it now.
type subject struct {
	scaling.Snapshot
	plan      scaling.Plan
	podLabels map[string]string
	pods      []corev1.Pod
}

func newSurvey(f *facts, trial Trial, now time.Time) *Survey {
	s := &Survey{facts: f, now: now, namespaces: map[string]*namespace{}, isTrial: !trial.isEmpty()}
	s.addTDSets(trial)
	for _, o := range f.objects {
		if o.DeletionTimestamp != nil {
			continue
		}
		w := s.subject(o.Key())
		w.Snapshot = w.With(o.Object)
		if o.Target == nil {
			w.podLabels = o.PodLabels
		}
	}
	for _, o := range f.objects {
		if o.RefersTo != nil && o.DeletionTimestamp == nil {
			w, referent := s.subject(o.Ref()), s.subject(*o.RefersTo)
			if w.Snapshot = w.WithReferent(referent.Workload); o.ScalesReferent {
				referent.Scalers = append(referent.Scalers, o.Object)
			}
		}
	}
	for _, budget := range f.budgets {
		n := s.in(budget.Namespace)
		n.budgets = append(n.budgets, budget)
	}
	for _, n := range s.namespaces {
		n.decide(now)
	}
	for _, pod := range f.pods {
		s.in(pod.Namespace).addPod(pod)
	}
	return s
}

func (s *Survey) in(name string) *namespace {
	if s.namespaces[name] == nil {
		s.namespaces[name] = &namespace{workloads: map[scaling.Ref]*subject{}, dropped: map[*tdset][]*subject{}}
	}
	return s.namespaces[name]
}

// subject returns a workload, which need not exist.
func (s *Survey) subject(ref scaling.Ref) *subject {
	n := s.in(ref.Namespace)
	if n.workloads[ref] == nil {
		n.workloads[ref] = &subject{Snapshot: scaling.Snapshot{Ref: ref}}
	}
	return n.workloads[ref]
}

// addTDSets compiles each TDSet. One from the trial takes the place of an applied one of its name.
func (s *Survey) addTDSets(trial Trial) {
	store := cache.NewIndexer(cache.MetaNamespaceKeyFunc, nil)
	for _, calendar := range slices.Concat(s.calendars, trial.Calendars) {
		// A Calendar has no namespace, whatever a file says. Adding an object with a name cannot fail.
		calendar.Namespace = ""
		_ = store.Add(&calendar)
	}
	calendars := policy.NewCalendars(schedulelisters.NewCalendarLister(store))

	byName := map[cache.ObjectName]*tdset{}
	for _, tds := range s.tdsets {
		byName[cache.MetaObjectToName(&tds)] = &tdset{TDSet: &tds}
	}
	for _, tds := range trial.TDSets {
		name := cache.MetaObjectToName(&tds)
		tds.UID, tds.CreationTimestamp, tds.Status = types.UID(name.String()), metav1.NewTime(s.now), schedulev1.TDSetStatus{}
		if applied := byName[name]; applied != nil {
			tds.UID, tds.CreationTimestamp, tds.Status = applied.UID, applied.CreationTimestamp, applied.Status
		}
		byName[name] = &tdset{TDSet: &tds, isTrial: true}
	}
	for _, t := range byName {
		t.policy = policy.Compile(t.TDSet, calendars, s.table, s.now)
		if t.Spec.Kinds != nil && !t.isTrial && policy.IsReported(t.TDSet, s.now) {
			// The controller knows which kinds it has been told to skip, and which it may not watch.
			claimed := policy.ClaimOf(t.TDSet).GroupKinds()
			t.policy.Kinds = slices.DeleteFunc(t.policy.Kinds, func(kind schema.GroupKind) bool {
				return scaling.SelectableKind(kind) == nil && !slices.Contains(claimed, kind)
			})
		}
		if s.calendarsUnread && calendarsOf(t.TDSet) != nil {
			t.trustStatus(s.now)
		}
		if t.policy.Selector == nil {
			s.subject(t.policy.Target)
		}
		n := s.in(t.Namespace)
		n.tdsets, s.all = append(n.tdsets, t), append(s.all, t)
	}
	slices.SortFunc(s.all, func(a, b *tdset) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
}

// trustStatus takes the present count from the controller, which can read the Calendars that we cannot.
func (t *tdset) trustStatus(now time.Time) {
	p, seen := t.policy, t.Status
	// They may well exist, so "not found" would be wrong.
	p.Err = nil
	if t.isTrial || !policy.IsReported(t.TDSet, now) {
		return
	}
	decision := func(count *int32, relative *schedulev1.RelativeCount) schedule.Decision {
		d := scaling.DecisionOf(count, relative)
		d.Suspended = p.Suspended
		return d
	}
	if p.Rule != seen.ActiveRule {
		p.Decision = decision(seen.DesiredReplicas, seen.DesiredRelative)
		p.Rule = seen.ActiveRule
	}
	p.Next = nil
	if seen.NextChangeTime != nil {
		p.Next = &schedule.Change{From: seen.NextChangeTime.Time, Decision: decision(seen.NextReplicas, seen.NextRelative)}
	}
}

// decide gives each workload its candidates, and asks Decide.
func (n *namespace) decide(now time.Time) {
	// A namespace may have thousands of TDSets with one target each, so those are looked up.
	var selectors []*tdset
	byTarget, byName := map[scaling.Ref][]*tdset{}, map[string]*tdset{}
	for _, t := range n.tdsets {
		byName[t.Name] = t
		if t.policy.Selector != nil {
			selectors = append(selectors, t)
		} else {
			byTarget[t.policy.Target] = append(byTarget[t.policy.Target], t)
		}
	}
	for ref, w := range n.workloads {
		concerned := slices.Concat(selectors, byTarget[ref])
		for _, name := range slices.Compact(w.RecordedBy()) {
			t := byName[name]
			if t != nil && !slices.Contains(concerned, t) {
				concerned = append(concerned, t)
			}
			if t != nil && !t.policy.Covers(ref, w.Workload) && w.Workload != nil {
				n.dropped[t] = append(n.dropped[t], w)
			}
		}
		for _, t := range concerned {
			w.Snapshot = w.WithCandidate(&t.policy.Policy, &t.Status)
		}
		w.plan = scaling.Decide(w.Snapshot, now)
	}
}

// Unread says what could not be read.
func (s *Survey) Unread() []string { return s.unread }

// Conflicts names the namespaces that a ClusterTDSet of the trial would leave out.
func (s *Survey) Conflicts() []string { return s.conflicts }

// Reports returns one for each TDSet of a name, or for all if that is "". In a trial, only the file's count.
func (s *Survey) Reports(name string) (reports []Report) {
	for _, t := range s.all {
		if t.isTrial == s.isTrial && (name == "" || name == t.Name) {
			reports = append(reports, s.report(t))
		}
	}
	return reports
}

func (s *Survey) report(t *tdset) Report {
	r, n, week := s.heading(t), s.in(t.Namespace), comingWeek(t.policy, s.now)
	var saved scaling.Pods
	var hours Hours
	var scaled []outlook
	for _, w := range n.coveredBy(t) {
		if w.Workload == nil && s.unreadKinds[w.Ref.GroupKind] != nil {
			continue
		}
		row := s.describe(t, w)
		if w.isScaledBy(t) && w.Workload != nil {
			o := w.lookAhead(t, week, s.now)
			scaled, row.Lowest = append(scaled, o), o.lowest(week)
			hours.Add(o.hoursSaved(week))
			if t.isTrial {
				saved.Add(w.Workload.PodsAt(w.plan.PodsSavedAt(row.Goal)))
			} else {
				saved.Add(w.plan.Saved(w.Workload))
			}
		}
		r.Workloads = append(r.Workloads, row)
	}
	slices.SortFunc(r.Workloads, func(a, b Workload) int {
		return cmp.Or(cmp.Compare(slices.Index(stateOrder, a.State), slices.Index(stateOrder, b.State)), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})

	if !r.OwnsTarget {
		r.Saved, r.SavedInWeek = new(saved.AsSavings()), new(hours.rounded())
	}
	r.WorkloadsErr = s.unreadKinds[t.policy.Target.GroupKind]
	if r.IsCap {
		r.StillRunning = n.stillRunning(t)
		for _, kind := range slices.Concat(t.policy.Kinds, policy.ClaimOf(t.TDSet).GroupKinds()) {
			r.WorkloadsErr = cmp.Or(r.WorkloadsErr, s.unreadKinds[kind])
		}
	}
	if r.WorkloadsErr != nil && !t.isTrial {
		// The controller has seen them all.
		r.Saved, r.SavedInWeek = t.Status.Saved, nil
	}
	r.ImpossibleBudgets = n.impossibleBudgets(scaled, week)
	return r
}

// heading is the part of a Report that needs no workloads.
func (s *Survey) heading(t *tdset) Report {
	p := t.policy
	r := Report{
		Namespace: t.Namespace, Name: t.Name, Trial: t.isTrial, Replicas: scaling.CountOf(p.Decision), Rule: p.Rule, Suspended: p.Suspended,
		Workloads: []Workload{}, Unread: s.unread, IsCap: p.Selector != nil, OwnsTarget: p.OwnsTarget,
		RelativeCount: scaling.RelativeOf(p.Decision), HasStages: len(t.Spec.Stages) > 0,
	}
	if p.FromCluster {
		r.ClusterTDSet = t.Name
	}
	if o := t.Spec.Override; o != nil && p.Rule == "override" {
		// An override that applies has a valid end.
		until, _ := time.Parse(time.RFC3339, o.Until)
		r.OverrideUntil = new(until.In(p.Zone))
		for after := range p.Plan(until, until.Add(time.Second)) {
			r.Suspended = after.Suspended
		}
	}
	if p.Next != nil && !r.Suspended {
		r.NextChange = &NextChange{Time: p.Next.From.In(p.Zone), Replicas: scaling.CountOf(p.Next.Decision), RelativeCount: scaling.RelativeOf(p.Next.Decision)}
	}
	conditions := t.Status.Conditions
	switch {
	case t.isTrial:
		var report status.Report
		report.Add(p.Err)
		conditions, r.Warnings = nil, slices.Concat(p.Warnings, s.missingKinds(t))
		if report.HasTrouble() {
			conditions = report.Conditions(nil, 0, s.now)
		}
	case policy.IsReported(t.TDSet, s.now):
		r.Warnings = t.Status.Warnings
	default:
		r.Reason, r.Message = NotReported, "No controller has reported on this count yet. If that lasts, check that one runs."
		return r
	}
	if ready := meta.FindStatusCondition(conditions, status.TypeReady); ready != nil {
		r.Reason, r.Message, r.Stalled = ready.Reason, ready.Message, meta.IsStatusConditionTrue(conditions, status.TypeStalled)
	}
	return r
}

// missingKinds is what the controller would say of each listed kind that the cluster lacks.
func (s *Survey) missingKinds(t *tdset) (warnings []string) {
	for i, entry := range t.Spec.Kinds {
		if err := s.missing[scaling.ParseKind(entry)]; err != nil {
			warnings = append(warnings, fmt.Sprintf("spec.kinds[%d]: %v", i, err))
		}
	}
	return warnings
}

// coveredBy returns the workloads that a TDSet names or selects, and those that it no longer does but still holds, in no order.
func (n *namespace) coveredBy(t *tdset) (covered []*subject) {
	covered = slices.Clone(n.dropped[t])
	if t.policy.Selector == nil {
		return append(covered, n.workloads[t.policy.Target])
	}
	for ref, w := range n.workloads {
		if t.policy.Covers(ref, w.Workload) {
			covered = append(covered, w)
		}
	}
	return covered
}

// isScaledBy reports whether the TDSet gives the workload its size.
func (w *subject) isScaledBy(t *tdset) bool {
	if t.policy.OwnsTarget {
		return w.Ref == t.policy.Target && w.Workload != nil && metav1.IsControlledBy(w.Workload, t)
	}
	return w.plan.Holder == &t.policy.Policy && !w.plan.PassedOver
}
