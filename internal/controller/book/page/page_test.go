package page

import (
	"crypto/sha256"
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

func body(t *testing.T, markdown string) string {
	t.Helper()
	_, rest, _ := strings.Cut(render(t, "T", "A", markdown), "</header>\n")
	return rest
}

func TestWhatGitHubAdds(t *testing.T) {
	for _, c := range []struct{ markdown, want, unwanted string }{
		{"---\ntitle: A <b>\ntags:\n- x # secret\n- y: z\n---\nText", "<tr><th>title</th><td>A &lt;b&gt;</td></tr>\n<tr><th>tags</th><td>[x, {y: z}]</td></tr>\n</table>\n<p>Text", "<h2"},
		{"---\nNo mapping\n---\n", "<hr>\n<h2", "<table>"},
		{"Restart it.[^1]\n\n[^1]: Carefully.", "<p>Carefully.", `href="Carefully`},
		{"a\n\n<!--\n# Old steps\n\nsecret\n--> kept\nb", "<p>a</p>\n<p>kept</p>\n<p>b</p>", "Old"},
		{"a <!-- secret\nsecret --> b", "<p>a  b</p>", "secret"},
		{"- a\n  <!-- secret --> <!-- secret -->\n- b", "<li>b</li>", "secret"},
		{"`<!-- code -->`\n\n```\n<!-- code -->\n```", "<code>&lt;!-- code --&gt;</code></p>\n<pre><code>&lt;!-- code", "<!--"},
		{"> [!WARNING]\n> This drops connections.", `<blockquote class="alert warning"><p><b>Warning</b></p>` + "\n<p>This drops", "[!"},
		{"> [!note]\n>\n> - a", "<p><b>Note</b></p>\n<ul>", "[!"},
		{"> [!NOTE] on one line", "<p>[!NOTE] on one line", "alert"},
		{`## Setup <a name="s"></a>`, `<h2 id="setup-">Setup <a id="s"></a></h2>`, "name="},
		{`<a name="s" onclick="x"></a>`, "&lt;a name=", "<a "},
		{"[a](https://host:PORT/x) [b](docs/100%.md) [c](a/b:c)", `<a href="https://host:PORT/x">a</a> <a href="docs/100%25.md">b</a> <a href="a/b:c">`, `href=""`},
	} {
		if got := body(t, c.markdown); !strings.Contains(got, c.want) || strings.Contains(got, c.unwanted) {
			t.Errorf("%q should have %q and not %q:\n%s", c.markdown, c.want, c.unwanted, got)
		}
	}
	if !strings.Contains(render(t, "T", "A", "> [!TIP]\n> a"), alertStyle) {
		t.Error("an alert has no style")
	}
}

func TestTheLimitsLetOrdinaryTextsThrough(t *testing.T) {
	if got := strings.Count(body(t, strings.Repeat("| - | - | - | - | - |\n", 300)), "<td>"); got != 298*5 {
		t.Errorf("a table of dashes has %d cells", got)
	}
	if got := strings.Count(body(t, strings.Repeat("- ", maxDepth)+"1st"), "<ul>"); got != maxDepth {
		t.Errorf("the list is %d deep", got)
	}
}

// The page's hash is in the pod template, so any change to it rolls the pods of Books.
func TestAnOrdinaryPageIsAsReleased(t *testing.T) {
	const text = "# One\n\n*a* `b` <pod> [c](https://example.com) www.example.com [^x]\n\n> quote\n\n- [x] done\n\n---\n\n| a |\n|--:|\n| ~~1~~ |\n\n<details>\n"
	if got := fmt.Sprintf("%x", sha256.Sum256([]byte(render(t, "T", "A", text)))); got != "a4a2b6f687e3a7bd2b3819d3bf0ad406e7dd2687ce2a2e2b078f4b6e3d13ab06" {
		t.Errorf("the hash is %s", got)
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
		`[a](x '" onclick="alert(1)')`, "```\"><script>\nx\n```", "---\n<script>: [<script>]\n---\n", "<!-- a --><script>", `<a id='"onclick=alert(1)'></a>`, "[^<script>]\n\n[^<script>]: <script>",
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

func FuzzRender(f *testing.F) {
	f.Add("---\na: [b]\n---\n# H <a id=x></a>\n\n> [!NOTE]\n> a[^1] <!-- b -->\n\n<!--\nc\n--> d\n\n- |a|\n  |-|\n\n[^1]: [e](f:g)\n")
	f.Fuzz(func(t *testing.T, markdown string) {
		if page, _ := Render("T", "A", markdown); strings.Contains(page, "<script") || strings.Contains(page, "<!--") {
			t.Errorf("HTML got into the page:\n%s", page)
		}
	})
}
