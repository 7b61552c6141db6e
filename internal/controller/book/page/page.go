// Package page renders a Book as one self-contained HTML page.
package page

import (
	_ "embed" // For the layout.
	"fmt"
	"html"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
)

// maxSize is all that a ConfigMap may hold.
const maxSize = corev1.MaxSecretSize

var (
	// layout is filled in without html/template. That package calls methods by
	// name, which makes the linker keep all of client-go and the program far larger.
	//go:embed page.html
	layout string

	// oneAtATime keeps Books, however many, to one core and one syntax tree.
	oneAtATime sync.Mutex
)

// Render returns the page, or says which limit the text exceeds. The same input
// always gives the same result.
func Render(title, author, markdown string) (page string, err error) {
	oneAtATime.Lock()
	defer oneAtATime.Unlock()
	defer recoverLimit(&err)

	source := []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(markdown, "\ufeff")))
	if err := checkCounts(source); err != nil {
		return "", err
	}
	table, source := cutFrontMatter(source)
	converter := newConverter()
	document := parse(converter, source)
	contents := anchorHeadings(document, source)
	style := ""
	if titleAlerts(document, source) {
		style = alertStyle
	}
	var body, whole boundedText
	_, _ = body.Write([]byte(table))
	if err := converter.Renderer().Render(&body, source, document); err != nil {
		return "", err
	}
	_, err = strings.NewReplacer(
		"{style}", style,
		"{title}", html.EscapeString(title), "{author}", html.EscapeString(author), "{contents}", contentsList(contents), "{text}", body.kept.String(),
	).WriteString(&whole, layout)
	if size := whole.size + body.size - body.kept.Len(); size > maxSize {
		return "", fmt.Errorf("the page is %d bytes, and a ConfigMap holds %d; split the text into several Books", size, maxSize)
	}
	return whole.kept.String(), err
}

func contentsList(headings []heading) string {
	if len(headings) == 0 {
		return ""
	}
	var list strings.Builder
	for _, h := range headings {
		fmt.Fprintf(&list, `<li class="depth%d"><a href="#%s">%s</a></li>`+"\n", h.Depth, html.EscapeString(h.ID), html.EscapeString(h.Text))
	}
	return "<nav><b>Contents</b><ul>\n" + list.String() + "</ul></nav>\n"
}
