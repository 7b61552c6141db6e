// Package lessons holds each lesson's page to what its program prints.
package lessons

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestEachPageShowsWhatItsProgramPrints(t *testing.T) {
	pages, err := filepath.Glob("*/README.md")
	if err != nil || len(pages) != 6 {
		t.Fatalf("found %v, %v", pages, err)
	}
	for _, page := range pages {
		t.Run(filepath.Dir(page), func(t *testing.T) {
			if version := os.Getenv("TDSET_KUBERNETES_VERSION"); strings.HasPrefix(page, "2-") && version != "" && version < "1.34" {
				t.Skip("this Kubernetes may have no streaming lists")
			}
			text, err := os.ReadFile(page)
			if err != nil {
				t.Fatal(err)
			}
			_, shown, _ := strings.Cut(string(text), "```text\n")
			shown, _, _ = strings.Cut(shown, "```")
			run := exec.CommandContext(t.Context(), "go", "run", "-race", "./"+filepath.Dir(page))
			run.Stderr = t.Output()
			printed, err := run.Output()
			if diff := cmp.Diff(shown, string(printed)); err != nil || diff != "" {
				t.Errorf("%v (-page +program):\n%s", err, diff)
			}
		})
	}
}
