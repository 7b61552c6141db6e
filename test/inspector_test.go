package test

import (
	"encoding/json"
	"net/http"
	"slices"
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

	e.editTDSet("shop", `suspend: true`)
	e.awaitTDSet("shop", "Suspended")
	_, week = c.get(inspectFlag, "/week.svg?object="+object)
	e.expectText("the week while it is suspended", week, "<svg")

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

// causes returns "cause: change" for each change of a Deployment's size, oldest first, and the titles of its TDSet's stories, newest first.
func (c *controller) causes(object string) (changes, titles string) {
	var state struct {
		Followed struct {
			Changes []struct{ Cause, Text string }
			Stories []struct{ Title string }
		}
	}
	_, text := c.get(inspectFlag, "/state?object="+object)
	c.e.must(json.Unmarshal([]byte(text), &state))
	for _, change := range slices.Backward(state.Followed.Changes) {
		changes += change.Cause + ": " + change.Text + "\n"
	}
	for _, story := range state.Followed.Stories {
		titles += story.Title + "\n"
	}
	return changes, titles
}

func TestTheInspectorNamesTrueCauses(t *testing.T) {
	e := newBareEnv(t).team("red")
	other := e.team("blue")
	other.kubectl("label", "namespace", "blue", "env-")
	c := e.startEverywhere(inspectFlag+"=:0", "-v=4")
	other.apply(tdset("own", `selector: {}, defaultReplica: 2`))
	other.awaitTDSet("own", "Progressing")
	e.apply(clusterTDSet("nights", devNamespaces+`defaultReplica: 0`))
	e.awaitState(web, "0 own 3")
	e.awaitTDSet("nights", "Reconciled")
	_, untouched := c.causes("TDSet/blue/own")

	// last waits until the latest change of web is this one.
	last := func(want string) {
		e.Helper()
		eventually(e, "the latest change", want, func() string {
			changes, _ := c.causes("Workload/red/Deployment.apps/web")
			lines := strings.Split(strings.TrimSpace(changes), "\n")
			return lines[len(lines)-1]
		})
	}
	e.kubectl("patch", "ctds", "nights", "--type=merge", "-p", `{"spec":{"defaultReplica":1}}`)
	last("TDSet nights was edited (defaultReplica): Deployment web from 0 to 1")
	e.kubectl("scale", "deployment", "web", "--replicas=7")
	last("Deployment web was edited: Deployment web from 7 to 1")
	e.kubectl("annotate", "deployment", "web", "schedule.rs/exclude=true")
	last("Deployment web was edited: Deployment web from 1 to 3, its own size")
	e.kubectl("annotate", "deployment", "web", "schedule.rs/exclude-")
	last("Deployment web was edited: Deployment web from 3 to 1")

	e.kubectl("patch", "ctds", "nights", "--type=merge", "-p", `{"spec":{"gracePeriod":"5s"}}`)
	eventually(e, "the grace period", "5s", func() string { return e.tdset("nights").Spec.GracePeriod })
	e.kubectl("set", "image", "deployment/web", "app=app:2")
	last("An alarm rang: Deployment web from 3 to 1")

	_, titles := c.causes("TDSet/blue/own")
	expect(e, "the stories of a TDSet that none of this concerns", titles, untouched)
}
