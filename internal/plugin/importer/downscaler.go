package importer

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"schedule.rs/tdset-controller/internal/controller/clustertdset"
	"schedule.rs/tdset-controller/internal/observe/timeline"
	"schedule.rs/tdset-controller/internal/scaling"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// This file has what the two downscalers share. Their flags become a ClusterTDSet, the
// annotations of a namespace a TDSet with a selector, and those of a workload one with a target.

// downscaler is what differs between the two.
type downscaler struct {
	name   string
	images []string
	// flags has those of its own that are translated, or that change no size.
	flags string
	// caveat is a difference that holds for every translation.
	caveat          string
	passesOverOwned bool

	reach     func(install) (reach, error)
	rule      func(i install, namespace, workload settings, asleep level) (rule, error)
	sleepSize func(i install, namespace, workload settings, kind schema.GroupKind) (level, error)
	grace     func(i install, namespace, workload settings) (time.Duration, error)
}

// settings are the annotations that start with downscaler/, without that.
type settings map[string]string

const savedSizeKey = "downscaler/original-replicas"

func settingsOf(o Object) (s settings) {
	for key, value := range o.Annotations {
		if name, found := strings.CutPrefix(key, "downscaler/"); found && key != savedSizeKey && name != "original-pause-replicas" {
			if s == nil {
				s = settings{}
			}
			s[name] = value
		}
	}
	return s
}

func parseSleepSize(text string) (level, error) {
	size, err := strconv.ParseUint(strings.TrimSpace(text), 10, 31)
	if err != nil {
		return 0, fmt.Errorf("its size for the night is %q, and not a number of pods", text)
	}
	return level(size), nil
}

// downscaling is the translation of one installation.
type downscaling struct {
	*translation
	*downscaler
	install install
	reach   reach
	kinds   []schema.GroupKind
	// selector is nil if --matching-labels cannot be said as one.
	selector *metav1.LabelSelector
	// namespaces has the settings of each, and workloads what lies in it.
	namespaces map[string]settings
	workloads  map[string][]Object
}

func fromDownscaler(t *translation, tool *downscaler) (err error) {
	d := &downscaling{translation: t, downscaler: tool, namespaces: map[string]settings{}, workloads: map[string][]Object{}}
	if d.install, err = t.findInstall(tool); err != nil {
		return err
	}
	if d.reach, err = tool.reach(d.install); err != nil {
		return fmt.Errorf("%v: %w", d.install.deployment, err)
	}
	if !d.checkFlags() {
		return nil
	}
	d.readReach()
	if err := d.readObjects(); err != nil {
		return err
	}

	usual, err := d.selectors(d.installName(), nil)
	if err != nil {
		t.leaveOut("The schedule of "+d.installName(), err)
	}
	// apart has the namespaces that the ClusterTDSet must leave out.
	var apart []string
	specs := map[string][]Policy{}
	for _, namespace := range slices.Sorted(maps.Keys(d.namespaces)) {
		specs[namespace] = usual
		if !d.reach.coversNamespace(namespace) {
			specs[namespace] = nil
		} else if given := d.namespaces[namespace]; given != nil {
			if specs[namespace], err = d.selectors("Namespace "+namespace, given); err != nil {
				t.leaveOut("Namespace "+namespace, err)
			}
		}
		if !sameSpecs(specs[namespace], usual) || t.Namespace != "" || clustertdset.IsReserved(namespace) || namespace == "" {
			apart = append(apart, namespace)
		}
	}
	if t.Namespace == "" {
		d.addCluster(usual, apart)
	}
	for _, namespace := range slices.Sorted(maps.Keys(d.namespaces)) {
		if slices.Contains(apart, namespace) && (d.workloads[namespace] != nil || !clustertdset.IsReserved(namespace)) {
			policies := slices.Clone(specs[namespace])
			for i := range policies {
				policies[i].Namespace = namespace
			}
			t.addSelectors(policies)
		}
		for _, w := range d.workloads[namespace] {
			d.addSaved(w)
			d.addWorkload(w, specs[namespace])
		}
	}
	if t.Policies != nil {
		d.noteReach()
	}
	if t.Policies != nil && tool.caveat != "" {
		t.note("%s", tool.caveat)
	}
	return nil
}

