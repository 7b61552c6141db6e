package importer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"schedule.rs/tdset-controller/internal/validation/suggest"
)

// pyDownscaler takes each setting by itself from the workload, or else its namespace, the flags or the environment.
var pyDownscaler = &downscaler{
	name: "py-kube-downscaler", images: []string{"py-kube-downscaler", "kube-downscaler"},
	flags:  "upscale-target-only api-server-timeout max-retries-on-throttling enable-events",
	caveat: "A running pod with the annotation downscaler/force-uptime no longer keeps anything awake: use kubectl tdset wake.",
	reach: func(i install) (r reach, _ error) {
		const whole = "^(?:%s)$"
		var errs [3]error
		r.namespaces, r.resources = i.list("namespace", "NAMESPACE", ""), i.list("include-resources", "INCLUDE_RESOURCES", "deployments")
		if r.namespaces == nil {
			r.excludedNamespaces, errs[0] = compile(whole, i.list("exclude-namespaces", "EXCLUDE_NAMESPACES", "kube-system"))
		}
		var names []string
		for _, name := range i.list("exclude-deployments", "EXCLUDE_DEPLOYMENTS", "py-kube-downscaler,kube-downscaler,downscaler") {
			names = append(names, regexp.QuoteMeta(name))
		}
		r.excludedNames, errs[1] = compile(whole, names)
		r.labels, errs[2] = compile(whole, i.list("matching-labels", "MATCHING_LABELS", ""))
		return r, errors.Join(errs[:]...)
	},
	rule: pyRule,
	sleepSize: func(i install, namespace, workload settings, _ schema.GroupKind) (level, error) {
		return parseSleepSize(cmp.Or(workload["downtime-replicas"], namespace["downtime-replicas"], i.setting("downtime-replicas", "DOWNTIME_REPLICAS", "0")))
	},
	grace: func(i install, _, workload settings) (time.Duration, error) {
		seconds, err := strconv.Atoi(i.setting("grace-period", "GRACE_PERIOD", "900"))
		// An annotation can only shorten it.
		if own, _ := strconv.Atoi(workload["grace-period"]); own > 0 {
			seconds = min(seconds, own)
		}
		return time.Duration(seconds) * time.Second, err
	},
}

func pyRule(i install, namespace, workload settings, asleep level) (_ rule, err error) {
	given := settings{
		"uptime": i.setting("default-uptime", "DEFAULT_UPTIME", "always"), "downtime": i.setting("default-downtime", "DEFAULT_DOWNTIME", "never"),
		"upscale-period": i.setting("upscale-period", "UPSCALE_PERIOD", "never"), "downscale-period": i.setting("downscale-period", "DOWNSCALE_PERIOD", "never"),
	}
	maps.Copy(given, namespace)
	maps.Copy(given, workload)
	// Only a namespace can force.
	for _, key := range []string{"force-uptime", "force-downtime"} {
		given[key] = cmp.Or(map[string]string{"true": "always", "false": "never", "": "never"}[strings.ToLower(namespace[key])], namespace[key])
	}
	var all spans
	read := func(key string) spans {
		list, readErr := parsePySpans(i, given[key])
		if all = append(all, list...); readErr != nil {
			err = fmt.Errorf("%s: %w", key, readErr)
		}
		return list
	}
	// Periods take the place of the times altogether.
	hasPeriods := given["upscale-period"] != "never" || given["downscale-period"] != "never"
	up, down := "uptime", "downtime"
	if hasPeriods {
		up, down = "upscale-period", "downscale-period"
	}
	uptime, downtime, forceUp, forceDown := read(up), read(down), read("force-uptime"), read("force-downtime")
	excluded := slices.Concat(pyExclusion(namespace), pyExclusion(workload))
	_, leavesExcluded := i.flags["upscale-target-only"]

	at := func(m moment) level {
		switch {
		case excluded.has(m) && leavesExcluded:
			return unchanged
		case excluded.has(m) || forceUp.has(m):
			return awake
		case forceDown.has(m):
			return asleep
		case hasPeriods:
			return either(uptime.has(m), downtime.has(m), asleep)
		case uptime.has(m) && !downtime.has(m):
			return awake
		}
		return asleep
	}
	return rule{at: at, spans: append(all, excluded...)}, err
}

// pyExclusion takes any value of exclude but false for true, and passes over a date that it cannot read.
func pyExclusion(given settings) spans {
	if value, found := given["exclude"]; found && !strings.EqualFold(value, "false") {
		return always
	}
	for _, layout := range []string{"2006-1-2T15:04:05Z", "2006-1-2T15:04", "2006-1-2 15:04", "2006-1-2"} {
		if until, err := time.Parse(layout, given["exclude-until"]); err == nil {
			return spans{{until: until}}
		}
	}
	return nil
}

var (
	pyWeekly  = regexp.MustCompile(`^(?:([a-zA-Z]{3}-[a-zA-Z]{3}) )?(\d\d:\d\d)-(\d\d:\d\d)(?: ([a-zA-Z/_]+))?$`)
	pyBetween = regexp.MustCompile(`^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d[+-]\d\d:\d\d)-(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d[+-]\d\d:\d\d)$`)
)

func parsePySpans(i install, text string) (list spans, _ error) {
	switch strings.ToLower(text) {
	case "always":
		return always, nil
	case "never":
		return never, nil
	}
	for part := range strings.SplitSeq(text, ",") {
		part = strings.TrimSpace(part)
		if parts := pyBetween.FindStringSubmatch(part); parts != nil {
			more, err := between(parts[1], parts[2])
			if list = append(list, more...); err != nil {
				return nil, err
			}
			continue
		}
		parts := pyWeekly.FindStringSubmatch(part)
		if parts == nil {
			return nil, fmt.Errorf("py-kube-downscaler cannot read %q as a span of time", part)
		}
		s, err := weeklySpan(cmp.Or(parts[1], i.env["DEFAULT_WEEKFRAME"]), parts[2], parts[3], suggest.ZoneInAnyCase(cmp.Or(parts[4], i.env["DEFAULT_TIMEZONE"])))
		if err != nil {
			return nil, err
		}
		s.neverMatches = s.end < s.start
		list = append(list, s)
	}
	return list, nil
}
