package main

import (
	"encoding/json"
	"flag"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"pgregory.net/rapid"
)

func TestTheAPIServerCallsAllThreeWebhooks(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), &out); err != nil {
		t.Fatal(err)
	}
	rest := out.String()
	for _, want := range []string{
		"logged in", "/mutate-monkey", "greater than or equal to 1", "/validate-monkey", "spec.selector: ",
		`{"count":1,"selector":"app=shop, tier!=db"}`, `"operator":"NotIn","values":["db"]}],"matchLabels":{"app":"shop"}`,
		"/convert-monkey", `{"count":3,"selector":"app=shop, tier!=db"}`,
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, want); !found {
			t.Fatalf("the tour lacks %s at its place:\n%s", want, &out)
		}
	}
}

func via[From, To any](t *rapid.T, in monkey[From], version string) (out monkey[To]) {
	data, _ := json.Marshal(in)
	data, err := convert(data, version)
	if err != nil || json.Unmarshal(data, &out) != nil {
		t.Fatalf("got %s, %v", data, err)
	}
	return out
}

func expectSame[T any](t *rapid.T, got, want T) {
	gotJSON, _ := json.Marshal(got)
	if wantJSON, _ := json.Marshal(want); string(gotJSON) != string(wantJSON) {
		t.Fatalf("got %s, want %s", gotJSON, wantJSON)
	}
}

func TestRoundTripsLoseNothing(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	word := rapid.SampledFrom([]string{"a", "b", "1", "", "a,b"})
	term := rapid.SampledFrom([]string{"a=b", "a=1", " a == b", "b!=1", "a", "!b", "a in (b, 1)", "b notin (a)", "a>1", "(", "b="})
	requirement := rapid.Custom(func(t *rapid.T) metav1.LabelSelectorRequirement {
		operator := rapid.SampledFrom([]metav1.LabelSelectorOperator{"In", "NotIn", "Exists", "Odd"}).Draw(t, "operator")
		return metav1.LabelSelectorRequirement{Key: word.Draw(t, "key"), Operator: operator, Values: rapid.SliceOfN(word, 0, 2).Draw(t, "values")}
	})
	rapid.Check(t, func(t *rapid.T) {
		one := monkeyV1{TypeMeta: metav1.TypeMeta{APIVersion: v1, Kind: "Monkey"}}
		one.Annotations = rapid.MapOfN(word, word, 0, 1).Draw(t, "annotations")
		one.Spec.Count = rapid.Ptr(rapid.Int64Min(1), true).Draw(t, "count")
		one.Spec.Selector = new(strings.Join(rapid.SliceOfN(term, 0, 3).Draw(t, "terms"), ","))
		two := via[string, metav1.LabelSelector](t, one, v2)
		expectSame(t, via[metav1.LabelSelector, string](t, two, v1), one)

		// Both versions must select the same, or the annotation would hide a wrong conversion.
		if text, err := labels.Parse(*one.Spec.Selector); err == nil && !strings.Contains(*one.Spec.Selector, ">") {
			structure, err := metav1.LabelSelectorAsSelector(two.Spec.Selector)
			pod := labels.Set(rapid.MapOfN(word, word, 0, 3).Draw(t, "pod"))
			if err != nil || structure.Matches(pod) != text.Matches(pod) {
				t.Fatalf("%v and %v differ on %v: %v", text, structure, pod, err)
			}
		}

		// An edit in v2 wins over the kept original.
		two.Spec.Selector = &metav1.LabelSelector{MatchLabels: rapid.MapOfN(word, word, 0, 2).Draw(t, "labels"), MatchExpressions: rapid.SliceOfN(requirement, 0, 3).Draw(t, "expressions")}
		expectSame(t, via[string, metav1.LabelSelector](t, via[metav1.LabelSelector, string](t, two, v1), v2).Spec, two.Spec)
	})
}
