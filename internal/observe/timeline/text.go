package timeline

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"schedule.rs/tdset-controller/pkg/schedule"
)

// shades are terminal colours for the counts from lowest to peak, as text;background.
var shades = []string{"38;5;16;48;5;153", "38;5;16;48;5;111", "38;5;16;48;5;75", "38;5;231;48;5;26", "38;5;231;48;5;19"}

// WriteText writes a day-by-hour picture, each change, and the replica-hours.
func (t *Timeline) WriteText(w io.Writer, colour bool) error {
	fmt.Fprintf(w, "%s, in %s\n\n", Printable(t.Title), t.rules.Location())
	t.writePicture(w, colour)
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	t.writeChanges(table)
	fmt.Fprintf(table, "\n%s\n", t.Usage())
	for _, note := range t.Notes {
		fmt.Fprintln(table, Printable(note))
	}
	return table.Flush()
}

func (t *Timeline) writePicture(w io.Writer, colour bool) {
	peak := t.peak()
	width := max(2, len(fmt.Sprint(peak)))
	fmt.Fprintf(w, "%6s", "")
	for hour := range 24 {
		fmt.Fprintf(w, " %*.2d", width, hour)
	}
	for _, r := range t.rows() {
		line := r.midnight.Format("\nMon 02")
		for hour := range time.Duration(24) {
			text, shade := t.cell(r, hour*time.Hour), ""
			if text.replicas > 0 && colour {
				shade = shades[int(text.replicas)*(len(shades)-1)/int(peak)]
			}
			if cell := fmt.Sprintf(" %*s", width, text.text); shade == "" {
				line += cell
			} else {
				line += "\x1b[" + shade + "m" + cell + "\x1b[0m"
			}
		}
		fmt.Fprint(w, strings.TrimRight(line, " "))
	}
	fmt.Fprintf(w, "\n\n%s\n\n", t.legend())
}

func (t *Timeline) legend() string {
	switch {
	case t.OwnSize != nil:
		return fmt.Sprintf("An hour shows the highest size of a workload whose own size is %d.", *t.OwnSize)
	case slices.ContainsFunc(t.Segments, func(s schedule.Change) bool { return isRelative(s.Decision) }):
		return "An hour shows its highest count; * is the workload's own size, % a share of that, and + that with a minimum."
	}
	return "An hour shows its highest count; * is the workload's own size."
}

// signs stand for the decisions that have no count, from the weakest to the strongest.
const signs = "%*+"

func signOf(d schedule.Decision) string {
	switch {
	case d.Percent > 0 && d.Percent != 100:
		return "%"
	case d.MinReplicas > 0 || d.AtLeast > 0:
		return "+"
	}
	return "*"
}

type cell struct {
	text     string
	replicas int32
}

// cell is empty for an hour that is outside the plan, or that the clock skips.
func (t *Timeline) cell(r row, hour time.Duration) (c cell) {
	if start := r.midnight.Add(hour); t.rules.Instant(start).Equal(t.rules.Instant(start.Add(time.Hour))) {
		return c
	}
	sign := ""
	for _, p := range r.pieces {
		switch n, known := t.size(p.Decision); {
		case p.to <= hour || p.from >= hour+time.Hour:
		case !known && strings.Index(signs, signOf(p.Decision)) >= strings.Index(signs, sign):
			sign = signOf(p.Decision)
		case known && n >= c.replicas:
			c = cell{fmt.Sprint(n), n}
		}
	}
	if sign != "" {
		return cell{text: sign}
	}
	return c
}

func (t *Timeline) writeChanges(w io.Writer) {
	fmt.Fprintln(w, "FROM\tREPLICAS\tRULE")
	for i, s := range t.Segments {
		rule := Printable(s.Rule)
		if s.Suspended {
			rule += " (suspended: not applied)"
		}
		fmt.Fprintf(w, "%s\t%s\t%s\n", Moment(t.local(s.From)), t.label(s.Decision), rule)
		for at := t.local(s.From); ; {
			_, change := at.ZoneBounds()
			if !change.After(at) || change.After(t.end(i)) {
				break
			}
			if shift := t.wall(change).Sub(t.wall(at)) - change.Sub(at); shift > 0 {
				fmt.Fprintf(w, "%s\t\t-- clocks go forward %.0f minutes\n", Moment(change), shift.Minutes())
			} else if shift < 0 {
				fmt.Fprintf(w, "%s\t\t-- clocks go back %.0f minutes\n", Moment(change), -shift.Minutes())
			}
			at = change
		}
	}
}
