package options

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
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

const header = "apiVersion: config.schedule.rs/v1alpha1\nkind: ControllerConfiguration\n"

func configFile(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "config.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestFlagsWinOverTheFileWhichWinsOverDefaults(t *testing.T) {
	example, err := os.ReadFile("../../../artifacts/config.yaml")
	if err != nil {
		t.Fatal(err)
	}
	path := configFile(t, "\ufeff"+strings.ReplaceAll(string(example), "\n", "\r\n"))
	o, err := Parse([]string{"--config", path}, io.Discard)
	if err != nil || !o.Election.Enabled || o.Logging.Format != "json" || !slices.Equal(o.Namespaces, []string{"shop", "staging"}) {
		t.Errorf("the file gives %+v, %v", o, err)
	}
	o, err = Parse([]string{"--leader-elect=false", "--config", path, "--namespace", "other"}, io.Discard)
	if err != nil || o.Election.Enabled || o.Logging.Format != "json" || !slices.Equal(o.Namespaces, []string{"other"}) {
		t.Errorf("with flags it gives %+v, %v", o, err)
	}
	o, err = Parse([]string{"--config", configFile(t, header+"leaderElection: {retryPeriod: 2s}")}, io.Discard)
	if err != nil || o.Workers != 16 || o.Election.LeaseDuration.Duration != 15*time.Second || o.Election.RetryPeriod.Duration != 2*time.Second {
		t.Errorf("a short file gives %+v, %v", o, err)
	}
}

func TestTheFileIsReadStrictly(t *testing.T) {
	for text, want := range map[string]string{
		"":                                  "0 documents",
		"workers: 2":                        "apiVersion: config.schedule.rs/v1alpha1",
		header + "Workers: 2":               `unknown field "Workers"`,
		header + "logging: {formt: json}":   `unknown field "logging.formt"`,
		header + "workers: 2\nworkers: 3":   `"workers" already set`,
		header + "workers: many":            "workers",
		header + "workers: 0":               "1 or more",
		header + "---\n" + header:           "2 documents",
		header + strings.Repeat("#", 1<<20): "over 1 MiB",
	} {
		if _, err := Parse([]string{"--config", configFile(t, text)}, io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.100q: got %v, want %q", text, err, want)
		}
	}
}
