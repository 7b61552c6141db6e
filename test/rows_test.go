package test

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/yaml"

	"schedule.rs/tdset-controller/internal/scaling"
)

// This file is about kinds that come, go, are forbidden, or are described by the configuration file.

func TestTheStarFollowsCRDsThatComeAndGo(t *testing.T) {
	e := newBareEnv(t)
	c := e.startEverywhere()
	other := newEnvOn(t, e.cluster)
	other.apply(tdset("nights", everything+`defaultReplica: 0`))
	e.apply(plainDeployment("web", 2), tdset("nights", `selector: {}, kinds: ["*", ScaledObject.keda.sh], defaultReplica: 0`))
	e.awaitCounts("nights", 1, 1, 0)
	e.expectText("the warnings", fmt.Sprint(e.tdset("nights").Status.Warnings), "spec.kinds[1]: The cluster has no namespaced kind ScaledObject.keda.sh")
	other.awaitTDSet("nights", "Reconciled")

	c.take()
	e.editTDSet("nights", `defaultReplica: 1`)
	e.awaitState(web, "1 own 2")
	for _, request := range c.take() {
		expect(e, "a missing kind costs "+request, isWrite(request), true)
	}

	e.installCRDs("scaledobjects")
	for _, in := range []*env{e, other} {
		in.apply(in.object("scaledobjects/worker", ``, `minReplicaCount: 3`))
	}
	e.awaitField("scaledobjects/worker", "spec.maxReplicaCount", "1")
	other.awaitField("scaledobjects/worker", pausedAt, `"0"`)
	expect(e, "two namespaces share a watch", slices.Contains(c.take(), "WATCH scaledobjects"), false)

	e.kubectl("delete", "crd", "scaledobjects.keda.sh")
	e.awaitCounts("nights", 1, 1, 0)
	other.awaitCounts("nights", 0, 0, 0)
	other.awaitTDSet("nights", "Reconciled")
	other.kubectl("delete", "tds", "nights", "--timeout", patience.String())

	e.installCRDs("scaledobjects")
	e.apply(e.object("scaledobjects/again", ``, ``))
	e.awaitField("scaledobjects/again", "spec.maxReplicaCount", "1")
}

func TestAKindInTroubleHoldsUpNoOther(t *testing.T) {
	e := newEnv(t)
	e.installWidgets()
	widget := "Widget." + e.widgetGroup
	p := e.newProxy()
	p.inject(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if r.URL.Path == "/apis/hangs.test" {
			<-r.Context().Done()
			return
		}
		pass.ServeHTTP(w, r)
	})
	e.startThrough(p)
	e.apply(plainDeployment("web", 2), e.widget("w", 3), e.object("cronjobs/report", ``, ``),
		tdset("nights", fmt.Sprintf(`selector: {}, kinds: ["*", %s, Slow.hangs.test, Rolout.argoproj.io, DaemonSet], defaultReplica: 0`, widget)))
	e.awaitState(web, "0 own 2")
	e.awaitField("cronjobs/report", "spec.suspend", "true")
	e.awaitStall("nights", `spec.kinds[4]: Invalid value: "DaemonSet"`, `spec.kinds[3] (did you mean "Rollout.argoproj.io"?): The cluster has no`,
		fmt.Sprintf(`{apiGroups: [%q], resources: [widgets, widgets/scale], verbs: [get, list, watch, patch]}`, e.widgetGroup))

	e.grantWidgets()
	e.awaitState("widgets/w", "0 own 3")
	e.Log("A kind that is no longer listed wakes.")
	e.editTDSet("nights", `kinds: [Deployment]`)
	e.awaitState("widgets/w", "3")
	e.awaitField("cronjobs/report", "spec.suspend", "false")
	eventually(e, "the claim", "absent", func() string { return e.field("tdsets/nights", "schedule.rs/held-kinds") })
	expect(e, "the Deployment", e.state(web), "0 own 2")
}

func TestWithoutFinalizersACronJobWakesWhenTheControllerReturns(t *testing.T) {
	e := newEnv(t)
	c := e.startController("--finalizer=false")
	e.apply(e.object("cronjobs/report", ``, ``), tdset("nights", everything+`defaultReplica: 0`))
	e.awaitField("cronjobs/report", "spec.suspend", "true")
	c.Kill()
	e.kubectl("delete", "tds", "nights")
	e.startController("--finalizer=false")
	e.awaitField("cronjobs/report", "spec.suspend", "false")
}

func TestTheChartGrantsAndSkipsEachKindOfTheTable(t *testing.T) {
	e := newEnv(t)
	granted := e.chart("a", "a", "--set", "kinds=null")
	var off []string
	for _, kind := range (scaling.Table{}).All()[len(scaling.DefaultKinds):] {
		off = append(off, "kinds."+kind.Kind+"=false")
	}
	skipped := e.chart("a", "a", "--set", "webhook.guard=true,"+strings.Join(off, ","))
	expect(e, "the kinds that the tests know", len(tableKinds), len(off))
	for resource, kind := range tableKinds {
		e.expectText("the roles", granted, "resources: ["+resource)
		e.expectText("the flags", skipped, "--skip-kind="+kind.GroupKind().String())
		expect(e, resource+" are granted or guarded when turned off", strings.Contains(skipped, "resources: ["+resource), false)
	}

	e.startController("--skip-kind=CronJob.batch")
	e.apply(e.object("cronjobs/report", ``, ``), plainDeployment("web", 1), tdset("nights", everything+`defaultReplica: 0`))
	e.awaitCounts("nights", 1, 1, 0)
	expect(e, "status shows the CronJob", strings.Contains(e.plugin("status"), "CronJob"), false)
}

