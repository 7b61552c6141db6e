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
	sequences = flag.Int("sequences", 24, "How many random sequences the model test plays.")
	firstSeed = flag.Int("seed", 1, "The seed of the model test's first sequence.")
)

// TestModel plays sequences of what people and tools do to one workload, against the real
// controller. The model is one value: the size that the workload's owner last asked for.
//
// A sequence is a line of text, which a failure prints. To keep it, add it to testdata/sequences.txt.
func TestModel(t *testing.T) {
	cluster := newBareEnv(t)
	cluster.installWidgets()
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
// Any 24 seeds in a row cover each tool with each kind.
func randomSequence(seed int) string {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	oneOf := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	with := tools[seed%len(tools)]
	resource := []string{"deployments", "horizontalpodautoscalers", "statefulsets", "widgets"}[seed/len(tools)%4]

	count := func() string { return oneOf("0", "0", "1", "4", "9") }
	size := func() string {
		switch {
		case resource == "horizontalpodautoscalers" && (with.patches || with.repeats):
			return oneOf("2", "3") + "-" + oneOf("5", "6", "7")
		case resource == "horizontalpodautoscalers":
			return oneOf("1", "2", "3", "4") + "-" + oneOf("4", "5", "6", "9")
		case with.patches || with.repeats || random.IntN(3) > 0:
			return oneOf("2", "3", "5", "6", "7")
		}
		return count()
	}
	// The TDSet a names the workload, and b has a selector.
	steps := []string{"deploy " + size(), "count " + oneOf("a", "b") + " " + count()}
	for range 10 + random.IntN(8) {
		role := oneOf("a", "a", "b")
		steps = append(steps, oneOf(
			"deploy "+size(), "deploy "+size(), "deploy "+size(), "deploy "+size(), "reinstall "+size(), "drop", "rollback", "restore",
			"edit "+oneOf("12", "13"), "scale "+oneOf("10", "11"), "undo", "undo", "restart",
			"count "+role+" "+count(), "count "+role+" "+count(), "boundary "+role+" "+count(), "release "+role,
			"suspend "+role, "spoil "+role, "delete "+role, "kill", "kill", "start", "settle", "settle"))
	}
	steps = slices.Concat(steps, []string{oneOf("finish", "finish", "finish", "uninstall"), "deploy " + size(), "settle"})
	return fmt.Sprintf("%s %s: %s", with.name, resource, strings.Join(steps, "; "))
}
