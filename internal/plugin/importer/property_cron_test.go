package importer_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/robfig/cron/v3"
	"pgregory.net/rapid"
)

var cronWeekdays = rapid.SampledFrom([]string{"1-5", "*", "0,6", "1", "5", "0", "1-3,5", "0-4", "MON-FRI", "*/2"})

// nextOf returns when a cron line next fires after an instant.
func nextOf(t *rapid.T, zone, line string) func(time.Time) time.Time {
	parsed, err := cron.ParseStandard("CRON_TZ=" + zone + " " + line)
	if err != nil {
		t.Fatal(err)
	}
	return parsed.Next
}

// greenInfo is a SleepInfo as kube-green runs it. It waits for a sleep, then for a wake, and so on.
type greenInfo struct {
	sleep, wake func(time.Time) time.Time
	due         time.Time
	isAsleep    bool
	// saved is the size in its Secret. A workload that was at zero has none.
	saved int32
}

func (g *greenInfo) act(at time.Time, size int32) int32 {
	switch {
	case at.Before(g.due):
		return size
	case g.isAsleep:
		g.isAsleep, g.due = false, g.sleep(at)
		return max(size, g.saved)
	}
	g.isAsleep, g.due, g.saved = true, g.wake(at), size
	return 0
}

func TestKubeGreenMinuteByMinute(t *testing.T) {
	t.Parallel()
	covers := map[string]bool{
		"": true, "suspendCronJobs: true": true, "suspendStatefulSets: false": true, "suspendDeployments: false": false,
		"excludeRef: [{apiVersion: apps/v1, kind: Deployment, name: web}]":  false,
		"excludeRef: [{apiVersion: apps/v1, kind: Deployment, name: api}]":  true,
		"excludeRef: [{apiVersion: apps/v1, kind: StatefulSet, name: web}]": true,
		"excludeRef: [{matchLabels: {tier: front, team: red}}]":             false,
		"excludeRef: [{matchLabels: {tier: data}}]":                         true,
		"includeRef: [{apiVersion: apps/v1, kind: Deployment, name: web}]":  true,
		"includeRef: [{apiVersion: apps/v1, kind: Deployment, name: api}]":  false,
		"includeRef: [{apiVersion: apps/v1, kind: StatefulSet, name: db}]":  true,
		"includeRef: [{matchLabels: {tier: front}}]":                        true,
		"includeRef: [{matchLabels: {tier: front, team: red}}]":             false,
	}
	rapid.Check(t, func(t *rapid.T) {
		zone := zones.Draw(t, "zone")
		manifests := []string{deployment("shop", "web", "labels: {tier: front}"), deployment("shop", "api", ""), "{apiVersion: apps/v1, kind: StatefulSet, metadata: {namespace: shop, name: db}}"}
		var infos []*greenInfo
		for i := range rapid.IntRange(1, 3).Draw(t, "SleepInfos") {
			days, sleepAt, wakeAt, more := cronWeekdays.Draw(t, "weekdays"), clockTimes.Draw(t, "sleepAt"), clockTimes.Draw(t, "wakeUpAt"), keyOf(covers).Draw(t, "filter")
			manifests = append(manifests, fmt.Sprintf(`{apiVersion: kube-green.com/v1alpha1, kind: SleepInfo, metadata: {namespace: shop, name: s%d},
				spec: {weekdays: %q, sleepAt: %q, wakeUpAt: %q, timeZone: %s, %s}}`, i, days, clock(sleepAt), clock(wakeAt), zone, more))
			if covers[more] {
				line := func(at int) string { return fmt.Sprintf("%d %d * * %s", at%60, at/60, days) }
				info := &greenInfo{sleep: nextOf(t, zone, line(sleepAt)), wake: nextOf(t, zone, line(wakeAt))}
				info.due = info.sleep(started)
				infos = append(infos, info)
			}
		}
		size := int32(ownSize)
		compare(t, translate(t, "kube-green", manifests...), zone, func(minute reading) int32 {
			for _, info := range infos {
				size = info.act(minute.at, size)
			}
			return size
		})
	})
}

// kedaTrigger is active unless its next start comes before its next end.
type kedaTrigger struct {
	start, end         func(time.Time) time.Time
	nextStart, nextEnd time.Time
	desired            int32
}

func (k *kedaTrigger) isActive(at time.Time) bool {
	if !k.nextStart.After(at) || !k.nextEnd.After(at) {
		k.nextStart, k.nextEnd = k.start(at), k.end(at)
	}
	return !k.nextStart.Before(k.nextEnd)
}

func TestKEDAMinuteByMinute(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		zone := zones.Draw(t, "zone")
		least, most := rapid.Int32Range(0, 3).Draw(t, "minReplicaCount"), rapid.Int32Range(4, 12).Draw(t, "maxReplicaCount")
		spec, idle := fmt.Sprintf("minReplicaCount: %d, maxReplicaCount: %d", least, most), least
		if least > 0 && rapid.Bool().Draw(t, "idles at zero") {
			spec, idle = spec+", idleReplicaCount: 0", 0
		}
		var triggers []*kedaTrigger
		var texts []string
		for range rapid.IntRange(1, 3).Draw(t, "triggers") {
			isMonthly := rapid.IntRange(0, 3).Draw(t, "form") == 3
			line := func(name string) string {
				at := clockTimes.Draw(t, name)
				if isMonthly {
					return fmt.Sprintf("%d %d %s * *", at%60, at/60, rapid.SampledFrom([]string{"1", "28", "1,15", "10-12", "*"}).Draw(t, "days"))
				}
				return fmt.Sprintf("%d %d%s * * %s", at%60, at/60, rapid.SampledFrom([]string{"", "", ",14"}).Draw(t, "more hours"), cronWeekdays.Draw(t, "days"))
			}
			start, end, desired := line("start"), line("end"), rapid.Int32Range(1, 15).Draw(t, "desiredReplicas")
			triggers = append(triggers, &kedaTrigger{start: nextOf(t, zone, start), end: nextOf(t, zone, end), desired: desired})
			texts = append(texts, fmt.Sprintf(`{type: cron, metadata: {timezone: %s, start: %q, end: %q, desiredReplicas: "%d"}}`, zone, start, end, desired))
		}
		result := translate(t, "keda", fmt.Sprintf(`{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {namespace: shop, name: web},
			spec: {scaleTargetRef: {name: web}, %s, triggers: [%s]}}`, spec, strings.Join(texts, ", ")))
		compare(t, result, zone, func(minute reading) int32 {
			var highest int32
			for _, trigger := range triggers {
				if trigger.isActive(minute.at) {
					highest = max(highest, trigger.desired)
				}
			}
			if highest == 0 {
				return idle
			}
			return min(max(highest, least), most)
		})
	})
}
