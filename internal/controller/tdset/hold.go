package tdset

import (
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/controller/workload"
	"schedule.rs/tdset-controller/internal/kube/status"
	"schedule.rs/tdset-controller/internal/validation"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
	"schedule.rs/tdset-controller/pkg/schedule"
)

// keepTarget scales the workload of a scaleTargetRef.
func (p *pass) keepTarget(ctx context.Context, decision schedule.Decision) {
	ref := p.tds.Spec.ScaleTargetRef
	p.status.Target = ref.Kind + "/" + ref.Name
	objects, err := p.Workloads.For(ctx, p.tds.Namespace, schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind))
	p.wanted[targetOf(p.tds)] = true
	if !p.report.Note(err) {
		return
	}
	w, err := objects.Get(ctx, cache.NewObjectName(p.tds.Namespace, ref.Name))
	switch {
	case !p.report.Note(err):
		return
	case w == nil:
		p.report.Note(status.Stalled(status.TargetNotFound, "There is no %v in this namespace: create it, or correct spec.scaleTargetRef.", targetOf(p.tds)))
		return
	case !p.holds(w):
		p.report.Note(p.contenders.conflict(w))
		return
	}
	w = p.hold(ctx, decision, []*job{{objects: objects, workload: w}})[0]
	p.status.ReadyReplicas = w.Ready
	p.report.Progress(fmt.Sprintf("%d of %d pods are ready.", w.Ready, w.Size.Min), !decision.Released && !w.Settled)
}

// keepSelected caps the workloads of a selector. It reports false if that is
// invalid, since nothing may then be taken for unwanted.
func (p *pass) keepSelected(ctx context.Context, decision schedule.Decision) bool {
	selector, err := metav1.LabelSelectorAsSelector(p.tds.Spec.Selector)
	if err != nil {
		p.report.Note(status.Stalled(status.InvalidSpec, "%v. The workloads stay as they are until this is corrected.", validation.Selector(p.tds).ToAggregate()))
		return false
	}
	if p.status.Target = status.Shorten(selector.String(), 60); selector.Empty() {
		p.status.Target = "all workloads"
	}
	counts := &schedulev1.WorkloadCounts{}
	var jobs []*job
	for _, objects := range []*workload.Cache{p.Workloads.Deployments, p.Workloads.StatefulSets} {
		for _, w := range objects.InNamespace(p.tds.Namespace) {
			if !selector.Matches(w.Labels) {
				continue
			}
			if counts.Selected++; p.holds(w) {
				jobs = append(jobs, &job{objects: objects, workload: w})
			} else {
				counts.PassedOver++
			}
		}
	}

	waiting := 0
	for i, w := range p.hold(ctx, decision, jobs) {
		p.status.ReadyReplicas += w.Ready
		if jobs[i].isHeld {
			if counts.Held++; !w.Settled {
				waiting++
			}
		}
	}
	p.status.Workloads = counts
	p.report.Progress(fmt.Sprintf("%d workloads are selected, %d held and %d passed over.", counts.Selected, counts.Held, counts.PassedOver), waiting > 0)
	return true
}

// holds reports whether this TDSet holds a workload that it asks for.
func (p *pass) holds(w *workload.Object) bool {
	holder := p.contenders.holderOf(w)
	// A loser writes nothing: the winner takes the record over. With no winner
	// the workload is out of bounds, and must get its size back.
	p.wanted[w.Ref()] = holder != nil
	return holder != nil && holder.UID == p.tds.UID
}

// hold takes workloads and their HPAs to the decision, and returns the workloads as they then are.
func (p *pass) hold(ctx context.Context, decision schedule.Decision, jobs []*job) []*workload.Object {
	want := workload.Want{Decision: decision, By: p.name.Name, IsCap: p.tds.Spec.Selector != nil}
	for _, j := range jobs {
		hpa, _ := p.hpaOf(j.workload.Ref())
		j.isHeld = j.workload.Holder() != "" || hpa != nil && hpa.Holder() != ""
		if decision.Suspended {
			continue
		}
		w, err := p.history(j.workload).Recall(j.workload)
		var bounds *workload.Held
		if hpa != nil && err == nil {
			bounds = &workload.Held{}
			*bounds, err = p.history(hpa).Recall(hpa)
		}
		if j.err = err; err == nil {
			j.steps = want.Steps(w, bounds)
			j.isHeld = slices.ContainsFunc(j.steps, func(s workload.Step) bool { return s.Record != nil })
		}
	}
	p.run(ctx, workload.Order{Want: want, Generation: p.tds.Generation}, jobs)
	p.announce(ctx, "Scaled", decision.Rule, jobs)

	after := make([]*workload.Object, len(jobs))
	for i, j := range jobs {
		after[i] = j.workload
	}
	return after
}

// boundOwnHPA sets the bounds of the HPA on a TDSet's own Deployment.
func (p *pass) boundOwnHPA(ctx context.Context, decision schedule.Decision, hpa *workload.Object) {
	held, err := p.history(hpa).Recall(hpa)
	if !p.report.Note(err) {
		return
	}
	want := workload.Want{Decision: decision, By: p.name.Name}
	jobs := []*job{{objects: p.Workloads.HPAs, steps: []workload.Step{want.Bounds(held)}}}
	p.run(ctx, workload.Order{Want: want, Generation: p.tds.Generation}, jobs)
	p.announce(ctx, "Scaled", decision.Rule, jobs)
}

// announce sends one Event for all that the jobs changed.
func (p *pass) announce(ctx context.Context, reason, why string, jobs []*job) {
	const listed = 5
	var changes []string
	for _, j := range jobs {
		changes = append(changes, j.changes...)
	}
	if more := len(changes) - listed; more > 0 {
		changes = append(changes[:listed], fmt.Sprintf("and %d more", more))
	}
	if changes != nil && p.tds != nil {
		p.scaled = true
		p.owner.Events.Normal(ctx, reason, "Scaled %s (%s)", strings.Join(changes, ", "), why)
	}
}
