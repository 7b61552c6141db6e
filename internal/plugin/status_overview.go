package plugin

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"k8s.io/apimachinery/pkg/api/meta"

	"schedule.rs/tdset-controller/internal/controller/clustertdset"
	"schedule.rs/tdset-controller/internal/kube/status"
	"schedule.rs/tdset-controller/internal/observe/timeline"
	"schedule.rs/tdset-controller/internal/plugin/survey"
	"schedule.rs/tdset-controller/internal/scaling"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// writeOverview is status -A: a line for each TDSet, and the sum of what they save.
func writeOverview(w io.Writer, reports []survey.Report, owners []schedulev1.ClusterTDSet) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAMESPACE\tNAME\tCOUNT\tRULE\tNEXT CHANGE\tWORKLOADS\tLEFT ALONE\tREADY\tSAVED CPU\tSAVED GiB\tSTATUS")
	for _, r := range reports {
		count, next, cpu, memory := timeline.Count(scaling.DecisionOf(r.Replicas, r.RelativeCount)), "-", "-", "-"
		if r.NextChange != nil {
			next = r.NextChange.Time.Format("Mon Jan 2 15:04 MST")
		}
		if r.Saved != nil {
			cpu, memory = number(r.Saved.CPU.AsApproximateFloat64()), number(gibibytes(r.Saved.Memory))
		}
		var leftAlone, ready, size int32
		for _, row := range r.Workloads {
			if row.State == survey.LeftAlone {
				leftAlone++
			} else if !row.OnOff {
				ready, size = ready+row.Ready, size+row.Size
			}
		}
		writeRow(table, r.Namespace, r.Name, count, cmp.Or(r.Rule, "-"), next, fmt.Sprint(len(r.Workloads)), fmt.Sprint(leftAlone), fmt.Sprintf("%d/%d", ready, size), cpu, memory, verdict(r))
	}
	err := table.Flush()
	for _, ctds := range owners {
		say(w, "ClusterTDSet %s: %s", ctds.Name, describeOwner(&ctds))
		for _, warning := range ctds.Status.Warnings {
			say(w, "  warning: %s", warning)
		}
	}
	writeSavings(w, sumSavings(reports))
	return err
}

func describeOwner(ctds *schedulev1.ClusterTDSet) string {
	switch ready := meta.FindStatusCondition(ctds.Status.Conditions, status.TypeReady); {
	case ready == nil || ready.ObservedGeneration != ctds.Generation:
		return "No controller has reported on it yet. If that lasts, the controller's log says why."
	case meta.IsStatusConditionTrue(ctds.Status.Conditions, status.TypeStalled):
		return fmt.Sprintf("Stalled (%s): %s", ready.Reason, ready.Message)
	default:
		return fmt.Sprintf("%s. %s", ready.Reason, ready.Message)
	}
}

// verdict is the Ready condition's reason, and what else deserves a look.
func verdict(r survey.Report) string {
	words := []string{cmp.Or(r.Reason, "not applied")}
	if r.Stalled {
		words[0] = "Stalled: " + r.Reason
	}
	if r.Suspended && r.OverrideUntil != nil {
		words = append(words, "then suspended")
	}
	if !r.Stalled && slices.ContainsFunc(r.Workloads, func(w survey.Workload) bool { return w.State == survey.NotReady }) {
		words = append(words, "not all ready")
	}
	if len(r.ImpossibleBudgets) > 0 {
		words = append(words, "blocks drains")
	}
	return strings.Join(words, ", ")
}

func sumSavings(reports []survey.Report) survey.Report {
	total := survey.Report{Saved: &schedulev1.Savings{}, SavedInWeek: &survey.Hours{}}
	for _, r := range reports {
		total.Trial = r.Trial
		if r.Saved != nil {
			clustertdset.AddSavings(total.Saved, r.Saved)
		}
		if r.SavedInWeek != nil {
			total.SavedInWeek.Add(*r.SavedInWeek)
		}
	}
	if slices.ContainsFunc(reports, func(r survey.Report) bool { return r.WorkloadsErr != nil }) {
		// A part of the week would pass for all of it.
		total.SavedInWeek = nil
	}
	return total
}
