//go:build browser

package test

import (
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
)

const newestStory = "#stories > li:first-child"

func (e *env) objectOf(tdset string) string { return "TDSet/" + e.namespace + "/" + tdset }

func (e *env) workloadObject(deployment string) string {
	return "Workload/" + e.namespace + "/Deployment.apps/" + deployment
}

func TestABoundaryOutlastsItsNoiseInABrowser(t *testing.T) {
	e := newEnv(t)
	e.createDeployments("shop-", 30, 3)
	c := e.startController(inspectFlag + "=:0")
	e.apply(tdset("nights", `selector: {}, timeZone: Asia/Tokyo, defaultReplica: 0`))
	e.awaitTDSet("nights", "Reconciled")
	b := c.browse(e.objectOf("nights"))
	// The edit must be seen before the boundary, or it is the cause.
	var morning time.Time
	for lead := 3 * time.Second; !time.Now().Before(morning); lead *= 2 {
		morning = time.Now().Add(lead).Truncate(time.Second)
		c.reconcileAfter("Workload", "Deployment.apps/shop-7", func() {
			e.editTDSet("nights", fmt.Sprintf(`exceptions: [{name: office, from: %q, to: %q, replica: 9}]`, morning.Format(time.RFC3339), morning.Add(9*time.Hour).Format(time.RFC3339)))
		})
		e.awaitTDSet("nights", "Reconciled")
	}
	eventually(e, "the pods that are ready", 90, func() int32 { return e.tdset("nights").Status.ReadyReplicas })

	day := morning.In(time.FixedZone("JST", 9*3600)).Format("Mon 2006-01-02")
	b.shows("#changes", day, `JST · An alarm rang · by the rule "office"`, "from 0 to 3, its own size", "more", "from 3 to 0")
	b.shows(newestStory, "An alarm rang", "30 changes of size", "Alarm", "Queue", "Worker", "its own size, but at most 9", "Write", "from 0 to 3, its own size", "And 27 more")
	b.shows("#more-stories", "Times are in Asia/Tokyo", "with no edit")
	b.picture("boundary")

	b.open(e.workloadObject("shop-7"))
	b.shows("#answer", words(e.plugin("why deployment/shop-7")))
	b.shows("#changes", "An alarm rang", "Deployment shop-7 from 0 to 3, its own size", "TDSet nights was created", "Deployment shop-7 from 3 to 0")
	b.picture("workload")
}

func TestAnEditIsOneStoryInABrowser(t *testing.T) {
	e := newEnv(t)
	c, object, _ := e.inspectAnEdit()
	b := c.browse(object)
	b.shows(newestStory, "TDSet shop was edited (schedulingConfig)", "Reflector lists a resource, then watches it", "FIFO", "Cache", "Handler turns a change into a key", "Queue", "Worker",
		"The schedule gives 2, by the rule \""+hostileRule, "Write", "Deployment shop from 0 to 2")
	expect(e, "it ends on the first screen", b.js(`$("`+newestStory+`").getBoundingClientRect().bottom < innerHeight`), "true")
	expect(e, "a rule's name became an element", b.js(`$$("img").length`), "0")
	expect(e, "the steps show before they are asked for", b.text(".steps ol"), "")
	b.picture("edit")

	b.js(`$(".steps summary").click()`)
	b.shows(".steps ol", "reflector", "handler", "deployments/shop/scale: 200 OK", "tdsets/shop/status: 200 OK")
	for link := range strings.SplitSeq(b.js(`$$(".part a").map((a) => a.pathname)`), ",") {
		code, page := c.get(inspectFlag, link)
		expect(e, link+" is a lesson", code == http.StatusOK && strings.Contains(page, "<h2>Change it, and predict</h2>") && !strings.Contains(page, `.go"`), true)
	}

	e.kubectl("label", "tds", "shop", "team=red")
	b.shows(newestStory, "TDSet shop had its labels changed", "no write", "Nothing that a reconcile reads has changed")
	b.open("")
	b.shows("#pipeline", "Reflector", "requests sent", "taken out", "Write")
	b.picture("home")
	e.must(b.Navigate("http://" + c.address(inspectFlag) + "/lessons/3-reflector/README.md"))
	b.shows("h1", "An informer, taken apart")
	b.picture("lesson")
}

