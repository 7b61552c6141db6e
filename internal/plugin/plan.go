package plugin

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"schedule.rs/tdset-controller/internal/observe/timeline"
	"schedule.rs/tdset-controller/internal/scaling"
	"schedule.rs/tdset-controller/internal/validation"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
	"schedule.rs/tdset-controller/pkg/schedule"
)

// longestPlan is five years with two leap days.
const longestPlan = (5*365 + 2) * 24 * time.Hour

var outputs = []string{"text", "json", "svg"}

type planOptions struct {
	*cluster
	files                []string
	everywhere           bool
	from, length, output string
	// ownSize is nil unless the flag is given.
	ownSize *int32
}

// planned is one TDSet's part of the output.
type planned struct {
	tds    *schedulev1.TDSet
	stages []scaling.Stage
	*timeline.Timeline
}

func planCommand(c *cluster) *cobra.Command {
	o := planOptions{cluster: c}
	var ownSize int32
	cmd := &cobra.Command{
		Use:   "plan [NAME | -A | -f FILE]",
		Short: "Show what schedules will do",
		Example: `  # The coming week of a TDSet in the cluster
  kubectl tdset plan shop

  # A file, over Christmas, with no cluster
  kubectl tdset plan -f shop.yaml --from 2027-12-20 --for 14d

  # What percent, minReplica and release make of a workload of 8
  kubectl tdset plan nights --own-size 8

  # Every TDSet as a picture
  kubectl tdset plan -A -o svg > week.svg`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: c.completeName,
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("own-size") {
				o.ownSize = &ownSize
			}
			return o.run(cmd, cmp.Or(args...))
		},
	}
	addFileFlag(cmd, &o.files)
	cmd.Flags().BoolVarP(&o.everywhere, "all-namespaces", "A", false, "Plan the TDSets of all namespaces")
	cmd.Flags().StringVar(&o.from, "from", "", "When to start, as an instant or in each schedule's zone (default now)")
	cmd.Flags().StringVar(&o.length, "for", "7d", "How far to look, up to five years")
	cmd.Flags().Int32Var(&ownSize, "own-size", 0, "Also show the size of a workload with this own size")
	cmd.Flags().StringVarP(&o.output, "output", "o", "text", "text, json or svg")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(outputs, cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}

func (o *planOptions) run(cmd *cobra.Command, name string) error {
	length, err := parseLength(o.length)
	switch {
	case err != nil:
		return err
	case length > longestPlan:
		return fmt.Errorf("--for is %s, and the limit is five years (1827d)", o.length)
	case o.ownSize != nil && *o.ownSize < 0:
		return fmt.Errorf("--own-size is %d: write 0 or more", *o.ownSize)
	case !slices.Contains(outputs, o.output):
		return fmt.Errorf("--output is %q: write text, json or svg", o.output)
	}
	now := time.Now().Truncate(time.Second)
	in, err := o.read(cmd, name, now)
	if err != nil {
		return err
	}
	// An invalid TDSet fails the command, but does not hide the others.
	in.report(cmd.ErrOrStderr())

	var plans []planned
	for _, tds := range in.tdsets {
		if name == "" || name == tds.Name {
			plan, err := o.plan(&tds, in.calendars, now, length)
			if err != nil {
				return err
			}
			plans = append(plans, plan)
		}
	}
	if plans == nil && in.errors == nil && (o.files != nil || o.output != "json") {
		return errors.New("found no TDSet to plan")
	}
	if plans != nil || in.errors == nil {
		err = o.write(cmd, plans)
	}
	if name != "" && o.files == nil && o.output == "text" && len(plans) == 1 {
		err = errors.Join(err, o.writeHeld(cmd.Context(), cmd.OutOrStdout(), plans[0].tds))
	}
	if in.errors != nil {
		err = errors.Join(err, fmt.Errorf("the plan is incomplete: %s", plural(len(in.errors), "error")))
	}
	return err
}

