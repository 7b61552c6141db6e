package test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
)

func TestAWatchEndsWithTheLastTDSetThatNeedsIt(t *testing.T) {
	const namespaces = 20
	e := newBareEnv(t)
	e.installWidgets()
	e.kubectl("create", "clusterrole", "widgets", "--verb=get,list,watch,patch", fmt.Sprintf("--resource=widgets.%s,widgets.%[1]s/scale", e.widgetGroup))
	e.kubectl("create", "clusterrolebinding", "widgets", "--clusterrole=widgets", "--serviceaccount=tdset-system:tdset-controller")
	c := e.startEverywhere()
	var open atomic.Int32
	c.inject(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if summarize(r) == "WATCH widgets" {
			open.Add(1)
			defer open.Add(-1)
		}
		pass.ServeHTTP(w, r)
	})

	for range namespaces {
		team := newEnvOn(t, e.cluster)
		e.must(team.create(e.widgetGroup, "widgets", e.widget("w", 2)).Do(t.Context()).Error())
		e.must(team.create("schedule.rs", "tdsets", tdset("nights", e.targeting("widgets/w")+`defaultReplica: 0`)).Do(t.Context()).Error())
	}
	sizes := func() string {
		return e.kubectl("get", "widgets", "--all-namespaces", "-o", "jsonpath={range .items[*]}{.spec.size}{end}")
	}
	eventually(e, "the sizes at night", strings.Repeat("0", namespaces), sizes)
	e.apply(e.widget("a", 2), tdset("a", e.targeting("widgets/a")+`defaultReplica: 1`), tdset("missing", e.targeting("widgets/missing")))
	e.awaitState("widgets/a", "1 own 2")
	eventually(e, "open watches", namespaces+1, open.Load)

	_, err := e.cluster.Kubectl(t.Context(), "", "delete", "tds", "--all-namespaces", "--field-selector=metadata.name=nights")
	e.must(err)
	eventually(e, "open watches", 1, open.Load)
	e.editTDSet("a", target)
	e.awaitState("widgets/a", "2")
	e.awaitTDSet("a", "TargetNotFound")
	expect(e, "open watches while a TDSet waits for a Widget", open.Load(), 1)
	e.kubectl("delete", "tds", "missing")
	eventually(e, "open watches", 0, open.Load)
	expect(e, "the sizes at last", sizes(), strings.Repeat("2", namespaces+1))
}

func TestAVersionThatIsNoLongerServed(t *testing.T) {
	for name, restart := range map[string]bool{"while running": false, "across a restart": true} {
		t.Run(name, func(t *testing.T) {
			e := newEnv(t)
			e.installWidgets()
			e.grantWidgets()
			c := e.startController()
			e.apply(e.widget("w", 5), tdset("nights", e.targeting("widgets/w")+`defaultReplica: 0`))
			e.awaitState("widgets/w", "0 own 5")
			if restart {
				c.Kill()
			}

			crd := widgetCRD(e.widgetGroup)
			_, v1, _ := strings.Cut(crd, "  versions:")
			e.apply(strings.ReplaceAll(crd, ": true\n", ": false\n") + strings.Replace(v1, "v1", "v2", 1))
			eventually(e, "v1 is gone", "missing", func() string { return e.state("widgets/w") })
			if restart {
				e.startController()
			}
			e.kubectl("delete", "tds", "nights", "--timeout", patience.String())
			expect(e, "the size and the record", e.kubectl("get", "widgets.v2."+e.widgetGroup, "w", "-o", `jsonpath={.spec.size}{.metadata.annotations.schedule\.rs/own-size}`), "5")
		})
	}
}

func TestACRDThatLosesItsScaleSubresource(t *testing.T) {
	e := newEnv(t)
	e.installWidgets()
	e.grantWidgets()
	e.startController()
	e.apply(e.widget("w", 5), tdset("nights", e.targeting("widgets/w")+`defaultReplica: 0`))
	e.awaitState("widgets/w", "0 own 5")

	e.kubectl("patch", "crd", "widgets."+e.widgetGroup, "--type=json", "-p", `[{"op":"remove","path":"/spec/versions/0/subresources"}]`)
	eventually(e, "/scale is gone", true, func() bool {
		_, err := e.tryKubectl("", "get", e.qualified("widgets/w"), "--subresource=scale")
		return err != nil
	})
	e.editTDSet("nights", `defaultReplica: 1`)
	eventually(e, "status names the cause", true, func() bool {
		return strings.Contains(fmt.Sprint(e.tdset("nights").Status.Conditions), "scale subresource")
	})
	e.installWidgets()
	e.awaitState("widgets/w", "1 own 5")
}

func TestADeletionWaitsWhileItsKindIsForbidden(t *testing.T) {
	e := newBareEnv(t)
	e.installWidgets()
	e.grantWidgets()
	c := e.startController()
	e.apply(e.widget("w", 5), tdset("nights", e.targeting("widgets/w")+`defaultReplica: 0`))
	e.awaitState("widgets/w", "0 own 5")
	c.Kill()
	e.kubectl("delete", "rolebinding", "widgets")
	e.kubectl("delete", "tds", "nights", "--wait=false")
	e.startController()
	e.awaitTDSet("nights", "Forbidden")
	e.grantWidgets()
	awaitGone(e, e.custom.ScheduleV1().TDSets(e.namespace).Get, "nights")
	expect(e, "when the TDSet has gone", e.state("widgets/w"), "5")
}
