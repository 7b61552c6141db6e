package plugin

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"schedule.rs/tdset-controller/internal/observe/timeline"
	"schedule.rs/tdset-controller/internal/plugin/importer"
	"schedule.rs/tdset-controller/internal/plugin/manifest"
	"schedule.rs/tdset-controller/internal/validation/suggest"
)

type importOptions struct {
	*cluster
	tool                        string
	files                       []string
	everywhere, merge, takeOver bool
}

func importCommand(c *cluster) *cobra.Command {
	o := &importOptions{cluster: c}
	cmd := &cobra.Command{
		Use:   "import --from TOOL [-f FILE] [-A]",
		Short: "Print TDSets that do what another scaler's objects do",
		Long: `Print TDSets that do what another scaler's objects do, from files or from the cluster.

What cannot be translated is named on standard error and left out, and the exit code is then 1.
Only --take-over writes to the cluster.`,
		Example: `  # See what your SleepInfos would become, and what that would do
  kubectl tdset import --from kube-green -A --merge > nights.yaml
  kubectl tdset status -f nights.yaml

  # After stopping the other tool, keep the sizes of what it has put to sleep
  kubectl tdset import --from kube-green -A --merge --take-over > nights.yaml

  # From files, with no cluster
  kubectl tdset import --from keda -f deploy/`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if o.files == nil && len(args) > 0 {
				return fmt.Errorf("%q is no flag: name the tool with --from, and files with -f", args[0])
			}
			// A shell turns -f *.yaml into one flag and further arguments.
			o.files = append(o.files, args...)
			return o.run(cmd)
		},
	}
	addFileFlag(cmd, &o.files)
	cmd.Flags().StringVar(&o.tool, "from", "", "The other tool: "+strings.Join(importer.Tools(), ", "))
	cmd.Flags().BoolVarP(&o.everywhere, "all-namespaces", "A", false, "Read all namespaces")
	cmd.Flags().BoolVar(&o.merge, "merge", false, "Print one ClusterTDSet in place of each TDSet that several namespaces have alike")
	cmd.Flags().BoolVar(&o.takeOver, "take-over", false, "Also copy the sizes that the other tool has saved, so that what sleeps wakes at its size")
	// The flag has just been added.
	_ = cmd.RegisterFlagCompletionFunc("from", cobra.FixedCompletions(importer.Tools(), cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (o *importOptions) run(cmd *cobra.Command) error {
	if o.tool == "" {
		return fmt.Errorf("name the other tool with --from: %s", strings.Join(importer.Tools(), ", "))
	} else if !slices.Contains(importer.Tools(), o.tool) {
		return fmt.Errorf("--from is %q: write one of %s%s", o.tool, strings.Join(importer.Tools(), ", "), suggest.Among(o.tool, importer.Tools()))
	}
	result, err := o.translate(cmd)
	if err != nil {
		return err
	}
	// The sizes come before the TDSets are printed, so that piping those into kubectl apply is safe.
	if o.takeOver {
		if err := o.takeSizesOver(cmd, result); err != nil {
			return err
		}
	}
	if merged := importer.Merged(result.Policies); o.merge {
		result.Policies = merged
	} else if len(merged) < len(result.Policies) {
		result.Notes = append(result.Notes, fmt.Sprintf("With --merge, these %d objects would be %d.", len(result.Policies), len(merged)))
	}

	for _, p := range result.Policies {
		if err := manifest.Write(cmd.OutOrStdout(), p.Comment, p.Object()); err != nil {
			return err
		}
	}
	for _, note := range result.Notes {
		say(cmd.ErrOrStderr(), "note: %s", note)
	}
	if result.Policies == nil && result.LeftOut == nil {
		return fmt.Errorf("found no schedule of %s in %s", o.tool, o.where())
	} else if result.LeftOut == nil {
		return nil
	}
	for _, leftOut := range result.LeftOut {
		say(cmd.ErrOrStderr(), "error: %s", leftOut)
	}
	return errors.New("the import is not complete, with " + timeline.Plural(len(result.Policies), "object") + " printed")
}

func (o *importOptions) where() string {
	switch {
	case o.files != nil:
		return "the files, which must be manifests, as helm template prints them"
	case o.everywhere:
		return "the cluster"
	}
	return "the namespace " + o.namespace + ": name another with -n, or pass -A"
}

func (o *importOptions) translate(cmd *cobra.Command) (*importer.Result, error) {
	if o.files == nil {
		if err := o.connect(); err != nil {
			return nil, fmt.Errorf("%w; to import files, pass -f", err)
		}
		if o.everywhere {
			o.namespace = metav1.NamespaceAll
		}
		return o.translateCluster(cmd.Context(), o.namespace)
	}
	documents, err := manifest.Read(o.files, cmd.InOrStdin())
	if err != nil {
		return nil, err
	}
	files := importer.NewFiles(documents, o.overrides.Context.Namespace)
	only := o.overrides.Context.Namespace
	if o.everywhere {
		only = metav1.NamespaceAll
	}
	result, err := importer.Translate(o.tool, importer.Options{Source: files, Namespace: only, Table: o.table, Now: time.Now()})
	result.LeftOut = append(files.Faults, result.LeftOut...)
	return result, err
}
