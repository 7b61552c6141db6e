package page

import (
	"bytes"
	"fmt"
	"html"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	"go.yaml.in/yaml/v3"
)

// This file has what GitHub adds to Markdown and goldmark does not: alerts and front matter.

var alertMarker = regexp.MustCompile(`(?i)^\[!(note|tip|important|warning|caution)\]$`)

// titleAlerts gives each quote that starts with a line such as [!WARNING] a title in its place.
func titleAlerts(document ast.Node, source []byte) (found bool) {
	for quote := document.FirstChild(); quote != nil; quote = quote.NextSibling() {
		paragraph, ok := quote.FirstChild().(*ast.Paragraph)
		if !ok || quote.Kind() != ast.KindBlockquote || paragraph.Lines().Len() == 0 {
			continue
		}
		marker := paragraph.Lines().At(0)
		match := alertMarker.FindSubmatch(bytes.TrimSpace(marker.Value(source)))
		if match == nil {
			continue
		}
		for {
			words, ok := paragraph.FirstChild().(*ast.Text)
			if !ok || words.Segment.Start >= marker.Stop {
				break
			}
			paragraph.RemoveChild(paragraph, words)
		}
		kind, title := strings.ToLower(string(match[1])), ast.NewParagraph()
		title.AppendChild(title, markup("<b>"+strings.ToUpper(kind[:1])+kind[1:]+"</b>"))
		quote.InsertBefore(quote, paragraph, title)
		if !paragraph.HasChildren() {
			quote.RemoveChild(quote, paragraph)
		}
		quote.SetAttributeString("class", []byte("alert "+kind))
		found = true
	}
	return found
}

// alertStyle goes only into pages with an alert. A change to the layout would roll the pods of every Book.
const alertStyle = `.alert { color: inherit; border-color: var(--accent) } .alert > :first-child { color: var(--accent) }
.tip { --accent: #2f8a4c } .important { --accent: #8f62d6 } .warning { --accent: #b07a12 } .caution { --accent: #d8453f }
`

var frontMatter = regexp.MustCompile(`(?s)^---[ \t]*\n(.*?\n)---[ \t]*(?:\n|$)`)

// cutFrontMatter turns a YAML mapping at the start of the text into a table.
func cutFrontMatter(source []byte) (table string, rest []byte) {
	match := frontMatter.FindSubmatch(source)
	// A Node leaves aliases as they are, so they cannot multiply the text.
	var document yaml.Node
	if match == nil || yaml.Unmarshal(match[1], &document) != nil || len(document.Content) == 0 || document.Content[0].Kind != yaml.MappingNode {
		return "", source
	}
	var rows strings.Builder
	for pairs := document.Content[0].Content; len(pairs) > 1; pairs = pairs[2:] {
		fmt.Fprintf(&rows, "<tr><th>%s</th><td>%s</td></tr>\n", asCell(pairs[0]), asCell(pairs[1]))
	}
	return "<table>\n" + rows.String() + "</table>\n", source[len(match[0]):]
}

// asCell writes a value on one line, as in "[a, {b: c}]". yaml.Marshal would keep comments, and indent by the square of the depth.
func asCell(node *yaml.Node) string {
	var cell strings.Builder
	var write func(*yaml.Node)
	write = func(node *yaml.Node) {
		if node.Kind != yaml.SequenceNode && node.Kind != yaml.MappingNode {
			cell.WriteString(node.Value)
			return
		}
		start, end, separators := "[", "]", []string{", "}
		if node.Kind == yaml.MappingNode {
			start, end, separators = "{", "}", []string{", ", ": "}
		}
		cell.WriteString(start)
		for i, child := range node.Content {
			if i > 0 {
				cell.WriteString(separators[i%len(separators)])
			}
			write(child)
		}
		cell.WriteString(end)
	}
	write(node)
	return html.EscapeString(cell.String())
}
