package test

import (
	"fmt"
	"strings"
	"testing"
)

func TestAnyKindIsHeldAndGivenBack(t *testing.T) {
	for _, resource := range []string{"deployments", "statefulsets", "books", "widgets"} {
		t.Run(resource, func(t *testing.T) {
			e := newEnv(t)
			ref := resource + "/web"
			deploy := func(size int) {
				switch resource {
				case "books":
					e.put(ref, "helm", book("web", fmt.Sprint("title: T, author: A, replicas: ", size)))
				case "widgets":
					e.put(ref, "helm", e.widget("web", size))
				default:
					e.put(ref, "helm", workloadManifest(e.kindOf(resource).Kind, "web", size))
				}
			}
			qualified := e.qualified(ref)
			c := e.startController()
			e.apply(tdset("nights", e.targeting(ref)+`defaultReplica: 0`))
			e.awaitTDSet("nights", "TargetNotFound")
			if resource == "widgets" {
				e.installWidgets()
				e.expectText("the stall", stallMessage(e.awaitTDSet("nights", "Forbidden").Status.Conditions), "resources: [widgets, widgets/scale]")
				e.grantWidgets()
			}
			deploy(3)
			e.awaitState(ref, "0 own 3")
			e.awaitTDSet("nights", "Reconciled")

			e.kubectl("scale", qualified, "--replicas=5")
			e.awaitState(ref, "0 own 3")
			deploy(2)
			e.awaitState(ref, "0 own 2")
			e.editTDSet("nights", `defaultReplica: 4`)
			e.awaitState(ref, "4 own 2")
			// This one leaves no trace in managedFields.
			e.kubectl("scale", qualified, "--replicas=0")
			e.awaitState(ref, "4 own 2")
			e.editTDSet("nights", `defaultReplica: null`)
			e.awaitState(ref, "2")
			expect(e, "desired while released", e.awaitTDSet("nights", "Reconciled").Status.DesiredReplicas, nil)
			c.reconcileAfter("Workload", e.kindOf(resource).GroupKind().String()+"/web", func() { e.kubectl("scale", qualified, "--replicas=1") })

			e.editTDSet("nights", `defaultReplica: 0`)
			e.awaitState(ref, "0 own 1")
			e.kubectl("delete", qualified)
			deploy(3)
			e.awaitState(ref, "0 own 3")

			// The target changes while no controller runs.
			c.Kill()
			e.apply(plainDeployment("other", 2))
			e.editTDSet("nights", e.targeting("deployments/other"))
			e.startController()
			e.awaitState(ref, "3")
			e.awaitState("deployments/other", "0 own 2")
			e.editTDSet("nights", `suspend: true, timeZone: Nowhere`)
			e.kubectl("delete", "tds", "nights")
			expect(e, "the size when the deletion returns", e.state("deployments/other"), "2")
			expect(e, "ReplicaSets", len(strings.Fields(e.kubectl("get", "replicasets", "-l", "app=other", "-o", "name"))), 1)
		})
	}
}

func TestAnOwnedTargetIsAConflict(t *testing.T) {
	e := newEnv(t)
	e.startController()
	e.apply(book("a", `title: T, author: A`), tdset("shop", shop+`defaultReplica: 1`),
		tdset("on-book", e.targeting("deployments/a-book")+`defaultReplica: 0`), tdset("on-shop", e.targeting("deployments/shop")+`defaultReplica: 0`))
	e.expectText("the stall", stallMessage(e.awaitTDSet("on-book", "Conflict").Status.Conditions), "Book a", "Target that instead")
	e.expectText("the stall", stallMessage(e.awaitTDSet("on-shop", "Conflict").Status.Conditions), "TDSet shop")
	expect(e, "the sizes", e.state("deployments/a-book")+e.state("deployments/shop"), "11")
}

