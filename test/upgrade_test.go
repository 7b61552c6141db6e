package test

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// earlierDeployment is a Deployment as the earlier operator makes it.
func earlierDeployment(name, owners string, replicas int) string {
	return fmt.Sprintf(`apiVersion: apps/v1
kind: Deployment
metadata: {name: %[1]s, ownerReferences: [%[2]s]}
spec:
  replicas: %[3]d
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: TDSet
      app.kubernetes.io/instance: %[1]s
      app.kubernetes.io/version: v1
      app.kubernetes.io/part-of: tdset-operator
      app.kubernetes.io/created-by: controller-manager
  template:
    metadata: {labels: *labels}
    spec:
      containers:
        - {name: %[1]s, image: "shop:1", imagePullPolicy: IfNotPresent, ports: [{name: tdset, containerPort: 8000}]}`, name, owners, replicas)
}

func TestTakesOverFromTheEarlierOperator(t *testing.T) {
	t.Parallel()
	e := newEnvOn(t, ownCluster(t))
	e.expectOneMessage(e.launchIn(nil, "--kubeconfig", e.cluster.Kubeconfig), "does not serve tdsets.schedule.rs", "make install")
	e.kubectl("apply", "-f", "testdata/earlier-crd.yaml")
	eventually(e, "the earlier CRD is served", nil, func() error { return e.admit("schedule.rs", "tdsets", tdset("shop", "")) })
	e.expectOneMessage(e.launchIn(nil, "--kubeconfig", e.cluster.Kubeconfig), "still the earlier operator's", "make install")

	stored := []struct {
		name, spec, reason string
		size               int32
	}{
		{"plain", shop + `service: {port: 0}, defaultReplica: 3, schedulingConfig: []`, "Progressing", 3},
		{"shut", shop + `defaultReplica: 4, schedulingConfig: [{startTime: 9, endTime: 9, replica: 7}]`, "Progressing", 4},
		{"huge", shop + `defaultReplica: 1, schedulingConfig: [{startTime: 1, endTime: 2, replica: 9000000000}]`, "InvalidSchedule", 2},
		{"port", `container: {image: "shop:1", port: 9000000000}, defaultReplica: 3`, "InvalidSpec", 3},
		{"restored", shop + `defaultReplica: 3`, "Progressing", 3},
	}
	const conditions = `{"status":{"conditions":[{"type":"Available","status":"Unknown","reason":"Reconciling","message":"","lastTransitionTime":"2024-01-01T00:00:00Z"}]}}`
	templates := map[string]string{}
	for _, s := range stored {
		e.apply(tdset(s.name, s.spec))
		e.kubectl("patch", "tdsets", s.name, "--subresource=status", "--type=merge", "-p", conditions)
		owner := ""
		if s.name != "restored" {
			uid := e.kubectl("get", "tdsets", s.name, "-o", "jsonpath={.metadata.uid}")
			owner = fmt.Sprintf(`{apiVersion: schedule.rs/v1, kind: TDSet, name: %s, uid: %s, controller: true, blockOwnerDeletion: true}`, s.name, uid)
		}
		_, err := e.tryKubectl(earlierDeployment(s.name, owner, 2), "create", "--field-manager=manager", "-f", "-")
		e.must(err)
		templates[s.name] = e.deployment(s.name).Spec.Template.String()
	}
	e.apply("{apiVersion: schedule.rs/v1, kind: TDSet, metadata: {name: empty}}")

	e.must(e.cluster.Install(t.Context()))
	e.startController()
	// An older server checks the whole spec at each write of status.
	shutHasStatus := e.serverIsAtLeast("1.33")
	for _, s := range stored {
		e.awaitSize(s.name, s.size)
		if s.name == "shut" && !shutHasStatus {
			continue
		}
		tds := e.awaitTDSet(s.name, s.reason)
		deployment := e.deployment(s.name)
		expect(e, "the size of "+s.name, *deployment.Spec.Replicas, s.size)
		expect(e, "the pod template of "+s.name, deployment.Spec.Template.String(), templates[s.name])
		expect(e, s.name+" owns its Deployment", metav1.IsControlledBy(deployment, tds), true)
		expect(e, s.name+" keeps an earlier condition", strings.Contains(fmt.Sprint(tds.Status.Conditions), "Available"), false)
	}
	if shutHasStatus {
		e.awaitEvent("shut", "stays shut")
	}
	e.awaitTDSet("empty", "InvalidSpec")

	e.editTDSet("plain", `container: {image: "shop:2"}`)
	eventually(e, "the image", "shop:2", func() string { return e.container("plain").Image })
}