func (d *downscaling) installName() string {
	if d.install.deployment == nil {
		return d.name
	}
	return d.install.deployment.String()
}

func (d *downscaling) readObjects() error {
	namespaces, err := d.Source.Find(namespaceKind, "", d.Namespace)
	if err != nil {
		return err
	}
	for _, o := range namespaces {
		d.namespaces[o.Name] = settingsOf(o)
	}
	for _, kind := range d.kinds {
		objects, err := d.Source.Find(kind, d.Namespace, "")
		if err != nil {
			return err
		}
		for _, o := range objects {
			if d.install.deployment == nil || o.ref() != d.install.deployment.ref() {
				d.workloads[o.Namespace] = append(d.workloads[o.Namespace], o)
			}
		}
	}
	for namespace := range d.workloads {
		if _, isKnown := d.namespaces[namespace]; !isKnown {
			d.namespaces[namespace] = nil
			d.note("The input lacks the Namespace of some workloads, so that is taken to have no annotations.")
		}
	}
	return nil
}

// schedule returns that of a kind under some settings. It has no rules if the workload never sleeps.
func (d *downscaling) schedule(source string, kind schema.GroupKind, namespace, workload settings) (none schedulev1.TDSetSpec, _ error) {
	asleep, sizeErr := d.sleepSize(d.install, namespace, workload, kind)
	rule, ruleErr := d.rule(d.install, namespace, workload, asleep)
	grace, graceErr := d.grace(d.install, namespace, workload)
	if err := cmp.Or(sizeErr, ruleErr, graceErr); err != nil {
		return none, err
	}
	for _, s := range rule.spans {
		if s.neverMatches {
			d.note("%s: %s never matches a span that ends before it starts, such as %02d:%02d-%02d:%02d. Nor does the translation.", source, d.name, s.start/60, s.start%60, s.end/60, s.end%60)
		}
	}
	spec, err := rule.schedule(d.Now)
	if err != nil || !hasRules(spec) {
		return none, err
	}
	// Where the flags are not known, a grace period could wake what the downscaler has put to sleep.
	if grace > 0 && d.install.deployment != nil {
		if grace > 24*time.Hour {
			return none, fmt.Errorf("its grace period of %v is over the 24h that a TDSet may have", grace)
		}
		spec.GracePeriod = timeline.Duration(grace.Round(time.Second))
		d.note("gracePeriod also starts when a pod template changes, and not only when a workload is created.")
	}
	return d.finish(source, spec)
}

// selectors returns the policies for the workloads of a namespace that have no settings of their own.
func (d *downscaling) selectors(source string, namespace settings) (policies []Policy, _ error) {
	for _, kind := range d.kinds {
		spec, err := d.schedule(source, kind, namespace, nil)
		if err != nil {
			return nil, err
		}
		if hasRules(spec) && d.selector != nil {
			spec.Selector = d.selector
			policies = withKind(policies, Policy{Comment: "From " + source + ".", Name: "downscaler", Spec: spec}, kind)
		}
	}
	return policies, nil
}

func sameSpecs(a, b []Policy) bool {
	return slices.EqualFunc(a, b, func(a, b Policy) bool { return reflect.DeepEqual(a.Spec, b.Spec) })
}

func (d *downscaling) addCluster(usual []Policy, apart []string) {
	if usual == nil {
		return
	}
	reach := d.reach
	for _, p := range reach.excludedNamespaces {
		if _, isPlain := p.plain(); !isPlain {
			// To list what is excluded would put a namespace to sleep that matches, and was not read or is created later.
			reach.namespaces = append([]string{}, slices.Sorted(maps.Keys(d.namespaces))...)
			d.note("A selector cannot exclude the pattern %q, so it lists the other namespaces that were read. Any more stay awake until you select them.", p.text)
		} else if !p.isOneText() && !clustertdset.IsReserved(p.text) {
			d.note("The pattern %q also excludes each namespace whose name contains it, and the selector only those that were read.", p.text)
		}
	}
	namespaces, selectsAny := reach.namespacesWithout(apart)
	if !selectsAny {
		return
	}
	policies := slices.Clone(usual)
	for i := range policies {
		policies[i].Namespaces = namespaces
	}
	d.addSelectors(policies)
}

