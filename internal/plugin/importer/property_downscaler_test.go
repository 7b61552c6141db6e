package importer_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// period is one entry of a setting such as uptime.
type period struct {
	text        string
	days        [7]bool
	start, end  int
	from, until time.Time
}

// periods is nil for a setting that is absent.
type periods []period

// has takes what a span over midnight means, on which the two tools differ.
func (list periods) has(minute reading, wraps bool) bool {
	for i := range list {
		p := &list[i]
		isLate, isEarly := minute.minute >= p.start, minute.minute < p.end
		if p.days[minute.weekday] && (isLate && isEarly || wraps && p.start > p.end && (isLate || isEarly)) {
			return true
		} else if !p.until.IsZero() && !minute.at.Before(p.from) && minute.at.Before(p.until) {
			return true
		}
	}
	return false
}

func (list periods) String() string {
	var texts []string
	for _, p := range list {
		texts = append(texts, p.text)
	}
	return strings.Join(texts, ",")
}

var everyMinute, noMinute = periods{{text: "always", until: ended}}, periods{{text: "never"}}

func drawPeriods(t *rapid.T, zone string) (list periods) {
	for range rapid.IntRange(1, 2).Draw(t, "spans") {
		var p period
		switch rapid.IntRange(0, 11).Draw(t, "form") {
		case 11:
			return everyMinute
		case 10:
			return noMinute
		case 8, 9:
			p.from = now.Add(time.Duration(rapid.IntRange(-20*24, 300*24).Draw(t, "from")) * time.Hour)
			p.until = p.from.Add(time.Duration(rapid.IntRange(1, 30*24).Draw(t, "hours")) * time.Hour)
			const layout = "2006-01-02T15:04:05-07:00"
			p.text = p.from.In(time.FixedZone("", 3600)).Format(layout) + "-" + p.until.Format(layout)
		default:
			first, days := rapid.IntRange(0, 6).Draw(t, "first day"), rapid.IntRange(1, 7).Draw(t, "days")
			for i := range days {
				p.days[(first+i)%7] = true
			}
			if p.start, p.end = clockTimes.Draw(t, "start"), clockTimes.Draw(t, "end"); p.end == p.start {
				p.end = 24 * 60
			}
			p.text = fmt.Sprintf("%.3s-%.3s %s-%s %s", time.Weekday(first), time.Weekday((first+days-1)%7), clock(p.start), clock(p.end), zone)
		}
		list = append(list, p)
	}
	return list
}

// scope is the annotations of a workload or a namespace, the flags, or the environment.
type scope struct {
	uptime, downtime, upscale, downscale, forceUp, forceDown periods
	exclude                                                  string
	excludeUntil                                             time.Time
	sleepSize                                                *int32
}

// drawScopes returns those of the workload, the namespace, the flags and the environment.
func drawScopes(t *rapid.T, zone string, mayMix bool) (scopes [4]scope) {
	for i := range scopes {
		s, sometimes := &scopes[i], func(what string) bool { return rapid.IntRange(0, 7).Draw(t, what) == 5 }
		switch rapid.IntRange(0, 6).Draw(t, "times") {
		case 1, 2:
			s.uptime = drawPeriods(t, zone)
		case 3:
			s.downtime = drawPeriods(t, zone)
		case 4:
			s.upscale, s.downscale = drawPeriods(t, zone), drawPeriods(t, zone)
		}
		if mayMix && sometimes("a downtime too") {
			s.downtime = drawPeriods(t, zone)
		}
		if i < 3 && rapid.Bool().Draw(t, "a size") {
			s.sleepSize = new(rapid.Int32Range(0, 2).Draw(t, "size"))
		}
		if i < 2 && sometimes("force-uptime") {
			s.forceUp = drawPeriods(t, zone)
		}
		if i < 2 && sometimes("force-downtime") {
			s.forceDown = drawPeriods(t, zone)
		}
		if i < 2 && sometimes("exclude") {
			s.exclude = rapid.SampledFrom([]string{"true", "false"}).Draw(t, "value")
		}
		if i < 2 && sometimes("exclude-until") {
			s.excludeUntil = now.Add(time.Duration(rapid.IntRange(-20*24, 300*24).Draw(t, "hours")) * time.Hour)
		}
	}
	return scopes
}

// each formats the settings that are present. names is in the order of the fields.
func (s scope) each(format, names string) string {
	values := []string{s.uptime.String(), s.downtime.String(), s.upscale.String(), s.downscale.String(), s.forceUp.String(), s.forceDown.String(), s.exclude, "", ""}
	if !s.excludeUntil.IsZero() {
		values[7] = s.excludeUntil.Format(time.RFC3339)
	}
	if s.sleepSize != nil {
		values[8] = fmt.Sprint(*s.sleepSize)
	}
	var texts []string
	for i, name := range strings.Fields(names) {
		if values[i] != "" {
			texts = append(texts, fmt.Sprintf(format, name, values[i]))
		}
	}
	return strings.Join(texts, ", ")
}

