package scaling

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"
)

func TestRequestsAreCountedAsTheSchedulerDoes(t *testing.T) {
	const app = `containers: [{resources: {requests: {cpu: 100m, memory: 64Mi}}}, {resources: {requests: {cpu: 200m}}}]`
	for spec, want := range map[string]string{
		`containers: [{}]`: "0 0",
		app:                "300m 64Mi",
		app + `, initContainers: [{resources: {requests: {cpu: 1, memory: 1Mi}}}]`:                                                "1 64Mi",
		app + `, initContainers: [{restartPolicy: Always, resources: {requests: {cpu: 50m, memory: 16Mi}}}]`:                      "350m 80Mi",
		app + `, initContainers: [{restartPolicy: Always, resources: {requests: {cpu: 50m}}}, {resources: {requests: {cpu: 1}}}]`: "1050m 64Mi",
		app + `, resources: {requests: {cpu: 2}}`:                                                                                 "2 64Mi",
		`containers: [{resources: {requests: {cpu: 100m}, limits: {cpu: 1, memory: 1Gi}}}]`:                                       "100m 1Gi",
		`containers: [{resources: {requests: {cpu: 100m}}}], resources: {limits: {cpu: 1, memory: 1Gi}}`:                          "100m 1Gi",
		`containers: [{resources: {requests: {cpu: 9e18, memory: 7Ei}}}, {resources: {requests: {memory: 7Ei}}}]`:                 "4611686018427387904m 4Ei",
	} {
		var pod corev1.PodSpec
		if err := yaml.UnmarshalStrict([]byte("{"+spec+"}"), &pod); err != nil {
			t.Fatal(err)
		}
		saved := RequestsOf(&pod).Times(1).AsSavings()
		if got := fmt.Sprint(&saved.CPU, " ", &saved.Memory); got != want {
			t.Errorf("%s: got %s, want %s", spec, got, want)
		}
	}
}

func TestPodsSaved(t *testing.T) {
	for _, c := range []struct {
		policy        *Policy
		workload, hpa string
		want          int64
	}{
		{count(0), "0 own 3 wrote 0", "", 3},
		{count(1, selector), "1 own 3 wrote 1", "", 2},
		{count(0, suspended), "0 own 3 wrote 0", "", 3},
		// What is not lowered yet, or is raised, saves nothing.
		{count(0), "3", "", 0},
		{count(5), "5 own 3 wrote 5", "", 0},
		{count(0), "0 own 7 wrote 0", "2-10", 7},
		{count(1, selector), "1", "1-1 own 3-10 wrote 1-1", 2},
		// The HPA has chosen this size itself.
		{count(4), "4 own 7 wrote 4", "4-10 own 2-10 wrote 4-10", 0},
	} {
		s := snapshot(c.workload, c.hpa, c.policy)
		s.Workload.PodRequests = Resources{MilliCPU: 250}
		plan := Decide(s, midnight)
		if got := plan.Saved(s.Workload); got.Count != c.want || got.MilliCPU != 250*float64(c.want) {
			t.Errorf("%q with the HPA %q saves %+v, want %d pods", c.workload, c.hpa, got, c.want)
		}
	}
}

func TestWhyAWorkloadIsLeftAlone(t *testing.T) {
	for want, edit := range map[string]func(*Snapshot){
		"TDSet days scales it":                 func(s *Snapshot) { s.Candidates = append(s.Candidates, count(1, younger)) },
		"lowering it would delete its volumes": func(s *Snapshot) { s.Workload.deletesClaims = true },
		"it is tdset-controller itself":        func(s *Snapshot) { s.IsSelf = true },
		"the HPAs web and web both scale it":   func(s *Snapshot) { s.Autoscalers = []*Object{object(HPA, "1-2"), object(HPA, "1-2")} },
	} {
		nights := count(0, selector)
		s := snapshot("3", "", nights)
		edit(&s)
		plan := Decide(s, midnight)
		if got := WhyLeftAlone(nights, plan.Holder, plan.Unselectable); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAHugeExponentInACustomKindCountsAsNothing(t *testing.T) {
	var u unstructured.Unstructured
	if err := u.UnmarshalJSON([]byte(`{"kind":"Widget","spec":{"template":{"spec":{"containers":[{"resources":{"requests":{"cpu":"1e-999999999","memory":"1Ki"}}}]}}}}`)); err != nil {
		t.Fatal(err)
	}
	if got := FromCustom(CustomKind("Widget", schema.GroupVersionResource{}, Row{}, &Scale{}), &u).PodRequests; got != (Resources{Bytes: 1024}) {
		t.Errorf("got %+v", got)
	}
}
