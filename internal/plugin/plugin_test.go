package plugin

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"flag"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	"schedule.rs/tdset-controller/internal/plugin/survey"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
	"schedule.rs/tdset-controller/pkg/schedule"
)

var update = flag.Bool("update", false, "rewrite the golden files")

const examples = "../../artifacts/examples/"

// run never gets a command that needs a cluster.
func run(t *testing.T, stdin, args string) (stdout, stderr string, code int) {
	var out, errOut strings.Builder
	code = Run(t.Context(), append([]string{"kubectl-tdset"}, strings.Fields(args)...), strings.NewReader(stdin), &out, &errOut)
	return out.String(), errOut.String(), code
}

func tdset(spec string) string {
	return "apiVersion: schedule.rs/v1\nkind: TDSet\nmetadata: {name: shop}\nspec: {selector: {}, " + spec + "}\n"
}

func TestGoldenPlans(t *testing.T) {
	for file, args := range map[string]string{
		"testdata/clock-change.txt": "plan -f " + examples + "shop.yaml --from 2027-03-27 --for 3d",
		"testdata/released.json":    "plan -f - -n temp --from 2027-03-27T00:00:00Z --for 24h -o json",
		"../../docs/week.svg":       "plan -f " + examples + "cluster-nights.yaml --from 2027-04-26 --own-size 3 -o svg",
	} {
		got, stderr, code := run(t, tdset(`schedulingConfig: [{name: night, startTime: 22, endTime: 6, replica: 1, maxReplica: 2}]`), args)
		if expectGolden(t, file, got); code != 0 {
			t.Errorf("%s: exit %d, %s", file, code, stderr)
		}
	}
}

