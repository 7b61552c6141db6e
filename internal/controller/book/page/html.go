package page

import (
	"bytes"
	"html"
	"regexp"
	"slices"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// HTML in a Book is text like any other, and is escaped. The exceptions are the two
// things that GitHub does not show: comments, and anchors such as <a name="x"></a>.

var (
	commentStart = []byte("<!--")
	comment      = regexp.MustCompile(`(?s)<!--(-?>|.*?(-->|$))`)
	anchor       = regexp.MustCompile(`^<a +(?:name|id)=["']?([\pL\pN_.:-]{1,200})["']? *(?:/>|></a>)`)
)

// commentBlocks is goldmark's parser for blocks of HTML, for comments only.
type commentBlocks struct{ parser.BlockParser }

func (p commentBlocks) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	if line, _ := reader.PeekLine(); !bytes.HasPrefix(bytes.TrimSpace(line), commentStart) {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, pc)
}

// removeCommentBlocks keeps what follows a comment on its last line.
func removeCommentBlocks(document ast.Node, source []byte) {
	var blocks []*ast.HTMLBlock
	walk(document, func(node ast.Node) {
		if block, ok := node.(*ast.HTMLBlock); ok {
			blocks = append(blocks, block)
		}
	})
	for _, block := range blocks {
		whole := block.Lines().Value(source)
		if block.HasClosure() {
			whole = slices.Concat(whole, block.ClosureLine.Value(source))
		}
		if rest := bytes.TrimSpace(comment.ReplaceAll(whole, nil)); len(rest) > 0 {
			paragraph := ast.NewParagraph()
			paragraph.AppendChild(paragraph, ast.NewString(rest))
			block.Parent().InsertBefore(block.Parent(), block, paragraph)
		}
		block.Parent().RemoveChild(block.Parent(), block)
	}
}

// hiddenTags is goldmark's parser for HTML within a line, for comments and anchors only.
type hiddenTags struct{ parser.InlineParser }

func (p hiddenTags) Parse(parent ast.Node, reader text.Reader, pc parser.Context) ast.Node {
	line, _ := reader.PeekLine()
	if match := anchor.FindSubmatch(line); match != nil {
		reader.Advance(len(match[0]))
		return markup(`<a id="` + html.EscapeString(string(match[1])) + `"></a>`)
	}
	if bytes.HasPrefix(line, commentStart) && p.InlineParser.Parse(parent, reader, pc) != nil {
		return markup("")
	}
	return nil
}

// markup is written to the page as it is, so the caller escapes any user's text in it.
func markup(html string) ast.Node {
	node := ast.NewString([]byte(html))
	node.SetCode(true)
	return node
}
