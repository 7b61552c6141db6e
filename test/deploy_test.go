package test

import (
	"fmt"
	"strings"
	"testing"
)

// app has one object of each kind, and a TDSet for each. The Deployment api belongs with the HPA, and states no size.
type app struct {
	*env
	tool    tool
	version int
}

const apiHPA = "horizontalpodautoscalers/api"

var appWorkloads = []string{web, "statefulsets/db", "widgets/w"}

func newApp(t *testing.T, with tool) *app {
	e := newEnv(t)
	e.installWidgets()
	e.grantWidgets()
	return &app{env: e, tool: with}
}

// deployAt deploys a new version, with one size for the workloads and bounds for the HPA.
func (a *app) deployAt(size, bounds string) {
	a.Helper()
	a.version++
	manifests := []string{a.manifest("deployments/api", "", a.version), a.manifest(apiHPA, bounds, a.version)}
	for _, ref := range appWorkloads {
		manifests = append(manifests, a.manifest(ref, size, a.version))
	}
	a.deploy(a.tool, manifests...)
}

func (a *app) createTDSets(count int) {
	a.Helper()
	manifests := []string{tdset("api", a.targeting("deployments/api")+`defaultReplica: 4`)}
	for _, ref := range appWorkloads {
		manifests = append(manifests, tdset(ref[strings.Index(ref, "/")+1:], fmt.Sprint(a.targeting(ref), "defaultReplica: ", count)))
	}
	a.apply(manifests...)
}

func (a *app) editTDSets(spec string) {
	a.Helper()
	names := []string{"api", "web", "db", "w"}
	for _, name := range names {
		a.editTDSet(name, spec)
	}
	for _, name := range names {
		eventually(a.env, name+" is seen", true, func() bool {
			tds := a.tdset(name)
			return tds.Status.ObservedGeneration == tds.Generation
		})
	}
}

func (a *app) awaitStates(workloads, hpa string) {
	a.Helper()
	for _, ref := range appWorkloads {
		a.awaitState(ref, workloads)
	}
	a.awaitState(apiHPA, hpa)
	a.awaitDisowned(apiHPA)
}

// release deletes the TDSets, and expects the sizes back and nothing of ours left.
func (a *app) release(size, bounds string) {
	a.Helper()
	a.kubectl("delete", "tds", "--all", "--timeout", patience.String())
	for _, ref := range appWorkloads {
		expect(a.env, ref+" after the release", a.state(ref)+a.leftovers(ref), size)
	}
	expect(a.env, "the HPA after the release", a.state(apiHPA)+a.leftovers(apiHPA), bounds)
}

func forEachTool(t *testing.T, test func(*app)) {
	t.Parallel()
	for _, with := range tools {
		t.Run(with.name, func(t *testing.T) { test(newApp(t, with)) })
	}
}

func TestADeployDuringAHoldSetsTheOwnSize(t *testing.T) {
	forEachTool(t, func(a *app) {
		c := a.startController()
		a.deployAt("2", "2-10")
		a.createTDSets(0)
		a.awaitStates("0 own 2", "4-10 own 2-10")
		a.deployAt("2", "2-10")
		a.awaitStates("0 own 2", "4-10 own 2-10")
		a.deployAt("3", "3-12")
		a.awaitStates("0 own 3", "4-12 own 3-12")

		a.Log("With no controller.")
		c.Kill()
		a.deployAt("4", "2-11")
		a.startController()
		a.awaitStates("0 own 4", "4-11 own 2-11")

		a.Log("While suspended, and with kubectl scale afterwards.")
		a.editTDSets(`suspend: true`)
		a.deployAt("5", "2-5")
		a.awaitStates("5 own 5", "2-5 own 2-5")
		for _, ref := range appWorkloads {
			a.kubectl("scale", a.qualified(ref), "--replicas=1")
		}
		a.awaitStates("1 own 5", "2-5 own 2-5")

		a.Log("While invalid.")
		a.editTDSets(`suspend: false, timeZone: Nowhere`)
		a.deployAt("3", "2-6")
		a.awaitStates("3 own 3", "2-6 own 2-6")
		a.editTDSets(`timeZone: UTC`)
		a.awaitStates("0 own 3", "4-6 own 2-6")

		a.release("3", "2-6")
		a.deployAt("2", "3-7")
		a.awaitStates("2", "3-7")
	})
}

func TestAManifestThatDropsTheSizeOrStatesTheHeldOne(t *testing.T) {
	forEachTool(t, func(a *app) {
		a.startController()
		a.deployAt("3", "2-10")
		a.createTDSets(0)
		a.awaitStates("0 own 3", "4-10 own 2-10")
		if a.tool.patches {
			// These are the limits that docs/deploys.md states.
			a.deployAt("0", "4-10")
			a.editTDSets(`intervalMint: 1`)
			a.awaitStates("0 own 3", "4-10 own 2-10")
			a.deployAt("", "4-10")
			a.awaitState(web, "0 own 1")
			return
		}

		a.deployAt("", "-10")
		a.awaitStates("0 own 3", "4-10 own 2-10")
		a.deployAt("", "-10")
		a.editTDSets(`intervalMint: 1`)
		a.awaitStates("0 own 3", "4-10 own 2-10")
		a.deployAt("0", "4-10")
		if a.tool.repeats {
			a.release("3", "2-10")
			return
		}
		a.awaitStates("0 own 0", "4-10 own 4-10")
		a.release("0", "4-10")
	})
}

