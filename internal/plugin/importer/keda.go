package importer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/utils/ptr"

	"schedule.rs/tdset-controller/internal/scaling"
	"schedule.rs/tdset-controller/internal/validation"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// scaledObject has the fields that decide a size.
type scaledObject struct {
	Spec struct {
		ScaleTargetRef   schedulev1.ScaleTargetRef `json:"scaleTargetRef"`
		MinReplicaCount  int32                     `json:"minReplicaCount"`
		MaxReplicaCount  *int32                    `json:"maxReplicaCount"`
		IdleReplicaCount *int32                    `json:"idleReplicaCount"`
		Advanced         struct {
			ScalingModifiers struct {
				Formula string `json:"formula"`
			} `json:"scalingModifiers"`
		} `json:"advanced"`
		Triggers []trigger `json:"triggers"`
	} `json:"spec"`
}

type trigger struct {
	Type       string            `json:"type"`
	MetricType string            `json:"metricType"`
	Metadata   map[string]string `json:"metadata"`
}

// target fills in KEDA's defaults.
func (s *scaledObject) target() *schedulev1.ScaleTargetRef {
	ref := s.Spec.ScaleTargetRef
	return &schedulev1.ScaleTargetRef{APIVersion: cmp.Or(ref.APIVersion, "apps/v1"), Kind: cmp.Or(ref.Kind, "Deployment"), Name: ref.Name}
}

// fromKEDA passes over objects that have no cron trigger.
func fromKEDA(t *translation) error {
	objects, err := t.Source.Find(scaling.ScaledObject, t.Namespace, "")
	jobs, jobsErr := t.Source.Find(scaling.ParseKind("ScaledJob.keda.sh"), t.Namespace, "")
	if err := errors.Join(err, jobsErr); err != nil {
		return err
	}
	for _, o := range slices.Concat(objects, jobs) {
		var s scaledObject
		err := utiljson.Unmarshal(o.JSON, &s)
		if err == nil && !slices.ContainsFunc(s.Spec.Triggers, func(t trigger) bool { return t.Type == "cron" }) {
			continue
		}
		var spec schedulev1.TDSetSpec
		var lines []cronLine
		if err = cmp.Or(err, s.check(o, t.Table)); err == nil {
			spec, lines, err = s.schedule()
		}
		if err == nil {
			spec, err = t.finish(o.String(), spec, lines...)
		}
		if err != nil {
			t.leaveOut(o.String(), err)
			continue
		}
		spec.ScaleTargetRef = s.target()
		t.add(Policy{Comment: fmt.Sprintf("From %v. It takes over when that is deleted.", o), Namespace: o.Namespace, Name: o.Name, Spec: spec})
		t.note("KEDA lowers a workload some minutes after a trigger's end, and a TDSet at once.")
	}
	return nil
}

// check returns why more than the time decides the size.
func (s *scaledObject) check(o Object, table scaling.Table) error {
	const prefix = "autoscaling.keda.sh/"
	for _, key := range []string{"paused", "paused-replicas", "paused-scale-in", "paused-scale-out", "force-activation"} {
		if value, isSet := o.Annotations[prefix+key]; isSet && (value != "false" || key == "paused-replicas") {
			return fmt.Errorf("it has the annotation %s, so its triggers do not decide", prefix+key)
		}
	}
	for _, trigger := range s.Spec.Triggers {
		if trigger.Type != "cron" {
			return fmt.Errorf("it also has a trigger of the type %q: keep it, and let a TDSet set its bounds by making it the scaleTargetRef", trigger.Type)
		} else if trigger.MetricType != "" && trigger.MetricType != "AverageValue" {
			return fmt.Errorf("with the metricType %q, desiredReplicas is no number of pods", trigger.MetricType)
		}
	}
	target := s.target()
	switch advice := validation.TargetAdvice(scaling.RefTo("", target.APIVersion, target.Kind, "").GroupKind, table); {
	case o.Kind == "ScaledJob":
		return errors.New("it starts Jobs, which a TDSet does not")
	case s.Spec.Advanced.ScalingModifiers.Formula != "":
		return errors.New("it has a formula in scalingModifiers")
	case !isName(target.Name):
		return fmt.Errorf("scaleTargetRef.name is %q", target.Name)
	case advice != "":
		return errors.New("its target cannot be scaled: " + advice)
	}
	return nil
}