func TestOneHolder(t *testing.T) {
	e := newEnv(t)
	e.apply(plainDeployment("web", 6), tdset("all", `selector: {}, defaultReplica: 1`))
	c := e.startController()
	e.awaitState(web, "1 own 6")
	e.apply(tdset("a", target+`defaultReplica: 2`), tdset("b", target+`defaultReplica: 3`))
	e.awaitState(web, "2 own 6")
	e.expectText("the loser", stallMessage(e.awaitTDSet("b", "Conflict").Status.Conditions), "TDSet a")
	eventually(e, "what the selector passes over", 1, func() int32 { return e.awaitTDSet("all", "Reconciled").Status.Workloads.PassedOver })

	e.kubectl("delete", "tds", "a")
	e.awaitState(web, "3 own 6")
	e.kubectl("delete", "tds", "b")
	e.awaitState(web, "1 own 6")
	expect(e, "it woke in between", strings.Contains(c.Log(), " to 6 "), false)
}

func TestAnHPAGetsTheBounds(t *testing.T) {
	e := newEnv(t)
	c := e.startController()
	e.apply(plainDeployment("web", 2), hpa("web", "", 2, 10), tdset("day", target+`schedulingConfig: [{replica: 4, maxReplica: 6}]`))
	e.awaitState(webHPA, "4-6 own 2-10")
	e.awaitState(web, "4")
	e.editTDSet("day", `override: {replica: 7, until: "2999-01-01T00:00:00Z"}`)
	e.awaitState(webHPA, "7-7 own 2-10")
	e.awaitState(web, "7")
	e.editTDSet("day", `override: null`)
	e.awaitState(web, "6")
	expect(e, "we wrote to the Deployment", strings.Contains(c.takeWrites(), "deployments"), false)

	e.editTDSet("day", `schedulingConfig: [{replica: 0}]`)
	e.awaitState(web, "0 own 6")
	eventually(e, "the HPA", "ScalingDisabled", func() string {
		return e.kubectl("get", webHPA, "-o", `jsonpath={.status.conditions[?(@.type=="ScalingActive")].reason}`)
	})
	e.put(webHPA, "helm", hpa("web", "", 1, 20))
	e.editTDSet("day", `schedulingConfig: [{replica: 3}]`)
	e.awaitState(webHPA, "3-20 own 1-20")
	e.awaitState(web, "3 own 6")

	e.kubectl("delete", "tds", "day")
	expect(e, "after the release", e.state(webHPA)+", "+e.state(web), "1-20, 3")
}

func TestAnHPAOnAnOwnedDeployment(t *testing.T) {
	e := newEnv(t)
	e.startController()
	e.apply(tdset("web", shop+`defaultReplica: 2`), hpa("web", "", 1, 9))
	e.awaitState(webHPA, "2-9 own 1-9")
	for _, count := range []string{"3", "0", "1"} {
		e.editTDSet("web", `defaultReplica: `+count)
		e.awaitState(web, count)
	}
	e.kubectl("delete", "tds", "web")
	expect(e, "after the release", e.state(webHPA), "1-9")
}

func TestAnotherControllersHPAIsLeftAlone(t *testing.T) {
	e := newEnv(t)
	e.apply(plainDeployment("web", 2), hpa("web", e.ownedBy("keda"), 2, 10), tdset("day", target+`defaultReplica: 0`))
	c := e.startController()
	e.expectText("the stall", stallMessage(e.awaitTDSet("day", "Conflict").Status.Conditions), "ConfigMap keda")
	writes := c.takeWrites()
	expect(e, "we wrote to either: "+writes, strings.Contains(writes, "/web"), false)
}

func TestALostOrSpoiltRecord(t *testing.T) {
	e := newEnv(t)
	e.startController()
	e.apply(plainDeployment("web", 3), tdset("nights", target+`defaultReplica: 0`))
	e.awaitState(web, "0 own 3")
	// kubectl rollout undo replaces a Deployment's annotations like this.
	e.editDeployment("web", "kubectl", `{metadata: {annotations: null}}`)
	e.awaitState(web, "0 own 3")

	e.kubectl("annotate", web, "--overwrite", "schedule.rs/own-size=many")
	e.expectText("the stall", stallMessage(e.awaitTDSet("nights", "InvalidOwnSize").Status.Conditions), `"many"`)
	e.kubectl("annotate", web, "--overwrite", "schedule.rs/own-size=4")
	// Someone removes the finalizer by hand.
	e.kubectl("patch", "tds", "nights", "--type=merge", "-p", `{"metadata":{"finalizers":null},"spec":{"suspend":true}}`)
	e.kubectl("delete", "tds", "nights")
	e.awaitState(web, "4")
}

