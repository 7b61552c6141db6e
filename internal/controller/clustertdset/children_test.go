package clustertdset

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/randfill"

	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// A field that is added to TDSetSpec must be handed on too, or be listed here.
func TestTheTemplateHasEveryFieldOfTheSpec(t *testing.T) {
	var ctds schedulev1.ClusterTDSet
	randfill.NewWithSeed(1).NilChance(0).NumElements(1, 1).Fill(&ctds.Spec)
	ctds.Spec.Suspend = true
	from, to := reflect.ValueOf(ctds.Spec), reflect.ValueOf(Template(&ctds).Spec)
	for field := range to.Type().Fields() {
		if slices.Contains([]string{"Container", "Service", "ScaleTargetRef", "Override"}, field.Name) {
			continue
		}
		if given := from.FieldByName(field.Name); !given.IsValid() || given.IsZero() || !reflect.DeepEqual(given.Interface(), to.FieldByName(field.Name).Interface()) {
			t.Errorf("%s is not handed on", field.Name)
		}
	}
}

func TestStaggerSpreadsNamespacesEvenly(t *testing.T) {
	inMinute := map[time.Duration]int{}
	for i := range 1000 {
		inMinute[min(shareOf(10*time.Minute, fmt.Sprint("team-", i)).Truncate(time.Minute), 9*time.Minute)]++
	}
	if counts := slices.Sorted(maps.Values(inMinute)); len(counts) != 10 || counts[0] < 70 || counts[9] > 130 {
		t.Errorf("namespaces by minute: %v", inMinute)
	}
	// An upgrade that changed a share would move that namespace's morning.
	if share := shareOf(10*time.Minute, "shop"); share != 200*time.Second {
		t.Errorf("the share of shop is %v", share)
	}
}

func TestPutBackKeepsOnlyTheOverride(t *testing.T) {
	now := time.Date(2027, 3, 1, 20, 0, 0, 0, time.UTC)
	ctds := &schedulev1.ClusterTDSet{Spec: schedulev1.ClusterTDSetSpec{DefaultReplica: new(int64(0)), MaxOverride: "4h"}}
	ctds.Name = "nights"
	for until, want := range map[string]string{
		"2027-03-01T23:00:00+01:00": `{"until":"2027-03-01T23:00:00+01:00","release":true}`,
		"2027-03-02T00:00:01Z":      `{"until":"2027-03-02T00:00:00Z","release":true}`,
		"2027-02-30T00:00:00Z":      "null",
	} {
		live := Child(ctds, "shop").DeepCopy()
		live.Spec = schedulev1.TDSetSpec{Suspend: true, Override: &schedulev1.Override{Count: schedulev1.Count{Release: true}, Until: until}}
		edited := putBack(live, Child(ctds, "shop"), now)
		override, _ := json.Marshal(edited.Spec.Override)
		edited.Spec.Override = nil
		if diff := cmp.Diff(Child(ctds, "shop"), edited); diff != "" || string(override) != want || live.Spec.Override.Until != until {
			t.Errorf("until %s gives %s, and (-want +got):\n%s", until, override, diff)
		}
	}
}
