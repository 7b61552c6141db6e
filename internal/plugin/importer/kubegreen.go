package importer

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"schedule.rs/tdset-controller/internal/scaling"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// This file translates all the SleepInfos of a namespace together, since several may act on one workload.

func fromKubeGreen(t *translation) error {
	objects, err := t.Source.Find(schema.GroupKind{Group: "kube-green.com", Kind: "SleepInfo"}, t.Namespace, "")
	if err != nil {
		return err
	}
	for _, group := range byNamespace(objects) {
		var infos []*sleepInfo
		for _, o := range group {
			if info, err := t.readSleepInfo(o); err != nil {
				t.leaveOut(o.String(), err)
			} else {
				infos = append(infos, info)
			}
			if err := t.readSleepInfoSecret(o); err != nil {
				return err
			}
		}
		if err := t.addNamed(infos, t.addUnnamed(infos)); err != nil {
			return err
		}
	}
	return nil
}

// addUnnamed adds selectors for the workloads that no SleepInfo names. It returns their kinds.
func (t *translation) addUnnamed(infos []*sleepInfo) (selected []schema.GroupKind) {
	var kinds []schema.GroupKind
	for _, info := range infos {
		kinds = append(kinds, info.kinds...)
	}
	var policies []Policy
	for _, kind := range distinct(kinds) {
		var groups [][]*sleepInfo
		for _, info := range infos {
			if !info.coversName(kind, "") {
				continue
			}
			if i := slices.IndexFunc(groups, func(g []*sleepInfo) bool { return reflect.DeepEqual(g[0].selector, info.selector) }); i >= 0 {
				groups[i] = append(groups[i], info)
			} else {
				groups = append(groups, []*sleepInfo{info})
			}
		}
		for _, group := range groups {
			spec, err := t.scheduleOf(group)
			if err = cmp.Or(err, checkOverlap(group, groups)); err != nil {
				t.leaveOut(fmt.Sprintf("%s, for the kind %s,", namesOf(group), kind.Kind), err)
				continue
			}
			spec.Selector, selected = group[0].selector, append(selected, kind)
			policies = withKind(policies, Policy{Comment: "From " + namesOf(group) + ".", Namespace: group[0].Namespace, Name: group[0].Name, Spec: spec}, kind)
		}
	}
	t.addSelectors(policies)
	return selected
}

// checkOverlap fails if a workload can follow two schedules at once, since only one TDSet would hold it.
func checkOverlap(group []*sleepInfo, groups [][]*sleepInfo) error {
	ours, _ := simulate(group)
	for _, other := range groups {
		theirs, _ := simulate(other)
		isSame := slices.Equal(ours, theirs) && group[0].zone == other[0].zone
		if !isSame && !rulesOut(group[0].selector, other[0].selector) && !rulesOut(other[0].selector, group[0].selector) {
			return fmt.Errorf("%s has other times and may select the same workloads, while each workload follows one TDSet", namesOf(other))
		}
	}
	return nil
}

// rulesOut reports whether b refuses a label that a requires.
func rulesOut(a, b *metav1.LabelSelector) bool {
	for key, value := range a.MatchLabels {
		refuses := func(r metav1.LabelSelectorRequirement) bool { return r.Key == key && slices.Contains(r.Values, value) }
		if other, found := b.MatchLabels[key]; found && other != value || slices.ContainsFunc(b.MatchExpressions, refuses) {
			return true
		}
	}
	return false
}

// addNamed adds a TDSet for each workload that a SleepInfo includes or excludes by name.
func (t *translation) addNamed(infos []*sleepInfo, selected []schema.GroupKind) error {
	var done []scaling.Ref
	for _, info := range infos {
		for _, named := range slices.Concat(info.Spec.IncludeRef, info.Spec.ExcludeRef) {
			ref := scaling.RefTo(info.Namespace, named.APIVersion, named.Kind, named.Name)
			if !named.namesA(ref.GroupKind) || !slices.Contains(info.kinds, ref.GroupKind) || slices.Contains(done, ref) {
				continue
			}
			done = append(done, ref)
			workload, err := t.get(ref.GroupKind, ref.Namespace, ref.Name)
			switch {
			case err != nil:
				return err
			case workload == nil && t.IsCluster:
				t.note("%v names %s, which does not exist, so no TDSet names it.", info, ref.Title())
				continue
			case workload != nil && metav1.GetControllerOfNoCopy(workload) != nil:
				// kube-green passes over what another controller owns, and so does a selector.
				continue
			}
			covering, err := coveringInfos(infos, ref, workload)
			var spec schedulev1.TDSetSpec
			if err == nil && covering != nil {
				spec, err = t.scheduleOf(covering)
			}
			source := cmp.Or(namesOf(covering), info.String())
			if err != nil {
				t.leaveOut(title(ref.Kind, ref.Namespace, ref.Name), err)
				source += untranslated
			}
			if hasRules(spec) || slices.Contains(selected, ref.GroupKind) {
				t.addTarget(source, ref, named.APIVersion, spec)
			}
		}
	}
	return nil
}

