package test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

// These tests have each project's real CRD, and none of their operators.

func TestTheTable(t *testing.T) {
	cluster := newBareEnv(t)
	cluster.installCRDs(slices.Collect(maps.Keys(crds))...)
	for name, test := range map[string]func(*env){
		"each kind sleeps and comes back as it was": eachKindSleepsAndComesBack,
		"a deploy at night sets the own size":       aDeployAtNightSetsTheOwnSize,
		"what a ScaledObject names is KEDA's":       whatAScaledObjectNamesIsKEDAs,
		"a ScaledObject gets bounds":                aScaledObjectGetsBounds,
		"what would not come back is left alone":    whatWouldNotComeBackIsLeftAlone,
		"each kind can be a target":                 eachKindCanBeATarget,
		"a record of /scale is given back":          aRecordOfScaleIsGivenBack,
		"an operator's status decides its stage":    anOperatorsStatusDecidesItsStage,
		"the guard keeps a switch off":              theGuardKeepsASwitchOff,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newEnvOn(t, cluster.cluster))
		})
	}
}

// sleepers has one object a row: its annotations and spec, the field that we write, and that field's value at night.
var sleepers = []struct{ ref, annotations, spec, field, asleep string }{
	{"cronjobs/report", ``, ``, "spec.suspend", "true"},
	{"rollouts/shop", ``, `replicas: 4`, "spec.replicas", "0"},
	{"cronworkflows/absent", ``, ``, "spec.suspend", "true"},
	{"cronworkflows/stated", ``, `suspend: false`, "spec.suspend", "true"},
	{"scaledobjects/plain", ``, ``, pausedAt, `"0"`},
	{"scaledobjects/paused", pausedAt + `: "2"`, `minReplicaCount: 1`, pausedAt, `"0"`},
	{"scaledjobs/absent", ``, ``, "autoscaling.keda.sh/paused", `"true"`},
	{"scaledjobs/stated", `autoscaling.keda.sh/paused: "false"`, ``, "autoscaling.keda.sh/paused", `"true"`},
	{"clusters/absent", ``, `instances: 3`, "cnpg.io/hibernation", `"on"`},
	{"clusters/stated", `cnpg.io/hibernation: "off"`, `instances: 1`, "cnpg.io/hibernation", `"on"`},
	{"virtualmachines/new", ``, `runStrategy: RerunOnFailure`, "spec.runStrategy", `"Halted"`},
	{"virtualmachines/old", ``, `running: true`, "spec.running", "false"},
	{"prometheuses/absent", ``, `shards: 2`, "spec.replicas", "0"},
	{"alertmanagers/main", ``, `replicas: 3`, "spec.replicas", "0"},
	{"postgresqls/db", ``, `numberOfInstances: 2`, "spec.numberOfInstances", "0"},
}

// whole is all of an object that its owner wrote.
func (e *env) whole(ref string) string {
	return e.field(ref, "spec") + e.field(ref, "metadata.annotations") + e.field(ref, "metadata.labels")
}