func TestTheSizeIsDroppedWhileSuspendedOrWithNoController(t *testing.T) {
	forEachTool(t, func(a *app) {
		if a.tool.patches {
			a.Skip("to this tool, a dropped size is a size of 1")
		}
		c := a.startController()
		a.deployAt("3", "2-10")
		a.createTDSets(2)
		a.awaitStates("2 own 3", "4-10 own 2-10")
		a.editTDSets(`suspend: true`)
		c.Kill()
		a.deployAt("", "-10")
		a.startController()
		a.editTDSets(`intervalMint: 1`)
		a.release("3", "2-10")
	})
}

func TestHelmFromInstallToUninstall(t *testing.T) {
	for _, helm := range []tool{helm3, helm4} {
		t.Run(helm.name, func(t *testing.T) {
			e := newEnv(t)
			e.startController()
			upgrade := func(size string, version int) {
				e.Helper()
				_, err := helm.deploy(e, e.manifest(web, size, version), "--wait", "--timeout", patience.String())
				e.must(err)
				e.awaitState(web, "0 own "+size)
			}
			e.apply(tdset("nights", `selector: {}, defaultReplica: 0`))
			upgrade("3", 1)
			upgrade("5", 2)
			e.helm(helm.name, "rollback", "app", "--wait", "--timeout", patience.String())
			e.awaitState(web, "0 own 3")
			e.helm(helm.name, "uninstall", "app", "--wait")
			expect(e, "after helm uninstall", e.state(web), "missing")
			upgrade("2", 3)
			e.kubectl("delete", "tds", "nights")
			expect(e, "after the release", e.state(web)+e.leftovers(web), "2")
		})
	}
}

func TestKubectlEditAndRolloutRestart(t *testing.T) {
	a := newApp(t, clientSideApply)
	a.startController()
	a.deployAt("2", "2-10")
	a.createTDSets(0)
	a.awaitStates("0 own 2", "4-10 own 2-10")
	for _, ref := range appWorkloads {
		resource, _, _ := strings.Cut(ref, "/")
		a.kubectlEdit(ref, sizeField[resource], "3")
	}
	a.kubectlEdit(apiHPA, "maxReplicas", "12")
	a.awaitStates("0 own 3", "4-12 own 2-12")
	a.kubectl("rollout", "restart", web, "statefulsets/db")
	a.release("3", "2-12")
}

// A pipeline that exports the live object, edits the image and applies it repeats our size, and asks for none.
func TestApplyingAnExportOfAHeldObject(t *testing.T) {
	for _, with := range []tool{clientSideApply, serverSideApply, replace} {
		t.Run(with.name, func(t *testing.T) {
			e := newEnv(t)
			e.startController()
			e.deploy(with, plainDeployment("web", 3))
			e.apply(tdset("nights", target+`defaultReplica: 0`))
			e.awaitState(web, "0 own 3")
			e.deploy(with, strings.ReplaceAll(e.export(web), "app:1", "app:2"))
			e.editTDSet("nights", `intervalMint: 1`)
			e.awaitTDSet("nights", "Reconciled")
			e.kubectl("delete", "tds", "nights")
			expect(e, "after the release", e.state(web), "3")
		})
	}
}

func TestAWorkloadThatWasNeverHeldCostsNoWrite(t *testing.T) {
	e := newEnv(t)
	e.apply(tdset("cap", `selector: {matchLabels: {version: v1}}, defaultReplica: 5`))
	c := e.startController()
	for version, size := range []string{"9", "2", "9"} {
		c.reconcileAfter("Workload", "Deployment.apps/web", func() { e.deploy(serverSideApply, e.manifest(web, size, version)) })
	}
	e.kubectl("delete", "tds", "cap")
	writes := c.takeWrites()
	expect(e, "we wrote to it: "+writes, strings.Contains(writes, "deployments"), false)
}

func TestAnEditOfTheOwnSizeCountsUntilTheNextDeploy(t *testing.T) {
	e := newEnv(t)
	c := e.startController()
	e.apply(tdset("steady", e.targeting(db)+`defaultReplica: 2`))
	e.deploy(helm4, e.manifest(db, "2", 1))
	e.awaitState(db, "2 own 2")
	// This leaves Helm the owner of the size.
	c.reconcileAfter("Workload", "StatefulSet.apps/db", func() { e.deploy(helm4, e.manifest(db, "2", 2)) })
	e.kubectl("annotate", db, "--overwrite", "schedule.rs/own-size=5")
	e.editTDSet("steady", `defaultReplica: 1`)
	e.awaitState(db, "1 own 5")
	e.deploy(helm4, e.manifest(db, "3", 3))
	e.awaitState(db, "1 own 3")
}
