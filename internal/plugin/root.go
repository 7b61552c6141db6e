// Package plugin is the kubectl tdset command.
package plugin

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"schedule.rs/tdset-controller/internal/app/version"
	"schedule.rs/tdset-controller/internal/observe/timeline"
)

// Run runs the command line in args, whose first entry is the program, and
// returns the exit code.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:         "kubectl-tdset",
		Short:       "Explain, preview, check and override the schedules of TDSets",
		Annotations: map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl tdset"},
		// Errors are printed below, as text that cannot steer the terminal.
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	c := newCluster(root)
	root.AddCommand(statusCommand(c), whyCommand(c), wakeCommand(c), sleepCommand(c), overrideCommand(c), suspendCommand(c), resumeCommand(c))
	root.AddCommand(planCommand(c), validateCommand(c), importCommand(c), calendarCommand(), releaseCommand(c), &cobra.Command{
		Use: "version", Short: "Print the plugin's version", Args: cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) { say(cmd.OutOrStdout(), "kubectl-tdset %s", version.String()) },
	})

	// kubectl completes a plugin's arguments by running it under this name.
	if filepath.Base(args[0]) == "kubectl_complete-tdset" {
		args = append([]string{args[0], cobra.ShellCompRequestCmd}, args[1:]...)
	}
	root.SetArgs(args[1:])
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	if err := root.ExecuteContext(ctx); err != nil {
		for line := range strings.Lines("error: " + err.Error()) {
			say(stderr, "%s", strings.TrimSpace(line))
		}
		return 1
	}
	return 0
}

// terminalWidth returns 0 if w is no terminal.
func terminalWidth(w io.Writer) int {
	file, isFile := w.(*os.File)
	if !isFile || os.Getenv("TERM") == "dumb" {
		return 0
	}
	width, _, err := term.GetSize(int(file.Fd()))
	if err != nil {
		return 0
	}
	// A terminal that has just been made may not have a size yet.
	return cmp.Or(width, 80)
}

// writeIndented writes the output of -o json.
func writeIndented[T any](w io.Writer, list []T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(list)
}

// say prints one line. Names in it stay text, whatever they hold.
func say(w io.Writer, format string, args ...any) {
	fmt.Fprintln(w, timeline.Printable(fmt.Sprintf(format, args...)))
}
