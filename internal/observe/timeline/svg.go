package timeline

import (
	"fmt"
	"html"
	"io"
	"strings"
	"time"
)

// In pixels.
const (
	left, hourWidth = 96, 30
	svgWidth        = left + 24*hourWidth + 20
	rowHeight       = 26
	lineHeight      = 18
	above, below    = 56, 40
)

// WriteSVG draws timelines one beneath the other, a row for each day.
func WriteSVG(w io.Writer, timelines ...*Timeline) error {
	var body strings.Builder
	height := 0
	for _, t := range timelines {
		height = t.draw(&body, height)
	}
	_, err := fmt.Fprintf(w, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" font-family="system-ui, sans-serif" font-size="12" fill="#22252a">
<rect width="100%%" height="100%%" rx="8" fill="#fff"/>
%[3]s</svg>
`, svgWidth, height, &body)
	return err
}

func escape(text string) string { return html.EscapeString(Printable(text)) }

// wrap returns the lines of a text, as wide as the picture. SVG does not wrap by itself.
func wrap(text string) []string {
	const width = 120
	lines := []string{""}
	for word := range strings.FieldsSeq(text) {
		if len(lines[len(lines)-1])+len(word) > width {
			lines = append(lines, "")
		}
		lines[len(lines)-1] += word + " "
	}
	return lines
}

func xOf(sinceMidnight time.Duration) float64 { return left + sinceMidnight.Hours()*hourWidth }

func (t *Timeline) draw(w io.Writer, top int) (bottom int) {
	fmt.Fprintf(w, `<text x="16" y="%d" font-size="15"><tspan font-weight="bold">%s</tspan>, in %s</text>`+"\n", top+26, escape(t.Title), escape(t.rules.Location().String()))
	for hour := time.Duration(0); hour <= 24; hour += 3 {
		fmt.Fprintf(w, `<text x="%.0f" y="%d" text-anchor="middle" fill="#5d6470">%02d</text>`+"\n", xOf(hour*time.Hour), top+above-7, hour)
	}
	y, peak := top+above, t.peak()
	for _, r := range t.rows() {
		fmt.Fprintf(w, `<text x="16" y="%d">%s</text>`+"\n", y+16, r.midnight.Format("Mon 02 Jan"))
		for _, p := range r.pieces {
			t.drawPiece(w, p, y, peak)
		}
		y += rowHeight
	}
	fmt.Fprintf(w, `<text x="16" y="%d" fill="#5d6470">%s</text>`+"\n", y+20, escape(t.Usage()))
	for _, note := range t.Notes {
		for _, line := range wrap(note) {
			y += lineHeight
			fmt.Fprintf(w, `<text x="16" y="%d" fill="#5d6470">%s</text>`+"\n", y+20, escape(line))
		}
	}
	return y + below
}

func (t *Timeline) drawPiece(w io.Writer, p piece, y int, peak int32) {
	fill, ink, label := "#eef0f2", "#22252a", t.label(p.Decision)
	switch n, known := t.size(p.Decision); {
	case !known && p.Percent > 0 && p.Percent < 100:
		fill = "#e4f3e7"
	case !known && isRelative(p.Decision):
		fill = "#a9d6b4"
	case !known:
		fill = "#cfe8d5"
	case n > 0:
		share := float64(n) / float64(peak)
		fill = fmt.Sprintf("#%02x%02x%02x", int(214-190*share), int(230-150*share), int(250-90*share))
		if share > 0.6 {
			ink = "#fff"
		}
	}
	x, width := xOf(p.from), xOf(p.to)-xOf(p.from)
	fmt.Fprintf(w, `<rect x="%.1f" y="%d" width="%.1f" height="%d" fill="%s"><title>%s from %s: %s</title></rect>`+"\n",
		x, y, width, rowHeight-3, fill, label, Moment(t.local(p.From)), escape(p.Rule))
	const letterWidth = 7.5
	if named := label + " · " + p.Rule; float64(len(Printable(named)))*letterWidth < width {
		label = named
	} else if n, known := t.size(p.Decision); float64(len(label))*letterWidth >= width && t.OwnSize != nil && known {
		label = fmt.Sprint(n)
	} else if float64(len(label))*letterWidth >= width && p.Percent > 0 {
		label = fmt.Sprint(p.Percent, "%")
	}
	if float64(len(label))*letterWidth < width {
		fmt.Fprintf(w, `<text x="%.1f" y="%d" text-anchor="middle" fill="%s" pointer-events="none">%s</text>`+"\n", x+width/2, y+16, ink, escape(label))
	}
}
