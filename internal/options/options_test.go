package options

import (
	"io"
	"slices"
	"strings"
	"testing"
)

func TestTheEarlierOperatorsFlags(t *testing.T) {
	o, err := Parse([]string{"--health-probe-bind-address=:9081", "-metrics-bind-address", "127.0.0.1:8080", "--leader-elect"}, io.Discard)
	if err != nil || o.HealthAddress != ":9081" || o.MetricsAddress != "127.0.0.1:8080" || !o.Election.Enabled {
		t.Errorf("got %+v, %v", o, err)
	}
}

func TestDefaults(t *testing.T) {
	o, err := Parse(nil, io.Discard)
	if err != nil || o.HealthAddress != ":8081" || o.MetricsAddress != ":8080" || o.Election.Enabled || !slices.Equal(o.Namespaces, []string{""}) {
		t.Errorf("got %+v, %v", o, err)
	}
}

func TestNamespacesAreASet(t *testing.T) {
	o, err := Parse(strings.Fields("--namespace b --namespace a --namespace b"), io.Discard)
	if err != nil || !slices.Equal(o.Namespaces, []string{"a", "b"}) {
		t.Errorf("got %v, %v", o.Namespaces, err)
	}
}

func TestMistakesNameTheCure(t *testing.T) {
	for args, want := range map[string]string{
		"--worker 2":           "-worker; see --help",
		"--workers 0":          "write 1 or more",
		"--namespace a,b":      "repeat the flag",
		"--leader-elect false": "--name=value",
	} {
		if _, err := Parse(strings.Fields(args), io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", args, err, want)
		}
	}
}
