package plugin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/util/retry"

	"schedule.rs/tdset-controller/internal/controller/claim"
	"schedule.rs/tdset-controller/internal/controller/workload"
	"schedule.rs/tdset-controller/internal/kube/status"
	"schedule.rs/tdset-controller/internal/observe/timeline"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

func releaseCommand(c *cluster) *cobra.Command {
	var everywhere, dryRun bool
	cmd := &cobra.Command{
		Use:   "release [-A]",
		Short: "Give every workload its own size back, after the controller was removed",
		Long: `Give every held workload and HPA its own size back, and clear the finalizers of TDSets.

This is for when the controller is gone. One that runs would take them again: there,
delete the TDSet or use override --release.`,
		Example: `  # See what would wake, then wake it
  kubectl tdset release -A --dry-run
  kubectl tdset release -A`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := c.connect(); err != nil {
				return err
			}
			if everywhere {
				c.namespace = metav1.NamespaceAll
			}
			ctx, out := cmd.Context(), cmd.OutOrStdout()
			outdated := func(err error) bool { return errors.Is(err, status.ErrOutdated) || apierrors.IsConflict(err) }
			return retry.OnError(retry.DefaultBackoff, outdated, func() error {
				// A finalizer stays while anything may be left to release.
				if err := c.releaseAll(ctx, out, dryRun); err != nil || dryRun {
					return err
				}
				return c.clearClaims(ctx, out)
			})
		},
	}
	cmd.Flags().BoolVarP(&everywhere, "all-namespaces", "A", false, "Release in all namespaces")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "Only say what would be done")
	return cmd
}

func (c *cluster) releaseAll(ctx context.Context, out io.Writer, dryRun bool) error {
	// The TDSets may be gone, so every kind that can be scaled is searched.
	kinds, err := c.workloads.OtherKinds(ctx)
	if err != nil {
		say(out, "warning: some kinds could not be looked up: %v", err)
	}
	survey, err := c.workloads.Survey(ctx, c.namespace, kinds...)
	for _, held := range survey.Held {
		step, verb := workload.Release(held, survey.Autoscaled[held.Ref()]), "would go"
		if !dryRun {
			if _, applyErr := c.workloads.Apply(ctx, step); applyErr != nil {
				err = errors.Join(err, applyErr)
				continue
			}
			verb = "went"
		}
		say(out, "%s: %v %s from %v to %v", held.Namespace, held, verb, held.Size, step.To)
	}
	if err == nil && len(survey.Held) == 0 {
		say(out, "Nothing is held.")
	}
	return err
}

func (c *cluster) clearClaims(ctx context.Context, out io.Writer) error {
	list, err := c.custom.ScheduleV1().TDSets(c.namespace).List(ctx, metav1.ListOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	} else if err != nil {
		return err
	}
	for _, tds := range list.Items {
		if _, setErr := claim.Set(ctx, c.custom, &tds, claim.Claim{}); setErr != nil && !apierrors.IsNotFound(setErr) {
			err = errors.Join(err, setErr)
		} else if claim.Of(&tds).Finalizer {
			say(out, "%s: TDSet %s lost its finalizer", tds.Namespace, tds.Name)
		}
	}
	return err
}

// writeHeld lists what a TDSet holds. A failure is only a warning, as the plan is of use without it.
func (c *cluster) writeHeld(ctx context.Context, out io.Writer, tds *schedulev1.TDSet) error {
	var others []*workload.Kind
	seen := map[schema.GroupKind]bool{}
	for _, gvk := range claim.Kinds(tds) {
		if kind, err := c.workloads.Resolve(ctx, gvk); err == nil && !seen[gvk.GroupKind()] {
			others, seen[gvk.GroupKind()] = append(others, kind), true
		}
	}
	survey, err := c.workloads.Survey(ctx, tds.Namespace, others...)
	if err != nil {
		say(out, "\nwarning: not all that is held could be read: %v", err)
	}
	table, header := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0), "\nHELD\tNOW\tOWN SIZE\n"
	for _, held := range survey.Held {
		if held.Was.By == tds.Name {
			fmt.Fprintf(table, "%s%s\t%v\t%v\n", header, timeline.Printable(held.String()), held.Size, held.OwnSize())
			header = ""
		}
	}
	return table.Flush()
}
