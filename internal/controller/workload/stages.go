package workload

import (
	"context"
	"errors"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/kube/status"
	"schedule.rs/tdset-controller/internal/scaling"
)

// revisedGate is a Gate, and the policy that it was worked out under.
type revisedGate struct {
	scaling.Gate
	revision scaling.Revision
}

// SetGate lets a TDSet's stages through, until its policy changes.
func (r *Reconciler) SetGate(tdset cache.ObjectName, revision scaling.Revision, gate scaling.Gate) {
	r.gates.Store(tdset, revisedGate{gate, revision})
}

// ForgetGate is for a TDSet that is gone, or has no stages.
func (r *Reconciler) ForgetGate(tdset cache.ObjectName) { r.gates.Delete(tdset) }

// gateFor returns the Gate of a workload's holder. It is shut until it has been worked out for the present policy.
func (r *Reconciler) gateFor(s scaling.Snapshot) *scaling.Gate {
	if !slices.ContainsFunc(s.Candidates, (*scaling.Policy).HasStages) {
		return nil
	}
	if holder, _ := s.Holder(); holder != nil {
		if stored, found := r.gates.Load(cache.NewObjectName(s.Ref.Namespace, holder.Name)); found && stored.(revisedGate).revision == holder.Revision {
			return new(stored.(revisedGate).Gate)
		}
	}
	return &scaling.Gate{}
}

// StageStates returns how far each workload is that a TDSet with stages holds.
func (r *Reconciler) StageStates(ctx context.Context, tdset cache.ObjectName, p *scaling.Policy) (map[scaling.Ref]scaling.StageState, error) {
	states := r.unreadKinds(tdset.Namespace, p)
	var held []*scaling.Object
	for _, w := range r.selected(tdset.Namespace, p.Scope) {
		switch o := r.outcomeOf(w.Ref()); {
		case !o.isUnder(p) || o.unread || o.holder != nil && o.holder.UID == p.UID && !o.hasStageState:
			// Nothing is known of it yet, so its stage is neither ready nor fallen.
			states[w.Ref()] = scaling.StageState{Stage: p.StageOf(w), IsUnknown: true}
		case o.holder != nil && o.holder.UID == p.UID && !o.passedOver:
			states[w.Ref()] = o.stageState
			if o.held && o.stageState.Fallen {
				held = append(held, w)
			}
		}
	}
	mayWaitToFall := slices.ContainsFunc(slices.Collect(maps.Values(states)), func(state scaling.StageState) bool { return state.WaitsToFall || state.IsUnknown })
	if !p.AwaitsPodsToStop || !mayWaitToFall || held == nil {
		return states, nil
	}

	stopping, err := r.Client.ownersOfStoppingPods(ctx, tdset.Namespace)
	for _, w := range held {
		if state := states[w.Ref()]; err != nil || stopping.Has(w.Ref()) || w.ScalesReferent && stopping.Has(*w.RefersTo) {
			state.Fallen = false
			states[w.Ref()] = state
		}
	}
	return states, err
}

// unreadKinds stands in for the workloads of each kind that cannot be read for the moment, so that their stage
// is awaited and not taken for empty. A kind that is missing or forbidden holds up no other.
func (r *Reconciler) unreadKinds(namespace string, p *scaling.Policy) map[scaling.Ref]scaling.StageState {
	states := map[scaling.Ref]scaling.StageState{}
	for _, kind := range p.CustomKinds() {
		_, err := r.Watches.Check(namespace, kind)
		if _, isStall := errors.AsType[*status.Stall](err); err != nil && !isStall && p.Claims(kind) {
			stage := slices.IndexFunc(p.Stages, func(s scaling.Stage) bool { return s.Takes(kind) })
			states[scaling.Ref{GroupKind: kind, Name: "objects, which cannot be read"}] = scaling.StageState{Stage: stage, IsUnknown: true}
		}
	}
	return states
}

// ownersOfStoppingPods asks the API server, because a Deployment's status does not count a pod that is still shutting down.
func (c Client) ownersOfStoppingPods(ctx context.Context, namespace string) (sets.Set[scaling.Ref], error) {
	list, err := c.metadata.Resource(podResource).Namespace(namespace).List(ctx, metav1.ListOptions{FieldSelector: "status.phase=Running"})
	if err != nil {
		return nil, status.Refusal("list the pods that are stopping", err)
	}
	owners := sets.New[scaling.Ref]()
	for i := range list.Items {
		if pod := &list.Items[i]; pod.DeletionTimestamp != nil {
			owners.Insert(OwnerOf(pod))
		}
	}
	return owners, nil
}
