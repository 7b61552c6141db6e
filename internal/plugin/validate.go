package plugin

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"schedule.rs/tdset-controller/internal/observe/timeline"
)

func validateCommand(c *cluster) *cobra.Command {
	var files []string
	var strict bool
	cmd := &cobra.Command{
		Use:   "validate -f FILE",
		Short: "Find what the API server or the controller would refuse, with no cluster",
		Example: `  # Check a folder in CI, and fail on warnings too
  kubectl tdset validate --strict -f deploy/

  # Check what a chart renders
  helm template ./shop | kubectl tdset validate -f -`,
		RunE: func(cmd *cobra.Command, args []string) error {
			// A shell turns -f *.yaml into one flag and further arguments.
			if files = append(files, args...); len(files) == 0 {
				return errors.New("say what to check, as in: kubectl tdset validate -f shop.yaml")
			}
			in, err := readFiles(cmd.Context(), files, cmd.InOrStdin(), c.table, time.Now())
			if err != nil {
				return err
			}
			if in.objects == 0 && len(in.errors) == 0 {
				in.warnings = append(in.warnings, "the input has no TDSet, ClusterTDSet, Calendar or Book")
			}
			in.report(cmd.OutOrStdout())
			summary := fmt.Sprintf("%s checked: %s, %s", timeline.Plural(in.objects, "object"), timeline.Plural(len(in.errors), "error"), timeline.Plural(len(in.warnings), "warning"))
			if len(in.errors) > 0 || strict && len(in.warnings) > 0 {
				return errors.New(summary)
			}
			say(cmd.OutOrStdout(), "%s", summary)
			return nil
		},
	}
	addFileFlag(cmd, &files)
	cmd.Flags().BoolVar(&strict, "strict", false, "Fail on warnings too")
	return cmd
}

func addFileFlag(cmd *cobra.Command, files *[]string) {
	cmd.Flags().StringArrayVarP(files, "filename", "f", nil, "A file, a folder with its subfolders, or - for stdin; may be repeated")
}