func downscalerManifests(scopes [4]scope, image, sizeKey string) []string {
	annotations := func(s scope) string {
		return "annotations: {" + s.each("downscaler/%s: %q", "uptime downtime upscale-period downscale-period force-uptime force-downtime exclude exclude-until "+sizeKey) + "}"
	}
	return []string{
		deployment("shop", "web", "labels: {tier: front}, "+annotations(scopes[0])),
		"{apiVersion: v1, kind: Namespace, metadata: {name: shop, " + annotations(scopes[1]) + "}}",
		downscalerDeployment(image,
			scopes[2].each(`"--%s=%s"`, "default-uptime default-downtime upscale-period downscale-period - - - - downtime-replicas"),
			scopes[3].each("{name: %s, value: %q}", "DEFAULT_UPTIME DEFAULT_DOWNTIME UPSCALE_PERIOD DOWNSCALE_PERIOD")),
	}
}

func downscalerDeployment(image, args, env string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: kube-downscaler, name: downscaler},
		spec: {template: {spec: {containers: [{name: a, image: "example.com/team/%s:1", args: [%s], env: [%s]}]}}}}`, image, args, env)
}

// firstWith returns the first scope that has something, or an empty one.
func firstWith(scopes []scope, has func(scope) bool) scope {
	if i := slices.IndexFunc(scopes, has); i >= 0 {
		return scopes[i]
	}
	return scope{sleepSize: new(int32(0))}
}

// moved leaves the size alone if both or neither of up and down hold.
func moved(size int32, up, down bool, sleepSize int32) int32 {
	if up && !down {
		return ownSize
	} else if down && !up {
		return sleepSize
	}
	return size
}

func TestGoKubeDownscalerMinuteByMinute(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		zone := zones.Draw(t, "zone")
		scopes := drawScopes(t, zone, false)
		times := firstWith(scopes[:], func(s scope) bool { return s.uptime != nil || s.downtime != nil || s.upscale != nil })
		force := firstWith(scopes[:], func(s scope) bool { return s.forceUp != nil || s.forceDown != nil })
		isExcluded := firstWith(scopes[:], func(s scope) bool { return s.exclude != "" }).exclude == "true"
		excludeUntil := firstWith(scopes[:], func(s scope) bool { return !s.excludeUntil.IsZero() }).excludeUntil
		sleepSize := *firstWith(scopes[:], func(s scope) bool { return s.sleepSize != nil }).sleepSize

		size := int32(ownSize)
		compare(t, translate(t, "go-kube-downscaler", downscalerManifests(scopes, "gokubedownscaler", "downscale-replicas")...), zone, func(m reading) int32 {
			switch up, down := force.forceUp.has(m, true), force.forceDown.has(m, true); {
			case isExcluded || m.at.Before(excludeUntil):
			case up || down:
				size = moved(size, up, down, sleepSize)
			case times.uptime != nil:
				size = moved(sleepSize, times.uptime.has(m, true), false, sleepSize)
			case times.downtime != nil:
				size = moved(ownSize, false, times.downtime.has(m, true), sleepSize)
			default:
				size = moved(size, times.upscale.has(m, true), times.downscale.has(m, true), sleepSize)
			}
			return size
		})
	})
}

func TestPyKubeDownscalerMinuteByMinute(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		zone := zones.Draw(t, "zone")
		scopes := drawScopes(t, zone, true)
		withDefaults := append(scopes[:], scope{uptime: everyMinute, downtime: noMinute, upscale: noMinute, downscale: noMinute})
		uptime := firstWith(withDefaults, func(s scope) bool { return s.uptime != nil }).uptime
		downtime := firstWith(withDefaults, func(s scope) bool { return s.downtime != nil }).downtime
		byPeriod := firstWith(withDefaults, func(s scope) bool { return s.upscale != nil })
		hasPeriods := byPeriod.upscale.String() != "never" || byPeriod.downscale.String() != "never"
		sleepSize := *firstWith(scopes[:], func(s scope) bool { return s.sleepSize != nil }).sleepSize
		workload, namespace := &scopes[0], &scopes[1]

		size := int32(ownSize)
		compare(t, translate(t, "py-kube-downscaler", downscalerManifests(scopes, "py-kube-downscaler", "downtime-replicas")...), zone, func(m reading) int32 {
			isExcluded := workload.exclude == "true" || namespace.exclude == "true" || m.at.Before(workload.excludeUntil) || m.at.Before(namespace.excludeUntil)
			switch {
			case isExcluded || namespace.forceUp.has(m, false):
				size = ownSize
			case namespace.forceDown.has(m, false):
				size = sleepSize
			case hasPeriods:
				size = moved(size, byPeriod.upscale.has(m, false), byPeriod.downscale.has(m, false), sleepSize)
			default:
				size = moved(sleepSize, uptime.has(m, false) && !downtime.has(m, false), false, sleepSize)
			}
			return size
		})
	})
}
