package page

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
)

func render(t *testing.T, title, author, markdown string) string {
	t.Helper()
	page, err := Render(title, author, markdown)
	if err != nil {
		t.Fatal(err)
	}
	return page
}

func TestMarkdown(t *testing.T) {
	for markdown, want := range map[string]string{
		"| a | b |\n|---|--:|\n| 1 | 2 |":   `<td style="text-align:right">2</td>`,
		"```sh\necho <b>\n```":              `<pre><code class="language-sh">echo &lt;b&gt;`,
		"kubectl logs <pod>":                `kubectl logs &lt;pod&gt;`,
		"## Set *up* &amp; `a<b`":           `<li class="depth0"><a href="#set-up--ab">Set up &amp; a&lt;b</a>`,
		"# A\n## B\n## B":                   `<li class="depth1"><a href="#b-1">B</a>`,
		"# 障害対応 🚨\nمرحبا 👩‍🚒":               `<h1 id="障害対応-">障害対応 🚨</h1>` + "\n<p>مرحبا 👩‍🚒</p>",
		"[a](https://example.com/?a=1&b=2)": `<a href="https://example.com/?a=1&amp;b=2">a</a>`,
		"![a](data:image/png;base64,AAAA)":  `<img src="data:image/png;base64,AAAA"`,
	} {
		if page := render(t, "T", "A", markdown); !strings.Contains(page, want) {
			t.Errorf("%q lacks %s:\n%s", markdown, want, page)
		}
	}
}

func TestCRLFAndABOMChangeNothing(t *testing.T) {
	clean := "# One\n\n```\ncode\n```\n\n| a |\n|---|\n| 1 |\n"
	if render(t, "T", "A", "\ufeff"+strings.ReplaceAll(clean, "\n", "\r\n")) != render(t, "T", "A", clean) {
		t.Error("the pages differ")
	}
}

func TestTextStaysText(t *testing.T) {
	for _, text := range []string{
		`</title><script>alert(1)</script>`, `<img src=x onerror=alert(1)>`, `<iframe src="//example.com">`, `# "><svg onload=alert(1)>`,
		`[a](javascript:alert(1))`, `[a](JaVaScRiPt:alert(1))`, `[a](javascript&#58;alert(1))`, `[a](&#106;avascript:alert(1))`, `[a](java&Tab;script:alert(1))`,
		`<javascript:alert(1)>`, `![a](javascript:alert(1))`, "[a]\n\n[a]: javascript:alert(1)", `[a](data:text/html,alert(1))`, `[a](data:image/svg+xml;alert(1))`,
		`[a](x '" onclick="alert(1)')`, "```\"><script>\nx\n```",
	} {
		document, err := html.Parse(strings.NewReader(render(t, text, text, text)))
		if err != nil {
			t.Fatal(err)
		}
		for node := range document.Descendants() {
			if node.Type == html.ElementNode && slices.Contains([]string{"script", "iframe", "svg"}, node.Data) {
				t.Errorf("%s became a <%s>", text, node.Data)
			}
			if node.Data == "title" && node.FirstChild.Data != text {
				t.Errorf("the title %s became %s", text, node.FirstChild.Data)
			}
			for _, a := range node.Attr {
				isAddress := (a.Key == "href" || a.Key == "src") && !strings.HasPrefix(a.Val, "#")
				if strings.HasPrefix(a.Key, "on") || isAddress && strings.Contains(a.Val, "alert") {
					t.Errorf("%s became %s=%q", text, a.Key, a.Val)
				}
			}
		}
	}
}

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
	"a long handbook":  {fill("", "## Step\n\nRun `this`, then *that*, as [the guide](https://example.com) says. It takes a while.\n\n"), ""},
	"a long table":     {fill("|a|b|\n|-|-|\n", "| `some_name` | what it *means* in a few words |\n"), ""},
	"one long line":    {fill("", "word "), ""},
	"many lines":       {fill("", "a\n"), ""},
	"addresses":        {fill("", " a@a.a@"), "a ConfigMap holds"},
	"near addresses":   {fill("", " www.a"), ""},
	"too many lines":   {strings.Repeat("\n", fullSize), "262144 lines"},
	"entities":         {fill("", "&a"), ""},
	"definitions":      {fill("", "[a]: b\n"), ""},
	"open definitions": {fill("", "[a]: b 'c\n"), "very long paragraph"},
	"list items":       {fill("", "- a\n"), ""},
	"deep blank lines": {fill(strings.Repeat("- ", 15)+"a", "\n"), ""},
	"escapes":          {fill("", `"`), "bytes, and a ConfigMap holds 1048576"},
	"equal headings":   {fill("", "# a\n"), "a ConfigMap holds"},
	"a shared address": {fill("[a]: /"+strings.Repeat("x", 100_000)+"\n\n", "[a]\n\n"), "over 16777216 bytes"},
	"a shared title":   {fill("[a]: / '"+strings.Repeat("x", 100_000)+"'\n\n", "[a]\n\n"), "over 16777216 bytes"},
	"a sparse table":   {fill(strings.Repeat("|a", 30_000)+"\n"+strings.Repeat("|-", 30_000)+"\n", "a\n"), "cells"},
	"pipes in code":    {fill("|a|\n|-|\n", "`\\|`\n"), "escaped"},
	"nested quotes":    {fill("", ">"), "nested"},
	"nested lists":     {fill("", "- ")[2:] + "a", "nested"},
	"emphasis":         {fill("", "*a_ "), "very long paragraph"},
	"open links":       {fill("", "[a]("), "very long paragraph"},
	"brackets":         {fill("", "["), "very long paragraph"},
	"dense paragraphs": {fill("", strings.Repeat("[a](", 90)+"\n\n"), ""},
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