func TestEachStateIsNamedInABrowser(t *testing.T) {
	e := newEnv(t)
	e.apply(plainDeployment("web", 3), tdset("nights", `selector: {}, defaultReplica: 0`), tdset("lost", shop+`defaultReplica: 1, timeZone: Mars/Olympus`),
		tdset("resting", shop+`defaultReplica: 1, suspend: true`), tdset("pulse", shop+`defaultReplica: 1`))
	c := e.startController(inspectFlag + "=:0")
	e.awaitState(web, "0 own 3")
	b := c.browse(e.objectOf("nights"))
	b.shows("#week", "6:00", "0")

	b.filter("WEB")
	b.shows("#objects", "nights TDSet", "web Deployment in "+e.namespace+" · TDSet nights")
	b.filter("Pulse")
	b.shows("#objects", "pulse TDSet", "pulse Deployment in "+e.namespace+" · TDSet pulse")
	b.filter("nothing-like-it")
	b.shows("#count", "No match.")
	b.filter(" ")

	e.kubectl("delete", "tds", "nights")
	b.shows("#answer", "It has been deleted.")
	b.shows(newestStory, "TDSet nights was deleted", "1 change of size", "It is being deleted, so each workload is released", "Deployment web from 0 to 3, its own size")
	b.shows("#changes", "TDSet nights was deleted", "released", "from 0 to 3")
	b.shows("#objects", "lost", "invalid", "resting", "suspended", "pulse", "nights", "deleted")
	b.picture("deleted")
	for name, reason := range map[string]string{"nights": "It has been deleted.", "lost": `InvalidSchedule: spec.timeZone: Invalid value: "Mars/Olympus"`, "resting": "It is suspended"} {
		b.open(e.objectOf(name))
		b.shows("#answer", reason)
		code, _ := c.get(inspectFlag, "/week.json?object="+e.objectOf(name))
		expect(e, "the week of "+name, fmt.Sprint(code, b.text("#coming")), "404")
		b.picture(name)
	}
}

func TestALongListSaysWhatItLacksInABrowser(t *testing.T) {
	e := newEnv(t)
	for i := range 300 {
		e.must(e.create("schedule.rs", "tdsets", tdset(fmt.Sprintf("t%03d", i), `selector: {matchLabels: {app: none}}`)).Do(e.Context()).Error())
	}
	c := e.startController(inspectFlag+"=:0", "--finalizer=false")
	eventually(e, "all have a status", 300, func() int { return strings.Count(e.kubectl("get", "tds", "-o", "wide"), "Reconciled") })
	b := c.browse("")
	b.shows("#count", "200 of 300")
	forgotten := ""
	for i := 0; forgotten == "" && i < 300; i++ {
		if _, state := c.get(inspectFlag, fmt.Sprintf("/state?object=%s%03d", e.objectOf("t"), i)); strings.Contains(state, `"stories":null`) {
			forgotten = fmt.Sprintf("t%03d", i)
		}
	}
	b.open(e.objectOf(forgotten))
	b.shows("#more-stories", "no longer kept")
}

func TestWhatIsFrozenShowsAsStaleInABrowser(t *testing.T) {
	e := newEnv(t)
	c := e.startController(inspectFlag + "=:0")
	b := c.browse("")
	b.shows("#live", "Live")
	c.Signal(syscall.SIGSTOP)
	b.shows("#banner", "The controller has not answered since")
	b.shows("#live", "Stale")
	b.picture("stale")
	c.Signal(syscall.SIGCONT)
	b.shows("#live", "Live")

	c.inject(func(_ http.ResponseWriter, r *http.Request, _ http.Handler) { <-r.Context().Done() })
	b.shows("#banner", "The API server does not answer")
	c.inject(nil)
	b.shows("#live", "Live")
}