func eachKindSleepsAndComesBack(e *env) {
	manifests := []string{e.object("cronjobs/unused", ``, `suspend: true`), e.object("clusters/unused", `cnpg.io/hibernation: "on"`, `instances: 1`)}
	for _, s := range sleepers {
		manifests = append(manifests, e.object(s.ref, s.annotations, s.spec))
	}
	e.deploy(serverSideApply, manifests...)
	before := map[string]string{}
	for _, s := range sleepers {
		before[s.ref] = e.whole(s.ref)
	}
	sleep := func() {
		e.apply(tdset("nights", everything+`defaultReplica: 0`))
		e.awaitCounts("nights", int32(len(manifests)), int32(len(sleepers)), 0)
		for _, s := range sleepers {
			e.awaitField(s.ref, s.field, s.asleep)
		}
	}
	expectAsBefore := func() {
		for ref, want := range before {
			eventually(e, ref, want, func() string { return e.whole(ref) + e.leftovers(ref) })
		}
		expect(e, "what its owner had turned off", e.field("cronjobs/unused", "spec.suspend")+e.field("clusters/unused", "cnpg.io/hibernation"), `true"on"`)
	}

	c := e.startController()
	sleep()
	expect(e, "what /scale would have changed", e.field("prometheuses/absent", "spec.shards")+" "+e.field("clusters/absent", "spec.instances"), "2 3")
	expect(e, "runStrategy beside running", e.field("virtualmachines/old", "spec.runStrategy"), "absent")
	saved := e.awaitTDSet("nights", "Reconciled").Status.Saved
	// The Rollout has 4, the paused ScaledObject 2, the Clusters 4, the machines 2, the two shards 2, Alertmanager 3 and postgresql 2.
	expect(e, "saved", fmt.Sprint(saved.Replicas, " ", &saved.CPU, " ", &saved.Memory), "19 4 2Gi")
	e.expectText("status", words(e.plugin("status")), "CronJob/report on off - asleep", "CronJob/unused off off - turned off by its owner", "Cluster/absent 3 0 0 asleep",
		"ScaledObject/plain 0-100 0 (0-100 paused at 0) 0 asleep", "postgresql/db 2 0 0 asleep", "Saved now: 19 pods, 4 CPU, 2 GiB")
	e.expectText("why", e.plugin("why cronjob/report"), "CronJob report is off. Its owner has it on.", "kubectl tdset wake nights")
	eventually(e, "the CronJob's Event", true, func() bool {
		return strings.Contains(fmt.Sprint(e.eventsOf("involvedObject.kind=CronJob")), "TDSet nights scaled CronJob report from on to off")
	})
	e.plugin("wake --for 1h")
	expectAsBefore()
	// What a manager that is left with nothing does next must not conflict.
	e.deploy(serverSideApply, strings.Replace(e.object("cronworkflows/absent", ``, ``), "main", "other", 1))
	e.deploy(serverSideApply, e.object("cronworkflows/absent", ``, ``))

	e.Log("A deletion while no controller runs.")
	e.plugin("override nights --clear")
	sleep()
	c.Kill()
	e.kubectl("delete", "tds", "nights", "--wait=false")
	c = e.startController()
	awaitGone(e, e.custom.ScheduleV1().TDSets(e.namespace).Get, "nights")
	expectAsBefore()

	e.Log("kubectl tdset release.")
	sleep()
	c.Kill()
	e.expectText("release", e.plugin("release"), "CronJob report went from off to on", "Cluster absent went from 0 to 3")
	expectAsBefore()
}

func aDeployAtNightSetsTheOwnSize(e *env) {
	e.startController()
	e.apply(tdset("nights", everything+`defaultReplica: 0`))
	// The model test has CronJobs, ScaledObjects and Prometheuses with every tool.
	const cluster, machine, postgres = "clusters/db", "virtualmachines/vm", "postgresqls/db"
	deploy := func(hibernation, strategy, instances string) {
		e.deploy(helm4, e.object(cluster, hibernation, `instances: 1`), e.object(machine, ``, strategy), e.object(postgres, ``, instances))
	}
	awaitOwn := func(want string) {
		eventually(e, "the own sizes", want, func() string {
			return e.field(cluster, ownSizeKey) + e.field(machine, ownSizeKey) + e.field(postgres, ownSizeKey)
		})
		e.awaitField(cluster, "cnpg.io/hibernation", `"on"`)
		e.awaitField(machine, "spec.runStrategy", `"Halted"`)
		e.awaitField(postgres, "spec.numberOfInstances", "0")
		for _, ref := range []string{cluster, machine, postgres} {
			e.awaitDisowned(ref)
		}
	}
	deploy(``, `runStrategy: Always`, `numberOfInstances: 2`)
	awaitOwn(`"absent""Always""2"`)
	deploy(`cnpg.io/hibernation: "off"`, `runStrategy: RerunOnFailure`, `numberOfInstances: 3`)
	awaitOwn(`"off""RerunOnFailure""3"`)
	e.kubectl("annotate", e.qualified(cluster), "cnpg.io/hibernation-")
	awaitOwn(`"absent""RerunOnFailure""3"`)

	e.Log("A deploy that turns them off itself leaves nothing to hold.")
	deploy(`cnpg.io/hibernation: "on"`, `runStrategy: Halted`, `numberOfInstances: 0`)
	awaitOwn("absentabsentabsent")
}