// addWorkload adds a TDSet for a workload that the selectors of its namespace would not treat as the downscaler does.
func (d *downscaling) addWorkload(w Object, selectors []Policy) {
	// has is the schedule that a selector gives it, and needs the downscaler's. An empty one means that it stays awake.
	var has schedulev1.TDSetSpec
	for _, p := range selectors {
		selector, _ := metav1.LabelSelectorAsSelector(p.Spec.Selector)
		if slices.Contains(p.Spec.Kinds, scaling.SpellKind(w.ref().GroupKind)) && selector.Matches(labels.Set(w.Labels)) {
			has = p.Spec
			has.Selector, has.Kinds = nil, nil
		}
	}
	owner := metav1.GetControllerOfNoCopy(&w)
	if owner != nil && d.passesOverOwned || d.isKEDAs(w) {
		// A selector passes over these too.
		return
	}
	var needs schedulev1.TDSetSpec
	var err error
	switch given := settingsOf(w); {
	case !d.reach.coversWorkload(w):
		// It is excluded, so needs stays empty.
	case given == nil && d.selector != nil && d.reach.agreesWith(d.selector, w):
		needs = has
	default:
		needs, err = d.schedule(w.String(), w.ref().GroupKind, d.namespaces[w.Namespace], given)
	}
	if owner != nil && hasRules(needs) {
		err = fmt.Errorf("it belongs to %s %s, and a TDSet scales only what has no such owner", owner.Kind, owner.Name)
	}
	source := w.String()
	if err != nil {
		d.leaveOut(source, err)
		source += untranslated
	}
	if owner != nil || reflect.DeepEqual(needs, has) {
		return
	}
	if size, _ := d.sleepSize(d.install, d.namespaces[w.Namespace], settingsOf(w), w.ref().GroupKind); size > 0 && hasRules(needs) {
		d.note("%v is a named target, so it runs %d at night even if its own size is smaller.", w, size)
	}
	d.addTarget(source, w.ref(), w.APIVersion, needs)
}

// isKEDAs reports whether one of the ScaledObjects that the downscaler pauses names the workload.
func (d *downscaling) isKEDAs(w Object) bool {
	return slices.Contains(d.kinds, scaling.ScaledObject) && slices.ContainsFunc(d.workloads[w.Namespace], func(o Object) bool {
		var s scaledObject
		if o.ref().GroupKind != scaling.ScaledObject || utiljson.Unmarshal(o.JSON, &s) != nil {
			return false
		}
		target := s.target()
		return scaling.RefTo(o.Namespace, target.APIVersion, target.Kind, target.Name) == w.ref()
	})
}

// addSaved reads the annotation that both tools put on a workload while it sleeps.
func (d *downscaling) addSaved(w Object) {
	text, isAsleep := w.Annotations[savedSizeKey]
	if !isAsleep || !d.WithSaved {
		return
	}
	kind := w.ref().GroupKind
	sleepSize, err := d.sleepSize(d.install, d.namespaces[w.Namespace], settingsOf(w), kind)
	size, sizeErr := strconv.ParseInt(text, 10, 32)
	var restore string
	switch {
	case kind == cronJob:
		restore, sleepSize = fmt.Sprintf(`{"spec":{"suspend":%t}}`, text == "true"), 0
	case err != nil || sizeErr != nil || size < 0 && kind != scaling.ScaledObject:
		d.UnreadSizes = append(d.UnreadSizes, fmt.Sprintf("The size of %v cannot be read: %v", w, cmp.Or(err, fmt.Errorf("%s is %q", savedSizeKey, text))))
		return
	case kind == scaling.ScaledObject && size < 0:
		restore = `{"metadata":{"annotations":{"autoscaling.keda.sh/paused-replicas":null}}}`
	case kind == scaling.ScaledObject:
		restore = fmt.Sprintf(`{"metadata":{"annotations":{"autoscaling.keda.sh/paused-replicas":"%d"}}}`, size)
	default:
		// A kind has only one of these two.
		restore = fmt.Sprintf(`{"spec":{"replicas":%d,"numberOfInstances":%[1]d}}`, size)
	}
	d.Saved = append(d.Saved, Saved{Workload: w.ref(), Restore: []byte(restore), SleepSize: int32(sleepSize)})
}
