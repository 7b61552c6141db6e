package plugin

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode"

	"schedule.rs/tdset-controller/internal/plugin/manifest"
	"schedule.rs/tdset-controller/internal/scaling"
	"schedule.rs/tdset-controller/internal/validation/schema"
)

// Whatever a file holds, what passes can be planned, and no message can drive the terminal.
func FuzzFiles(f *testing.F) {
	kinds, err := schema.Load()
	if err != nil {
		f.Fatal(err)
	}
	paths, _ := filepath.Glob(examples + "*.yaml")
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(text)
	}
	f.Add([]byte(`{apiVersion: schedule.rs/v1, kind: TDSet, metadata: {generateName: a-}, spec: {defaultReplica: 1, container: {image: a, port: 1,
		resources: {limits: {cpu: "1e9"}}, env: [&e {name: "\e[2J", valueFrom: {resourceFieldRef: {resource: a, divisor: 1m}}}, *e]}}}`))
	now := time.Date(2027, 3, 27, 12, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, data []byte) {
		in := judge(t.Context(), manifest.Parse("file", data), kinds, scaling.Table{}, now)
		var out strings.Builder
		in.report(&out)
		if strings.ContainsFunc(out.String(), func(r rune) bool { return r != '\n' && unicode.IsControl(r) }) {
			t.Errorf("the report has a control character: %q", out.String())
		}
		o := planOptions{cluster: &cluster{}}
		for _, plan := range o.subjects(in, "") {
			if err := o.fill(&plan, in.calendars, now, 48*time.Hour); err != nil {
				t.Errorf("a valid TDSet cannot be planned: %v", err)
			}
		}
	})
}
