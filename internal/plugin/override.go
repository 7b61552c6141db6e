package plugin

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
	"schedule.rs/tdset-controller/pkg/schedule"
)

type overrideOptions struct {
	editor
	replicas, maxReplicas int64
	release, clear        bool
	length, until         string
}

// overridePatch has no omitempty: null removes what an earlier override left.
type overridePatch struct {
	Replica    *int64 `json:"replica"`
	MaxReplica *int64 `json:"maxReplica"`
	Release    *bool  `json:"release"`
	Until      string `json:"until"`
}

func overrideCommand(c *cluster) *cobra.Command {
	var o overrideOptions
	cmd := &cobra.Command{
		Use:   "override NAME (--replicas N | --release) (--for 2h | --until TIME)",
		Short: "Run another count for a while; it lifts itself",
		Example: `  # Twenty pods for two hours
  kubectl tdset override shop --replicas 20 --for 2h

  # Wake a sleeping namespace until 23:00 in the TDSet's zone
  kubectl tdset override nights --release --until 23:00

  # Eight pods until the schedule next changes
  kubectl tdset override shop --replicas 8 --until next

  # Back to the schedule
  kubectl tdset override shop --clear`,
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd, args[0]) },
	}
	o.attach(cmd, c)
	cmd.Flags().Int64Var(&o.replicas, "replicas", 0, "The count; with an HPA, its minimum")
	cmd.Flags().Int64Var(&o.maxReplicas, "max-replicas", 0, "The HPA's maximum")
	cmd.Flags().BoolVar(&o.release, "release", false, "Give the workload its own size, in place of --replicas")
	cmd.Flags().StringVar(&o.length, "for", "", "How long, such as 90m, 2h or 3d")
	cmd.Flags().StringVar(&o.until, "until", "", "18:00 or 2027-12-24T18:00 in the TDSet's zone, an instant, or next")
	cmd.Flags().BoolVar(&o.clear, "clear", false, "Lift the override now")
	return cmd
}

func (o *overrideOptions) run(cmd *cobra.Command, name string) error {
	given := cmd.Flags().Changed
	patch := &overridePatch{}
	switch {
	case o.clear && (given("replicas") || given("max-replicas") || o.release || o.length+o.until != ""):
		return errors.New("--clear takes no count and no time")
	case o.clear:
		return o.edit(cmd, name, "override", nil)
	case given("replicas") == o.release:
		return errors.New("say what to run with either --replicas or --release, or lift an override with --clear")
	case (o.length == "") == (o.until == ""):
		return errors.New("say when the override ends with either --for or --until, as in --for 2h")
	case o.release:
		patch.Release = &o.release
	default:
		patch.Replica = &o.replicas
	}
	if given("max-replicas") {
		patch.MaxReplica = &o.maxReplicas
	}
	now := time.Now()
	until, err := o.end(cmd.Context(), name, now)
	if err != nil {
		return err
	} else if !until.After(now) {
		return fmt.Errorf("%s has passed: give a time to come", until.Format(time.RFC3339))
	}
	patch.Until = until.UTC().Format(time.RFC3339)
	return o.edit(cmd, name, "override", patch)
}

func (o *overrideOptions) end(ctx context.Context, name string, now time.Time) (time.Time, error) {
	if o.length != "" {
		length, err := parseLength(o.length)
		return now.Add(length), err
	}
	if instant, err := time.Parse(time.RFC3339, o.until); err == nil {
		return instant, nil
	}
	if err := o.connect(); err != nil {
		return now, err
	}
	tds, err := o.custom.ScheduleV1().TDSets(o.namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return now, err
	}
	// Only what is needed is parsed, so that a fault elsewhere is not in the way.
	spec, calendars := schedulev1.TDSetSpec{TimeZone: tds.Spec.TimeZone}, map[string]*schedule.Calendar{}
	if o.until == "next" {
		spec.Exceptions, spec.SchedulingConfig, spec.DefaultReplica = tds.Spec.Exceptions, tds.Spec.SchedulingConfig, tds.Spec.DefaultReplica
		if calendars, err = o.calendars(ctx, *tds); err != nil {
			return now, err
		}
	}
	rules, errs := schedule.Parse(&spec, calendars)
	if errs != nil {
		return now, fmt.Errorf("the schedule is invalid, so use --for: %w", errs.ToAggregate())
	}
	if o.until != "next" {
		return parseMoment("--until", o.until, rules, now)
	}
	next, ok := rules.NextChange(now)
	if !ok {
		return now, errors.New("the schedule has no next change: use --for, or --until with a time")
	}
	return next.From, nil
}
