package plugin

import (
	"cmp"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"schedule.rs/tdset-controller/internal/plugin/survey"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// podsTimeout is the default of --timeout with --wait. It is that of spec.readyTimeout.
const podsTimeout = 10 * time.Minute

func wakeCommand(c *cluster) *cobra.Command {
	return shortcutCommand(c, overridePatch{Release: new(true)}, "ready", &cobra.Command{
		Use: "wake [NAME] [-A]", Short: "Give workloads their own sizes, until the schedule next changes",
		Example: `  # The namespace's TDSet with a selector, and return when its pods are ready
  kubectl tdset wake -n staging --wait

  # Every TDSet named nights, for two hours
  kubectl tdset wake nights -A --for 2h`,
	})
}

func sleepCommand(c *cluster) *cobra.Command {
	return shortcutCommand(c, overridePatch{Replica: new(int64(0))}, "gone", &cobra.Command{
		Use: "sleep [NAME] [-A]", Short: "Take workloads to zero, until the schedule next changes",
		Example: `  # The namespace's TDSet with a selector, and return when its pods are gone
  kubectl tdset sleep -n staging --wait

  # Until a date, in the TDSet's zone
  kubectl tdset sleep nights --until 2028-01-03T08:00`,
	})
}

// shortcutCommand completes a command that sets one override. goal is what --wait waits for pods to be.
func shortcutCommand(c *cluster, patch overridePatch, goal string, cmd *cobra.Command) *cobra.Command {
	// A sleep that lasted to the boundary itself would cancel the morning's lead.
	o := overrideOptions{endsAtLead: patch.Release == nil}
	var waits bool
	o.attach(cmd, c)
	o.addEndFlags(cmd)
	cmd.Args = cobra.MaximumNArgs(1)
	cmd.Flags().BoolVar(&waits, "wait", false, "Return only when the pods are "+goal)
	cmd.Flags().Lookup("timeout").Usage = "How long to wait for the controller. With --wait it is for the pods too, and 10m if not given"
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if o.length != "" && o.until != "" {
			return errors.New("say when it ends with either --for or --until, or with neither for the next change")
		}
		o.until = cmp.Or(o.until, "next")
		started, limit := time.Now(), podsTimeout
		if cmd.Flags().Changed("timeout") {
			limit = o.timeout
		}
		applied, err := o.setOverride(cmd, cmp.Or(args...), patch)
		if !waits || len(applied) == 0 {
			return err
		}
		return errors.Join(err, c.awaitPods(cmd, applied, goal, started, limit))
	}
	return cmd
}

// warnIfLowered is for a wake that takes pods away, which only a named target can have above its own size.
func (c *cluster) warnIfLowered(cmd *cobra.Command, tds *schedulev1.TDSet) {
	if count := tds.Status.DesiredReplicas; tds.Spec.ScaleTargetRef == nil || count == nil || *count == 0 {
		return
	}
	found, err := c.reader().Read(cmd.Context(), survey.Query{Namespace: tds.Namespace})
	if err != nil {
		// The override does not depend on this warning.
		return
	}
	for _, r := range found.Reports(tds.Name) {
		for _, w := range r.Workloads {
			if w.OwnSize != nil && w.Size > *w.OwnSize && w.HPA == nil || w.State == survey.Raised {
				say(cmd.ErrOrStderr(), "warning: %s %s was awake already, and above its own size, so this lowers it. To undo that: kubectl tdset override %s --clear -n %s", w.Kind, w.Name, tds.Name, tds.Namespace)
			}
		}
	}
}