func (o *planOptions) read(cmd *cobra.Command, name string, now time.Time) (*input, error) {
	ctx := cmd.Context()
	if o.files != nil {
		o.namespace = cmp.Or(o.overrides.Context.Namespace, metav1.NamespaceDefault)
		return readFiles(ctx, o.files, cmd.InOrStdin(), o.table, now)
	}
	if err := o.connect(); err != nil {
		return nil, fmt.Errorf("%w; to plan a file, pass -f", err)
	}
	if o.everywhere {
		o.namespace = metav1.NamespaceAll
	}
	client, list := o.custom.ScheduleV1().TDSets(o.namespace), &schedulev1.TDSetList{}
	var err error
	if name == "" || o.everywhere {
		list, err = client.List(ctx, metav1.ListOptions{})
	} else if tds, getErr := client.Get(ctx, name, metav1.GetOptions{}); getErr == nil {
		list.Items = append(list.Items, *tds)
	} else {
		err = getErr
	}
	if err != nil {
		return nil, err
	}

	in := &input{}
	if in.calendars, err = o.calendars(ctx, list.Items...); err != nil {
		return nil, err
	}
	for _, tds := range list.Items {
		errs, warnings := validation.TDSet(&tds, in.calendars, o.table, now)
		for _, warning := range warnings {
			in.warnings = append(in.warnings, fmt.Sprintf("%s/%s: %s", tds.Namespace, tds.Name, warning))
		}
		if len(errs) > 0 {
			in.errors = append(in.errors, fmt.Sprintf("%s/%s: %v", tds.Namespace, tds.Name, errs.ToAggregate()))
		} else {
			in.tdsets = append(in.tdsets, tds)
		}
	}
	return in, nil
}

func (o *planOptions) plan(tds *schedulev1.TDSet, calendars map[string]*schedule.Calendar, from time.Time, length time.Duration) (planned, error) {
	rules, errs := schedule.Parse(&tds.Spec, calendars)
	if errs != nil {
		return planned{}, errs.ToAggregate()
	}
	var err error
	if o.from != "" {
		if from, err = parseMoment("--from", o.from, rules, from); err != nil {
			return planned{}, err
		}
	}
	tds.Namespace = cmp.Or(tds.Namespace, o.namespace)
	result := planned{tds: tds}
	if result.Timeline, err = timeline.New(tds.Namespace+"/"+tds.Name, rules, from, from.Add(length)); err != nil {
		return result, err
	}
	if tds.Spec.Selector != nil {
		result.stages = validation.Stages(&tds.Spec, o.table)
	}
	result.OwnSize, result.IsCap, result.Notes = o.ownSize, tds.Spec.Selector != nil, result.notes()
	return result, nil
}

// notes say what a picture of counts cannot show.
func (p planned) notes() (notes []string) {
	spec := p.tds.Spec
	if spec.Kinds != nil {
		notes = append(notes, "Kinds: "+strings.Join(spec.Kinds, ", ")+".")
	}
	var order []string
	for _, stage := range p.stages {
		order = append(order, fmt.Sprintf("%s (%s)", stage.Name, timeline.Duration(stage.Timeout)))
	}
	if len(order) > 1 {
		notes = append(notes, "Stages rise in this order and fall in reverse, each within its timeout: "+strings.Join(order, ", ")+".")
	}
	if spec.GracePeriod != "" {
		notes = append(notes, fmt.Sprintf("A workload keeps at least its own size for %s after it is created or its pod template changes.", spec.GracePeriod))
	}
	return notes
}

func (o *planOptions) write(cmd *cobra.Command, plans []planned) error {
	colour := terminalWidth(cmd.OutOrStdout()) > 0 && os.Getenv("NO_COLOR") == ""
	w := bufio.NewWriter(cmd.OutOrStdout())
	var err error
	switch o.output {
	case "json":
		err = writeJSON(w, plans)
	case "svg":
		var timelines []*timeline.Timeline
		for _, plan := range plans {
			timelines = append(timelines, plan.Timeline)
		}
		err = timeline.WriteSVG(w, timelines...)
	default:
		for i, plan := range plans {
			if i > 0 {
				fmt.Fprintln(w)
			}
			err = errors.Join(err, plan.WriteText(w, colour))
			if user := plan.tds.Annotations[schedulev1.OverrideByAnnotation]; user != "" {
				say(w, "Override or suspend was last changed by %s.", user)
			}
		}
	}
	return errors.Join(err, w.Flush())
}
