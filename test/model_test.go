package test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
)

var (
	sequences = flag.Int("sequences", len(tools)*len(modelKinds), "How many random sequences the model test plays.")
	firstSeed = flag.Int("seed", 1, "The seed of the model test's first sequence.")
)

// modelKinds has a kind for each driver, three for /scale, and a CronWorkflow for its atomic spec.
var modelKinds = []string{"deployments", "horizontalpodautoscalers", "statefulsets", "widgets", "cronjobs", "cronworkflows", "scaledobjects", "prometheuses"}

// TestModel plays sequences of what people and tools do to one workload, against the real
// controller. The model is one value: the size that the workload's owner last asked for.
//
// A sequence is a line of text, which a failure prints. To keep it, add it to testdata/sequences.txt.
func TestModel(t *testing.T) {
	cluster := newBareEnv(t)
	cluster.installWidgets()
	cluster.installCRDs("cronworkflows", "scaledobjects", "prometheuses")
	cluster.kubectl("create", "clusterrole", "widgets", "--verb=get,list,watch,patch", fmt.Sprintf("--resource=widgets.%s,widgets.%[1]s/scale", cluster.widgetGroup))
	cluster.kubectl("create", "clusterrolebinding", "widgets", "--clusterrole=widgets", "--serviceaccount=tdset-system:tdset-controller")
	// It makes the ReplicaSets that kubectl rollout undo needs. No pod is made.
	cluster.must(cluster.cluster.StartControllers("deployment-controller"))

	play := func(name, sequence string) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := newEnvOn(t, cluster.cluster)
			e.widgetGroup = cluster.widgetGroup
			e.play(sequence)
		})
	}
	kept, err := os.ReadFile("testdata/sequences.txt")
	cluster.must(err)
	for i, line := range strings.Split(string(kept), "\n") {
		if line != "" && !strings.HasPrefix(line, "#") {
			play(fmt.Sprint("line-", i+1), line)
		}
	}
	for seed := *firstSeed; seed < *firstSeed+*sequences; seed++ {
		play(fmt.Sprint("seed-", seed), randomSequence(seed))
	}
}

// randomSequence returns, for example, "helm4 deployments: deploy 3; count a 0; kill; undo".
// Any 48 seeds in a row cover each tool with each kind.
func randomSequence(seed int) string {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	oneOf := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	with := tools[seed%len(tools)]
	resource := modelKinds[seed/len(tools)%len(modelKinds)]
	hasBounds := resource == "horizontalpodautoscalers" || resource == "scaledobjects"

	count := func() string { return oneOf("0", "0", "1", "4", "9") }
	// No relative rule gives a size that a tool which leaves no trace might state.
	rule := func() string { return oneOf(count(), count(), oneOf("percent=1", "percent=1000", "minReplica=9")) }
	size := func() string {
		switch {
		case strings.HasPrefix(resource, "cron") && (with.patches || with.repeats):
			return "false"
		case strings.HasPrefix(resource, "cron"):
			return oneOf("false", "false", "true")
		case hasBounds && (with.patches || with.repeats):
			return oneOf("2", "3") + "-" + oneOf("5", "6", "7")
		case hasBounds:
			return oneOf("1", "2", "3", "4") + "-" + oneOf("4", "5", "6", "9")
		case with.patches || with.repeats || random.IntN(3) > 0:
			return oneOf("2", "3", "5", "6", "7")
		}
		return count()
	}
	// The TDSet a names the workload, and b has a selector.
	steps := []string{"deploy " + size(), "count " + oneOf("a", "b") + " " + rule()}
	for range 10 + random.IntN(8) {
		role := oneOf("a", "a", "b")
		steps = append(steps, oneOf(
			"deploy "+size(), "deploy "+size(), "deploy "+size(), "deploy "+size(), "reinstall "+size(), "drop", "rollback", "restore",
			"edit "+oneOf("12", "13"), "scale "+oneOf("10", "11"), "undo", "undo", "restart",
			"count "+role+" "+rule(), "count "+role+" "+rule(), "boundary "+role+" "+rule(), "release "+role,
			"suspend "+role, "spoil "+role, "delete "+role, "kill", "kill", "start", "settle", "settle"))
	}
	steps = slices.Concat(steps, []string{oneOf("finish", "finish", "finish", "uninstall"), "deploy " + size(), "settle"})
	return fmt.Sprintf("%s %s: %s", with.name, resource, strings.Join(steps, "; "))
}
