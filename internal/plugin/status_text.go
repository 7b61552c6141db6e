package plugin

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	tdsetcontroller "schedule.rs/tdset-controller/internal/controller/tdset"
	"schedule.rs/tdset-controller/internal/kube/status"
	"schedule.rs/tdset-controller/internal/observe/timeline"
	"schedule.rs/tdset-controller/internal/plugin/survey"
)

const (
	// pageWidth is for output that does not go to a terminal.
	pageWidth = 120
	// listedOwners keeps a namespace with many Jobs on one screen.
	listedOwners = 12
)

// writeReports prints each TDSet with its workloads.
func writeReports(w io.Writer, reports []survey.Report, width int) (err error) {
	for i, r := range reports {
		if i > 0 {
			fmt.Fprintln(w)
		}
		say(w, "%s/%s %s", r.Namespace, r.Name, survey.DescribeSchedule(r))
		if r.ClusterTDSet != "" {
			say(w, "Its schedule is that of ClusterTDSet %s.", r.ClusterTDSet)
		}
		if r.Stalled {
			say(w, "Stalled (%s): %s", r.Reason, strings.Replace(r.Message, tdsetcontroller.StatusHint(r.Namespace, r.Name), "", 1))
		} else if r.Reason == survey.NotReported || r.Reason == status.Retrying {
			say(w, "%s: %s", r.Reason, r.Message)
		}
		err = errors.Join(err, writeWorkloads(w, r, width))
		for _, warning := range r.Warnings {
			say(w, "Warning: %s", warning)
		}
		for _, b := range r.ImpossibleBudgets {
			say(w, "Nodes cannot drain %s: PodDisruptionBudget %s has minAvailable %s, and the rule %s leaves %s.", cmp.Or(fromMoment(b.From), "now"), b.Name, b.MinAvailable, b.Rule, timeline.Plural(int(b.Pods), "pod"))
		}
		writeStillRunning(w, r)
		writeSavings(w, r)
	}
	return err
}

func writeWorkloads(w io.Writer, r survey.Report, width int) error {
	if len(r.Workloads) == 0 {
		if r.WorkloadsErr == nil {
			say(w, "  It finds no workload in namespace %s.", r.Namespace)
		}
		return nil
	}
	var aligned strings.Builder
	table := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	writeLine := func(name, stage string, cells ...string) {
		if r.HasStages {
			cells = append([]string{stage}, cells...)
		}
		writeRow(table, append([]string{"  " + name}, cells...)...)
	}
	writeLine("WORKLOAD", "STAGE", "OWN SIZE", "SIZE", "READY", "STATE")
	for _, row := range r.Workloads {
		own, size, ready, state := "-", survey.DescribeSize(row, row.Size), fmt.Sprint(row.Ready), survey.DescribeState(row)
		if row.OwnSize != nil {
			own = survey.DescribeSize(row, *row.OwnSize)
		}
		if row.OnOff {
			ready = "-"
		}
		if hpa := row.HPA; hpa != nil && row.State != survey.LeftAlone {
			own, size = "HPA "+hpa.OwnBounds, fmt.Sprintf("%d (%s)", row.Size, hpa.Bounds)
		} else if row.Bounds != nil && row.State != survey.LeftAlone {
			own, size = row.Bounds.Own, fmt.Sprintf("%d (%s)", row.Size, row.Bounds.Now)
		}
		if r.Trial {
			state = describeTrial(row)
		}
		writeLine(row.Kind+"/"+row.Name, cmp.Or(row.Stage, "-"), own, size, ready, state)
	}
	err := table.Flush()
	// A long cause must not wrap. kubectl tdset why has all of it.
	for line := range strings.Lines(aligned.String()) {
		fmt.Fprintln(w, status.Shorten(strings.TrimSuffix(line, "\n"), max(width, 100)))
	}
	return err
}

// writeRow writes the cells of a table. Each stays text, whatever it holds.
func writeRow(table io.Writer, cells ...string) {
	for i, cell := range cells {
		cells[i] = timeline.Printable(cell)
	}
	fmt.Fprintln(table, strings.Join(cells, "\t"))
}

// describeTrial says what would become of a workload in the coming week.
func describeTrial(w survey.Workload) string {
	switch {
	case w.State == survey.LeftAlone:
		return "would be left alone: " + w.Cause
	case w.State == survey.Due && w.Cause != "":
		return fmt.Sprintf("would %s now: %s", survey.DescribeGoal(w), w.Cause)
	case w.State == survey.Blocked || w.State == survey.Off:
		return survey.DescribeState(w)
	}
	var changes []string
	if w.Goal != w.Size && (w.Lowest == nil || w.Lowest.From != nil) {
		changes = append(changes, survey.DescribeGoal(w)+" now")
	}
	if lowest := w.Lowest; lowest != nil && lowest.Size == 0 {
		changes = append(changes, "sleep "+cmp.Or(fromMoment(lowest.From), "now"))
	} else if lowest != nil {
		changes = append(changes, fmt.Sprintf("run %d %s", lowest.Size, cmp.Or(fromMoment(lowest.From), "now")))
	}
	if w.GraceEnds != nil {
		changes = append(changes, "keep its size until its grace period ends at "+w.GraceEnds.Format("15:04"))
	}
	return "would " + cmp.Or(strings.Join(changes, ", and "), "not be lowered")
}

// fromMoment returns "" for nil.
func fromMoment(t *time.Time) string {
	if t == nil {
		return ""
	}
	return "from " + t.Format("Mon 15:04")
}

func writeStillRunning(w io.Writer, r survey.Report) {
	if len(r.StillRunning) == 0 {
		return
	}
	var pods int64
	var cpu, memory resource.Quantity
	var owners []string
	for i, owner := range r.StillRunning {
		pods += owner.Pods
		cpu.Add(owner.CPU)
		memory.Add(owner.Memory)
		if i < listedOwners {
			owners = append(owners, fmt.Sprintf("%s/%s (%d)", owner.Kind, owner.Name, owner.Pods))
		}
	}
	if more := len(r.StillRunning) - listedOwners; more > 0 {
		owners = append(owners, fmt.Sprintf("and %d more", more))
	}
	title := "Still running"
	if r.Trial {
		title = "Would keep running"
	}
	say(w, "%s, outside this TDSet: %s. %s.", title, describePods(pods, cpu, memory), strings.Join(owners, ", "))
}

func writeSavings(w io.Writer, r survey.Report) {
	if r.Saved == nil {
		return
	}
	title, week := "Saved", ""
	if r.Trial {
		title = "Would save"
	}
	if hours := r.SavedInWeek; hours != nil {
		week = fmt.Sprintf(" In the coming week: %s pod hours, %s CPU hours, %s GiB hours.", number(hours.Replicas), number(hours.CPUCores), number(hours.MemoryGiB))
	}
	say(w, "%s now: %s.%s", title, describePods(r.Saved.Replicas, r.Saved.CPU, r.Saved.Memory), week)
}

func describePods(count int64, cpu, memory resource.Quantity) string {
	return fmt.Sprintf("%s, %s CPU, %s GiB", timeline.Plural(int(count), "pod"), number(cpu.AsApproximateFloat64()), number(gibibytes(memory)))
}

func gibibytes(q resource.Quantity) float64 { return q.AsApproximateFloat64() / (1 << 30) }

// number keeps two decimals of a small number, and none of a large one.
func number(n float64) string {
	if n >= 100 {
		return strconv.FormatFloat(n, 'f', 0, 64)
	}
	return strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(n, 'f', 2, 64), "0"), ".")
}
