package page

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	extensionast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// A small text can cost a Markdown parser minutes and gigabytes, and goldmark
// cannot be interrupted. So we register guards as extra parsers. They match
// nothing, count the work ahead, and panic if it is too much. They count steps
// and not time, so a Book that renders once always renders.
const (
	maxLines = 30_000
	maxDepth = 32
	// Each reference to a footnote is compared with every footnote.
	maxFootnotes = 1_000
	// Each escaped pipe in a table is compared with every other.
	maxEscapedPipes = 5_000
	// maxCells is more than would fit in a page.
	maxCells = maxSize / len("<td></td>")
	// maxSteps bounds marks times bytes within paragraphs, since each mark may
	// send the parser through its whole paragraph.
	maxSteps = 200_000_000
	// maxCounted is where measuring an oversized page stops.
	maxCounted = 16 * maxSize
)

type overLimit struct{ error }

func giveUp(format string, args ...any) { panic(overLimit{fmt.Errorf(format, args...)}) }

func recoverLimit(err *error) {
	switch cause := recover().(type) {
	case nil:
	case overLimit:
		*err = cause.error
	default:
		panic(cause)
	}
}

var footnoteLabel = regexp.MustCompile(`\[\^[^\]\n]+\]:`)

// checkCounts applies the limits that need no parser.
func checkCounts(source []byte) error {
	if lines := bytes.Count(source, []byte("\n")); lines > maxLines {
		return fmt.Errorf("the text has %d lines, and the limit is %d; split it into several Books", lines, maxLines)
	}
	if len(footnoteLabel.FindAllIndex(source, maxFootnotes+1)) > maxFootnotes {
		return fmt.Errorf("the text has more than %d footnotes; split it into several Books", maxFootnotes)
	}
	return nil
}

func guards() []parser.Option {
	return []parser.Option{
		parser.WithBlockParsers(util.Prioritized(depthGuard{}, 0)),
		parser.WithParagraphTransformers(util.Prioritized(&tableGuard{}, 0)),
		parser.WithInlineParsers(util.Prioritized(&markGuard{}, 0)),
	}
}

// depthGuard opens no block, so it needs none of the methods for open ones.
type depthGuard struct{ parser.BlockParser }

func (depthGuard) Trigger() []byte             { return []byte(">-+*0123456789[") }
func (depthGuard) CanInterruptParagraph() bool { return true }
func (depthGuard) CanAcceptIndentedLine() bool { return false }

func (depthGuard) Open(parent ast.Node, _ text.Reader, _ parser.Context) (ast.Node, parser.State) {
	depth := 0
	for ; parent != nil; parent = parent.Parent() {
		if kind := parent.Kind(); kind == ast.KindListItem || kind == ast.KindBlockquote || kind == extensionast.KindFootnote {
			depth++
		}
	}
	// The line may be plain text that starts with such a character, so only the levels that are open count.
	if depth > maxDepth {
		giveUp("lists and quotes are nested more than %d deep; flatten them", maxDepth)
	}
	return nil, parser.NoChildren
}

// tableGuard counts the cells to come, as short rows are filled up with empty ones.
type tableGuard struct{ cells, escapedPipes int }

func (g *tableGuard) Transform(paragraph *ast.Paragraph, reader text.Reader, _ parser.Context) {
	lines, mostCells := paragraph.Lines(), 0
	for i := range lines.Len() {
		segment := lines.At(i)
		line := segment.Value(reader.Source())
		if g.escapedPipes += bytes.Count(line, []byte(`\|`)); g.escapedPipes > maxEscapedPipes {
			giveUp("the text has more than %d escaped pipes; split it into several Books", maxEscapedPipes)
		}
		if bytes.Contains(line, []byte("-")) && len(bytes.Trim(line, "|:- \t\n")) == 0 {
			columns := bytes.Count(bytes.Trim(line, "| \t\n"), []byte("|")) + 1
			mostCells = max(mostCells, columns*(lines.Len()-i))
		}
	}
	// A paragraph becomes at most one table, however many of its rows are all dashes.
	if g.cells += mostCells; g.cells > maxCells {
		giveUp("the tables have more than %d cells, and a ConfigMap holds %d bytes; split the text into several Books", maxCells, maxSize)
	}
}

type markGuard struct{ steps int }

func (*markGuard) Trigger() []byte { return []byte("*_~`[]<(") }

func (g *markGuard) Parse(parent ast.Node, _ text.Reader, _ parser.Context) ast.Node {
	if lines := parent.Lines(); lines.Len() > 0 {
		g.steps += lines.At(lines.Len()-1).Stop - lines.At(0).Start
	}
	if g.steps > maxSteps {
		giveUp("a very long paragraph has thousands of marks such as * or [; break it up with blank lines, or put it in a code block")
	}
	return nil
}

// boundedText keeps what fits in a page, and only measures the rest.
type boundedText struct {
	kept strings.Builder
	size int
}

func (b *boundedText) Write(p []byte) (int, error) {
	switch b.size += len(p); {
	case b.size <= maxSize:
		b.kept.Write(p)
	case b.size > maxCounted:
		giveUp("the page is over %d bytes, and a ConfigMap holds %d; split the text into several Books", maxCounted, maxSize)
	}
	return len(p), nil
}
