package test

import (
	"strings"
	"testing"
)

const (
	db            = "statefulsets/db"
	deletesClaims = `
  persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
  podManagementPolicy: Parallel`
)

// claims counts those that are not being deleted.
func (e *env) claims() int {
	return strings.Count(e.kubectl("get", "persistentvolumeclaims", "-o", "go-template={{range .items}}{{if not .metadata.deletionTimestamp}}x{{end}}{{end}}"), "x")
}

func TestAStatefulSetThatDeletesItsClaimsIsNotLowered(t *testing.T) {
	e := newEnv(t)
	e.apply(workloadManifest("StatefulSet", "db", 2)+deletesClaims, plainDeployment("web", 1))
	eventually(e, "claims", 2, e.claims)
	c := e.startController()

	e.apply(tdset("nights", `selector: {}, defaultReplica: 0`))
	seen := e.awaitTDSet("nights", "Reconciled").Status
	expect(e, "passed over", seen.Workloads.PassedOver, 1)
	e.expectText("the warnings", strings.Join(seen.Warnings, "\n"), "StatefulSet db will not be lowered", "whenScaled: Delete", "schedule.rs/allow-data-loss")
	e.awaitEvent("nights", "CheckWorkload: StatefulSet db will not be lowered")
	expect(e, "its neighbour", e.state(web), "0 own 1")
	e.apply(tdset("db", e.targeting(db)+`defaultReplica: 1`))
	e.awaitTDSet("db", "WouldLoseData")
	expect(e, "we wrote to it", strings.Contains(c.takeWrites(), "statefulsets"), false)
	expect(e, "claims", e.claims(), 2)

	e.kubectl("annotate", db, "schedule.rs/allow-data-loss=true")
	e.awaitState(db, "1 own 2")
	eventually(e, "claims, once that is allowed", 1, e.claims)
}

func TestAReleaseDeletesNoClaims(t *testing.T) {
	e := newEnv(t)
	e.startGuard()
	e.apply(workloadManifest("StatefulSet", "db", 1)+deletesClaims, tdset("sale", e.targeting(db)+`defaultReplica: 2`))
	eventually(e, "claims", 2, e.claims)
	e.kubectl("delete", "tds", "sale", "--wait=false")
	e.expectText("the stall", stallMessage(e.awaitTDSet("sale", "WouldLoseData").Status.Conditions), "scale it to 1 yourself")
	out, err := e.tryPlugin("", "release")
	expect(e, "the plugin refuses too: "+out, err != nil && strings.Contains(out, "would delete volumes"), true)
	eventually(e, "the guard warns", true, func() bool {
		return strings.Contains(e.kubectl("scale", db, "--replicas=1", "--dry-run=server"), "deletes the volumes")
	})
	e.apply(workloadManifest("StatefulSet", "db", 1) + deletesClaims)
	expect(e, "after a deploy", e.state(db), "2 own 1")
	expect(e, "claims", e.claims(), 2)
	e.kubectl("scale", db, "--replicas=1")
	awaitGone(e, e.custom.ScheduleV1().TDSets(e.namespace).Get, "sale")
	expect(e, "at last", e.state(db)+e.leftovers(db), "1")
}
