package plugin

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"schedule.rs/tdset-controller/internal/observe/timeline"
	"schedule.rs/tdset-controller/internal/plugin/survey"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

type statusOptions struct {
	*cluster
	files      []string
	everywhere bool
	output     string
}

func statusCommand(c *cluster) *cobra.Command {
	o := statusOptions{cluster: c}
	cmd := &cobra.Command{
		Use:   "status [NAME] [-A | -f FILE]",
		Short: "Show what sleeps, what still runs and why, and what that saves",
		Example: `  # Every TDSet of a namespace, with its workloads
  kubectl tdset status -n staging

  # A line for each TDSet of the cluster
  kubectl tdset status -A

  # What a TDSet would do. This needs no controller and no CRD, and writes nothing.
  kubectl tdset status -n staging -f nights.yaml

  # The same for a ClusterTDSet, with a line for each namespace
  kubectl tdset status -f cluster-nights.yaml`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: c.completeName,
		RunE:              func(cmd *cobra.Command, args []string) error { return o.run(cmd, cmp.Or(args...)) },
	}
	addFileFlag(cmd, &o.files)
	cmd.Flags().BoolVarP(&o.everywhere, "all-namespaces", "A", false, "Show a line for each TDSet in all namespaces")
	cmd.Flags().StringVarP(&o.output, "output", "o", "text", "text or json")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions([]string{"text", "json"}, cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}

func (o *statusOptions) run(cmd *cobra.Command, name string) error {
	if o.output != "text" && o.output != "json" {
		return fmt.Errorf("--output is %q: write text or json", o.output)
	}
	in := &input{}
	if o.files != nil {
		var err error
		if in, err = readFiles(cmd.Context(), o.files, cmd.InOrStdin(), o.table, time.Now()); err != nil {
			return err
		}
		// The warnings are validate's, and know nothing of the cluster's Calendars. The report has its own.
		in.warnings = nil
		// An invalid TDSet fails the command, but does not hide the others.
		in.report(cmd.ErrOrStderr())
	}

	if o.everywhere && o.files != nil && in.clusterTDSets == nil {
		return errors.New("-A does not go with -f: each TDSet of a file is tried in its own namespace, or in that of -n")
	}
	o.everywhere = o.everywhere || in.clusterTDSets != nil && o.overrides.Context.Namespace == ""

	reports, err := o.read(cmd, name, in)
	if err != nil {
		return err
	}
	var owners []schedulev1.ClusterTDSet
	if o.files == nil && (o.everywhere && o.output == "text" || name != "" && len(reports) == 0) {
		if owners, err = o.clusterTDSets(cmd.Context(), name); err != nil {
			return err
		}
	}
	if len(owners) > 0 && !o.everywhere && o.overrides.Context.Namespace == "" {
		// The name is a ClusterTDSet's, and not that of a TDSet in the context's namespace.
		o.everywhere = true
		return o.run(cmd, name)
	}
	out := bufio.NewWriter(cmd.OutOrStdout())
	switch {
	case len(reports) == 0 && in.errors != nil:
	case o.everywhere && o.output == "text" && len(reports)+len(owners) > 0:
		err = writeOverview(out, reports, owners)
	case len(reports) == 0 && (name != "" || o.files != nil || o.output != "json"):
		return o.nothingFound(name, in)
	case o.output == "json":
		err = writeIndented(out, reports)
	default:
		err = writeReports(out, reports, cmp.Or(terminalWidth(cmd.OutOrStdout()), pageWidth))
	}
	if in.errors != nil {
		err = errors.Join(err, fmt.Errorf("the status is incomplete: %s", timeline.Plural(len(in.errors), "error")))
	}
	return errors.Join(err, out.Flush())
}

// read returns the reports, and warns of what could not be read.
func (o *statusOptions) read(cmd *cobra.Command, name string, in *input) ([]survey.Report, error) {
	reports := []survey.Report{}
	if o.files != nil && in.tdsets == nil && in.clusterTDSets == nil {
		return reports, nil
	}
	if err := o.connect(); err != nil {
		return nil, err
	}
	queries, err := o.queries(in)
	if err != nil {
		return nil, err
	}
	for _, namespace := range slices.Sorted(maps.Keys(queries)) {
		found, err := o.reader().Read(cmd.Context(), queries[namespace])
		if err != nil {
			return nil, err
		}
		warnOfUnread(cmd, found)
		reports = append(reports, found.Reports(name)...)
	}
	return reports, nil
}

// queries has one for each namespace to read.
func (o *statusOptions) queries(in *input) (map[string]survey.Query, error) {
	// in is empty without -f.
	shared := survey.Trial{ClusterTDSets: in.clusterTDSets, Calendars: in.calendarObjects}
	queries := map[string]survey.Query{}
	if o.everywhere {
		queries[metav1.NamespaceAll] = survey.Query{Trial: shared}
	} else if o.files == nil || in.clusterTDSets != nil {
		queries[o.namespace] = survey.Query{Namespace: o.namespace, Trial: shared}
	}
	for _, tds := range in.tdsets {
		tds.Namespace = cmp.Or(tds.Namespace, o.namespace)
		if asked := o.overrides.Context.Namespace; asked != "" && asked != tds.Namespace {
			return nil, fmt.Errorf("TDSet %s is for the namespace %s, and -n says %s: leave one of them out", tds.Name, tds.Namespace, asked)
		}
		namespace := tds.Namespace
		if o.everywhere {
			namespace = metav1.NamespaceAll
		}
		shared.TDSets = slices.Concat(queries[namespace].Trial.TDSets, []schedulev1.TDSet{tds})
		queries[namespace] = survey.Query{Namespace: namespace, Trial: shared}
	}
	return queries, nil
}

func (o *statusOptions) nothingFound(name string, in *input) error {
	if len(in.clusterTDSets) > 0 && name == "" && o.everywhere {
		return fmt.Errorf("ClusterTDSet %s would apply to no namespace: compare its namespaceSelector with kubectl get namespaces --show-labels", in.clusterTDSets[0].Name)
	} else if len(in.clusterTDSets) > 0 && name == "" {
		return fmt.Errorf("ClusterTDSet %s would not apply to the namespace %s", in.clusterTDSets[0].Name, o.namespace)
	}
	what, where := "no TDSet", "namespace "+o.namespace
	if name != "" {
		what += " named " + name
	}
	if o.files != nil {
		where = "the input"
	} else if o.everywhere {
		where = "the cluster"
	}
	return fmt.Errorf("%s has %s", where, what)
}

func warnOfUnread(cmd *cobra.Command, found *survey.Survey) {
	for _, unread := range slices.Concat(found.Unread(), found.Conflicts()) {
		say(cmd.ErrOrStderr(), "warning: %s.", unread)
	}
}
