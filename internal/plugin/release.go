package plugin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/retry"

	"schedule.rs/tdset-controller/internal/controller/policy"
	"schedule.rs/tdset-controller/internal/controller/workload"
	"schedule.rs/tdset-controller/internal/kube/status"
	"schedule.rs/tdset-controller/internal/observe/timeline"
	"schedule.rs/tdset-controller/internal/scaling"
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
	kinds, err := c.workloads.CustomKinds(ctx)
	if err != nil {
		say(out, "warning: some kinds could not be looked up: %v", err)
	}
	held, err := c.workloads.ListHeld(ctx, c.namespace, kinds...)
	err = errors.Join(err, c.checkClaimedKinds(ctx))
	for _, snapshot := range held {
		err = errors.Join(err, c.release(ctx, out, snapshot, dryRun))
	}
	if err == nil && len(held) == 0 {
		say(out, "Nothing is held.")
	}
	return err
}

// checkClaimedKinds fails if a TDSet may hold a kind that only the controller's configuration file describes.
func (c *cluster) checkClaimedKinds(ctx context.Context) (errs error) {
	list, err := c.custom.ScheduleV1().TDSets(c.namespace).List(ctx, metav1.ListOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	} else if err != nil {
		return err
	}
	claimed := sets.New[schema.GroupKind]()
	for _, tds := range list.Items {
		claimed.Insert(policy.ClaimOf(&tds).GroupKinds()...)
	}
	for kind := range claimed {
		if _, err := c.workloads.Resolve(ctx, kind); workload.LacksRow(err) {
			errs = errors.Join(errs, fmt.Errorf("objects of the kind %s may be held too, so the finalizers stay: pass the controller's configuration file with --config", kind))
		}
	}
	return errs
}

// release does what the controller would do with no TDSet left.
// An HPA that cannot be changed does not keep its workload asleep.
func (c *cluster) release(ctx context.Context, out io.Writer, snapshot scaling.Snapshot, dryRun bool) error {
	plan := scaling.Decide(snapshot, time.Now())
	errs := plan.Err
	for _, write := range plan.Writes {
		verb, describe := "would go", write.Object.Kind.Describe
		if !dryRun {
			after, err := c.workloads.Apply(ctx, write)
			if err == nil && (write.Scale || write.SetsSize) && after.HasMarks() {
				// The size is back, so now the record can go.
				_, err = c.workloads.Apply(ctx, write.Finish(after))
			}
			if errs = errors.Join(errs, err); err != nil {
				continue
			}
			verb = "went"
		}
		if write.To == write.Object.Size {
			say(out, "%s: %v stays at %v, and is no longer held", snapshot.Ref.Namespace, write.Object, describe(write.To))
			continue
		}
		say(out, "%s: %v %s from %v to %v", snapshot.Ref.Namespace, write.Object, verb, describe(write.Object.Size), describe(write.To))
	}
	return errs
}

func (c *cluster) clearClaims(ctx context.Context, out io.Writer) error {
	list, err := c.custom.ScheduleV1().TDSets(c.namespace).List(ctx, metav1.ListOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	} else if err != nil {
		return err
	}
	for _, tds := range list.Items {
		claim := policy.ClaimOf(&tds)
		if claim.Equal(policy.Claim{}) {
			continue
		}
		if _, patchErr := policy.PatchClaim(ctx, c.custom, &tds, policy.Claim{}); patchErr != nil && !apierrors.IsNotFound(patchErr) {
			err = errors.Join(err, patchErr)
		} else if claim.Finalizer {
			say(out, "%s: TDSet %s lost its finalizer", tds.Namespace, tds.Name)
		}
	}
	return err
}

// writeHeld lists what a TDSet holds. A failure is only a warning, as the plan is of use without it.
func (c *cluster) writeHeld(ctx context.Context, out io.Writer, tds *schedulev1.TDSet) error {
	var custom []*scaling.Kind
	for _, claimed := range policy.ClaimOf(tds).GroupKinds() {
		if kind, err := c.workloads.Resolve(ctx, claimed); err == nil {
			custom = append(custom, kind)
		}
	}
	held, err := c.workloads.ListHeld(ctx, tds.Namespace, custom...)
	table, header := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0), "\nHELD\tNOW\tOWN SIZE\n"
	for _, snapshot := range held {
		for _, o := range snapshot.Objects() {
			own, recordErr := o.OwnSize(time.Now())
			if err = errors.Join(err, recordErr); own != nil && o.RecordedBy() == tds.Name {
				fmt.Fprintf(table, "%s%s\t%v\t%v\n", header, timeline.Printable(o.String()), o.Kind.Describe(o.Size), o.Kind.Describe(*own))
				header = ""
			}
		}
	}
	if err != nil {
		say(out, "warning: not all that is held could be read: %s", strings.ReplaceAll(err.Error(), "\n", " "))
	}
	return table.Flush()
}
