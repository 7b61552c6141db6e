package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"schedule.rs/tdset-controller/internal/testenv"
)

func manifest(name, spec string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: Monkey, metadata: {name: %s}, spec: {%s}}", v1, name, spec)
}

// tour sends requests that each get one stage further.
func tour(ctx context.Context, cluster *testenv.Cluster, calls chan string, out io.Writer) {
	const create, show = "create --validate=false -f - ", " -o jsonpath={.spec}"
	for _, step := range []struct{ title, stdin, args string }{
		{"Authentication refuses a stranger.", "", "create --raw /apis/" + v1 + "/namespaces/default/monkeys -f - --token=wrong"},
		{"The schema refuses what mutation let through.", manifest("george", "count: 0"), create},
		{"Validation refuses what the schema let through.", manifest("george", `selector: "app in shop"`), create},
		{"This one is stored, with the count that mutation gave it.", manifest("george", `selector: "app=shop, tier!=db"`), create + show},
		{"Read as v2, it is converted.", "", "get monkeys.v2.chaos.iximiuz.com george" + show},
		{"Written as v2, it is converted for storage.", "", `patch monkeys.v2.chaos.iximiuz.com george --type=merge -p {"spec":{"count":3}}`},
		{"The round trip lost nothing, not even the space.", "", "get monkeys.v1.chaos.iximiuz.com george" + show},
	} {
		drain(calls)
		answer, _ := cluster.Kubectl(ctx, step.stdin, strings.Fields(step.args)...)
		fmt.Fprintf(out, "\n%s\n", step.title)
		if step.stdin != "" {
			fmt.Fprintf(out, "  sent:     %s\n", step.stdin)
		}
		fmt.Fprintf(out, "  webhooks: %v\n  answer:   %s\n", drain(calls), strings.TrimSpace(answer))
	}
}

// drain returns the webhooks that were called, in the order of their first calls.
func drain(calls chan string) (paths []string) {
	for len(calls) > 0 {
		if path := <-calls; !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}
