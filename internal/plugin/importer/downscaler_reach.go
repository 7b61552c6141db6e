package importer

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"schedule.rs/tdset-controller/internal/controller/clustertdset"
	"schedule.rs/tdset-controller/internal/scaling"
)

// reach is which workloads a downscaler looks at.
type reach struct {
	// namespaces is nil for all.
	namespaces, resources []string
	// Each of labels is matched against "key=value", and one match is enough.
	excludedNamespaces, excludedNames, labels patterns
}

type pattern struct {
	*regexp.Regexp
	// text is as the user wrote it.
	text string
}

type patterns []pattern

// compile puts each text into the place of the %s in form.
func compile(form string, texts []string) (compiled patterns, _ error) {
	for _, text := range texts {
		expression, err := regexp.Compile(fmt.Sprintf(form, text))
		if err != nil {
			return nil, err
		}
		compiled = append(compiled, pattern{expression, text})
	}
	return compiled, nil
}

func (list patterns) match(text string) bool {
	return slices.ContainsFunc(list, func(p pattern) bool { return p.MatchString(text) })
}

// plain returns the one text that a pattern was written for, if it has no wildcard. A dot is taken for a dot.
func (p pattern) plain() (string, bool) {
	text := strings.NewReplacer("^", "", "$", "", `\.`, ".").Replace(p.text)
	return text, !strings.ContainsAny(text, `\+*?()|[]{}`)
}

// isOneText reports whether a pattern matches nothing but its plain text. GoKubeDownscaler's prod matches prod-us too.
func (p pattern) isOneText() bool {
	text, isPlain := p.plain()
	return isPlain && !p.MatchString(text+"x") && !p.MatchString("x"+text)
}

func (r reach) coversNamespace(name string) bool {
	return (r.namespaces == nil || slices.Contains(r.namespaces, name)) && !r.excludedNamespaces.match(name)
}

func (r reach) coversWorkload(w Object) bool {
	return r.coversNamespace(w.Namespace) && !r.excludedNames.match(w.Name) && r.coversLabels(w)
}

func (r reach) coversLabels(w Object) bool {
	for key, value := range w.Labels {
		if r.labels.match(key + "=" + value) {
			return true
		}
	}
	return r.labels == nil
}

// agreesWith reports whether a selector judges a workload's labels as the patterns do.
func (r reach) agreesWith(given *metav1.LabelSelector, w Object) bool {
	selector, _ := metav1.LabelSelectorAsSelector(given)
	return selector.Matches(labels.Set(w.Labels)) == r.coversLabels(w)
}

// selector returns nil unless the patterns are plain values of one label.
func (r reach) selector() *metav1.LabelSelector {
	if r.labels == nil {
		return &metav1.LabelSelector{}
	}
	in := metav1.LabelSelectorRequirement{Operator: metav1.LabelSelectorOpIn}
	for _, p := range r.labels {
		text, isPlain := p.plain()
		key, value, isPair := strings.Cut(text, "=")
		if !isPlain || !isPair || in.Key != "" && in.Key != key {
			return nil
		}
		in.Key, in.Values = key, append(in.Values, value)
	}
	selector := &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{in}}
	if _, err := metav1.LabelSelectorAsSelector(selector); err != nil {
		return nil
	}
	return selector
}

// namespacesWithout returns the selector of a ClusterTDSet, which leaves out the excluded namespaces and those in apart.
func (r reach) namespacesWithout(apart []string) (_ *metav1.LabelSelector, selectsAny bool) {
	cannotBeSelected := func(name string) bool { return validation.IsDNS1123Label(name) != nil || clustertdset.IsReserved(name) }
	if r.namespaces != nil {
		names := slices.DeleteFunc(slices.Clone(r.namespaces), func(name string) bool {
			return cannotBeSelected(name) || slices.Contains(apart, name) || !r.coversNamespace(name)
		})
		return byName(metav1.LabelSelectorOpIn, names), len(names) > 0
	}
	names := slices.Clone(apart)
	for _, p := range r.excludedNamespaces {
		if name, isPlain := p.plain(); isPlain {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return byName(metav1.LabelSelectorOpNotIn, slices.Compact(slices.DeleteFunc(names, cannotBeSelected))), true
}

// kindOfResource has the entries of --include-resources that a TDSet can scale.
var kindOfResource = map[string]string{
	"deployments": "Deployment", "statefulsets": "StatefulSet", "cronjobs": "CronJob", "rollouts": "Rollout.argoproj.io",
	"scaledobjects": "ScaledObject.keda.sh", "prometheuses": "Prometheus.monitoring.coreos.com", "postgresqls": "postgresql.acid.zalan.do",
}

// readReach works out the kinds and the selector.
func (d *downscaling) readReach() {
	for _, resource := range distinct(d.reach.resources) {
		if kind := kindOfResource[strings.ToLower(resource)]; kind != "" {
			d.kinds = append(d.kinds, scaling.ParseKind(kind))
		} else if resource == "horizontalpodautoscalers" {
			d.leaveOut("The resource "+resource+" of "+d.installName(), errors.New("a TDSet changes an HPA only along with its workload"))
		} else {
			d.leaveOut("The resource "+resource+" of "+d.installName(), errors.New("it is not in the table of kinds"))
		}
	}
	d.selector = d.reach.selector()
}

// noteReach says what holds only for the workloads that were read, since a selector sees no names and matches no patterns.
func (d *downscaling) noteReach() {
	for _, p := range d.reach.excludedNames {
		if !strings.HasSuffix(p.text, "downscaler") {
			d.note("Workloads named %q are excluded only if they were read now. Give any other the annotation schedule.rs/exclude=true.", p.text)
		}
	}
	if d.selector == nil {
		d.note("--matching-labels cannot be said as a selector, so each workload that matches now has a TDSet of its own. What is created later stays awake.")
	} else if slices.ContainsFunc(d.reach.labels, func(p pattern) bool { return !p.isOneText() }) {
		d.note("--matching-labels also matches longer labels, and the selector only whole ones. A workload that is created later with a longer one stays awake.")
	}
}
