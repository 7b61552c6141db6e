package plugin

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"

	"schedule.rs/tdset-controller/internal/kube/status"
	"schedule.rs/tdset-controller/internal/observe/timeline"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// editor changes one field of a TDSet's spec, and waits for the controller's answer.
type editor struct {
	*cluster
	timeout time.Duration
}

func (e *editor) attach(cmd *cobra.Command, c *cluster) {
	e.cluster, cmd.Args, cmd.ValidArgsFunction = c, oneName, c.completeName
	cmd.Flags().DurationVar(&e.timeout, "timeout", 30*time.Second, "How long to wait for the controller")
}

func suspendCommand(c *cluster) *cobra.Command {
	return switchCommand(c, "suspend", "Stop scaling, and leave the workload as it is", new(true))
}

func resumeCommand(c *cluster) *cobra.Command {
	return switchCommand(c, "resume", "Follow the schedule again after suspend", nil)
}

func switchCommand(c *cluster, verb, short string, suspend *bool) *cobra.Command {
	var e editor
	cmd := &cobra.Command{
		Use: verb + " NAME", Short: short, Example: "  kubectl tdset " + verb + " shop -n prod",
		RunE: func(cmd *cobra.Command, args []string) error { return e.edit(cmd, args[0], "suspend", suspend) },
	}
	e.attach(cmd, c)
	return cmd
}

// edit sets spec[field] to value, or removes it for nil.
func (e *editor) edit(cmd *cobra.Command, name, field string, value any) error {
	if err := e.connect(); err != nil {
		return err
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	client := e.custom.ScheduleV1().TDSets(e.namespace)
	tds, err := client.Patch(cmd.Context(), name, types.MergePatchType, fmt.Appendf(nil, `{"spec":{%q:%s}}`, field, encoded), metav1.PatchOptions{FieldManager: fieldManager})
	if err != nil {
		return err
	}

	generation := tds.Generation
	err = wait.PollUntilContextTimeout(cmd.Context(), 100*time.Millisecond, e.timeout, true, func(ctx context.Context) (bool, error) {
		var err error
		if tds, err = client.Get(ctx, name, metav1.GetOptions{}); err != nil {
			return false, err
		}
		ready := meta.FindStatusCondition(tds.Status.Conditions, status.TypeReady)
		return tds.Status.ObservedGeneration >= generation && ready != nil && ready.Reason != status.Retrying, nil
	})
	if wait.Interrupted(err) {
		return fmt.Errorf("the change is saved, but the controller has not applied it within %v: check that it runs, and see kubectl describe tds %s", e.timeout, name)
	} else if err != nil {
		return fmt.Errorf("the change is saved, but its outcome cannot be read: %w", err)
	}

	say(cmd.OutOrStdout(), "%s/%s %s", tds.Namespace, tds.Name, outcome(tds))
	if stall := meta.FindStatusCondition(tds.Status.Conditions, status.TypeStalled); stall != nil {
		say(cmd.ErrOrStderr(), "warning: it is stalled (%s): %s", stall.Reason, stall.Message)
		if !status.LeavesScalingOn(stall.Reason) {
			return fmt.Errorf("the change is saved, but may not have reached the workload")
		}
	}
	return nil
}

// outcome says, by the controller's own report, what runs and until when.
func outcome(tds *schedulev1.TDSet) string {
	zone, err := time.LoadLocation(tds.Spec.TimeZone)
	if err != nil {
		zone = time.UTC
	}
	count := func(replicas *int32) string {
		switch {
		case replicas == nil:
			return "its own size"
		case tds.Spec.Selector != nil:
			return "at most " + plural(int(*replicas), "replica") + " a workload"
		}
		return plural(int(*replicas), "replica")
	}
	seen := tds.Status
	ready := fmt.Sprintf("Ready now: %d.", seen.ReadyReplicas)
	if o := tds.Spec.Override; o != nil && seen.ActiveRule == "override" {
		until, _ := time.Parse(time.RFC3339, o.Until)
		return fmt.Sprintf("runs %s (override) until %s. %s", count(seen.DesiredReplicas), timeline.Moment(until.In(zone)), ready)
	}
	switch {
	case tds.Spec.Suspend:
		return "is suspended, and stays as it is until it is resumed. " + ready
	case seen.ActiveRule == "":
		return "stays as it is. " + ready
	case seen.NextChangeTime == nil:
		return fmt.Sprintf("runs %s (%s), with no change ahead. %s", count(seen.DesiredReplicas), seen.ActiveRule, ready)
	}
	return fmt.Sprintf("runs %s (%s) until %s, then %s. %s", count(seen.DesiredReplicas), seen.ActiveRule, timeline.Moment(seen.NextChangeTime.In(zone)), count(seen.NextReplicas), ready)
}