// schedule lists the windows of the highest trigger first, since that one wins in KEDA.
func (s *scaledObject) schedule() (spec schedulev1.TDSetSpec, lines []cronLine, _ error) {
	idle := level(ptr.Deref(s.Spec.IdleReplicaCount, s.Spec.MinReplicaCount))
	spec.DefaultReplica, spec.TimeZone = new(int64(idle)), s.Spec.Triggers[0].Metadata["timezone"]
	for _, trigger := range s.Spec.Triggers {
		if zone := trigger.Metadata["timezone"]; zone == "" {
			return spec, nil, errors.New("a trigger has no timezone, which KEDA requires")
		} else if zone != spec.TimeZone {
			return spec, nil, errZones([]string{spec.TimeZone, zone})
		}
		desired, err := strconv.ParseUint(trigger.Metadata["desiredReplicas"], 10, 31)
		if err != nil || desired == 0 {
			return spec, nil, fmt.Errorf("desiredReplicas is %q, and not a number above 0", trigger.Metadata["desiredReplicas"])
		}
		active := level(min(max(int32(desired), s.Spec.MinReplicaCount), ptr.Deref(s.Spec.MaxReplicaCount, 100)))
		start, end, err := trigger.lines()
		if err != nil {
			return spec, nil, err
		}
		times, err := lookAhead(start, end, active, idle)
		if lines = append(lines, start, end); err != nil {
			return spec, nil, err
		} else if active < idle || idle < 0 {
			return spec, nil, errors.New("KEDA would refuse its minimum and maximum")
		}
		spec.SchedulingConfig = append(spec.SchedulingConfig, times.windows(idle)...)
	}
	slices.SortStableFunc(spec.SchedulingConfig, func(a, b schedulev1.Window) int { return cmp.Compare(*b.Replica, *a.Replica) })
	return spec, lines, nil
}

func errZones(zones []string) error {
	return fmt.Errorf("it uses the time zones %s, and a TDSet has one", quoted(zones))
}

func (t trigger) lines() (start, end cronLine, _ error) {
	start, startErr := parseCron(t.Metadata["start"])
	end, endErr := parseCron(t.Metadata["end"])
	if startErr == nil && t.Metadata["start"] == t.Metadata["end"] {
		return start, end, errors.New("KEDA refuses a trigger whose start is its end")
	}
	return start, end, cmp.Or(startErr, endErr)
}

// lookAhead does as KEDA does: a trigger is active while its next end comes no later than its next start.
func lookAhead(start, end cronLine, active, idle level) (timetable, error) {
	length, err := periodOf(start, end)
	if err != nil {
		return nil, err
	}
	over := func(minutes int) timetable {
		times, coming := make(timetable, minutes), idle
		for i := 2*minutes - 1; i >= 0; i-- {
			times[i%minutes] = coming
			if end.fires(i%minutes, length) {
				coming = active
			} else if start.fires(i%minutes, length) {
				coming = idle
			}
		}
		return times
	}
	times := over(length)
	if length == month && !slices.Equal(over(february), times[:february]) {
		return nil, errors.New("it acts otherwise at the end of a short month")
	}
	return times, nil
}

// periodOf returns the length of the timetable after which two lines repeat.
func periodOf(start, end cronLine) (int, error) {
	const everyMonth, lateDays = 1<<13 - 2, 1<<29 | 1<<30 | 1<<31
	isLate := func(c cronLine) bool { return c.Dom&star == 0 && c.Dom&lateDays != 0 }
	switch {
	case start.Month&end.Month&everyMonth != everyMonth:
		return 0, errors.New("it names months, which a window cannot: write an exception with from and to")
	case start.Dom&end.Dom&star != 0:
		return week, nil
	case start.Dow&end.Dow&star == 0:
		return 0, errors.New("it names both days of the week and days of the month, and cron fires on either")
	case isLate(start) || isLate(end):
		return 0, errors.New("it names a day after the 28th, so it acts otherwise in the months that lack that")
	}
	return month, nil
}
