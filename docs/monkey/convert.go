package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
)

// spoke converts one version from and to the hub. With n versions that takes n
// spokes, where converting each to each would take n squared.
type spoke struct {
	toHub   func([]byte) (monkeyV1, error)
	fromHub func(monkeyV1) ([]byte, error)
}

var spokes = map[string]spoke{
	v1: {
		toHub: func(data []byte) (m monkeyV1, err error) {
			err = json.Unmarshal(data, &m)
			return m, err
		},
		fromHub: func(m monkeyV1) ([]byte, error) { return json.Marshal(m) },
	},
	v2: {
		toHub: func(data []byte) (monkeyV1, error) {
			var m monkeyV2
			err := json.Unmarshal(data, &m)
			return translate(m, v1, asText, asStructure), err
		},
		fromHub: func(m monkeyV1) ([]byte, error) { return json.Marshal(translate(m, v2, asStructure, asText)) },
	},
}

func convert(object []byte, to string) ([]byte, error) {
	var from metav1.TypeMeta
	if err := json.Unmarshal(object, &from); err != nil {
		return nil, err
	}
	source, target := spokes[from.APIVersion], spokes[to]
	if source.toHub == nil || target.fromHub == nil {
		return nil, fmt.Errorf("cannot convert from %q to %q", from.APIVersion, to)
	}
	hub, err := source.toHub(object)
	if err != nil {
		return nil, err
	}
	return target.fromHub(hub)
}

// original keeps a selector that the other version cannot spell the same way:
// "a != b" has spaces, "a>1" has no structured form, and text has no order.
const original = "chaos.iximiuz.com/original-selector"

// translate converts in either direction, such that converting back loses nothing.
func translate[From, To any](in monkey[From], version string, forth func(*From) *To, back func(*To) *From) (out monkey[To]) {
	out.Kind, out.APIVersion, out.ObjectMeta, out.Spec.Count = in.Kind, version, in.ObjectMeta, in.Spec.Count
	out.Annotations = maps.Clone(in.Annotations)
	delete(out.Annotations, original)

	// The original still stands only if nobody has edited the selector since.
	var kept *To
	if json.Unmarshal([]byte(in.Annotations[original]), &kept) == nil && equality.Semantic.DeepEqual(back(kept), in.Spec.Selector) {
		out.Spec.Selector = kept
		return out
	}
	out.Spec.Selector = forth(in.Spec.Selector)
	if !equality.Semantic.DeepEqual(back(out.Spec.Selector), in.Spec.Selector) {
		text, _ := json.Marshal(in.Spec.Selector)
		metav1.SetMetaDataAnnotation(&out.ObjectMeta, original, string(text))
	}
	return out
}

// What cannot be converted becomes no selector, which selects nothing. An error
// would make the object unreadable, and every list with it.

func asStructure(text *string) *metav1.LabelSelector {
	if text == nil {
		return nil
	}
	selector, err := labels.Parse(*text)
	if err != nil {
		return nil
	}
	structure := &metav1.LabelSelector{}
	requirements, _ := selector.Requirements()
	for _, r := range requirements {
		operator, ok := operators[r.Operator()]
		if !ok {
			return nil
		}
		if _, taken := structure.MatchLabels[r.Key()]; r.Operator() == selection.Equals && !taken {
			structure.MatchLabels = labels.Merge(structure.MatchLabels, labels.Set{r.Key(): r.ValuesUnsorted()[0]})
			continue
		}
		structure.MatchExpressions = append(structure.MatchExpressions, metav1.LabelSelectorRequirement{Key: r.Key(), Operator: operator, Values: r.Values().List()})
	}
	return structure
}

var operators = map[selection.Operator]metav1.LabelSelectorOperator{
	selection.Equals: metav1.LabelSelectorOpIn, selection.DoubleEquals: metav1.LabelSelectorOpIn, selection.In: metav1.LabelSelectorOpIn,
	selection.NotEquals: metav1.LabelSelectorOpNotIn, selection.NotIn: metav1.LabelSelectorOpNotIn,
	selection.Exists: metav1.LabelSelectorOpExists, selection.DoesNotExist: metav1.LabelSelectorOpDoesNotExist,
}

func asText(structure *metav1.LabelSelector) *string {
	selector, err := metav1.LabelSelectorAsSelector(structure)
	if structure == nil || err != nil {
		return nil
	}
	// The order must not depend on that of a map.
	requirements, _ := selector.Requirements()
	terms := make([]string, len(requirements))
	for i, r := range requirements {
		terms[i] = r.String()
	}
	slices.Sort(terms)
	return new(strings.Join(terms, ","))
}
