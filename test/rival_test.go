package test

import (
	"strings"
	"testing"
)

func TestAPipelineIsNeverARival(t *testing.T) {
	e := newEnv(t)
	c := e.startController()
	e.apply(tdset("sale", target+`defaultReplica: 3`))
	for version := range 8 {
		e.deploy(helm4, e.manifest(web, "1", version))
		e.awaitState(web, "3 own 1")
	}
	expect(e, "warnings", len(e.awaitTDSet("sale", "Reconciled").Status.Warnings), 0)
	expect(e, "it was contested", strings.Contains(c.Log(), "Contested"), false)
}

func TestARivalIsNamed(t *testing.T) {
	e := newEnv(t)
	c := e.startController()
	e.apply(tdset("nights", target+`defaultReplica: 0`))
	// On a busy machine a round may take over 30 seconds, which starts the count anew.
	eventually(e, "the size is contested", true, func() bool {
		e.put(web, "argocd-controller", plainDeployment("web", 3))
		c.touch("web", "Workload", "Deployment.apps/web")
		c.touch("web", "Workload", "Deployment.apps/web")
		return strings.Contains(stallMessage(e.tdset("nights").Status.Conditions), "keeps changing the size")
	})
	e.expectText("the stall", stallMessage(e.awaitTDSet("nights", "Contested").Status.Conditions), `"argocd-controller"`, "ignore that field")
	c.touch("web", "Workload", "Deployment.apps/web")
	expect(e, "while the rival is left alone", e.state(web), "3 own 3")
	e.editTDSet("nights", `intervalMint: 60`)
	e.awaitState(web, "0 own 3")
}

func TestFluxIsUndoneAndNamedUntilItIgnoresTheSize(t *testing.T) {
	e := newEnv(t)
	c := e.startController()
	e.apply(tdset("nights", target+`defaultReplica: 0`))
	for range 3 {
		e.deploy(flux, plainDeployment("web", 3))
		e.awaitState(web, "0 own 3")
		c.touch("web", "Workload", "Deployment.apps/web")
	}
	e.awaitEvent("nights", `CheckWorkload: The field manager "kustomize-controller" resets the size of Deployment web`)
	e.expectText("the warnings", strings.Join(e.awaitTDSet("nights", "Reconciled").Status.Warnings, "\n"), "have it ignore that field")

	c.Kill()
	for _, manifest := range []string{plainDeployment("web", 3), e.manifest(web, "3", 2)} {
		_, err := flux.deploy(e, manifest, "-ignore", "/spec/replicas")
		e.must(err)
		expect(e, "with the size ignored", e.state(web), "0 own 3")
	}
	expect(e, "the image", e.container("web").Image, "app:2")
	c = e.startController()

	// Flux also repeats a size that is not the controller's.
	e.editTDSet("nights", `suspend: true`)
	e.awaitTDSet("nights", "Suspended")
	e.kubectl("scale", web, "--replicas=1")
	e.kubectl("rollout", "status", web)
	c.touch("web", "Workload", "Deployment.apps/web")
	_, err := flux.deploy(e, e.manifest(web, "3", 3), "-ignore", "/spec/replicas")
	e.must(err)
	e.kubectl("delete", "tds", "nights")
	expect(e, "after the release", e.state(web), "3")
}