func expectGolden(t *testing.T, file, got string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(file, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(file)
	if diff := cmp.Diff(string(want), got); err != nil || diff != "" {
		t.Errorf("%s: %v (-want +got):\n%s", file, err, diff)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const calendar = "apiVersion: schedule.rs/v1\nkind: Calendar\nmetadata: {name: feiertage}\nspec:\n  dates:\n  - from: 12-25\n"
	const shop = `apiVersion: schedule.rs/v1
kind: TDSet
metadata: {name: shop}
spec:
  selector: {}
  schedulingConfig:
  - name: Büro
    startTime: 09
    endTime: 9:30
    replica: 4
  exceptions:
  - {calendar: feiertage, replica: 0}
  - from: 2027-12-24
    replica: 1
`
	asJSON := func(text string) string {
		data, err := yaml.YAMLToJSON([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	clean := shop + "---\n" + calendar
	utf16 := func(order unicode.Endianness, bom unicode.BOMPolicy) string {
		text, _ := unicode.UTF16(order, bom).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
		return text
	}
	const plan = "plan --from 2027-12-23 --for 3d -f "
	want, _, _ := run(t, clean, plan+"-")
	for _, line := range []string{"09:00 UTC  4         Büro", "09:30 UTC  own size", "12-24 00:00 UTC  1", "12-25 00:00 UTC  0         feiertage"} {
		if !strings.Contains(want, line) {
			t.Fatalf("the plan lacks %q:\n%s", line, want)
		}
	}
	for name, text := range map[string]string{
		"CRLF":               strings.ReplaceAll(clean, "\n", "\r\n"),
		"BOMs":               "\ufeff" + shop + "---\n\ufeff" + calendar,
		"UTF-16":             utf16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16 with no BOM": utf16(unicode.BigEndian, unicode.IgnoreBOM),
		"no last newline":    strings.TrimSpace(clean),
		"other documents":    "# top\n---\nkind: Service\napiVersion: v1\n--- # next\n" + clean + "---\n- a list\n---\n",
		"a List":             `{"apiVersion":"v1","kind":"List","items":[` + asJSON(shop) + "," + asJSON(calendar) + "]}",
		"a stream of JSON":   asJSON(shop) + "\n\t" + asJSON(calendar),
	} {
		if got, stderr, code := run(t, text, plan+"-"); got != want || code != 0 {
			t.Errorf("%s: exit %d, %s\n%s", name, code, stderr, got)
		}
	}

	folder := t.TempDir()
	for name, text := range map[string]string{"a/shop.YAML": shop, "b.json": asJSON(calendar), "notes.md": ": {", ".git/x.yaml": ": {"} {
		path := filepath.Join(folder, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	if got, stderr, code := run(t, "", plan+folder); got != want || code != 0 {
		t.Errorf("a folder: exit %d, %s\n%s", code, stderr, got)
	}
}

func TestValidate(t *testing.T) {
	window := func(fields string) string { return tdset(`schedulingConfig: [{replica: 1, ` + fields + `}]`) }
	container := strings.Replace(tdset("defaultReplica: 1"), "selector: {}", "container: {image: nginx, port: 80}", 1)
	targeting := func(apiVersion, kind string) string {
		return strings.Replace(tdset(""), "selector: {}", "scaleTargetRef: {name: web, apiVersion: "+apiVersion+", kind: "+kind+"}", 1)
	}
	calendar := func(dates ...string) string {
		return "{apiVersion: schedule.rs/v1, kind: Calendar, metadata: {name: holidays}, spec: {dates: [{from: " + strings.Join(dates, "}, {from: ") + "}]}}\n---\n"
	}
	inDays := func(days int) string { return time.Now().UTC().AddDate(0, 0, days).Format(time.DateOnly) }
	aliased := func(times int) string {
		return "a: &a " + strings.Repeat("x", 100_000) + "\nb: [" + strings.Repeat("*a,", times) + "]\n"
	}
	for _, c := range []struct {
		input, args, want string
		code              int
	}{
		{"", "-f " + examples + "office-hours.yaml", "no window is open from 00:00 to 01:00, so the default of 3 applies", 0},
		{"", "--strict -f " + examples + "office-hours.yaml", "0 errors, 1 warning", 1},
		{"", "--strict -f " + examples + "shop.yaml", "1 object checked: 0 errors, 0 warnings", 0},
		{"", "-f missing.yaml", "missing.yaml", 1},
		{"", "-f -", "no TDSet", 0},
		{tdset(`schedulingConfig: [{startTime: 8, replica: 1}, {startTime: 9, replica: 2}]`), "-f -", "spec.schedulingConfig[1]: this window never decides", 0},
		{tdset(`exceptions: [{calendar: gone, replica: 1}]`), "-f -", `Calendar "gone" was not found`, 0},
		{tdset(`exceptions: [{calendar: old, replica: 1}]`) + "---\n{apiVersion: schedule.rs/v1, kind: Calendar, metadata: {name: old}, spec: {dates: [{from: 2020-01-01}]}}", "-f -", "have passed", 0},
		{tdset("") + "---\n" + tdset(`timeZone: Europe/Berln`), "-f -", `stdin: document 2 (TDSet shop): spec.timeZone: Invalid value: "Europe/Berln"`, 1},
		{window(`days: [Tues]`), "-f -", `did you mean "Tue"?`, 1},
		{window(`starttime: 9`), "-f -", `spec.schedulingConfig[0].starttime: Forbidden: unknown field (did you mean "startTime"?)`, 1},
		{window(`startTime: 9.30`), "-f -", `a time such as "08:30"`, 1},
		{window(`startTime: 5pm`), "-f -", `a 24-hour time such as "08:30"`, 1},
		{tdset(`exceptions: [{from: 24/12/2027, replica: 1}]`), "-f -", "as 2027-12-24", 1},
		{strings.Replace(tdset(""), "/v1", "/v2", 1), "-f -", "write apiVersion: schedule.rs/v1", 1},
		{strings.Replace(container, "name: shop", "", 1), "-f -", "metadata.name: Required value", 1},
		{strings.Replace(container, "name: shop", "generateName: shop-", 1), "--strict -f -", "0 errors", 0},
		{strings.Replace(container, "port: 80", `port: 80, resources: {limits: {cpu: "1e-999999999"}}`, 1), "-f -", `write an amount such as 2, 500m`, 1},
		{container + `status: {saved: {cpu: "1e-999999999"}}`, "-f -", "0 errors", 0},
		{tdset(`timeZone: EST`), "-f -", "EST has no summer time", 0},
		{tdset(`timeZone: Etc/GMT+2`), "-f -", "it is 2 h behind UTC", 0},
		{tdset(`timeZone: Etc/GMT-10`), "-f -", "it is 10 h ahead of UTC", 0},
		{tdset(`timeZone: ""`), "-f -", "spec.timeZone: it is blank, which means UTC", 0},
		{window(`startTime: , endTime: 9`), "-f -", "spec.schedulingConfig[0].startTime: it is blank, which means midnight", 0},
		{strings.Replace(tdset(""), "selector: {}", "selector: {matchLabels: {app: }}", 1), "-f -", "spec.selector.matchLabels.app: it is blank, so the selector loses this label", 0},
		{tdset(`leadTime: `), "-f -", "spec.leadTime: it is blank, so it counts as left out", 0},
		{window(`startTime: 8.5`), "-f -", "1 error,", 1},
		{strings.Replace(container, "port: 80", `port: 80, resources: {limits: {memory: -1Gi}}`, 1), "-f -", `write an amount such as 2, 500m`, 1},
		{"{apiVersion: schedule.rs/v1, kind: Calendar, metadata: {name: none}, spec: {}}", "-f -", `Calendar "none" has no dates`, 0},
		{tdset(`exceptions: , override: `), "--strict -f -", "0 warnings", 0},
		{calendar("01-01", "2020-04-10") + tdset(`exceptions: [{calendar: holidays, replica: 0}]`), "--strict -f -", "0 errors, 1 warning", 1},
		{calendar("01-01", "2020-04-10"), "-f -", `the dated entries of Calendar "holidays" ran out on 2020-04-10`, 0},
		{calendar(inDays(58)), "-f -", "run out on " + inDays(58), 0},
		{calendar("2020-04-10", inDays(62)), "--strict -f -", "0 warnings", 0},
		{calendar("01-01"), "--strict -f -", "0 warnings", 0},
		{"{apiVersion: schedules.rs/v1, kind: Calendar}", "-f -", "write apiVersion: schedule.rs/v1 and kind: Calendar", 1},
		{"{kind: calendar}", "-f -", "write apiVersion: schedule.rs/v1 and kind: Calendar", 1},
		{"{apiVersion: christianb93.github.com/v2, kind: Book}", "-f -", "write apiVersion: christianb93.github.com/v1 and kind: Book", 1},
		{"{apiVersion: schedule.rs/v1, kind: Book}", "-f -", "write apiVersion: christianb93.github.com/v1", 1},
		{"{apiVersion: schedule.rs/v1, kind: Calender}", "-f -", "write kind: Calendar or ClusterTDSet or TDSet", 1},
		{"{apiVersion: library.example.com/v1, kind: Book}", "-f -", "0 errors", 0},
		{"", "-f ../../artifacts/config.yaml", "0 errors", 0},
		{targeting("autoscaling/v2", "HorizontalPodAutoscaler"), "-f -", "name the workload that the HPA scales", 1},
		{targeting("apps/v1", "DaemonSet"), "-f -", "name a Deployment, a StatefulSet", 1},
		{targeting("v1", "deployment"), "-f -", "write apiVersion: apps/v1 and kind: Deployment", 1},
		{targeting("app/v1", "Deployment"), "-f -", "write apiVersion: apps/v1", 1},
		{strings.Replace(tdset(""), "selector: {}", "selector: {matchExpressions: }", 1), "-f -", "it is blank, which means any labels", 0},
		{targeting("v1", "ReplicationController"), "-f -", "0 errors", 0},
		{targeting("argoproj.io/v1alpha1", "Rollout"), "-f -", "0 errors", 0},
		{targeting("batch/v1", "CronJob"), "--strict -f -", "0 errors", 0},
		{targeting("batch/v1beta1", "cronjob"), "-f -", "write apiVersion: batch/v1 and kind: CronJob", 1},
		{"", "--strict -f " + examples + "whole-namespace.yaml", "0 errors, 0 warnings", 0},
		{tdset(`kinds: [Deployment, Rollout]`), "-f -", `spec.kinds[1]: Invalid value: "Rollout": write a kind that can be scaled, with its group`, 1},
		{tdset(`kinds: [rollouts]`), "-f -", `did you mean "Rollout.argoproj.io"?`, 1},
		{tdset(`kinds: [Deploymnet]`), "-f -", `did you mean "Deployment"?`, 1},
		{tdset(`kinds: [ScaledObject.keda.io]`), "-f -", `spec.kinds[0]: ScaledObject.keda.io is not a kind that the controller knows`, 0},
		{tdset(`kinds: [Rollout.v1alpha1.argoproj.io]`), "-f -", `did you mean "Rollout.argoproj.io"?`, 0},
		{tdset(`kinds: [Kafka.kafka.strimzi.io]`), "-f -", "no safe sleep", 1},
		{tdset(`kinds: [Job]`), "-f -", "name CronJob", 1},
		{tdset(`kinds: [Deployment.apps, CronJob, ReplicaSet, Widget.example.com]`), "--strict -f -", "0 warnings", 0},
		{tdset(`kinds: [Notebook.example.com], stages: [{name: a, kinds: [Notebook.example.com]}]`), "--strict -f - --config ../../artifacts/config.yaml", "0 warnings", 0},
		{tdset(``), "-f - --config " + examples + "shop.yaml", "start it with apiVersion: config.schedule.rs", 1},
		{tdset(`stages: [{name: a, kinds: [Statefulset]}]`), "-f -", `spec.stages[0].kinds[0]: Invalid value: "Statefulset"`, 1},
		{tdset(`stages: [{name: a, kinds: [CronJob]}]`), "-f -", "spec.stages[0].kinds: stage a can match no CronJob, since spec.kinds does not have that", 0},
		{tdset(`stages: [{name: a, selector: {matchLabels: {"a b": c}}}]`), "-f -", "spec.stages[0].selector.matchLabels", 1},
		{tdset(`stages: [{name: a, selector: {matchLabels: {x: "1"}}}, {name: b, kinds: [Deployment], selector: {matchLabels: {x: "1", z: "2"}}}]`), "-f -", "spec.stages[1]: stage b can match nothing, since earlier", 0},
		{tdset(`stages: [{name: a, kinds: [StatefulSet]}, {name: b, selector: {}}]`), "--strict -f -", "0 warnings", 0},
		{strings.Replace(tdset(`stages: [{name: a, selector: {matchLabels: {env: prod}}}]`), "selector: {}", "selector: {matchLabels: {env: dev}}", 1), "-f -", "spec.stages[0].selector: stage a can match nothing", 0},
		{strings.Replace(container, "defaultReplica: 1", "defaultReplica: 1, schedulingConfig: [{percent: 50}]", 1), "-f -", "spec.schedulingConfig: Invalid value: release, percent and minReplica do not go with container", 1},
		{aliased(3000), "-f -", "aliases repeat over 8 MiB", 1},
		{strings.Repeat(aliased(30)+"---\n", 3), "-f -", "document 3: YAML aliases repeat over 8 MiB", 1},
		{tdset(`schedulingConfig: [&day {startTime: 8, endTime: 9, replica: 1}, {<<: *day, startTime: 7}]`), "--strict -f -", "0 errors", 0},
		{"a: [", "-f -", "stdin: document 1: yaml: line", 1},
		{strings.Repeat("#", 32<<20+1), "-f -", "over 32 MiB", 1},
	} {
		stdout, stderr, code := run(t, c.input, "validate "+c.args)
		if code != c.code || !strings.Contains(stdout+stderr, c.want) {
			t.Errorf("%s %.200s: exit %d\n%s%swant exit %d and %q", c.args, c.input, code, stdout, stderr, c.code, c.want)
		}
	}
}

func TestAPlanOfRelativeCounts(t *testing.T) {
	const plan = "plan -f " + examples + "whole-namespace.yaml --from 2027-03-01T07:00 --for 16h"
	stdout, stderr, _ := run(t, "", plan+" -o json --own-size 5")
	var plans []struct{ Segments []json.RawMessage }
	if err := json.Unmarshal([]byte(stdout), &plans); err != nil {
		t.Fatal(err, stderr)
	}
	got, _ := json.Marshal(plans[0].Segments)
	const want = `[{"from":"2027-03-01T06:00:00Z","replicas":0,"size":0,"rule":"default"},{"from":"2027-03-01T06:50:00Z","replicas":null,"size":5,"rule":"office (lead)"},` +
		`{"from":"2027-03-01T18:00:00Z","replicas":null,"percent":50,"size":3,"rule":"evening"},{"from":"2027-03-01T21:00:00Z","replicas":0,"size":0,"rule":"default"}]`
	if string(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}

	for args, wants := range map[string][]string{
		"":              {"*  *  %  %  %  0", "50% of own size  evening", "data (10m), backend (5m), other workloads (5m), CronJobs (5m)", "for 15m after it is created"},
		" --own-size 5": {"5  5  3  3  3  0", "3 (50% of own size)", "64.8 replica-hours"},
		" -o svg":       {"50% of own size from Mon", "Kinds: *."},
	} {
		stdout, _, _ := run(t, "", plan+args)
		for _, want := range wants {
			if !strings.Contains(stdout, want) {
				t.Errorf("with %q the plan lacks %q:\n%s", args, want, stdout)
			}
		}
	}
}

func TestMistakesOnTheCommandLine(t *testing.T) {
	for args, want := range map[string]string{
		"plan -f - --for 1828d":          "five years",
		"plan -f - --for week":           "such as 90m",
		"plan -f - --from 24/12/2027":    "2027-12-24T18:00",
		"plan -f - -o yaml":              "text, json or svg",
		"plan -f - other":                "no TDSet",
		"suspend":                        "name one TDSet",
		"status -o yaml":                 "text or json",
		"status -A -f -":                 "-A does not go with -f",
		"wake --timeout 0":               "such as 30s",
		"why web":                        "why deployment/web",
		"wake --for 1h --until 18:00":    "either --for or --until",
		"sleep --for 2":                  "such as 90m",
		"override shop --for 2h":         "--replicas or --release",
		"override shop --replicas 2":     "--for or --until",
		"override shop --clear --for 2h": "takes no count",
		"override shop --release --until 2020-01-01T00:00:00Z": "has passed",
	} {
		if _, stderr, code := run(t, tdset(""), args); code != 1 || !strings.Contains(stderr, want) {
			t.Errorf("%s: exit %d, %s, want %q", args, code, stderr, want)
		}
	}
}

func TestAnInvalidTDSetHidesNoOther(t *testing.T) {
	stdout, stderr, code := run(t, tdset(`timeZone: Nowhere`)+"---\n"+tdset(""), "plan -f - -o json")
	var plans []jsonPlan
	if err := json.Unmarshal([]byte(stdout), &plans); err != nil || len(plans) != 1 || code != 1 || !strings.Contains(stderr, "Nowhere") {
		t.Errorf("exit %d, %v\n%s%s", code, err, stdout, stderr)
	}
}

func TestNamesStayText(t *testing.T) {
	hostile := tdset(`schedulingConfig: [{name: "\e[2J\u202e\0</title><script>&", replica: 1}]`)
	for _, c := range [][2]string{{hostile, "plan -f -"}, {hostile, "plan -f - -o svg"}, {tdset(`"\e[2J": 1`), "validate -f -"}} {
		stdout, stderr, _ := run(t, c[0], c[1])
		if strings.ContainsAny(stdout+stderr, "\x1b\u202e\x00") || !strings.Contains(stdout, `\x1b[2J`) {
			t.Errorf("%s printed %q", c[1], stdout+stderr)
		}
	}
	const steering = "\x1b[2J\t\n"
	report := survey.Report{
		Rule: steering, Stalled: true, Message: steering, Warnings: []string{steering}, Workloads: []survey.Workload{{State: survey.Failed, Cause: steering}},
		ImpossibleBudgets: []survey.Budget{{Rule: steering}}, StillRunning: []survey.Owner{{Kind: steering}},
	}
	var screen strings.Builder
	err := errors.Join(writeReports(&screen, []survey.Report{report}, pageWidth), writeOverview(&screen, []survey.Report{report}, nil))
	writeExplanation(&screen, survey.Explanation{Workload: report.Workloads[0], By: &report}, "shop")
	if text := screen.String(); err != nil || strings.ContainsAny(text, "\x1b\t") || strings.Count(text, `\x1b[2J\t\n`) != 9 {
		t.Errorf("status and why printed %q, %v", text, err)
	}
	svg, _, _ := run(t, hostile, "plan -f - -o svg")
	for decoder := xml.NewDecoder(strings.NewReader(svg)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		}
		if element, _ := token.(xml.StartElement); err != nil || element.Name.Local == "script" {
			t.Fatalf("got %v, %v", token, err)
		}
	}
}

func TestParseMoment(t *testing.T) {
	rules, _ := schedule.Parse(&schedulev1.TDSetSpec{TimeZone: "Europe/Berlin"}, nil)
	now := time.Date(2027, 3, 27, 12, 0, 0, 0, time.UTC)
	for text, want := range map[string]string{
		"18":               "2027-03-27T17:00:00Z",
		"13:00":            "2027-03-28T11:00:00Z",
		"2:30":             "2027-03-28T01:00:00Z",
		"2027-12-24 18:00": "2027-12-24T17:00:00Z",
	} {
		if got, err := parseMoment("--until", text, rules, now); err != nil || got.Format(time.RFC3339) != want {
			t.Errorf("%s is %v, %v; want %s", text, got, err, want)
		}
	}
}
