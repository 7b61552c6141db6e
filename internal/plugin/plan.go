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

	"schedule.rs/tdset-controller/internal/controller/clustertdset"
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
	tds *schedulev1.TDSet
	// ctds is set if tds only stands for the TDSets of a ClusterTDSet.
	ctds   *schedulev1.ClusterTDSet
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

	plans := o.subjects(in, name)
	for i := range plans {
		if err := o.fill(&plans[i], in.calendars, now, length); err != nil {
			return err
		}
	}
	if plans == nil && in.errors == nil && (o.files != nil || o.output != "json") {
		return errors.New("found no TDSet to plan")
	}
	if plans != nil || in.errors == nil {
		err = o.write(cmd, plans)
	}
	if name != "" && o.files == nil && o.output == "text" && len(plans) == 1 && plans[0].ctds == nil {
		err = errors.Join(err, o.writeHeld(cmd.Context(), cmd.OutOrStdout(), plans[0].tds))
	}
	if in.errors != nil {
		err = errors.Join(err, fmt.Errorf("the plan is incomplete: %s", timeline.Plural(len(in.errors), "error")))
	}
	return err
}

// subjects returns what is to be planned, of a name or of any.
func (o *planOptions) subjects(in *input, name string) (plans []planned) {
	for _, ctds := range in.clusterTDSets {
		if namespace := o.overrides.Context.Namespace; namespace != "" && o.files != nil {
			plans = append(plans, planned{tds: clustertdset.Child(&ctds, namespace)})
		} else {
			plans = append(plans, planned{tds: clustertdset.Template(&ctds), ctds: &ctds})
		}
	}
	for _, tds := range in.tdsets {
		tds.Namespace = cmp.Or(tds.Namespace, o.namespace)
		plans = append(plans, planned{tds: &tds})
	}
	if plans = slices.DeleteFunc(plans, func(p planned) bool { return name != "" && name != p.tds.Name }); len(plans) == 0 {
		return nil
	}
	return plans
}

// fill works out a plan's timeline.
func (o *planOptions) fill(p *planned, calendars map[string]*schedule.Calendar, from time.Time, length time.Duration) error {
	spec, title := &p.tds.Spec, p.tds.Namespace+"/"+p.tds.Name
	if p.ctds != nil {
		title = "ClusterTDSet " + p.ctds.Name
	}
	rules, errs := schedule.Parse(spec, calendars)
	if errs != nil {
		return errs.ToAggregate()
	}
	var err error
	if o.from != "" {
		if from, err = parseMoment("--from", o.from, rules, from); err != nil {
			return err
		}
	}
	if p.Timeline, err = timeline.New(title, rules, from, from.Add(length)); err != nil {
		return err
	}
	if spec.Selector != nil {
		p.stages = validation.Stages(spec, o.table)
	}
	p.OwnSize, p.IsCap, p.Notes = o.ownSize, spec.Selector != nil, p.notes()
	return nil
}

// notes say what a picture of counts cannot show.
func (p planned) notes() (notes []string) {
	spec := p.tds.Spec
	if p.ctds != nil && p.ctds.Spec.Stagger != "" {
		notes = append(notes, fmt.Sprintf("Each namespace rises up to %s earlier than this.", p.ctds.Spec.Stagger))
	}
	if limit, isLimited := clustertdset.MaxOverride(p.tds); isLimited {
		notes = append(notes, fmt.Sprintf("An override lasts at most %s.", timeline.Duration(limit)))
	}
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
