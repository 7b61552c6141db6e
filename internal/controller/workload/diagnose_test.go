package workload

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

func TestTheTroubleOfAPodIsQuoted(t *testing.T) {
	const waits = `containerStatuses: [{state: {waiting: {reason: PodInitializing}}}]`
	for status, want := range map[string]string{
		`phase: Running, conditions: [{type: Ready, status: "True"}]`: "",
		`phase: Failed, reason: Evicted`:                              "",
		`phase: Pending`:                                              "pod web-0: Pending",
		`conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: no node}]`:     "pod web-0: Unschedulable: no node",
		`containerStatuses: [{state: {waiting: {reason: ImagePullBackOff, message: no such tag}}}]`:        "pod web-0: ImagePullBackOff: no such tag",
		`initContainerStatuses: [{name: db, state: {terminated: {reason: Error, exitCode: 3}}}], ` + waits: "pod web-0: Error: container db exited with 3",
		`conditions: [{type: Ready, status: "False", reason: ContainersNotReady, message: app}], ` + waits: "pod web-0: ContainersNotReady: app",
	} {
		var pod corev1.Pod
		if err := yaml.UnmarshalStrict([]byte("{metadata: {name: web-0}, status: {"+status+"}}"), &pod); err != nil {
			t.Fatal(err)
		}
		if got := FirstTrouble([]corev1.Pod{pod}); got != want {
			t.Errorf("%s: got %q, want %q", status, got, want)
		}
	}
}
