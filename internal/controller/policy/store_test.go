package policy

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"schedule.rs/tdset-controller/internal/scaling"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
	"schedule.rs/tdset-controller/pkg/generated/clientset/versioned/fake"
	"schedule.rs/tdset-controller/pkg/generated/informers/externalversions"
)

func TestAScheduleIsCompiledOnceForEachGenerationAndEvaluatedOnceForEachBoundary(t *testing.T) {
	informers := externalversions.NewSharedInformerFactory(fake.NewSimpleClientset(), 0).Schedule().V1()
	store, err := NewStore(informers.TDSets(), informers.Calendars().Lister(), true, scaling.Table{})
	if err != nil {
		t.Fatal(err)
	}
	tds := &schedulev1.TDSet{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "nights", UID: "1", Generation: 1}}
	const spec = `{selector: {}, defaultReplica: 0, schedulingConfig: [{startTime: 9, endTime: 17, replica: 5}], exceptions: [{calendar: holidays, replica: 1}]}`
	if err := yaml.UnmarshalStrict([]byte(spec), &tds.Spec); err != nil {
		t.Fatal(err)
	}
	addCalendar := func() {
		holidays := &schedulev1.Calendar{ObjectMeta: metav1.ObjectMeta{Name: "holidays"}}
		if err := yaml.UnmarshalStrict([]byte(`{dates: [{from: "03-01"}]}`), &holidays.Spec); err != nil {
			t.Fatal(err)
		}
		if err := informers.Calendars().Informer().GetStore().Add(holidays); err != nil {
			t.Fatal(err)
		}
	}

	last := &Compiled{}
	for _, step := range []struct {
		what                string
		change              func()
		hour                int
		compiles, evaluates bool
		want                int32
	}{
		{"at first", func() {}, 1, true, true, 0},
		{"later that night", func() {}, 8, false, false, 0},
		{"at the boundary", func() {}, 9, false, true, 5},
		{"with the clock set back", func() {}, 8, false, true, 0},
		{"after a write of status", func() { tds.Status.ReadyReplicas++ }, 8, false, false, 0},
		{"after an edit", func() { tds.Generation++ }, 8, true, true, 0},
		{"with a new Calendar", addCalendar, 8, true, true, 1},
	} {
		step.change()
		got := store.For(tds, time.Date(2027, 3, 1, step.hour, 0, 0, 0, time.UTC))
		if compiles, evaluates := got.rules != last.rules, got != last; compiles != step.compiles || evaluates != step.evaluates || got.Replicas != step.want {
			t.Errorf("%s: compiled %t, evaluated %t, count %d", step.what, compiles, evaluates, got.Replicas)
		}
		last = got
	}
}
