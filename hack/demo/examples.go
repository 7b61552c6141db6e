package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"schedule.rs/tdset-controller/internal/testenv"
)

const pulseName = "pulse"

func applyExamples(ctx context.Context, cluster *testenv.Cluster) error {
	examples := filepath.Join(testenv.Root(), "artifacts", "examples")
	if _, err := cluster.Kubectl(ctx, "", "create", "namespace", namespace); err != nil {
		return err
	}
	if _, err := cluster.Kubectl(ctx, "", "apply", "-f", filepath.Join(testenv.Root(), "artifacts", "deploy", "user-roles.yaml")); err != nil {
		return err
	}
	out, err := cluster.Kubectl(ctx, pulse(time.Now().UTC()), "apply", "--namespace", namespace,
		"-f", filepath.Join(examples, "office-hours.yaml"), "-f", filepath.Join(examples, "books.yaml"), "-f", "-")
	if err == nil {
		fmt.Print(out)
	}
	return err
}

// pulse is a TDSet that is busy every other minute, for as many hours as the
// limit on windows allows.
func pulse(now time.Time) string {
	var manifest strings.Builder
	fmt.Fprintf(&manifest, `apiVersion: schedule.rs/v1
kind: TDSet
metadata: {name: %s}
spec:
  container: {image: "nginx:1.29", port: 80}
  service: {port: 80}
  defaultReplica: 1
  schedulingConfig:
`, pulseName)
	for i := range 200 {
		start := now.Add(time.Duration(2*i+1) * time.Minute)
		fmt.Fprintf(&manifest, "    - {name: busy, startTime: %q, endTime: %q, replica: 4}\n", start.Format("15:04"), start.Add(time.Minute).Format("15:04"))
	}
	return manifest.String()
}
