package tdset

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/controller/claim"
	"schedule.rs/tdset-controller/internal/controller/workload"
	"schedule.rs/tdset-controller/internal/kube/status"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// releaseUnwanted lets go of all that has this TDSet's name in its record and is
// no longer wanted. It reports whether nothing of that is left.
func (p *pass) releaseUnwanted(ctx context.Context) bool {
	allKinds := true
	for _, kind := range claim.Kinds(p.tds) {
		_, err := p.Workloads.For(ctx, p.name.Namespace, kind)
		// A kind that is gone has taken its objects along.
		if stall, ok := errors.AsType[*status.Stall](err); !ok || stall.Reason != status.TargetNotFound {
			allKinds = p.report.Note(err) && allKinds
		}
	}

	var jobs []*job
	for _, objects := range p.Workloads.Running(p.name.Namespace) {
		for _, o := range objects.HeldBy(p.name) {
			if p.wanted[o.Ref()] || o.Target != nil && p.wanted[*o.Target] {
				continue
			}
			j := &job{objects: objects}
			j.steps, j.err = p.partWith(ctx, objects, o)
			jobs = append(jobs, j)
		}
	}
	p.run(ctx, workload.Order{}, jobs)
	p.announce(ctx, "Released", "own size", jobs)
	for _, j := range jobs {
		if j.err != nil {
			return false
		}
	}
	return allKinds
}

func (p *pass) partWith(ctx context.Context, objects *workload.Cache, o *workload.Object) ([]workload.Step, error) {
	o, err := objects.Get(ctx, cache.MetaObjectToName(o))
	if o == nil {
		return nil, err
	}
	record, err := o.Record()
	if record == nil || record.By != p.name.Name {
		return nil, err
	}
	p.histories[o.UID] = &workload.History{}
	held := workload.Held{Object: o, Was: record}
	if heir := p.heirOf(ctx, o); heir != nil {
		return []workload.Step{workload.HandOver(held, heir.Name)}, nil
	}
	return []workload.Step{workload.Release(held, len(p.Workloads.HPAs.Targeting(o.Ref())) > 0)}, nil
}

// heirOf returns the TDSet that is about to scale an object, if there is one.
func (p *pass) heirOf(ctx context.Context, o *workload.Object) *schedulev1.TDSet {
	if o.Target != nil {
		objects := p.Workloads.Known(o.Target.GroupKind)
		if objects == nil {
			return nil
		}
		if o, _ = objects.Get(ctx, cache.NewObjectName(o.Namespace, o.Target.Name)); o == nil {
			return nil
		}
	}
	heir := p.contenders.holderOf(o)
	if heir == nil || heir.Name == p.name.Name || (&pass{Reconciler: p.Reconciler, tds: heir, now: p.now}).plan().Suspended {
		return nil
	}
	return heir
}

// protect makes sure, before any workload is written, that deleting the TDSet
// will wait for its release and will know where to look.
func (p *pass) protect(ctx context.Context) error {
	return p.setClaim(ctx, claim.Of(p.tds).With(p.otherKind(), p.UseFinalizer))
}

// finish lets a deletion go ahead once the workloads have their sizes back.
func (p *pass) finish(ctx context.Context) error {
	if !claim.Of(p.tds).Finalizer {
		p.releaseUnwanted(ctx)
		return nil
	}
	// What cannot be released in a namespace that is going is about to go too.
	if !p.releaseUnwanted(ctx) && !p.namespaceIsGoing(ctx) {
		return nil
	}
	return p.setClaim(ctx, claim.Claim{})
}

func (p *pass) namespaceIsGoing(ctx context.Context) bool {
	namespace, err := p.Clients.Kube.CoreV1().Namespaces().Get(ctx, p.name.Namespace, metav1.GetOptions{})
	return apierrors.IsNotFound(err) || err == nil && namespace.DeletionTimestamp != nil
}

// otherKind returns the target's kind as a list, unless it is always watched.
func (p *pass) otherKind() []metav1.TypeMeta {
	ref := p.tds.Spec.ScaleTargetRef
	if ref == nil || p.Workloads.Known(targetOf(p.tds).GroupKind) != nil {
		return nil
	}
	return []metav1.TypeMeta{{APIVersion: ref.APIVersion, Kind: ref.Kind}}
}

func (p *pass) setClaim(ctx context.Context, wanted claim.Claim) error {
	saved, err := claim.Set(ctx, p.Clients.Custom, p.tds, wanted)
	if saved == p.tds {
		return nil
	}
	if p.tdsets.Wrote(p.name, saved, err); err == nil {
		p.tds = saved
	}
	return status.Refusal("set the finalizer", err)
}
