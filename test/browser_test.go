//go:build browser

package test

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/proto"
)

var screenshots = flag.String("screenshots", "", "a folder for pictures of the inspector")

// tab is the inspector's page in a headless Chromium.
type tab struct {
	*rod.Page
	e *env
}

// browse opens a controller's inspector at an object, in a window of 1280 by 800.
func (c *controller) browse(object string) *tab {
	e := c.e
	// Chromium's helpers outlive it by a moment, and would make the removal of a TempDir fail.
	profile, err := os.MkdirTemp(e.cluster.Dir, "chromium-")
	e.must(err)
	chromium := e.startLogged(exec.Command("chromium", "--headless", "--no-sandbox", "--disable-gpu", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--remote-debugging-port=0", "--user-data-dir="+profile))
	browser := rod.New().ControlURL(e.awaitOutput(chromium, `(ws://127\.0\.0\.1\S+)\n`)).NoDefaultDevice()
	e.must(browser.Connect())
	page, err := browser.Page(proto.TargetCreateTarget{URL: "http://" + c.address(inspectFlag) + "/#" + object})
	e.must(err)
	b := &tab{page, e}
	b.resize(1280, 800)
	e.must(page.WaitLoad())
	return b
}

func (b *tab) resize(width, height int) {
	b.e.must(b.SetViewport(&proto.EmulationSetDeviceMetricsOverride{Width: width, Height: height, DeviceScaleFactor: 1}))
}

// js returns the value of an expression, in which $ is querySelector and $$ gives an array.
func (b *tab) js(expression string) string {
	b.e.Helper()
	result, err := b.Eval(`() => { const $ = (s) => document.querySelector(s), $$ = (s) => [...document.querySelectorAll(s)]; return String(` + expression + `) }`)
	b.e.must(err)
	return result.Value.Str()
}

// text is what a reader sees of an element, on one line.
func (b *tab) text(selector string) string {
	return words(b.js(`$("` + selector + `")?.checkVisibility() ? $("` + selector + `").innerText : ""`))
}

// shows waits until an element has these texts, in this order.
func (b *tab) shows(selector string, texts ...string) {
	b.e.Helper()
	eventually(b.e, selector+" shows "+strings.Join(texts, " … "), "", func() string {
		all := b.text(selector)
		rest, found := all, true
		for i := 0; found && i < len(texts); i++ {
			_, rest, found = strings.Cut(rest, texts[i])
		}
		if found {
			return ""
		}
		return "it shows: " + all
	})
}

func (b *tab) open(object string) { b.js(`location.hash = "` + object + `"`) }

func (b *tab) filter(text string) {
	b.e.Helper()
	b.js(`$("#filter").select()`)
	b.e.must(b.InsertText(text))
}

func (b *tab) picture(name string) {
	if *screenshots != "" {
		png, err := b.Screenshot(strings.HasSuffix(name, "-whole"), nil)
		b.e.must(err)
		b.e.must(os.WriteFile(filepath.Join(*screenshots, name+".png"), png, 0o644))
	}
}
