package scaling

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Stages take three steps. Decide holds a workload back while its Gate is shut, and says in a StageState
// how far the workload is. NextGate, in gate.go, turns the StageStates of all a TDSet's workloads into a new Gate.
// The workloads that this lets through are then decided again.

// DefaultStageTimeout is also that of the two stages that no TDSet lists.
const DefaultStageTimeout = 5 * time.Minute

// Stage is one of a TDSet's stages.
type Stage struct {
	Name string
	// Kinds is nil for any. Cron has the CronJobs and CronWorkflows among them that it lists by name.
	Kinds, Cron []schema.GroupKind
	Selector    labels.Selector
	Timeout     time.Duration
}

// WithLastStages adds the two stages that follow a TDSet's own. It returns nil if there is no order to keep.
func WithLastStages(own []Stage, selected []schema.GroupKind) []Stage {
	cron := CronKinds(selected)
	if own == nil && cron == nil {
		return nil
	}
	stages := append(slices.Clip(own), Stage{Name: "other workloads", Selector: labels.Everything(), Timeout: DefaultStageTimeout})
	if cron != nil {
		// A CronJob that is resumed at once runs the job that it missed.
		stages = append(stages, Stage{Name: "CronJobs", Cron: cron, Kinds: cron, Selector: labels.Everything(), Timeout: DefaultStageTimeout})
	}
	return stages
}

// CronKinds picks out the kinds that wake last.
func CronKinds(kinds []schema.GroupKind) (cron []schema.GroupKind) {
	for _, kind := range kinds {
		if isCron(kind) {
			cron = append(cron, kind)
		}
	}
	return cron
}

// Takes reports whether a workload of this kind can be in the stage.
func (s Stage) Takes(kind schema.GroupKind) bool {
	if isCron(kind) {
		return slices.Contains(s.Cron, kind)
	}
	return s.Kinds == nil || slices.Contains(s.Kinds, kind)
}

// StageOf returns the index of a selected workload's stage.
func (p *Policy) StageOf(w *Object) int {
	return slices.IndexFunc(p.Stages, func(s Stage) bool { return s.Takes(w.Kind.GroupKind) && s.Selector.Matches(w.Labels) })
}

// Gate counts the stages that no longer hold others back: from the first for a rise, and from the
// last for a fall. With the zero value, only the first stage may rise and only the last may fall.
type Gate struct{ StagesReady, StagesFallen int }

// MayRise reports whether all stages before this one are ready, or have had their timeout.
func (g Gate) MayRise(stage int) bool { return stage <= g.StagesReady }

// MayFall reports whether all stages after this one have fallen, or have had their timeout.
func (g Gate) MayFall(stage, stages int) bool { return stages-1-stage <= g.StagesFallen }

// StageState is how far one workload is.
type StageState struct {
	Stage                    int
	WaitsToRise, WaitsToFall bool
	// Ready says that no rise is left to make, and that its pods are ready. Fallen says the like of a fall.
	Ready, Fallen bool
	// IsUnknown says that it has yet to be decided under the present policy.
	IsUnknown bool
}

// Waits reports whether another stage holds the workload back.
func (s StageState) Waits() bool { return s.WaitsToRise || s.WaitsToFall }

// HasStages reports whether the policy changes sizes in an order. p may be nil.
func (p *Policy) HasStages() bool { return p.scalesNow() && p.Stages != nil }

// awaitStage keeps an object as it is while the gate is shut for its workload.
func (plan *Plan) awaitStage(s Snapshot, goal Write, current withRecord) Write {
	// A grace period is there for one workload's rollout, and waits for no other.
	if s.Gate == nil || !plan.Holder.HasStages() || !plan.GraceEnds.IsZero() {
		return goal
	}
	stage, rises := plan.Holder.StageOf(s.Workload), goal.To.IsAbove(current.Size)
	switch {
	case rises && !s.Gate.MayRise(stage):
		plan.StageState.WaitsToRise = true
	case !rises && current.Size.IsAbove(goal.To) && !s.Gate.MayFall(stage, len(plan.Holder.Stages)):
		plan.StageState.WaitsToFall = true
	default:
		return goal
	}
	return keep(current, plan.Holder)
}

// addStageState completes the StageState, once the writes are known.
func (plan *Plan) addStageState(w *Object) {
	state, size := &plan.StageState, plan.FinalSize()
	rising, falling := state.WaitsToRise, state.WaitsToFall
	for _, write := range plan.Writes {
		rising = rising || write.To.IsAbove(write.Object.Size)
		falling = falling || write.Object.Size.IsAbove(write.To)
	}
	podsAreReady := w.hasNoStatus || size == 0 || !w.StatusLags && w.Ready >= size
	podsAreGone := w.jobs == 0 && (w.hasNoStatus || !w.StatusLags && w.Pods <= size)
	plan.HasStageState = true
	state.Stage = plan.Holder.StageOf(w)
	state.Ready = !rising && podsAreReady
	state.Fallen = !falling && (podsAreGone || !plan.Held || !plan.Holder.AwaitsPodsToStop)
}