func TestAKindIsWithheldFromATDSetThatHasClaimedIt(t *testing.T) {
	e := newEnv(t)
	p := e.newProxy()
	c := e.startThrough(p)
	e.apply(e.object(report, ``, ``), tdset("day", `selector: {matchLabels: {matches: nothing}}, kinds: ["*"]`), tdset("nights", everything+`defaultReplica: 0`))
	e.awaitCounts("nights", 1, 1, 0)
	e.awaitTDSet("day", "Reconciled")
	c.Kill()

	p.inject(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if strings.Contains(r.URL.Path, "/cronjobs") {
			refuse(w, apierrors.NewForbidden(batchv1.Resource("cronjobs"), "", errors.New("the controller cannot list them")))
			return
		}
		pass.ServeHTTP(w, r)
	})
	e.startThrough(p, "--skip-kind=CronJob")
	e.awaitField("tdsets/day", "schedule.rs/held-kinds", "absent")
	e.awaitTDSet("day", "Reconciled")
	e.awaitStall("nights", "may still hold objects of the kind CronJob.batch", "kubectl tdset release")
	e.plugin("release")
	expect(e, "the CronJob", e.field(report, "spec.suspend"), "false")
	e.awaitTDSet("nights", "Reconciled")
}

func TestAStageWhoseKindCannotBeReadIsAwaited(t *testing.T) {
	e := newEnv(t)
	e.installWidgets()
	e.grantWidgets()
	p := e.newProxy()
	c := e.startThrough(p)
	e.apply(e.widget("w", 1), plainDeployment("web", 1),
		tdset("nights", fmt.Sprintf(`selector: {}, kinds: [Deployment, Widget.%s], stages: [{name: data, kinds: [Widget.%[1]s]}], defaultReplica: 0`, e.widgetGroup)))
	e.awaitCounts("nights", 2, 2, 0)
	c.Kill()

	e.editTDSet("nights", awake)
	p.inject(failing("GET widgets"))
	e.startThrough(p)
	e.awaitStages("data")
	expect(e, "meanwhile", e.state(web), "0 own 1")
	p.inject(nil)
	e.awaitState(web, "1")
}

func TestAKindIsAddedByARowInTheConfiguration(t *testing.T) {
	for name, c := range map[string]struct{ row, spec, field, asleep string }{
		"a size field":  {`sizeField: spec.workers.count`, `workers: {count: 3}`, "spec.workers.count", "0"},
		"a field":       {`field: spec.power.state, asleep: "Off"`, `size: 1`, "spec.power.state", `"Off"`},
		"a number":      {`field: spec.level, asleep: -1`, `level: 7`, "spec.level", "-1"},
		"an annotation": {`annotation: example.com/stopped, asleep: "yes"`, `size: 1`, "example.com/stopped", `"yes"`},
	} {
		t.Run(name, func(t *testing.T) {
			const w = "widgets/w"
			e := newEnv(t)
			crd, _, _ := strings.Cut(widgetCRD(e.widgetGroup), "      subresources")
			e.apply(crd + "      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}")
			manifest := strings.Replace(e.widget("w", 1), "size: 1", c.spec, 1)
			eventually(e, "Widgets are served", nil, func() error { return e.create(e.widgetGroup, "widgets", manifest).Do(t.Context()).Error() })
			e.grantWidgets()
			before := e.field(w, c.field)

			// The chart makes the file.
			values, config := filepath.Join(t.TempDir(), "values.yaml"), filepath.Join(t.TempDir(), "config.yaml")
			e.must(os.WriteFile(values, fmt.Appendf(nil, "otherKinds: [{apiGroup: %s, resource: widgets, kind: Widget, %s}]", e.widgetGroup, c.row), 0o600))
			rendered := e.chart("tdset-controller", "tdset-system", "--values", values)
			e.expectText("the chart", rendered, "--config=/etc/tdset-controller/config/config.yaml", "checksum/config")
			var stored corev1.ConfigMap
			e.must(yaml.Unmarshal([]byte(e.objectsIn(rendered)["ConfigMap/tdset-controller"]), &stored))
			e.must(os.WriteFile(config, []byte(stored.Data["config.yaml"]), 0o600))

			controller := e.startController("--config", config)
			e.apply(tdset("nights", everything+`defaultReplica: 0`))
			e.awaitField(w, c.field, c.asleep)
			e.awaitCounts("nights", 1, 1, 0)
			e.expectText("status", e.plugin("status --config "+config), "Widget/w", "asleep")
			e.expectText("status without the file", e.plugin("status"), "pass it with --config")

			e.Log("A record cannot name another field to write.")
			held := e.metadata(w).Annotations["schedule.rs/held"]
			e.kubectl("annotate", "--overwrite", e.qualified(w), "schedule.rs/held="+strings.Replace(held, c.field, "spec.image", 1))
			e.awaitStall("nights", `for "spec.image", which is not what the table of kinds has`)
			e.kubectl("annotate", "--overwrite", e.qualified(w), "schedule.rs/held="+held)
			e.awaitTDSet("nights", "Reconciled")

			e.Log("Without its row, the kind is not taken for gone.")
			controller.Kill()
			controller = e.startController()
			e.awaitStall("nights", "may still hold objects of the kind Widget")

			controller.Kill()
			_, err := e.tryPlugin("", "release")
			e.expectText("release without the file", fmt.Sprint(err), "pass the controller's configuration file with --config")
			e.plugin("release --config " + config)
			expect(e, "after the release", e.field(w, c.field)+e.leftovers(w), before)
		})
	}
}
