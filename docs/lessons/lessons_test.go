// Package lessons holds each lesson's page to what its program prints.
package lessons

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// shownOutput finds a command such as make lesson N=13 STEP=2, and the text after it.
var shownOutput = regexp.MustCompile("(?s)`make lesson N=\\d+(?: STEP=(\\d))?`[^\n]*\n\n```text\n(.*?)```")

func TestEachPageShowsWhatItsProgramPrints(t *testing.T) {
	programs, err := filepath.Glob("*/main.go")
	if err != nil || len(programs) != 12 {
		t.Fatalf("found %v, %v", programs, err)
	}
	for _, program := range programs {
		folder := filepath.Dir(program)
		t.Run(folder, func(t *testing.T) {
			if version := os.Getenv("TDSET_KUBERNETES_VERSION"); folder == "2-list-and-watch" && version != "" && version < "1.34" {
				t.Skip("this Kubernetes may have no streaming lists")
			} else if folder == "13-bitcoin" && runtime.GOOS != "linux" {
				t.Skip("it needs Linux")
			}
			runs, binary := shownOutput.FindAllStringSubmatch(read(t, folder+"/README.md"), -1), build(t, folder)
			if runs == nil {
				t.Fatal("the page shows no output")
			}
			for _, shown := range runs {
				run := exec.CommandContext(t.Context(), binary)
				if step := shown[1]; step != "" {
					run.Args = append(run.Args, "-step", step)
				}
				run.Stderr = t.Output()
				printed, err := run.Output()
				if diff := cmp.Diff(shown[2], string(printed)); err != nil || diff != "" {
					t.Errorf("%v (-page +program):\n%s", err, diff)
				}
			}
		})
	}
}

func build(t *testing.T, folder string) string {
	binary := filepath.Join(t.TempDir(), "lesson")
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-race", "-ldflags=-w", "-o", binary, "./"+folder).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return binary
}

func TestALessonKeepsItsClusterAndCleansUpWhenInterrupted(t *testing.T) {
	temp := t.TempDir()
	run := exec.CommandContext(t.Context(), build(t, "11-testing"))
	run.Env, run.Stderr = append(os.Environ(), "KEEP=1", "TMPDIR="+temp), t.Output()
	printed, err := run.StdoutPipe()
	must(t, err)
	must(t, run.Start())
	lines := bufio.NewScanner(printed)
	for lines.Scan() {
		if strings.Contains(lines.Text(), "export") {
			break
		}
	}
	if out, err := exec.Command("sh", "-c", lines.Text()+"; kubectl get configmap receipt --cache-dir=").CombinedOutput(); err != nil {
		t.Errorf("kubectl after %q: %v, %s", lines.Text(), err, out)
	}
	must(t, run.Process.Signal(os.Interrupt))
	must(t, run.Wait())
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("it has left %v", left)
	}
}

func TestAnUnknownNumberListsTheLessons(t *testing.T) {
	out, err := exec.Command("../../hack/lesson.sh", "99").CombinedOutput()
	if err == nil || !regexp.MustCompile(`(?s)  1\. .*  9\. .*  13\. `).Match(out) {
		t.Errorf("%v: %s", err, out)
	}
}

var exercises = []string{"nap", "mirror", "payout", "dial"}

func testExercises(t *testing.T, args ...string) (string, error) {
	out, err := exec.CommandContext(t.Context(), "go", append([]string{"test", "./12-broken", "-race", "-vet=off", "-count=1", "-parallel=4", "-tags=exercise", "-v"}, args...)...).CombinedOutput()
	return string(out), err
}

func TestEachBrokenControllerFailsAsItsPageSays(t *testing.T) {
	quotes := regexp.MustCompile(`(?m)^> (.*)$`).FindAllStringSubmatch(read(t, "12-broken/README.md"), -1)
	out, _ := testExercises(t, "-patience=3s")
	if len(quotes) != len(exercises) || strings.Count(out, "--- FAIL") != len(exercises) || strings.Contains(out, "DATA RACE") {
		t.Fatalf("the page quotes %d failures:\n%s", len(quotes), out)
	}
	for i, name := range exercises {
		if lines := strings.Count(read(t, "12-broken/"+name+".go"), "\n"); lines >= 100 || !strings.Contains(out, quotes[i][1]) {
			t.Errorf("%s has %d lines, and should fail with %q:\n%s", name, lines, quotes[i][1], out)
		}
	}
}

func TestEachSolutionPasses(t *testing.T) {
	// The patches are applied to copies, which an overlay puts in the place of the files.
	temp, replace := t.TempDir(), map[string]string{}
	must(t, os.CopyFS(filepath.Join(temp, "docs/lessons/12-broken"), os.DirFS("12-broken")))
	for _, name := range exercises {
		apply := exec.Command("git", "apply", fmt.Sprintf("docs/lessons/12-broken/solutions/%s.patch", name))
		apply.Dir, apply.Stderr = temp, t.Output()
		must(t, apply.Run())
		replace["12-broken/"+name+".go"] = filepath.Join(temp, "docs/lessons/12-broken", name+".go")
	}
	overlay, err := json.Marshal(map[string]map[string]string{"Replace": replace})
	must(t, err)
	must(t, os.WriteFile(filepath.Join(temp, "overlay.json"), overlay, 0o600))
	if out, err := testExercises(t, "-overlay="+filepath.Join(temp, "overlay.json"), "-patience=2m"); err != nil || strings.Count(out, "--- PASS") != len(exercises) {
		t.Errorf("%v:\n%s", err, out)
	}
}
