package workload

import (
	"fmt"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"schedule.rs/tdset-controller/pkg/schedule"
)

// object reads "5" (not held) or "5 own 3 wrote 0", with " scale" after a write through /scale.
func object(kind *Kind, text string) Held {
	words := strings.Fields(text)
	o := &Object{Kind: kind, Writer: "helm", ViaScale: strings.HasSuffix(text, " scale"), ObjectMeta: metav1.ObjectMeta{Name: "web", UID: "1"}}
	o.Size, _ = o.parseSize(words[0])
	if len(words) >= 5 {
		// These are the stored forms, which every later version must read.
		o.marks = marksIn(map[string]string{
			"schedule.rs/own-size": words[2],
			"schedule.rs/held":     fmt.Sprintf(`{"by":"nights","kind":%q,"wrote":%q}`, kind.Name, words[4]),
		})
	}
	record, _ := o.Record()
	return Held{Object: o, Was: record}
}

func count(n int32) Want { return Want{Decision: schedule.Decision{Replicas: n}, By: "nights"} }

func TestSteps(t *testing.T) {
	released := Want{Decision: schedule.Decision{Released: true}, By: "nights"}
	capped := func(n int32) Want { return Want{Decision: schedule.Decision{Replicas: n}, By: "nights", IsCap: true} }
	ceiling := Want{Decision: schedule.Decision{Replicas: 4, MaxReplicas: 6}, By: "nights"}
	for _, c := range []struct {
		want               Want
		workload, hpa, out string
	}{
		{count(0), "3", "", "0 own 3"},
		{count(3), "3", "", "3 own 3"},
		{count(0), "0 own 3 wrote 0", "", ""},
		{count(0), "5 own 3 wrote 0", "", "0 own 5"},
		{count(0), "5 own 3 wrote 0 scale", "", "0 own 3"},
		{released, "0 own 3 wrote 0", "", "3"},
		{released, "5 own 3 wrote 0", "", "5"},
		{released, "7", "", ""},

		{capped(2), "5", "", "2 own 5"},
		{capped(2), "0", "", ""},
		{capped(2), "0 own 1 wrote 0", "", "1"},
		{capped(2), "1 own 5 wrote 2", "", "1"},

		{count(4), "3", "2-10", "4-10 own 2-10"},
		{count(12), "3", "2-10", "12-12 own 2-10"},
		{ceiling, "3", "2-10", "4-6 own 2-10"},
		{count(4), "3", "4-20 own 2-10 wrote 4-10", "4-20 own 2-20"},
		{count(0), "3", "2-10", "0 own 3"},
		{count(4), "0 own 3 wrote 0", "2-10", "4-10 own 2-10, 4 own 3"},
		{count(4), "7 own 3 wrote 4 scale", "4-10 own 2-10 wrote 4-10", ""},
		{released, "7 own 3 wrote 4 scale", "4-10 own 2-10 wrote 4-10", "2-10, 7"},
		{released, "0 own 3 wrote 0", "2-10", "3"},

		{capped(1), "3", "2-10", "1-1 own 2-10"},
		{capped(10), "3", "1-1 own 2-10 wrote 1-1", "2-10"},
		{capped(0), "0", "2-10", ""},
		{capped(5), "0", "2-10", "2-5 own 2-10"},
		{capped(5), "0 own 3 wrote 0", "2-10", "2-5 own 2-10, 3"},
		{capped(2), "0 own 3 wrote 0", "2-10", "2-2 own 2-10, 2 own 3"},
	} {
		var hpa *Held
		if c.hpa != "" {
			hpa = new(object(HPA, c.hpa))
		}
		var writes []string
		for _, step := range c.want.Steps(object(Deployment, c.workload), hpa) {
			if step.IsNeeded() && step.Record != nil {
				writes = append(writes, fmt.Sprintf("%v own %v", step.To, step.Record.Own))
			} else if step.IsNeeded() {
				writes = append(writes, step.To.String())
			}
		}
		if got := strings.Join(writes, ", "); got != c.out {
			t.Errorf("%+v on %q with the HPA %q writes %q, want %q", c.want, c.workload, c.hpa, got, c.out)
		}
	}
}

func TestACopiedRecordIsNoRecord(t *testing.T) {
	copied := *object(Deployment, "0 own 3 wrote 0").Object
	copied.Kind = StatefulSet
	if record, err := copied.Record(); record != nil || err != nil || copied.Holder() != "" {
		t.Errorf("got %+v, %v", record, err)
	}
}

func TestASpoiltOwnSizeIsAnError(t *testing.T) {
	for _, own := range []string{"three", "-1", "2-10", "99999999999"} {
		if _, err := object(Deployment, "0 own "+own+" wrote 0").Record(); err == nil {
			t.Errorf("%s was accepted", own)
		}
	}
}

func TestARivalIsTriedEveryFiveMinutesUntilPeace(t *testing.T) {
	var h History
	start, order := time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC), Order{Want: count(0)}
	drifted, _ := h.Recall(object(Deployment, "5 own 5 wrote 0").Object)
	undo := order.Steps(drifted, nil)[0]
	for _, c := range []struct {
		minute            time.Duration
		generation        int64
		writes, contested bool
	}{
		{0, 0, true, false}, {20, 0, true, false}, {31, 0, true, false}, {32, 0, true, true},
		{36, 0, false, true}, {37, 0, true, true}, {38, 1, true, true}, {39, 1, false, true},
		{68, 1, true, false},
	} {
		now := start.Add(c.minute * time.Minute)
		order.Generation = c.generation
		writes := h.MayWrite(undo, order, now)
		if writes {
			h.Took(undo, order, now)
		}
		if contest := h.Contest(drifted.Object, now); writes != c.writes || (contest != nil) != c.contested {
			t.Fatalf("in minute %d: writes %t, contest %v; want %+v", c.minute, writes, contest, c)
		}
	}
}
