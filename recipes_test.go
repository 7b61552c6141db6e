package main

import (
	"strings"
	"testing"
	"time"
)

// Each recipe runs on a real API server, with the clock set to the times that
// its comment speaks of. The Deployment web has two replicas of its own.
func TestRecipes(t *testing.T) {
	const hpa = "{.spec.minReplicas}-{.spec.maxReplicas}"
	for file, c := range map[string]struct {
		object, field string
		steps         []string
	}{
		"nights-and-weekends": {"deployment/web", "{.spec.replicas}", []string{"2027-03-05T19:00:00Z 0", "2027-03-08T06:00:00Z 2", "2027-03-13T12:00:00Z 0"}},
		"morning-peak":        {"hpa/web", hpa, []string{"2027-03-01T05:00:00Z 1-4", "2027-03-01T12:50:00Z 10-20", "2027-03-01T13:00:00Z 10-40", "2027-03-01T16:00:00Z 3-20"}},
		"sale":                {"deployment/web", "{.spec.replicas}", []string{"2027-11-26T05:52:00Z 10", "2027-11-26T06:00:00Z 30", "2027-11-29T12:00:00Z 25"}},
		"holidays":            {"deployment/web", "{.spec.replicas}", []string{"2027-03-29T10:00:00Z 1", "2027-03-30T10:00:00Z 4", "2027-12-28T10:00:00Z 1"}},
		"gitops":              {"deployment/api", "{.spec.replicas}", []string{"2027-03-01T06:00:00Z 4", "2027-03-01T22:00:00Z 2"}},
		"from-keda":           {"deployment/web", "{.spec.replicas}", []string{"2027-03-01T00:30:00Z 10", "2027-03-01T14:30:00Z 0"}},
		"from-kube-green":     {"deployment/web", "{.spec.replicas}", []string{"2027-03-05T19:00:00Z 0", "2027-03-08T07:00:00Z 2"}},
	} {
		t.Run(file, func(t *testing.T) {
			l := newLoop(t)
			l.kubectl("", "create", "deployment", "web", "--image=web", "--replicas=2")
			if c.field == hpa {
				l.kubectl("", "autoscale", "deployment", "web", "--min=2", "--max=20")
			}
			l.start()
			for _, step := range c.steps {
				instant, want, _ := strings.Cut(step, " ")
				at, err := time.Parse(time.RFC3339, instant)
				l.must(err)
				l.offset.Store(int64(time.Until(at)))
				// A sync in between must change nothing.
				l.kubectl("", "apply", "--server-side", "-f", "artifacts/examples/"+file+".yaml")
				l.await(c.object, c.field, want)
			}
		})
	}
}
