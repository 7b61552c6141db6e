package plugin

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"schedule.rs/tdset-controller/internal/plugin/importer"
)

func TestGoldenImports(t *testing.T) {
	for _, tool := range importer.Tools() {
		input := "testdata/import/" + tool + ".yaml"
		stdout, stderr, code := run(t, "", "import --from "+tool+" -f "+input)
		expectGolden(t, "testdata/import/"+tool+".txt", stdout+stderr)
		if report, more, verdict := run(t, stdout, "validate --strict -f -"); code != 0 || verdict != 0 {
			t.Errorf("%s: import exits %d, and validate %d: %s%s", tool, code, verdict, report, more)
		}

		text, _ := os.ReadFile(input)
		saved, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(string(text), "\n", "\r\n"))
		if again, _, _ := run(t, saved, "import --from "+tool+" -f -"); again != stdout {
			t.Errorf("%s: saved on Windows, the file gives:\n%s", tool, again)
		}
	}
}

func sleepInfo(namespace, name, spec string) string {
	return fmt.Sprintf("---\n{apiVersion: kube-green.com/v1alpha1, kind: SleepInfo, metadata: {namespace: %s, name: %s}, spec: {%s}}\n", namespace, name, spec)
}

const workingHours = `weekdays: 1-5, sleepAt: "20:00", wakeUpAt: "08:00"`

func scaledObject(name, spec string, triggers ...string) string {
	return fmt.Sprintf("---\n{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {namespace: shop, name: %s}, spec: {scaleTargetRef: {name: %[1]s}, triggers: [%s], %s}}\n",
		name, strings.Join(triggers, ", "), spec)
}

func cronTrigger(zone, start, end string) string {
	return fmt.Sprintf(`{type: cron, metadata: {timezone: %s, start: %q, end: %q, desiredReplicas: "3"}}`, zone, start, end)
}

func annotated(name, annotations string) string {
	return fmt.Sprintf("---\n{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: shop, name: %s, annotations: {%s}}}\n", name, annotations)
}

func TestWhatCannotBeImportedIsNamedAndHarmsNoOther(t *testing.T) {
	daily := cronTrigger("UTC", "0 6 * * *", "0 20 * * *")
	good := map[string]string{
		"kube-green": sleepInfo("other", "good", workingHours), "keda": scaledObject("good", "", daily),
		"go-kube-downscaler": annotated("good", `downscaler/uptime: "Mon-Fri 08:00-20:00 UTC"`),
		"py-kube-downscaler": annotated("good", `downscaler/uptime: "Mon-Fri 08:00-20:00 UTC"`),
	}
	for _, c := range []struct{ tool, input, want string }{
		{"kube-green", sleepInfo("shop", "bad", `weekdays: 1-5, sleepAt: "20:00"`), "never wakes"},
		{"kube-green", sleepInfo("shop", "bad", workingHours+", timeZone: Mars/Olympus"), "Mars/Olympus"},
		{"kube-green", sleepInfo("shop", "bad", workingHours+", suspendEverything: true"), `unknown field "suspendEverything"`},
		{"kube-green", sleepInfo("shop", "bad", `weekdays: 1-9, sleepAt: "20:00", wakeUpAt: "08:00"`), "1-9"},
		{"kube-green", sleepInfo("shop", "bad", `weekdays: 1-5, sleepAt: "20:00", wakeUpAt: "20:01"`), "within a minute"},
		{"kube-green", sleepInfo("shop", "bad", workingHours+`, patches: [{target: {group: apps, kind: DaemonSet}, patch: "[]"}]`), "The kind DaemonSet.apps of"},
		{"kube-green", sleepInfo("shop", "bad", workingHours) + sleepInfo("shop", "lunch", `weekdays: "*", sleepAt: "12:00", wakeUpAt: "13:00", includeRef: [{matchLabels: {a: b}}]`), "may select the same workloads"},
		{"kube-green", sleepInfo("shop", "bad", `weekdays: 1-5, sleepAt: "08:00", wakeUpAt: "06:00"`) + sleepInfo("shop", "rome", workingHours+", timeZone: Europe/Rome"), "time zones"},
		{"keda", scaledObject("bad", "", daily, `{type: cpu, metadata: {value: "60"}}`), `a trigger of the type "cpu"`},
		{"keda", scaledObject("bad", "", cronTrigger("UTC", "0 6 * 11 *", "0 20 * 11 *")), "months"},
		{"keda", scaledObject("bad", "", cronTrigger("UTC", "0 6 31 * *", "0 20 31 * *")), "after the 28th"},
		{"keda", scaledObject("bad", "", cronTrigger("UTC", "0 0 1 * *", "0 3 * * *")), "short month"},
		{"keda", scaledObject("bad", "", cronTrigger("UTC", "0 6 1 * 1", "0 20 1 * 1")), "both days of the week and days of the month"},
		{"keda", scaledObject("bad", "", daily, cronTrigger("Asia/Tokyo", "0 6 * * *", "0 20 * * *")), `"UTC", "Asia/Tokyo"`},
		{"keda", scaledObject("bad", "", cronTrigger("UTC", "*/2 * * * *", "1-59/2 * * * *")), "200 windows"},
		{"keda", scaledObject("bad", "", cronTrigger("UTC", "TZ=", "0 20 * * *")), "no cron line"},
		{"keda", scaledObject("bad", "advanced: {scalingModifiers: {formula: a}}", daily), "formula"},
		{"go-kube-downscaler", annotated("bad", `downscaler/downscale-period: "Mon-Fri 20:00-21:00 UTC"`), "never wakes"},
		{"go-kube-downscaler", annotated("bad", `downscaler/uptime: "Mon-Fri 08:00-20:00 UTC", downscaler/downtime: never`), "more than one of"},
		{"go-kube-downscaler", annotated("bad", `downscaler/uptime: "Mon-Fri 08:00-20:00"`), "no time zone"},
		{"go-kube-downscaler", annotated("bad", `downscaler/uptime: "Mon-Fri 08:00-20:00 UTC", downscaler/downscale-replicas: "50%"`), `"50%"`},
		{"py-kube-downscaler", annotated("bad", `downscaler/uptime: "weekdays\e[2J"`), `cannot read "weekdays\x1b[2J"`},
		{"py-kube-downscaler", annotated("bad", `downscaler/uptime: "Mon-Fri 08:00-20:00 UTC,Sat-Sun 08:00-20:00 Asia/Tokyo"`), "time zones"},
	} {
		stdout, stderr, code := run(t, c.input+good[c.tool], "import -f - --from "+c.tool)
		if code != 1 || !strings.Contains(stderr, "shop/bad") || !strings.Contains(stderr, c.want) || !strings.Contains(stdout, "good\n") {
			t.Errorf("%sgave exit %d, where %q was wanted:\n%s%s", c.input, code, c.want, stdout, stderr)
		}
	}
}

