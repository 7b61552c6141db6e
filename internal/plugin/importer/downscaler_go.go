package importer

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// goDownscaler has four scopes: the workload, its namespace, the flags and the environment.
// The first that has any times decides alone.
var goDownscaler = &downscaler{
	name: "GoKubeDownscaler", images: []string{"gokubedownscaler"}, passesOverOwned: true,
	flags: "force-uptime force-downtime explicit-include upscale-excluded k kubeconfig leader-election metrics scale-children",
	reach: func(i install) (r reach, _ error) {
		var errs [3]error
		r.namespaces, r.resources = i.list("namespace", "", ""), i.list("include-resources", "", "deployments")
		// Its patterns match any part of a text.
		r.excludedNamespaces, errs[0] = compile("%s", i.list("exclude-namespaces", "EXCLUDE_NAMESPACES", "kube-system,kube-downscaler"))
		r.excludedNames, errs[1] = compile("%s", i.list("exclude-deployments", "EXCLUDE_DEPLOYMENTS", ""))
		r.labels, errs[2] = compile("%s", i.list("matching-labels", "", ""))
		return r, errors.Join(errs[:]...)
	},
	rule:      goRule,
	sleepSize: goSleepSize,
	grace: func(i install, namespace, workload settings) (time.Duration, error) {
		text := cmp.Or(workload["grace-period"], namespace["grace-period"], i.setting("grace-period", "", "15m"))
		if _, err := strconv.Atoi(text); err == nil {
			text += "s"
		}
		return time.ParseDuration(text)
	},
}

func goSleepSize(i install, namespace, workload settings, kind schema.GroupKind) (level, error) {
	if kind == cronJob {
		// It suspends a CronJob whatever the size.
		return 0, nil
	}
	return parseSleepSize(cmp.Or(workload["downscale-replicas"], namespace["downscale-replicas"], i.setting("downtime-replicas", "", "0")))
}

// goScope is the settings of one scope.
type goScope struct {
	uptime, downtime, upscale, downscale, forceUp, forceDown, exclude, excludeUntil spans
	wakesExcluded                                                                   bool
}

func goRule(i install, namespace, workload settings, asleep level) (rule, error) {
	flags := pick(i.flags, "default-uptime=uptime default-downtime=downtime upscale-period downscale-period force-uptime force-downtime explicit-include=exclude upscale-excluded")
	env := pick(i.env, "DEFAULT_UPTIME=uptime DEFAULT_DOWNTIME=downtime UPSCALE_PERIOD=upscale-period DOWNSCALE_PERIOD=downscale-period")
	var times, force, exclusion goScope
	var excludeUntil spans
	var wakesExcluded bool
	// Backwards, so that the first scope has the last word.
	for _, given := range []settings{env, flags, namespace, workload} {
		s, err := readGoScope(i, given)
		if err != nil {
			return rule{}, err
		}
		if s.uptime != nil || s.downtime != nil || s.upscale != nil || s.downscale != nil {
			times = s
		}
		if s.forceUp != nil || s.forceDown != nil {
			force = s
		}
		if s.exclude != nil {
			exclusion = s
		}
		if s.excludeUntil != nil {
			excludeUntil = s.excludeUntil
		}
		wakesExcluded = wakesExcluded || s.wakesExcluded
	}
	excluded := slices.Concat(exclusion.exclude, excludeUntil)

	at := func(m moment) level {
		switch {
		case excluded.has(m) && wakesExcluded:
			return awake
		case excluded.has(m):
			return unchanged
		case force.forceUp.has(m) || force.forceDown.has(m):
			return either(force.forceUp.has(m), force.forceDown.has(m), asleep)
		case times.downtime != nil:
			return either(!times.downtime.has(m), times.downtime.has(m), asleep)
		case times.uptime != nil:
			return either(times.uptime.has(m), !times.uptime.has(m), asleep)
		}
		return either(times.upscale.has(m), times.downscale.has(m), asleep)
	}
	return rule{at: at, spans: slices.Concat(excluded, force.forceUp, force.forceDown, times.uptime, times.downtime, times.upscale, times.downscale)}, nil
}

// pick takes settings by a list of names, where "a=b" gives a the name b.
func pick(from map[string]string, names string) settings {
	picked := settings{}
	for entry := range strings.FieldsSeq(names) {
		name, as, _ := strings.Cut(entry, "=")
		if value, found := from[name]; found {
			picked[cmp.Or(as, name)] = value
		}
	}
	return picked
}

func readGoScope(i install, given settings) (s goScope, err error) {
	read := func(key string) (list spans) {
		text, found := given[key]
		if !found || err != nil {
			return nil
		}
		list = spans{}
		for part := range strings.SplitSeq(text, ",") {
			more, partErr := parseGoSpan(i, strings.TrimSpace(part))
			if list = append(list, more...); partErr != nil {
				err = fmt.Errorf("%s: %w", key, partErr)
			}
		}
		return list
	}
	s = goScope{
		uptime: read("uptime"), downtime: read("downtime"), upscale: read("upscale-period"), downscale: read("downscale-period"),
		forceUp: read("force-uptime"), forceDown: read("force-downtime"), exclude: read("exclude"),
	}
	s.wakesExcluded, _ = strconv.ParseBool(given["upscale-excluded"])
	if text, found := given["exclude-until"]; found && err == nil {
		s.excludeUntil, err = parseGoSpan(i, "until "+text)
	}
	if hasTimes := s.uptime != nil || s.downtime != nil; s.uptime != nil && s.downtime != nil || hasTimes && (s.upscale != nil || s.downscale != nil) {
		return s, errors.New("GoKubeDownscaler refuses a scope that has more than one of uptime, downtime and periods")
	}
	return s, err
}

const instantPattern = `(\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d))`

var (
	goWeekly   = regexp.MustCompile(`^(?:(\w{3}-\w{3})\s+)?((?:[01]\d|2[0-4]):[0-5]\d)-((?:[01]\d|2[0-4]):[0-5]\d)(?:\s+([\w/+-]+))?$`)
	goBetween  = regexp.MustCompile(`^` + instantPattern + ` *- *` + instantPattern + `$`)
	goOneSided = regexp.MustCompile(`^(from|until) *-? *` + instantPattern + `$`)
)

func parseGoSpan(i install, text string) (spans, error) {
	switch strings.ToLower(text) {
	case "always", "true":
		return always, nil
	case "never", "false":
		return never, nil
	}
	if parts := goWeekly.FindStringSubmatch(text); parts != nil {
		s, err := weeklySpan(cmp.Or(parts[1], i.env["DEFAULT_WEEKFRAME"]), parts[2], parts[3], cmp.Or(parts[4], i.env["DEFAULT_TIMEZONE"]))
		return spans{s}, err
	} else if parts := goBetween.FindStringSubmatch(text); parts != nil {
		return between(parts[1], parts[2])
	} else if parts := goOneSided.FindStringSubmatch(text); parts != nil && parts[1] == "from" {
		return between(parts[2], "")
	} else if parts != nil {
		return between("", parts[2])
	}
	return nil, fmt.Errorf("GoKubeDownscaler cannot read %q as a span of time", text)
}
