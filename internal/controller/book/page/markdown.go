package page

import (
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// newConverter reads GitHub's Markdown, with the parsers of html.go in place of goldmark's for HTML.
func newConverter() goldmark.Markdown {
	isHTML := func(p util.PrioritizedValue) bool {
		return p.Value == parser.NewHTMLBlockParser() || p.Value == parser.NewRawHTMLParser()
	}
	p := parser.NewParser(
		parser.WithBlockParsers(slices.DeleteFunc(parser.DefaultBlockParsers(), isHTML)...),
		parser.WithInlineParsers(slices.DeleteFunc(parser.DefaultInlineParsers(), isHTML)...),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
	)
	p.AddOptions(
		parser.WithBlockParsers(util.Prioritized(commentBlocks{parser.NewHTMLBlockParser()}, 900)),
		parser.WithInlineParsers(util.Prioritized(hiddenTags{parser.NewRawHTMLParser()}, 400)),
	)
	p.AddOptions(guards()...)
	return goldmark.New(goldmark.WithParser(p), goldmark.WithExtensions(extension.GFM, extension.Footnote))
}

// parse also disarms links that lead anywhere but to the web or to mail.
func parse(converter goldmark.Markdown, source []byte) ast.Node {
	document := converter.Parser().Parse(text.NewReader(source))
	removeCommentBlocks(document, source)
	var unsafe []*ast.AutoLink
	var destinations boundedText
	disarm := func(destination *[]byte, safe func([]byte) bool) {
		// Many links can share one long address.
		_, _ = destinations.Write(*destination)
		if !safe(*destination) {
			*destination = nil
		}
	}
	walk(document, func(node ast.Node) {
		switch node := node.(type) {
		case *ast.Link:
			disarm(&node.Destination, isSafe)
		case *ast.Image:
			disarm(&node.Destination, func(address []byte) bool { return inlineImage.Match(address) || isSafe(address) })
		case *ast.AutoLink:
			if node.AutoLinkType == ast.AutoLinkURL && !isSafe(node.URL(source)) {
				unsafe = append(unsafe, node)
			}
		}
	})
	for _, link := range unsafe {
		link.Parent().ReplaceChild(link.Parent(), link, ast.NewString(link.Label(source)))
	}
	return document
}

var inlineImage = regexp.MustCompile(`^data:image/(png|gif|jpeg|webp);`)

func isSafe(destination []byte) bool {
	// Judge the address as it will be written, with its entities resolved.
	// Only the scheme matters: the rest may have placeholders, as in https://host:PORT/.
	scheme, _, hasColon := strings.Cut(strings.ToLower(string(util.URLEscape(destination, true))), ":")
	isRelative := !hasColon || strings.ContainsAny(scheme, "/?#")
	return isRelative || slices.Contains([]string{"http", "https", "mailto", "tel"}, scheme)
}

// heading is an entry of the contents list.
type heading struct {
	Depth    int
	ID, Text string
}

// anchorHeadings gives each heading the id that GitHub would, so that links
// within the text work, and returns those of the top three levels.
func anchorHeadings(document ast.Node, source []byte) (contents []heading) {
	uses, top := map[string]int{}, 6
	walk(document, func(node ast.Node) {
		h, ok := node.(*ast.Heading)
		if !ok {
			return
		}
		words := plainText(h, source)
		stem := strings.Map(slugRune, words)
		id := stem
		for id == "" || uses[id] > 0 {
			id = fmt.Sprintf("%s-%d", stem, uses[stem])
			uses[stem]++
		}
		uses[id]++
		h.SetAttributeString("id", []byte(id))
		contents, top = append(contents, heading{Depth: h.Level, ID: id, Text: words}), min(top, h.Level)
	})
	for i := range contents {
		contents[i].Depth -= top
	}
	return slices.DeleteFunc(contents, func(h heading) bool { return h.Depth > 2 || h.Text == "" })
}

func slugRune(r rune) rune {
	switch {
	case r == ' ':
		return '-'
	case r == '-', r == '_', unicode.In(r, unicode.L, unicode.M, unicode.N):
		return unicode.ToLower(r)
	}
	return -1
}

func plainText(parent ast.Node, source []byte) string {
	var words strings.Builder
	walk(parent, func(node ast.Node) {
		switch node := node.(type) {
		case *ast.AutoLink:
			words.Write(node.Label(source))
		case *ast.Text:
			if node.IsRaw() {
				words.Write(node.Value(source))
			} else {
				words.WriteString(html.UnescapeString(string(util.UnescapePunctuations(node.Value(source)))))
			}
		}
	})
	return words.String()
}

func walk(root ast.Node, visit func(ast.Node)) {
	// The only errors are the visitor's.
	_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering {
			visit(node)
		}
		return ast.WalkContinue, nil
	})
}