func TestImportPassesOverNoSlipInSilence(t *testing.T) {
	good := sleepInfo("shop", "good", workingHours)
	for _, kind := range []string{"kind: Sleepinfo,", ""} {
		input := good + strings.Replace(sleepInfo("other", "slip", workingHours), "kind: SleepInfo,", kind, 1)
		if _, stderr, code := run(t, input, "import --from kube-green -f -"); code != 1 || !strings.Contains(stderr, "document 2 is left out: its kind is") {
			t.Errorf("with %q: exit %d, %s", kind, code, stderr)
		}
	}
	if stdout, stderr, _ := run(t, "---\n{kind: list, items: ["+good[4:]+"]}", "import --from kube-green -f -"); !strings.Contains(stdout, "shop/good") {
		t.Errorf("a list by another name: %s", stderr)
	}
}

func TestImportSaysWhatFlagsItCannotKeep(t *testing.T) {
	for flag, want := range map[string]string{
		"--exclude-deployments=api":        `note: Workloads named "api" are excluded only if they were read now`,
		"--exclude-namespaces=prod":        `note: The pattern "prod" also excludes each namespace whose name contains it`,
		"--exclude-namespaces=prod-.*":     "found no schedule",
		"--matching-labels=env=dev":        "note: --matching-labels also matches longer labels",
		"--deployment-time-annotation=a":   "error: The flag --deployment-time-annotation of Deployment tools/gkd is left out",
		"--dry-run":                        "with 0 objects printed",
		"--exclude-namespaces=^prod$":      "",
		"--matching-labels=^env=(dev|qa)$": "found no schedule",
	} {
		input := fmt.Sprintf(`---
{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: tools, name: gkd}, spec: {template: {spec: {containers: [
  {image: gokubedownscaler, args: ["--default-uptime=Mon-Fri 08:00-20:00 UTC", --grace-period=0, %q]}]}}}}`, flag)
		if _, stderr, _ := run(t, input, "import --from go-kube-downscaler -f -"); !strings.Contains(stderr, want) || want == "" && stderr != "" {
			t.Errorf("%s gives: %s", flag, stderr)
		}
	}
}

func TestImportKeepsToTheNamespaceThatIsNamed(t *testing.T) {
	stdout, _, _ := run(t, sleepInfo("a", "nights", workingHours)+sleepInfo("b", "nights", workingHours), "import --from kube-green -f - -n a")
	if !strings.Contains(stdout, "namespace: a") || strings.Contains(stdout, "namespace: b") {
		t.Error(stdout)
	}
}

func TestImportMergesWhatNamespacesHaveAlike(t *testing.T) {
	input := sleepInfo("a", "nights", workingHours) + sleepInfo("b", "sleep", workingHours) + sleepInfo("c", "nights", workingHours+", suspendCronJobs: true")
	if _, stderr, _ := run(t, input, "import --from kube-green -f -"); stderr != "note: With --merge, these 3 objects would be 2.\n" {
		t.Errorf("without --merge: %s", stderr)
	}
	stdout, stderr, _ := run(t, input, "import --from kube-green -f - --merge")
	expectGolden(t, "testdata/import/merged.txt", stdout+stderr)
}
