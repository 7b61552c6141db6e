// Package page renders a Book as one self-contained HTML page.
package page

import (
	"bytes"
	_ "embed" // For the layout.
	"fmt"
	"html/template"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
)

// maxSize is all that a ConfigMap may hold.
const maxSize = corev1.MaxSecretSize

var (
	//go:embed page.html
	layoutText string
	layout     = template.Must(template.New("page").Parse(layoutText))

	// oneAtATime keeps Books, however many, to one core and one syntax tree.
	oneAtATime sync.Mutex
)

// Render returns the page, or says which limit the text exceeds. The same input
// always gives the same result.
func Render(title, author, markdown string) (html string, err error) {
	oneAtATime.Lock()
	defer oneAtATime.Unlock()
	defer recoverLimit(&err)

	source := []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(markdown, "\ufeff")))
	if lines := bytes.Count(source, []byte("\n")); lines > maxLines {
		return "", fmt.Errorf("the text has %d lines, and the limit is %d; split it into several Books", lines, maxLines)
	}
	converter := newConverter()
	document := parse(converter, source)
	contents := anchorHeadings(document, source)
	var body, whole boundedText
	if err := converter.Renderer().Render(&body, source, document); err != nil {
		return "", err
	}
	err = layout.Execute(&whole, struct {
		Title, Author string
		Contents      []heading
		Body          template.HTML
	}{title, author, contents, template.HTML(body.kept.String())})
	if size := whole.size + body.size - body.kept.Len(); size > maxSize {
		return "", fmt.Errorf("the page is %d bytes, and a ConfigMap holds %d; split the text into several Books", size, maxSize)
	}
	return whole.kept.String(), err
}
