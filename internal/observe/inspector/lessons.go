package inspector

import (
	"bytes"
	"fmt"
	"io/fs"
	"net/http"
	"regexp"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"
)

var (
	link = regexp.MustCompile(`\[([^\]\n]+)\]\(([^)\s]+)\)`)
	// The lessons are our own text, and fold their answers away with HTML.
	markdown = goldmark.New(goldmark.WithExtensions(extension.Table), goldmark.WithRendererOptions(html.WithUnsafe()))
)

// lesson serves a copy of a lesson's page, so that the links to it work with no checkout and no network.
func (i *inspector) lesson(w http.ResponseWriter, r *http.Request) {
	folder := "docs/lessons/" + r.PathValue("name")
	text, err := fs.ReadFile(i.lessons, folder+"/README.md")
	if err != nil {
		http.NotFound(w, r)
		return
	}
	// Only links to the other pages that are here stay links.
	text = link.ReplaceAllFunc(text, func(found []byte) []byte {
		parts := link.FindSubmatch(found)
		if _, err := fs.Stat(i.lessons, "docs/lessons"+string(bytes.TrimPrefix(parts[2], []byte("..")))); err == nil {
			return found
		}
		return parts[1]
	})
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	fmt.Fprintf(w, `<!doctype html><html lang="en"><meta name="viewport" content="width=device-width, initial-scale=1"><title>Lesson</title>
<link rel="stylesheet" href="../../inspect.css"><body class="lesson"><p class="soft">To run this lesson, see %s in a checkout.</p>`, folder)
	// This fails only if the browser has gone away.
	_ = markdown.Convert(text, w)
}
