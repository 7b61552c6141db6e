package test

import (
	"testing"
)

// twoNights holds a Deployment at own sizes of 2 and then 5, with a new image in between. The old ReplicaSet keeps the first record.
func twoNights(e *env) *controller {
	e.Helper()
	c := e.startController()
	e.apply(e.manifest(web, "2", 1), tdset("nights", target+`defaultReplica: 0`))
	e.awaitState(web, "0 own 2")
	e.awaitRevision("web")
	e.editTDSet("nights", `defaultReplica: null`)
	e.awaitState(web, "2")
	e.apply(e.manifest(web, "5", 2))
	e.editTDSet("nights", `defaultReplica: 0`)
	e.awaitState(web, "0 own 5")
	e.awaitRevision("web")
	return c
}

func TestRolloutUndoKeepsTheOwnSize(t *testing.T) {
	for _, when := range []string{"held", "with no controller", "suspended", "invalid"} {
		t.Run(when, func(t *testing.T) {
			e := newEnv(t)
			c := twoNights(e)
			switch when {
			case "with no controller":
				c.Kill()
			case "suspended":
				e.editTDSet("nights", `suspend: true`)
			case "invalid":
				e.editTDSet("nights", `timeZone: Nowhere`)
			}
			e.kubectl("rollout", "undo", web)
			if when == "with no controller" {
				expect(e, "the annotation that came back", e.state(web), "0 own 2")
				e.startController()
			}
			e.awaitState(web, "0 own 5")
			e.kubectl("delete", "tds", "nights")
			expect(e, "after the release", e.state(web)+e.leftovers(web), "5")
		})
	}
}

func TestRolloutUndoAfterTheReleaseChangesNoSize(t *testing.T) {
	e := newEnv(t)
	c := twoNights(e)
	e.kubectl("delete", "tds", "nights")
	c.Kill()
	e.kubectl("scale", web, "--replicas=4")
	e.kubectl("rollout", "undo", web)
	expect(e, "the annotation that came back", e.state(web), "4 own 2")
	e.startController()
	e.awaitState(web, "4")
	expect(e, "left of ours", e.leftovers(web), "")
}
