package test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// soon leaves a test time to get ready, on a busy machine too.
func soon() time.Time { return time.Now().UTC().Add(8 * time.Second).Truncate(time.Second) }

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

func (e *env) applyCalendar(dates string) {
	e.Helper()
	e.apply(fmt.Sprintf("{apiVersion: schedule.rs/v1, kind: Calendar, metadata: {name: %s}, spec: {dates: [%s]}}", e.namespace, dates))
}

func TestAnExceptionOpensAndCloses(t *testing.T) {
	e := newEnv(t)
	c := e.startController()
	e.apply(tdset("shop", shop+`defaultReplica: 1`))
	e.awaitTDSet("shop", "Reconciled")

	opens := soon()
	closes, patches := opens.Add(5*time.Second), make(chan time.Time, 10)
	c.inject(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if summarize(r) == "PUT deployments/shop/scale" {
			patches <- time.Now()
		}
		pass.ServeHTTP(w, r)
	})
	e.editTDSet("shop", fmt.Sprintf(`exceptions: [{name: sale, from: %q, to: %q, replica: 3}]`, stamp(opens), stamp(closes)))
	e.awaitEvent("shop", "from 1 to 3 (sale)")
	e.awaitEvent("shop", "from 3 to 1 (default)")
	expect(e, "opened early", (<-patches).Before(opens), false)
	expect(e, "closed early", (<-patches).Before(closes), false)
	eventually(e, "no change is ahead", true, func() bool { return e.tdset("shop").Status.NextChangeTime == nil })
}

func TestACalendarReachesJustItsTDSets(t *testing.T) {
	e := newEnv(t)
	e.apply(tdset("shop", shop+`defaultReplica: 1, exceptions: [{calendar: `+e.namespace+`, replica: 2}]`),
		tdset("other", shop+`defaultReplica: 1, timeZone: Nowhere`))
	c := e.startController()
	e.expectText("the stall", stallMessage(e.awaitTDSet("shop", "CalendarNotFound").Status.Conditions), e.namespace)
	e.awaitSize("shop", 1)
	c.awaitFirstReconcile("TDSet", "other")

	e.applyCalendar(`{from: 01-01, to: 12-31}`)
	e.awaitSize("shop", 2)
	e.applyCalendar(`{from: 2027-02-29}`)
	e.expectText("the stall", stallMessage(e.awaitTDSet("shop", "InvalidCalendar").Status.Conditions), "spec.dates[0].from")
	e.awaitSize("shop", 1)

	far := time.Now().UTC().AddDate(1, 1, 0).Format(time.DateOnly)
	e.applyCalendar(`{from: ` + far + `}`)
	expect(e, "the next change", stamp(e.awaitTDSet("shop", "Reconciled").Status.NextChangeTime.Time), far+"T00:00:00Z")
	e.applyCalendar(`{from: 2020-01-01}`)
	e.awaitEvent("shop", "have passed")
	e.applyCalendar(`{from: 2020-01-01}, {from: ` + time.Now().AddDate(0, 0, 30).Format(time.DateOnly) + `}`)
	e.awaitEvent("shop", "run out on")
	e.expectText("the warnings", strings.Join(e.tdset("shop").Status.Warnings, " "), e.namespace)
	expect(e, "reconciles of the other TDSet", c.reconciles("TDSet", "other"), 1)
}

func TestTheRecordGoesAheadOfTheBoundary(t *testing.T) {
	e := newBareEnv(t)
	c := e.startController()
	e.apply(plainDeployment("web", 3))
	night := soon().Add(5 * time.Second)
	e.apply(tdset("nights", fmt.Sprintf(`selector: {}, exceptions: [{from: %q, to: "2999-01-01T00:00:00Z", replica: 0}]`, stamp(night))))
	e.awaitState(web, "3 own 3")
	e.awaitCounts("nights", 1, 0, 0)
	e.kubectl("scale", web, "--replicas=5")
	e.awaitState(web, "5 own 5")
	c.take()
	e.awaitCounts("nights", 1, 1, 0)
	expect(e, "at night", e.state(web), "0 own 5")
	e.awaitWorkloadEvents(1)
	requests := c.take()
	expect(e, "the first request", requests[0], "PUT deployments/web/scale")
	expect(e, "the rest", strings.Join(slices.Sorted(slices.Values(requests[1:])), ", "), "POST events, POST events, PUT tdsets/nights/status")
}

func TestWhatABoundaryCosts(t *testing.T) {
	// With no controller-manager, only this test changes a Deployment's status.
	e := newBareEnv(t)
	c := e.startController()
	rules := fmt.Sprintf(`defaultReplica: 1, exceptions: [{from: %q, to: "2999-01-01T00:00:00Z", replica: 30}]`, stamp(soon().Add(5*time.Second)))
	e.apply(plainDeployment("web", 3), plainDeployment("large", 40), plainDeployment("medium", 5), plainDeployment("small", 1),
		tdset("shop", shop+rules), tdset("nights", target+rules), tdset("rest", "selector: {}, "+rules))
	for _, name := range []string{"shop", "nights", "rest"} {
		e.awaitTDSet(name, "Progressing")
	}
	e.awaitWorkloadEvents(3)
	c.take()
	for _, name := range []string{"shop", "nights", "rest"} {
		eventually(e, name+" has reported", 30, func() int32 { return *e.tdset(name).Status.DesiredReplicas })
	}
	e.awaitWorkloadEvents(3 + 4)
	e.awaitState("deployments/medium", "5")
	// Each of the three TDSets gets an Event, and so does each of the four workloads that are scaled.
	expect(e, "requests at the boundary", strings.Join(slices.Sorted(slices.Values(c.take())), ", "),
		"PATCH deployments/large, PATCH deployments/medium, PATCH deployments/web, "+strings.Repeat("POST events, ", 3+4)+
			"PUT deployments/large/scale, PUT deployments/medium/scale, PUT deployments/shop/scale, PUT deployments/web/scale, PUT tdsets/nights/status, PUT tdsets/rest/status, PUT tdsets/shop/status")

	const pods = 20
	for ready := 1; ready <= pods; ready++ {
		c.reconcileAfter("TDSet", "shop", func() {
			_, err := e.kube.AppsV1().Deployments(e.namespace).Patch(t.Context(), "shop", types.MergePatchType,
				fmt.Appendf(nil, `{"status":{"replicas":30,"readyReplicas":%d}}`, ready), metav1.PatchOptions{}, "status")
			e.must(err)
		})
	}
	eventually(e, "ready pods", pods, func() int32 { return e.tdset("shop").Status.ReadyReplicas })
	expect(e, "status writes are far fewer than pods", len(c.take()) <= pods/2, true)
}