func whatAScaledObjectNamesIsKEDAs(e *env) {
	// A paused ScaledObject has no HPA.
	e.apply(plainDeployment("web", 2), e.object(scaledObject, pausedAt+`: "2"`, `minReplicaCount: 2`), plainDeployment("api", 3),
		tdset("nights", `selector: {}, defaultReplica: 0`), tdset("web", target+`defaultReplica: 5`))
	c := e.startController()
	e.awaitCounts("nights", 2, 1, 1)
	expect(e, "left alone", fmt.Sprint(*e.tdset("nights").Status.Workloads.LeftAlone), "[{Deployment web ScaledObject web scales it}]")
	e.awaitStall("web", "Deployment web is scaled by ScaledObject web. Target that instead")
	e.expectText("why", e.plugin("why deploy/web"), "It belongs to ScaledObject web")

	e.editTDSet("nights", `kinds: ["*"]`)
	e.awaitField(scaledObject, pausedAt, `"0"`)
	expect(e, "we wrote to its Deployment", strings.Contains(c.takeWrites(), "deployments/web"), false)

	e.Log("No KEDA runs here, so web stays up, as it would after a deploy at night.")
	expect(e, "saved, which is api alone", e.awaitTDSet("nights", "Progressing").Status.Saved.Replicas, 3)
	e.expectText("status", e.plugin("status nights"), "stopping: KEDA has not taken Deployment web to 0")
	c.Kill()
	e.startController()
	e.awaitEvent("nights", "ScaledObject web is paused, but Deployment web has a size of 2")

	e.Log("One that is held is given back when KEDA comes, and taken when KEDA goes.")
	e.awaitState("deployments/api", "0 own 3")
	e.apply(e.object("scaledobjects/api", ``, ``))
	e.awaitState("deployments/api", "3")
	e.kubectl("delete", scaledObject)
	e.awaitState(web, "5 own 2")

	e.Log("A container's Deployment is no exception.")
	e.apply(e.object("scaledobjects/shop", `schedule.rs/exclude: "true"`, ``), tdset("shop", shop+`defaultReplica: 1`))
	e.awaitStall("shop", "scaled by ScaledObject shop")
	e.editTDSet("shop", `defaultReplica: 4`)
	e.awaitTDSet("shop", "Conflict")
	e.awaitSize("shop", 1)
	e.kubectl("delete", "scaledobjects/shop")
	e.awaitSize("shop", 4)
}

func aScaledObjectGetsBounds(e *env) {
	e.apply(e.object(scaledObject, ``, `minReplicaCount: 4`), tdset("nights", everything))
	c := e.startController()
	for _, step := range [][2]string{
		{`replica: 2`, `2 2 absent`}, {`replica: 0`, `4 absent "0"`}, {`percent: 50`, `2 50 absent`}, {`minReplica: 6`, `6 absent absent`}, {`release: true`, `4 absent absent`},
	} {
		c.takeWrites()
		e.editTDSet("nights", "schedulingConfig: [{"+step[0]+"}]")
		eventually(e, "under "+step[0], step[1], func() string {
			return e.field(scaledObject, "spec.minReplicaCount") + " " + e.field(scaledObject, "spec.maxReplicaCount") + " " + e.field(scaledObject, pausedAt)
		})
		e.awaitDisowned(scaledObject)
		// One patch has both bounds, and the other gives up their ownership.
		expect(e, "patches under "+step[0], strings.Count(c.takeWrites(), "PATCH scaledobjects"), 2)
	}
}

