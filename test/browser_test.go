//go:build browser

package test

import (
	"os/exec"
	"strings"
	"testing"
)

func TestTheInspectorInABrowser(t *testing.T) {
	e := newEnv(t)
	c, object, _ := e.inspectAnEdit()
	out, err := exec.CommandContext(t.Context(), "chromium", "--headless", "--no-sandbox", "--disable-gpu", "--no-first-run",
		"--disable-background-networking", "--disable-component-update", "--user-data-dir="+t.TempDir(),
		"--virtual-time-budget=2000", "--dump-dom", "http://"+c.address(inspectFlag)+"/#"+object).Output()
	e.must(err)
	page := string(out)
	e.expectText("the page", page, ">Live<", "<b>Reflector</b>", "<td>deployments</td>", `aria-current="true"`,
		"Our own write comes back", "deployments/shop/scale: 200 OK", `src="week.svg?`, "&lt;img src=x")
	expect(e, "a rule's name became an element", strings.Contains(page, `<img src="x"`), false)
}
