package importer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
	sigsjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"

	"schedule.rs/tdset-controller/internal/scaling"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
	"schedule.rs/tdset-controller/pkg/schedule"
)

// sleepInfo is one of kube-green's objects, and what follows from its spec.
type sleepInfo struct {
	Object
	Spec sleepInfoSpec

	sleep, wake cronLine
	zone        string
	kinds       []schema.GroupKind
	selector    *metav1.LabelSelector
}

type sleepInfoSpec struct {
	Weekdays            string   `json:"weekdays"`
	SleepAt             string   `json:"sleepAt"`
	WakeUpAt            string   `json:"wakeUpAt"`
	TimeZone            string   `json:"timeZone"`
	IncludeRef          []filter `json:"includeRef"`
	ExcludeRef          []filter `json:"excludeRef"`
	SuspendDeployments  *bool    `json:"suspendDeployments"`
	SuspendStatefulSets *bool    `json:"suspendStatefulSets"`
	SuspendCronJobs     bool     `json:"suspendCronJobs"`
	Patches             []struct {
		Target metav1.GroupKind `json:"target"`
		Patch  string           `json:"patch"`
	} `json:"patches"`
}

// filter names one workload, or has labels that count for every kind.
type filter struct {
	APIVersion  string            `json:"apiVersion"`
	Kind        string            `json:"kind"`
	Name        string            `json:"name"`
	MatchLabels map[string]string `json:"matchLabels"`
}

func (f filter) namesA(kind schema.GroupKind) bool {
	return isName(f.Name) && f.Kind == kind.Kind && strings.HasPrefix(f.APIVersion, kind.Group+"/")
}

// coversName leaves labels aside. A name of "" stands for every workload that no filter names.
// To include one workload by name leaves out the others of its kind, but none of another kind.
func (s *sleepInfo) coversName(kind schema.GroupKind, name string) bool {
	return slices.Contains(s.kinds, kind) &&
		!slices.ContainsFunc(s.Spec.IncludeRef, func(f filter) bool { return f.namesA(kind) && f.Name != name }) &&
		!slices.ContainsFunc(s.Spec.ExcludeRef, func(f filter) bool { return f.namesA(kind) && f.Name == name })
}

func (t *translation) readSleepInfo(o Object) (*sleepInfo, error) {
	s := &sleepInfo{Object: o}
	var whole struct{ Spec json.RawMessage }
	if json.Unmarshal(o.JSON, &whole) != nil || whole.Spec == nil {
		return nil, errors.New("it has no spec")
	}
	// A field that we do not know may change the meaning.
	unknown, err := sigsjson.UnmarshalStrict(whole.Spec, &s.Spec)
	if err = cmp.Or(err, cmp.Or(unknown...)); err != nil {
		return nil, err
	}
	if err := cmp.Or(s.readTimes(), s.readLabels()); err != nil {
		return nil, err
	}
	t.readKinds(s)
	return s, nil
}

// readTimes makes two cron lines. They share the weekdays, so Friday's sleep lasts until Monday.
func (s *sleepInfo) readTimes() error {
	if s.Spec.WakeUpAt == "" {
		return errNeverWakes
	}
	read := func(field, text string) (cronLine, error) {
		hour, minute, found := strings.Cut(text, ":")
		if !found || s.Spec.Weekdays == "" {
			return cronLine{}, fmt.Errorf("weekdays is %q and %s is %q, where kube-green needs such as 1-5 and 20:00", s.Spec.Weekdays, field, text)
		}
		return parseCron(fmt.Sprintf("%s %s * * %s", minute, hour, s.Spec.Weekdays))
	}
	var sleepErr, wakeErr error
	s.sleep, sleepErr = read("sleepAt", s.Spec.SleepAt)
	s.wake, wakeErr = read("wakeUpAt", s.Spec.WakeUpAt)
	if err := cmp.Or(sleepErr, wakeErr); err != nil {
		return err
	}
	for minute := range week {
		wakesNear := func(by int) bool { return s.wake.fires((minute+by+week)%week, week) }
		if s.sleep.fires(minute, week) && (wakesNear(-1) || wakesNear(0) || wakesNear(1)) {
			return errors.New("it sleeps and wakes within a minute of each other, and kube-green then skips one of the two")
		}
	}
	s.zone = cmp.Or(s.Spec.TimeZone, "UTC")
	if _, errs := schedule.Parse(&schedulev1.TDSetSpec{TimeZone: s.zone}, nil); errs != nil {
		return errors.New(errs[0].ErrorBody())
	}
	return nil
}

// readLabels makes the selector. A workload needs every label of includeRef, and any one of excludeRef rules it out.
func (s *sleepInfo) readLabels() error {
	s.selector = &metav1.LabelSelector{}
	for _, f := range s.Spec.IncludeRef {
		for key, value := range f.MatchLabels {
			if other, found := s.selector.MatchLabels[key]; found && other != value {
				return fmt.Errorf("includeRef asks for two values of the label %q at once, so it selects nothing", key)
			}
			metav1.AddLabelToSelector(s.selector, key, value)
		}
	}
	excluded := map[string][]string{}
	for _, f := range s.Spec.ExcludeRef {
		for key, value := range f.MatchLabels {
			excluded[key] = append(excluded[key], value)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(excluded)) {
		s.selector.MatchExpressions = append(s.selector.MatchExpressions, metav1.LabelSelectorRequirement{
			Key: key, Operator: metav1.LabelSelectorOpNotIn, Values: slices.Compact(slices.Sorted(slices.Values(excluded[key]))),
		})
	}
	_, err := metav1.LabelSelectorAsSelector(s.selector)
	return err
}

// readKinds takes a kind with a patch only if the patch does what a count of 0 does.
func (t *translation) readKinds(s *sleepInfo) {
	add := func(kind schema.GroupKind, sleeps bool) {
		if s.kinds = slices.DeleteFunc(s.kinds, func(k schema.GroupKind) bool { return k == kind }); sleeps {
			s.kinds = append(s.kinds, kind)
		}
	}
	add(scaling.Deployment.GroupKind, ptr.Deref(s.Spec.SuspendDeployments, true))
	add(scaling.StatefulSet.GroupKind, ptr.Deref(s.Spec.SuspendStatefulSets, true))
	add(cronJob, s.Spec.SuspendCronJobs)
	for _, p := range s.Spec.Patches {
		kind := schema.GroupKind(p.Target)
		var operations []struct {
			Op, Path string
			Value    json.RawMessage
		}
		pointer, value, isKnown := t.Table.SleepingField(kind)
		isSame := isKnown && yaml.Unmarshal([]byte(p.Patch), &operations) == nil && len(operations) == 1 &&
			(operations[0].Op == "add" || operations[0].Op == "replace") && operations[0].Path == pointer && string(operations[0].Value) == value
		if add(kind, isSame); !isSame {
			t.leaveOut(fmt.Sprintf("The kind %s of %v", kind, s), errors.New("its patch is not how a TDSet puts that kind to sleep: see the table of kinds, which --config can add to"))
		}
	}
	for _, kind := range s.kinds {
		var included []string
		for _, f := range s.Spec.IncludeRef {
			if f.namesA(kind) {
				included = append(included, f.Name)
			}
		}
		if included = distinct(included); len(included) > 1 {
			t.note("%v includes the names %s. kube-green asks for all of them at once, so no %s sleeps.", s, quoted(included), kind.Kind)
		}
	}
}

var cronJob = scaling.ParseKind("CronJob")
