package test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestCountsRelativeToTheOwnSize(t *testing.T) {
	e := newBareEnv(t)
	e.apply(plainDeployment("small", 2), plainDeployment("large", 21), plainDeployment("unused", 0), plainDeployment("web", 4), hpa("web", "", 3, 10), tdset("nights", `selector: {}`))
	e.startController()
	states := func() string {
		return strings.Join([]string{e.state("deployments/small"), e.state("deployments/large"), e.state("deployments/unused"), e.state(webHPA)}, ", ")
	}
	for _, step := range [][3]string{
		{"--percent 50", "1 own 2, 11 own 21, 0, 2-5 own 3-10", "runs 50% of each workload's own size (override)"},
		{"--percent 200", "4 own 2, 42 own 21, 0, 6-20 own 3-10", "runs 200% of"},
		{"--min-replicas 5", "5 own 2, 21, 0, 5-10 own 3-10", "runs each workload's own size, but at least 5 (override)"},
		{"--min-replicas 5 --max-replicas 7", "5 own 2, 21, 0, 5-7 own 3-10", "but at least 5"},
		{"--release", "2, 21, 0, 3-10", "runs each workload's own size (override)"},
	} {
		e.expectText("the answer", e.plugin("override nights --for 1h "+step[0]), step[2])
		eventually(e, "with "+step[0], step[1], states)
		e.expectText("status", e.plugin("status"), step[2])
	}

	e.Log("A lead goes with release, and needs no defaultReplica.")
	boundary := soon().Add(time.Hour)
	e.editTDSet("nights", fmt.Sprintf(`override: null, leadTime: 1h, exceptions: [{name: night, from: "2000-01-01T00:00:00Z", to: %q, replica: 0}]`, stamp(boundary)))
	eventually(e, "the rule", "none (lead)", func() string { return e.tdset("nights").Status.ActiveRule })
	eventually(e, "an hour early", "2, 21, 0, 3-10", states)
}

func TestADeployAtNightRunsForItsGracePeriod(t *testing.T) {
	e := newEnv(t)
	c := e.startController()
	e.apply(tdset("nights", everything+`defaultReplica: 0, gracePeriod: 1h`))
	e.awaitTDSet("nights", "Reconciled")
	e.apply(plainDeployment("web", 2), e.object(report, ``, ``))
	e.kubectl("rollout", "status", web, "--timeout", patience.String())
	e.awaitCounts("nights", 2, 1, 0)
	expect(e, "a CronJob has no grace period", e.field(report, "spec.suspend"), "true")
	expect(e, "ready pods after the rollout", e.deployment("web").Status.ReadyReplicas, 2)
	e.expectText("why", e.plugin("why "+web), "awake: grace period until", "shorten spec.gracePeriod")
	e.expectText("the message", e.awaitTDSet("nights", "Reconciled").Status.Conditions[0].Message, "In a grace period: 1.")
	_, err := e.tryPlugin("", "sleep", "--for=1h", "--wait", "--timeout=10s")
	e.expectText("sleep --wait", fmt.Sprint(err), "What was deployed in the last 1h runs on.", "Deployment/web has 2 pods")

	e.editTDSet("nights", `gracePeriod: 1s`)
	e.awaitState(web, "0 own 2")

	e.Log("A new template while no controller runs is dated by its field manager.")
	c.Kill()
	before := e.templateSince()
	e.kubectl("set", "image", web, "app=app:2")
	e.startController()
	eventually(e, "the record has a later time", true, func() bool { return e.templateSince() > before })
	e.awaitState(web, "0 own 2")
}

func TestABrokenDeployInAGracePeriodStallsTheMorning(t *testing.T) {
	e := newEnv(t)
	e.startController()
	e.apply(plainDeployment("web", 1))
	e.awaitReady("web", 1)
	e.apply(tdset("nights", `selector: {}, defaultReplica: 0, gracePeriod: 3s, readyTimeout: 1s`))
	e.awaitState(web, "0 own 1")
	e.awaitTDSet("nights", "Reconciled")
	before := e.templateSince()
	e.apply(gated(plainDeployment("web", 1)))
	eventually(e, "its grace period has passed", true, func() bool { return e.templateSince() > before && e.state(web) == "0 own 1" })
	e.editTDSet("nights", awake)
	e.awaitTDSet("nights", "PodsNotReady")
}

// templateSince returns when a workload's record says that its template changed, or 0.
func (e *env) templateSince() int64 {
	var held struct{ Template struct{ Since int64 } }
	e.must(json.Unmarshal([]byte(cmp.Or(e.metadata(web).Annotations["schedule.rs/held"], "{}")), &held))
	return held.Template.Since
}

func TestOnlyANewTemplateBeginsAGracePeriod(t *testing.T) {
	e := newBareEnv(t)
	c := e.startGuard()
	e.deploy(serverSideApply, e.manifest(web, "2", 1))
	e.apply(tdset("nights", `selector: {}, defaultReplica: 0, gracePeriod: 1s`))
	e.awaitState(web, "0 own 2")
	first := e.templateSince()

	e.deploy(serverSideApply, e.manifest(web, "3", 1))
	e.awaitState(web, "0 own 3")
	c.Kill()
	e.kubectl("delete", "mutatingwebhookconfiguration", e.namespace)
	e.startGuard()
	e.editTDSet("nights", `gracePeriod: 2s`)
	e.awaitTDSet("nights", "Reconciled")
	expect(e, "when the template changed, after a deploy of a size and a restart", e.templateSince(), first)

	e.Log("With the guard, the period begins within the request.")
	eventually(e, "the guard's answer to a new image", "3", func() string {
		return e.kubectl("set", "image", web, "app=app:2", "--dry-run=server", "-o", "jsonpath={.spec.replicas}")
	})
	e.kubectl("set", "image", web, "app=app:2")
	eventually(e, "a new period has passed", true, func() bool { return e.state(web) == "0 own 3" && e.templateSince() > first })
}
