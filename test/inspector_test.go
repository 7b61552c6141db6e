package test

import (
	"net/http"
	"strings"
	"testing"
)

const (
	inspectFlag = "--inspect-bind-address"
	hostileRule = "<img src=x onerror=alert(1)>"
)

// inspectAnEdit makes the TDSet shop scale while the inspector looks on, and returns its state.
func (e *env) inspectAnEdit() (c *controller, object, state string) {
	c, object = e.startController(inspectFlag+"=:0"), "TDSet/"+e.namespace+"/shop"
	e.apply(tdset("shop", `container: {image: shop, port: 80, env: [{name: PASSWORD, value: hunter2}]}, defaultReplica: 0`))
	e.awaitTDSet("shop", "Reconciled")
	e.editTDSet("shop", `schedulingConfig: [{name: "`+hostileRule+`", replica: 2}]`)
	e.awaitTDSet("shop", "Reconciled")
	_, state = c.get(inspectFlag, "/state?object="+object)
	return c, object, state
}

func TestTheInspectorFollowsAnEdit(t *testing.T) {
	e := newEnv(t)
	c, object, state := e.inspectAnEdit()
	e.expectText("the state", state, "TDSet shop was updated", "its own key", "by an index", "is queued", "after a wait of", "The schedule gives 2",
		"deployments/shop/scale: 200 OK", `"echo":true`, "next wake-up", `"resource":"tdsets","requests":`, `"name":"TDSet/`+e.namespace)
	expect(e, "FIFOs are observed", strings.Count(state, `"popped":0`) < strings.Count(state, `"popped"`), true)
	expect(e, "it shows the password or the token", strings.Contains(state, "hunter2") || strings.Contains(state, "eyJ"), false)
	_, week := c.get(inspectFlag, "/week.svg?object="+object)
	e.expectText("the week", week, "<svg", "&lt;img src=x")

	e.expectText("the address", c.address(inspectFlag), "127.0.0.1:")
	for _, refused := range []struct {
		method, host string
		code         int
	}{{"GET", "evil.test", http.StatusForbidden}, {"POST", "localhost", http.StatusMethodNotAllowed}} {
		request, err := http.NewRequest(refused.method, "http://"+c.address(inspectFlag)+"/state", nil)
		e.must(err)
		request.Host = refused.host
		answer, err := http.DefaultClient.Do(request)
		e.must(err)
		e.must(answer.Body.Close())
		expect(e, refused.method+" for "+refused.host, answer.StatusCode, refused.code)
	}
}
