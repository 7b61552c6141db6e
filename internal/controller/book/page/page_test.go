package page

import (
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