// coveringInfos returns those that put one workload to sleep. workload is nil if only its name is known.
func coveringInfos(infos []*sleepInfo, ref scaling.Ref, workload *Object) (covering []*sleepInfo, _ error) {
	for _, info := range infos {
		// readSleepInfo has checked the selector.
		selector, _ := metav1.LabelSelectorAsSelector(info.selector)
		switch {
		case !info.coversName(ref.GroupKind, ref.Name):
		case workload == nil && !selector.Empty():
			return nil, fmt.Errorf("its labels decide whether %v covers it: pass its manifest too", info)
		case workload == nil || selector.Matches(labels.Set(workload.Labels)):
			covering = append(covering, info)
		}
	}
	return covering, nil
}

func (t *translation) scheduleOf(infos []*sleepInfo) (schedulev1.TDSetSpec, error) {
	times, err := simulate(infos)
	if err != nil {
		return schedulev1.TDSetSpec{}, err
	}
	var lines []cronLine
	for _, info := range infos {
		lines = append(lines, info.sleep, info.wake)
	}
	return t.finish(namesOf(infos), times.spec(infos[0].zone), lines...)
}

// simulate returns the week of a workload that all of infos cover.
func simulate(infos []*sleepInfo) (timetable, error) {
	for _, info := range infos {
		if info.zone != infos[0].zone {
			return nil, errZones([]string{infos[0].zone, info.zone})
		}
	}
	usual, err := follow(infos, nil)
	for i := 0; i < len(infos) && len(infos) > 1 && err == nil; i++ {
		var times timetable
		if times, err = follow(infos, infos[i]); err == nil && !slices.Equal(times, usual) {
			err = errors.New("what they do together depends on which of them acted first")
		}
	}
	return usual, err
}

// follow returns the last of five weeks, by when they repeat. Each SleepInfo takes turns between sleeping and waking,
// and wakes only what it has put to sleep itself. So with A from 20:00 to 08:00 and B from 07:00 to 09:00, the workload wakes at 08:00.
// If each sleeps when the other wakes, it matters who had the workload at the start: first is that one, or nil.
func follow(infos []*sleepInfo, first *sleepInfo) (timetable, error) {
	const weeks = 5
	times, hasSlept := make(timetable, weeks*week), make([]bool, len(infos))
	var sleeper *sleepInfo
	for minute := range times {
		if minute == week {
			sleeper = nil
		}
		var slept, woke bool
		for i, info := range infos {
			if minute == week && info == first && hasSlept[i] {
				sleeper = info
			}
			if !hasSlept[i] && info.sleep.fires(minute%week, week) {
				hasSlept[i], sleeper, slept = true, cmp.Or(sleeper, info), true
			} else if hasSlept[i] && info.wake.fires(minute%week, week) {
				if hasSlept[i] = false; sleeper == info {
					sleeper, woke = nil, true
				}
			}
		}
		if slept && woke {
			return nil, fmt.Errorf("one sleeps in the minute in which another wakes, on %s at %02d:%02d, so chance decides", weekdayOf(minute), minute%day/60, minute%60)
		}
		if times[minute] = 0; sleeper == nil {
			times[minute] = awake
		}
	}
	if last := times[(weeks-1)*week:]; slices.Equal(last, times[(weeks-2)*week:(weeks-1)*week]) {
		return last, nil
	}
	return nil, errors.New("together they do not act alike in every week")
}

func namesOf(infos []*sleepInfo) string {
	var names []string
	for _, info := range infos {
		names = append(names, info.String())
	}
	return strings.Join(names, " with ")
}

// distinct keeps the order.
func distinct[T comparable](all []T) (kept []T) {
	for _, each := range all {
		if !slices.Contains(kept, each) {
			kept = append(kept, each)
		}
	}
	return kept
}
