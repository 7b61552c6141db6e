// The race detector makes these tests over ten times slower, and they start no goroutine. make test runs them without it.

//go:build !race

package page

import (
	"fmt"
	"strings"
	"testing"
)

const fullSize = 256 << 10

func fill(start, unit string) string {
	times := (fullSize - len(start)) / len(unit)
	if lines := strings.Count(unit, "\n"); lines > 0 {
		times = min(times, (maxLines-strings.Count(start, "\n"))/lines)
	}
	return start + strings.Repeat(unit, times)
}

// hardTexts are the costliest that we know, with the words of their refusal.
var hardTexts = map[string]struct{ text, refusal string }{
	"a long handbook":         {fill("", "## Step\n\nRun `this`, then *that*, as [the guide](https://example.com) says. It takes a while.\n\n"), ""},
	"a long table":            {fill("|a|b|\n|-|-|\n", "| `some_name` | what it *means* in a few words |\n"), ""},
	"one long line":           {fill("", "word "), ""},
	"many lines":              {fill("", "a\n"), ""},
	"addresses":               {fill("", " a@a.a@"), "a ConfigMap holds"},
	"near addresses":          {fill("", " www.a"), ""},
	"too many lines":          {strings.Repeat("\n", fullSize), "262144 lines"},
	"entities":                {fill("", "&a"), ""},
	"definitions":             {fill("", "[a]: b\n"), ""},
	"open definitions":        {fill("", "[a]: b 'c\n"), "very long paragraph"},
	"list items":              {fill("", "- a\n"), ""},
	"deep blank lines":        {fill(strings.Repeat("- ", maxDepth)+"a", "\n"), ""},
	"escapes":                 {fill("", `"`), "bytes, and a ConfigMap holds 1048576"},
	"equal headings":          {fill("", "# a\n"), "a ConfigMap holds"},
	"a shared address":        {fill("[a]: /"+strings.Repeat("x", 100_000)+"\n\n", "[a]\n\n"), "over 16777216 bytes"},
	"a shared title":          {fill("[a]: / '"+strings.Repeat("x", 100_000)+"'\n\n", "[a]\n\n"), "over 16777216 bytes"},
	"a sparse table":          {fill(strings.Repeat("|a", 30_000)+"\n"+strings.Repeat("|-", 30_000)+"\n", "a\n"), "cells"},
	"pipes in code":           {fill("|a|\n|-|\n", "`\\|`\n"), "escaped"},
	"nested quotes":           {fill("", ">"), "nested"},
	"nested lists":            {fill("", "- ")[2:] + "a", "nested"},
	"nested footnotes":        {strings.Repeat("[^a]: ", maxFootnotes), "nested"},
	"many footnotes":          {fill("", "[^a]: b\n"), "footnotes"},
	"unknown footnotes":       {fill(strings.Repeat("[^a]: b\n", maxFootnotes), strings.Repeat("[^b]", 10)+"\n\n"), ""},
	"open comments":           {fill("", "a <!-- "), "very long paragraph"},
	"aliases in front matter": {fill("---\na: &a "+strings.Repeat("x", 100_000)+"\nb: [", "*a,") + "]\n---\n", ""},
	"deep front matter":       {"---\na: " + strings.Repeat("[", 9000) + strings.Repeat("x, #c\n", 29_000) + strings.Repeat("]", 9000) + "\n---\n", ""},
	"emphasis":                {fill("", "*a_ "), "very long paragraph"},
	"open links":              {fill("", "[a]("), "very long paragraph"},
	"brackets":                {fill("", "["), "very long paragraph"},
	"dense paragraphs":        {fill("", strings.Repeat("[a](", 90)+"\n\n"), ""},
}

func TestHardTexts(t *testing.T) {
	for name, c := range hardTexts {
		page, err := Render("T", "A", c.text)
		if (err == nil) != (c.refusal == "") || !strings.Contains(fmt.Sprint(err), c.refusal) || (page == "") == (err == nil) {
			t.Errorf("%s: got %d bytes and %v, want %q", name, len(page), err, c.refusal)
		}
	}
}

func BenchmarkHardTexts(b *testing.B) {
	for name, c := range hardTexts {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				_, _ = Render("T", "A", c.text)
			}
		})
	}
}