func TestAStandbyOfTwoNamespacesInABrowser(t *testing.T) {
	e := newEnv(t)
	other := newEnvOn(t, shared)
	for _, in := range []*env{e, other} {
		in.apply(plainDeployment("web", 3), tdset("nights", `selector: {}, defaultReplica: 0`))
	}
	args := []string{inspectFlag + "=:0", "--namespace", other.namespace, "--leader-elect", "--leader-elect-resource-namespace=tdset-system",
		"--leader-elect-lease-duration=1h", "--leader-elect-renew-deadline=50m"}
	leader := e.startController(args...).browse("")
	for _, in := range []*env{e, other} {
		leader.open(in.objectOf("nights"))
		leader.shows("#followed", in.namespace)
		leader.shows("#changes", "from 3 to 0")
	}
	standby := e.startController(args...).browse(other.workloadObject("web"))
	standby.shows("#live", "Standby")
	standby.shows("#answer", "Deployment web has a size of 0", "Its own size is 3")
	standby.shows("#more-stories", "Ask the leader")
}

func TestThePageBehavesAsAnyPageInABrowser(t *testing.T) {
	e := newEnv(t)
	long := strings.Repeat("long-name", 7)
	e.apply(tdset("a", shop+`defaultReplica: 1`), plainDeployment(long, 2),
		tdset(long, `selector: {}, timeZone: Europe/Berlin, defaultReplica: 1, schedulingConfig: [{startTime: 7, endTime: 20, release: true}, {startTime: 20, endTime: 23, replica: 4}]`))
	c := e.startController(inspectFlag + "=:0")
	e.awaitTDSet(long, "Reconciled")
	b := c.browse("")

	b.shows("#objects", "a TDSet", long)
	b.js(`$("#objects a").focus()`)
	e.must(b.Keyboard.Type(input.Enter))
	b.shows("#followed", " a")
	b.shows(newestStory, "Write")
	b.js(`getSelection().selectAllChildren($(".parts .worker div"))`)
	selected := b.js(`getSelection()`)
	e.editTDSet("a", `defaultReplica: 2`)
	b.shows("#changes", "from 1 to 2")
	expect(e, "the selection after an edit", b.js(`getSelection()`), selected)
	expect(e, "something was selected", selected != "", true)

	b.js(`$("#objects li:last-child a").focus()`)
	e.must(b.Keyboard.Type(input.Enter))
	b.shows("#followed", long)
	e.editTDSet(long, `suspend: true`)
	b.shows("#objects", "suspended")
	expect(e, "what has the focus", b.js(`document.activeElement.hash`), "#"+e.objectOf(long))
	e.editTDSet(long, `suspend: false`)
	b.js(`history.go(-2)`)
	b.shows("#welcome", "Pick a TDSet")
	expect(e, "the heading after going back", b.text("#followed"), "")

	b.open(e.objectOf(long))
	b.resize(390, 844)
	e.must(proto.EmulationSetEmulatedMedia{Features: []*proto.EmulationMediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}}.Call(b))
	b.shows("#week", "own size")
	b.picture("phone-whole")
	b.js(`$$("details").forEach((part) => part.open = true)`)
	const visible = `$$("body *").filter((node) => node.checkVisibility())`
	for what, expression := range map[string]string{
		"it scrolls sideways": `document.documentElement.scrollWidth > innerWidth`,
		"the title is cut":    `$("#followed").scrollWidth > $("#followed").clientWidth`,
		"some text is tiny":   visible + `.some((node) => parseFloat(getComputedStyle(node).fontSize) < 11)`,
		"something is white":  visible + `.some((node) => /^rgb\((2\d\d, ){2}2\d\d\)/.test(getComputedStyle(node).backgroundColor))`,
	} {
		expect(e, "on a dark phone "+what, b.js(expression), "false")
	}
}
