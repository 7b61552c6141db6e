package plugin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/ptr"

	"schedule.rs/tdset-controller/internal/kube/status"
	"schedule.rs/tdset-controller/internal/observe/timeline"
	"schedule.rs/tdset-controller/internal/plugin/survey"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// namedOnTimeout is how many workloads the error names.
const namedOnTimeout = 20

var errOvertaken = errors.New("its override has ended, or someone has changed or deleted it")

// awaitPods returns when every workload of these TDSets has its size, and its pods are ready or gone.
func (c *cluster) awaitPods(cmd *cobra.Command, tdsets []*schedulev1.TDSet, goal string, started time.Time, limit time.Duration) error {
	bar := progress{out: cmd.ErrOrStderr(), width: terminalWidth(cmd.ErrOrStderr())}
	// reports has the last look at each TDSet, or nil before the first.
	reports := make([]*survey.Report, len(tdsets))
	var readErr error
	waiting, cancel := context.WithDeadline(cmd.Context(), started.Add(limit))
	defer cancel()
	err := wait.PollUntilContextCancel(waiting, time.Second, true, func(context.Context) (bool, error) {
		if readErr = c.refresh(cmd.Context(), tdsets, reports); readErr != nil {
			// Any other error may pass, as when the server is away for a moment.
			return apierrors.IsForbidden(readErr) || errors.Is(readErr, errOvertaken), nil
		}
		unsettled, all := countUnsettled(reports)
		bar.show(fmt.Sprintf("%v: %d of %d workloads are %s. Waiting for %s", time.Since(started).Round(time.Second), all-len(unsettled), all, goal, strings.Join(unsettled, ", ")))
		return len(unsettled) == 0, nil
	})
	bar.show("")
	if readErr != nil {
		return fmt.Errorf("the change is saved, but the wait for its pods has failed: %w", readErr)
	}

	// The same rights are missing in most namespaces, so the first stands for all. An override needs no Calendar.
	for _, unread := range reports[0].Unread {
		if !strings.HasPrefix(unread, "Calendars") {
			say(cmd.ErrOrStderr(), "warning: %s.", unread)
		}
	}
	unsettled, all := countUnsettled(reports)
	if first := reports[0].Workloads; all == 0 && len(first) > 0 {
		return fmt.Errorf("the change is saved, but the TDSet leaves each of its workloads alone, such as %s/%s: %s", first[0].Kind, first[0].Name, first[0].Cause)
	}
	if err == nil {
		say(cmd.OutOrStdout(), "The pods of %s are %s, after %v.", timeline.Plural(all, "workload"), goal, time.Since(started).Round(time.Second))
		if goal == "gone" && len(reports) == 1 {
			writeStillRunning(cmd.OutOrStdout(), *reports[0])
		}
		return nil
	}
	return fmt.Errorf("the change is saved, but after %v the pods of %d of %s are not %s:\n%s", limit, len(unsettled), timeline.Plural(all, "workload"), goal, describeUnsettled(reports))
}

// refresh reads again each TDSet that has not settled.
func (c *cluster) refresh(ctx context.Context, tdsets []*schedulev1.TDSet, reports []*survey.Report) error {
	for i, tds := range tdsets {
		if reports[i] != nil && len(reports[i].Unsettled()) == 0 {
			continue
		}
		request, cancel := context.WithTimeout(ctx, 30*time.Second)
		found, err := c.reader().Read(request, survey.Query{Namespace: tds.Namespace})
		cancel()
		if err != nil {
			return err
		}
		report := found.Reports(tds.Name)
		// Pods that have settled at some other count are not what was asked for.
		if len(report) == 0 || report[0].Rule != "override" || !ptr.Equal(report[0].Replicas, countOf(tds.Spec.Override)) || report[0].RelativeCount != nil {
			return fmt.Errorf("TDSet %s/%s: %w", tds.Namespace, tds.Name, errOvertaken)
		}
		if err := report[0].WorkloadsErr; err != nil {
			return err
		}
		reports[i] = &report[0]
	}
	return nil
}

func countOf(o *schedulev1.Override) *int32 {
	if o == nil || o.Replica == nil {
		return nil
	}
	return new(int32(*o.Replica))
}

func countUnsettled(reports []*survey.Report) (names []string, all int) {
	for _, r := range reports {
		for _, w := range r.Workloads {
			if w.State != survey.LeftAlone {
				all++
			}
		}
		for _, w := range r.Unsettled() {
			names = append(names, w.Name)
		}
	}
	return names, all
}

func describeUnsettled(reports []*survey.Report) string {
	var lines []string
	for _, r := range reports {
		for _, w := range r.Unsettled() {
			state := strings.Join(strings.Fields(survey.DescribeState(w)), " ")
			pods := timeline.Plural(int(w.Pods), "pod")
			if w.Goal > 0 {
				pods += fmt.Sprintf(", %d of %d ready", w.Ready, w.Goal)
			}
			lines = append(lines, fmt.Sprintf("%s: %s/%s has %s, %s", r.Namespace, w.Kind, w.Name, pods, status.Shorten(state, 400)))
		}
	}
	if more := len(lines) - namedOnTimeout; more > 0 {
		lines = append(lines[:namedOnTimeout], fmt.Sprintf("and %d more", more))
	}
	return strings.Join(lines, "\n")
}

// progress is one line on a terminal, which is written over and over. Elsewhere its width is 0, and it prints nothing.
type progress struct {
	out   io.Writer
	width int
}

func (p progress) show(text string) {
	const startOfLine, clearRest = "\r", "\x1b[K"
	if p.width > 0 {
		fmt.Fprint(p.out, startOfLine, status.Shorten(timeline.Printable(text), max(p.width-1, 10)), clearRest)
	}
}