func whatWouldNotComeBackIsLeftAlone(e *env) {
	e.apply(e.object("scaledobjects/frozen", `autoscaling.keda.sh/paused: "true"`, ``), e.object("virtualmachines/manual", ``, `runStrategy: Manual`),
		e.object("prometheuses/main", ``, `persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}`),
		withMetadata(plainDeployment("web", 1), `annotations: {schedule.rs/exclude: "true"}`), e.object(scaledObject, ``, ``),
		workloadManifest("StatefulSet", "db", 2)+deletesClaims, e.object("postgresqls/db", ``, `numberOfInstances: 2`),
		strings.Replace(e.object("scaledobjects/shards", ``, ``), "scaleTargetRef: {name: shards}", "scaleTargetRef: {apiVersion: monitoring.coreos.com/v1, kind: Prometheus, name: other}", 1),
		plainDeployment("old", 2), e.object("rollouts/new", ``, `replicas: 0, workloadRef: {apiVersion: apps/v1, kind: Deployment, name: old, scaleDown: progressively}`),
		tdset("nights", everything+`defaultReplica: 0`))
	c := e.startController()
	e.awaitCounts("nights", 10, 0, 9)
	e.expectText("what is left alone", fmt.Sprint(*e.tdset("nights").Status.Workloads.LeftAlone),
		"{ScaledObject shards it scales Prometheus other, which has no safe sleep", "{ScaledObject frozen its owner has paused it", "{VirtualMachine manual its runStrategy", "{Prometheus main lowering it would delete its volumes}",
		"{ScaledObject web Deployment web has the annotation", "{StatefulSet db postgresql db scales it}", "{postgresql db lowering it would delete its volumes}", "{Deployment old Rollout new scales it}")
	for _, write := range strings.Split(c.takeWrites(), ", ") {
		expect(e, "the write "+write, strings.Contains(write, "tdsets") || strings.Contains(write, "events"), true)
	}

	e.Log("What was raised over such a StatefulSet is not lowered by the plugin either.")
	e.editTDSet("nights", `kinds: [postgresql.acid.zalan.do], schedulingConfig: [{percent: 200}]`)
	e.awaitField("postgresqls/db", "spec.numberOfInstances", "4")
	c.Kill()
	_, err := e.tryPlugin("", "release")
	e.expectText("release", fmt.Sprint(err), "StatefulSet db has whenScaled: Delete")
	expect(e, "instances", e.field("postgresqls/db", "spec.numberOfInstances"), "4")
}

func eachKindCanBeATarget(e *env) {
	e.startController()
	for i, s := range sleepers {
		e.deploy(serverSideApply, e.object(s.ref, s.annotations, s.spec), tdset(fmt.Sprint("target-", i), e.targeting(s.ref)+`defaultReplica: 0`))
	}
	for i, s := range sleepers {
		e.awaitField(s.ref, s.field, s.asleep)
		e.editTDSet(fmt.Sprint("target-", i), `defaultReplica: 5`)
	}
	e.awaitField("postgresqls/db", "spec.numberOfInstances", "5")
	e.awaitField("prometheuses/absent", "spec.replicas", "5")
	e.awaitField("scaledobjects/plain", "spec.minReplicaCount", "5")
	e.awaitField("cronjobs/report", "spec.suspend", "false")
	e.awaitField("clusters/absent", "cnpg.io/hibernation", "absent")
	expect(e, "instances, whose volumes /scale would delete", e.field("clusters/absent", "spec.instances"), "3")
	e.awaitEvent("target-8", "Cluster absent can only be turned on and off, so it runs its own 3 pods and not 5")
}

// Before these kinds had rows, a scaleTargetRef went through /scale, which is a Prometheus's shards.
func aRecordOfScaleIsGivenBack(e *env) {
	const prometheus, cluster = "prometheuses/main", "clusters/db"
	hold := func(ref, kind, spec, own, wrote string) {
		e.apply(e.object(ref, ``, spec))
		e.kubectl("scale", e.qualified(ref), "--replicas", wrote)
		e.kubectl("annotate", e.qualified(ref), "--field-manager=tdset-controller", ownSizeKey+"="+own,
			fmt.Sprintf(`schedule.rs/held={"by":%q,"kind":%q,"wrote":%q}`, strings.ToLower(kind), kind, wrote))
	}
	hold(prometheus, "Prometheus", `replicas: 2, shards: 3`, "3", "1")
	hold(cluster, "Cluster", `instances: 3`, "3", "2")
	e.apply(tdset("prometheus", e.targeting(prometheus)+`defaultReplica: 1`), tdset("cluster", e.targeting(cluster)+`defaultReplica: 1`))
	e.startController()
	sizes := func() string {
		return e.field(prometheus, "spec.replicas") + " of " + e.field(prometheus, "spec.shards")
	}
	e.awaitTDSet("prometheus", "Reconciled")
	expect(e, "after the upgrade", sizes(), "2 of 1")
	e.expectText("the stall", stallMessage(e.awaitTDSet("cluster", "WouldLoseData").Status.Conditions), "CloudNativePG")
	expect(e, "instances", e.field(cluster, "spec.instances"), "2")

	e.editTDSet("prometheus", `defaultReplica: null`)
	e.editTDSet("cluster", `defaultReplica: null`)
	eventually(e, "after the release", "2 of 3", func() string { return sizes() + e.leftovers(prometheus) })
	eventually(e, "instances", "3", func() string { return e.field(cluster, "spec.instances") + e.leftovers(cluster) })
	e.editTDSet("prometheus", `defaultReplica: 0`)
	eventually(e, "the next night", "0 of 3", sizes)
}

