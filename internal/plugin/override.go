package plugin

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"schedule.rs/tdset-controller/internal/controller/clustertdset"
	"schedule.rs/tdset-controller/internal/observe/timeline"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
	"schedule.rs/tdset-controller/pkg/schedule"
)

type overrideOptions struct {
	editor
	replicas, minReplicas, maxReplicas int64
	percent                            int32
	release, clear                     bool
	length, until                      string
	// endsAtLead makes "next" the start of a lead or a ramp that leads up to the next change.
	endsAtLead bool
}

// overridePatch has no omitempty: null removes what an earlier override left.
type overridePatch struct {
	Replica    *int64 `json:"replica"`
	MaxReplica *int64 `json:"maxReplica"`
	Release    *bool  `json:"release"`
	Percent    *int32 `json:"percent"`
	MinReplica *int64 `json:"minReplica"`
	Until      string `json:"until"`
}

func overrideCommand(c *cluster) *cobra.Command {
	var o overrideOptions
	cmd := &cobra.Command{
		Use:   "override NAME [-A] (--replicas N | --percent N | --min-replicas N | --release) (--for 2h | --until TIME)",
		Short: "Run another count for a while; it lifts itself",
		Example: `  # Twenty pods for two hours
  kubectl tdset override shop --replicas 20 --for 2h

  # Wake a sleeping namespace until 23:00 in the TDSet's zone
  kubectl tdset override nights --release --until 23:00

  # Half as much again for every workload of a selector
  kubectl tdset override nights --percent 150 --for 3h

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
	cmd.Flags().Int32Var(&o.percent, "percent", 0, "A share of the own size, from 1 to 1000, in place of --replicas")
	cmd.Flags().Int64Var(&o.minReplicas, "min-replicas", 0, "The own size but at least this, in place of --replicas")
	o.addEndFlags(cmd)
	cmd.Flags().BoolVar(&o.clear, "clear", false, "Lift the override now")
	return cmd
}

func (o *overrideOptions) run(cmd *cobra.Command, name string) error {
	given := cmd.Flags().Changed
	patch, counts := &overridePatch{}, 0
	for _, isGiven := range []bool{given("replicas"), given("percent"), given("min-replicas"), o.release} {
		if isGiven {
			counts++
		}
	}
	switch {
	case o.clear && (counts > 0 || given("max-replicas") || o.length+o.until != ""):
		return errors.New("--clear takes no count and no time")
	case o.clear:
		_, err := o.edit(cmd, name, func(*schedulev1.TDSet) ([]byte, error) { return specPatch[overridePatch]("override", nil) })
		return err
	case counts != 1:
		return errors.New("say what to run with either --replicas or --release, or with --percent or --min-replicas, or lift an override with --clear")
	case (o.length == "") == (o.until == ""):
		return errors.New("say when the override ends with either --for or --until, as in --for 2h")
	case o.release:
		patch.Release = &o.release
	case given("percent"):
		patch.Percent = &o.percent
	case given("min-replicas"):
		patch.MinReplica = &o.minReplicas
	default:
		patch.Replica = &o.replicas
	}
	if given("max-replicas") {
		patch.MaxReplica = &o.maxReplicas
	}
	_, err := o.setOverride(cmd, name, *patch)
	return err
}

func (o *overrideOptions) addEndFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.length, "for", "", "How long, such as 90m, 2h or 3d")
	cmd.Flags().StringVar(&o.until, "until", "", "18:00 or 2027-12-24T18:00 in the TDSet's zone, an instant, or next")
}

// setOverride gives patch an end, and sends it to the TDSets of a name.
func (o *overrideOptions) setOverride(cmd *cobra.Command, name string, patch overridePatch) ([]*schedulev1.TDSet, error) {
	now := time.Now()
	fixed, err := o.fixedEnd(now)
	if err != nil {
		return nil, err
	}
	return o.edit(cmd, name, func(tds *schedulev1.TDSet) ([]byte, error) {
		if patch.Replica == nil && tds.Spec.Container != nil {
			return nil, fmt.Errorf("TDSet %s runs a container, which has no size of its own: write replica instead, as in kubectl tdset override %[1]s --replicas 1 --for 1h", tds.Name)
		}
		if patch.Release != nil && !o.release {
			o.warnIfLowered(cmd, tds)
		}
		until := fixed
		if until.IsZero() {
			if until, err = o.endFor(cmd.Context(), tds, now); err != nil {
				return nil, err
			}
		}
		if limit, isLimited := clustertdset.MaxOverride(tds); isLimited && until.After(now.Add(limit)) {
			until = now.Add(limit)
			say(cmd.ErrOrStderr(), "warning: %s/%s: its ClusterTDSet allows an override of at most %s, so this one is cut back to that.", tds.Namespace, tds.Name, timeline.Duration(limit))
		}
		patch.Until = until.UTC().Format(time.RFC3339)
		return specPatch("override", &patch)
	})
}

// fixedEnd returns the zero time if the end depends on the TDSet.
func (o *overrideOptions) fixedEnd(now time.Time) (time.Time, error) {
	if o.length != "" {
		length, err := parseLength(o.length)
		return now.Add(length), err
	}
	if instant, err := time.Parse(time.RFC3339, o.until); err == nil {
		return instant, checkIsAhead(instant, now)
	}
	return time.Time{}, nil
}

func checkIsAhead(end, now time.Time) error {
	if !end.After(now) {
		return fmt.Errorf("%s has passed: give a time to come", end.Format(time.RFC3339))
	}
	return nil
}

// endFor reads a local time, or finds the next change. It parses only what it
// needs of the spec, so that a fault elsewhere is not in the way.
func (o *overrideOptions) endFor(ctx context.Context, tds *schedulev1.TDSet, now time.Time) (time.Time, error) {
	if o.until == "next" {
		return o.nextChange(ctx, tds, now)
	}
	rules, errs := schedule.Parse(&schedulev1.TDSetSpec{TimeZone: tds.Spec.TimeZone}, nil)
	if errs != nil {
		return now, fmt.Errorf("the schedule is invalid, so use --for: %w", errs.ToAggregate())
	}
	end, err := parseMoment("--until", o.until, rules, now)
	if err != nil {
		return now, err
	}
	return end, checkIsAhead(end.In(rules.Location()), now)
}

func (o *overrideOptions) nextChange(ctx context.Context, tds *schedulev1.TDSet, now time.Time) (time.Time, error) {
	calendars, err := o.calendars(ctx, *tds)
	if seen := tds.Status; apierrors.IsForbidden(err) && seen.ActiveRule != "override" && seen.NextChangeTime != nil && seen.NextChangeTime.After(now) {
		// Someone with rights in one namespace may not read Calendars, but the controller has.
		return seen.NextChangeTime.Time, nil
	} else if err != nil {
		return now, fmt.Errorf("the next change is not known, so use --for: %w", err)
	}
	spec := schedulev1.TDSetSpec{Selector: tds.Spec.Selector, TimeZone: tds.Spec.TimeZone, Exceptions: tds.Spec.Exceptions, SchedulingConfig: tds.Spec.SchedulingConfig, DefaultReplica: tds.Spec.DefaultReplica}
	rules, errs := schedule.Parse(&spec, calendars)
	if errs != nil {
		return now, fmt.Errorf("the schedule is invalid, so use --for: %w", errs.ToAggregate())
	}
	next, ok := rules.NextChange(now)
	if !ok {
		return now, errors.New("the schedule has no next change: use --for, or --until with a time")
	}
	spec.LeadTime, spec.Ramp = tds.Spec.LeadTime, tds.Spec.Ramp
	if shaped, errs := schedule.Parse(&spec, calendars); o.endsAtLead && errs == nil {
		if early, ok := shaped.NextChange(now); ok && early.From.Before(next.From) && (early.Released || early.Replicas > shaped.At(now).Replicas) {
			return early.From, nil
		}
	}
	return next.From, nil
}