func TestReleaseWithoutAController(t *testing.T) {
	e := newEnv(t)
	e.installWidgets()
	e.grantWidgets()
	c := e.startController()
	e.apply(plainDeployment("web", 3), hpa("web", "", 2, 10), workloadManifest("StatefulSet", "db", 2), e.widget("w", 5),
		tdset("nights", `selector: {}, defaultReplica: 1`), tdset("w", e.targeting("widgets/w")+`defaultReplica: 0`))
	e.awaitState(webHPA, "1-1 own 2-10")
	e.awaitState(web, "1")
	e.editTDSet("nights", `defaultReplica: 0`)
	states := func() string {
		return strings.Join([]string{e.state(web), e.state(webHPA), e.state("statefulsets/db"), e.state("widgets/w")}, ", ")
	}
	const asleep = "0 own 1, 1-1 own 2-10, 0 own 2, 0 own 5"
	eventually(e, "at night", asleep, states)
	c.Kill()
	e.expectText("plan", strings.Join(strings.Fields(e.plugin("plan nights")), " "), "HorizontalPodAutoscaler web 1-1 2-10", "StatefulSet db 0 2")

	e.kubectl("delete", "tds", "nights", "--wait=false")
	e.expectText("a dry run", e.plugin("release --dry-run"), "Widget w would go from 0 to 5")
	expect(e, "after a dry run", states(), asleep)
	e.plugin("release")
	// The HPA takes the Deployment to its minimum.
	eventually(e, "after the release", "2, 2-10, 2, 5", states)
	expect(e, "TDSets and their finalizers", e.kubectl("get", "tds", "-o", "jsonpath={.items[*].metadata.name}{.items[*].metadata.finalizers}"), "w")
}

func TestAReleaseWakesAWorkloadWhoseHPAIsRefused(t *testing.T) {
	e := newEnv(t)
	c := e.startController()
	e.apply(plainDeployment("web", 3), hpa("web", "", 3, 10), tdset("nights", target+`defaultReplica: 4`))
	e.awaitState(webHPA, "4-10 own 3-10")
	e.awaitState(web, "4")
	e.editTDSet("nights", `defaultReplica: 0`)
	e.awaitState(web, "0 own 4")
	c.Kill()

	// The API server refuses a minimum of 0.
	e.kubectl("annotate", webHPA, "--overwrite", "schedule.rs/own-size=0-10")
	_, err := e.tryPlugin("", "release")
	e.expectText("the error", fmt.Sprint(err), "Deployment web went from 0 to 4", "0-10 in its annotation schedule.rs/own-size")
	expect(e, "the finalizer", fmt.Sprint(e.tdset("nights").Finalizers), "[schedule.rs/release]")
}

func TestATargetThatCannotBeScaledSaysWhatToName(t *testing.T) {
	e := newEnv(t)
	e.startController()
	for ref, want := range map[string]string{
		"autoscaling/v2, kind: HorizontalPodAutoscaler": "name the workload that the HPA scales",
		"extensions/v1beta1, kind: Deployment":          "write apiVersion: apps/v1",
		"schedule.rs/v1, kind: Calendar":                "no namespaced kind Calendar",
		"example.test/v1, kind: Gadget":                 "install its CRD",
	} {
		e.apply(tdset("nights", `defaultReplica: 0, scaleTargetRef: {name: web, apiVersion: `+ref+`}`))
		e.expectText(ref, stallMessage(e.awaitTDSet("nights", "TargetNotFound").Status.Conditions), want)
		if strings.Contains(ref, "Autoscaler") {
			e.expectText("the plugin", e.plugin("status nights"), "cannot be scaled: name the workload")
		}
	}
}