func anOperatorsStatusDecidesItsStage(e *env) {
	const cluster, rollout, last = "clusters/db", "rollouts/api", "alertmanagers/last"
	e.apply(e.object(cluster, ``, `instances: 2`), e.object(rollout, ``, `replicas: 2`), e.object(last, ``, `replicas: 1`))
	e.setStatus(cluster, `instances: 2, readyInstances: 2`)
	e.setStatus(rollout, `replicas: 2, HPAReplicas: 2, readyReplicas: 2`)
	e.startController()
	e.apply(tdset("nights", everything+`defaultReplica: 0, stages: [{name: data, kinds: [Cluster.postgresql.cnpg.io]}, {name: api, kinds: [Rollout.argoproj.io]}]`))
	e.awaitStages("api falling")
	expect(e, "the Cluster, while the Rollout has pods", e.field(cluster, "cnpg.io/hibernation"), "absent")
	e.setStatus(rollout, `replicas: null, HPAReplicas: null, readyReplicas: null`)
	e.awaitField(cluster, "cnpg.io/hibernation", `"on"`)
	e.awaitTDSet("nights", "Progressing")
	// status.instances goes on counting its volumes.
	e.setStatus(cluster, `readyInstances: null, conditions: [{type: cnpg.io/hibernation, status: "True", reason: Hibernated, message: "", lastTransitionTime: "2027-01-01T00:00:00Z"}]`)
	e.awaitTDSet("nights", "Reconciled")

	e.editTDSet("nights", awake)
	e.awaitStages("data")
	expect(e, "the Rollout, while the Cluster starts", e.field(rollout, "spec.replicas"), "0")
	e.setStatus(cluster, `readyInstances: 2, conditions: null`)
	e.awaitField(rollout, "spec.replicas", "2")
	// A Rollout leaves readyReplicas out while that is 0.
	e.setStatus(rollout, `replicas: 2, HPAReplicas: 2`)
	e.awaitStages("api")
	e.expectText("status", words(e.plugin("status")), `Alertmanager/last other workloads 1 0 0 waits for stage "api"`)
	e.setStatus(rollout, `readyReplicas: 2`)
	e.awaitField(last, "spec.replicas", "1")
}

func theGuardKeepsASwitchOff(e *env) {
	const report = "cronjobs/report"
	c := e.startGuard()
	deploy := func(minimum string) []string {
		return []string{e.object(report, ``, `suspend: false`), e.object(scaledObject, pausedAt+`: "1"`, `minReplicaCount: `+minimum)}
	}
	e.deploy(helm4, deploy("1")...)
	e.apply(tdset("nights", everything+`defaultReplica: 0`))
	e.awaitCounts("nights", 2, 2, 0)
	eventually(e, "the guard answers", true, func() bool {
		return e.kubectl("patch", report, "--dry-run=server", "-p", `{"spec":{"suspend":false}}`, "-o", "jsonpath={.spec.suspend}") == "true"
	})
	// From here on, whatever happens to a size is the guard's doing.
	c.inject(failingWrites)
	e.deploy(helm4, deploy("3")...)
	expect(e, "the CronJob", e.field(report, "spec.suspend")+e.field(report, ownSizeKey), `true"false"`)
	expect(e, "the ScaledObject", e.field(scaledObject, pausedAt)+e.field(scaledObject, ownSizeKey), `"0""3-absent paused at 1"`)
}
