package test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"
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
	e.expectText("the warnings", strings.Join(e.tdset("shop").Status.Warnings, " "), e.namespace)
	expect(e, "reconciles of the other TDSet", c.reconciles("TDSet", "other"), 1)
}
