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

	"schedule.rs/tdset-controller/internal/plugin/survey"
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
  kubectl tdset status -n staging -f nights.yaml`,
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
	switch {
	case o.output != "text" && o.output != "json":
		return fmt.Errorf("--output is %q: write text or json", o.output)
	case o.everywhere && o.files != nil:
		return errors.New("-A does not go with -f: each TDSet of a file is tried in its own namespace, or in that of -n")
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

	reports, err := o.read(cmd, name, in)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(cmd.OutOrStdout())
	switch {
	case len(reports) == 0 && in.errors != nil:
	case len(reports) == 0 && (name != "" || o.files != nil || o.output != "json"):
		return o.nothingFound(name)
	case o.output == "json":
		err = writeIndented(out, reports)
	case o.everywhere:
		err = writeOverview(out, reports)
	default:
		err = writeReports(out, reports, cmp.Or(terminalWidth(cmd.OutOrStdout()), pageWidth))
	}
	if in.errors != nil {
		err = errors.Join(err, fmt.Errorf("the status is incomplete: %s", plural(len(in.errors), "error")))
	}
	return errors.Join(err, out.Flush())
}

// read returns the reports, and warns of what could not be read.
func (o *statusOptions) read(cmd *cobra.Command, name string, in *input) ([]survey.Report, error) {
	reports := []survey.Report{}
	if o.files != nil && in.tdsets == nil {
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
	switch {
	case o.everywhere:
		return map[string]survey.Query{metav1.NamespaceAll: {}}, nil
	case o.files == nil:
		return map[string]survey.Query{o.namespace: {Namespace: o.namespace}}, nil
	}
	queries := map[string]survey.Query{}
	for _, tds := range in.tdsets {
		tds.Namespace = cmp.Or(tds.Namespace, o.namespace)
		if asked := o.overrides.Context.Namespace; asked != "" && asked != tds.Namespace {
			return nil, fmt.Errorf("TDSet %s is for the namespace %s, and -n says %s: leave one of them out", tds.Name, tds.Namespace, asked)
		}
		trial := queries[tds.Namespace].Trial
		trial.TDSets = append(trial.TDSets, tds)
		trial.Calendars = in.calendarObjects
		queries[tds.Namespace] = survey.Query{Namespace: tds.Namespace, Trial: trial}
	}
	return queries, nil
}

func (o *statusOptions) nothingFound(name string) error {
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
	for _, unread := range found.Unread() {
		say(cmd.ErrOrStderr(), "warning: %s.", unread)
	}
}
