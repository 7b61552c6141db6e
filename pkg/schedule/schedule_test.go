package schedule_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
	"schedule.rs/tdset-controller/pkg/schedule"
)

func instant(tb testing.TB, text string) time.Time {
	tb.Helper()
	t, err := time.Parse(time.RFC3339, text)
	if err != nil {
		tb.Fatal(err)
	}
	return t
}

func specOf(tb testing.TB, text string) *schedulev1.TDSetSpec {
	tb.Helper()
	var spec schedulev1.TDSetSpec
	if err := yaml.UnmarshalStrict([]byte(text), &spec); err != nil {
		tb.Fatal(err)
	}
	return &spec
}

func parse(tb testing.TB, text string) *schedule.Schedule {
	tb.Helper()
	s, errs := schedule.Parse(specOf(tb, text))
	if errs != nil {
		tb.Fatal(errs)
	}
	return s
}

func count(d schedule.Decision) string {
	if d.Released {
		return "null"
	}
	return fmt.Sprint(d.Replicas)
}

// In each case, changes holds the count at from and then every change of it.
func TestCases(t *testing.T) {
	data, err := os.ReadFile("testdata/cases.json")
	if err != nil {
		t.Fatal(err)
	}
	var cases []struct {
		Name    string
		Spec    schedulev1.TDSetSpec
		From    time.Time
		Hours   time.Duration
		Changes [][2]json.RawMessage
	}
	if err := json.Unmarshal(data, &cases); err != nil || len(cases) == 0 {
		t.Fatalf("read %d cases: %v", len(cases), err)
	}
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			s, errs := schedule.Parse(&c.Spec)
			if errs != nil {
				t.Fatal(errs)
			}
			var want, got []string
			for _, change := range c.Changes {
				want = append(want, fmt.Sprintf("%s %s", change[0], change[1]))
			}
			end := c.From.Add(c.Hours * time.Hour)
			for change, ok := (schedule.Change{From: c.From, Decision: s.At(c.From)}), true; ok && change.From.Before(end); change, ok = s.NextChange(change.From) {
				got = append(got, fmt.Sprintf("%q %s", change.From.Format(time.RFC3339), count(change.Decision)))
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestNextChange(t *testing.T) {
	for name, c := range map[string]struct{ spec, after, want string }{
		"no rules":                    {`{defaultReplica: 2}`, "2027-01-01T00:00:00Z", "never"},
		"every rule gives one count":  {`{defaultReplica: 2, schedulingConfig: [{startTime: 9, replica: 2}]}`, "2027-01-01T00:00:00Z", "never"},
		"a window that is shadowed":   {`{schedulingConfig: [{replica: 1}, {startTime: 9, replica: 2}]}`, "2027-01-01T00:00:00Z", "never"},
		"a window that stays shut":    {`{defaultReplica: 1, schedulingConfig: [{startTime: 9, endTime: 9, replica: 2}]}`, "2027-01-01T00:00:00Z", "never"},
		"a moment before a boundary":  {`{defaultReplica: 1, schedulingConfig: [{startTime: 9, replica: 2}]}`, "2027-01-01T08:59:59.999Z", "2027-01-01T09:00:00Z 2"},
		"on a boundary":               {`{defaultReplica: 1, schedulingConfig: [{startTime: 9, replica: 2}]}`, "2027-01-01T09:00:00Z", "2027-01-02T00:00:00Z 1"},
		"Friday the 13th, far away":   {`{defaultReplica: 1, schedulingConfig: [{days: [Fri], daysOfMonth: [13], replica: 2}]}`, "2027-08-14T00:00:00Z", "2028-10-13T00:00:00Z 2"},
		"a window in a skipped hour":  {`{timeZone: Europe/Berlin, defaultReplica: 1, schedulingConfig: [{days: [Sun], startTime: 2, endTime: "2:30", replica: 2}]}`, "2027-03-27T00:00:00Z", "2027-04-04T00:00:00Z 2"},
		"the last day of a leap year": {`{timeZone: Europe/Berlin, defaultReplica: 1, schedulingConfig: [{startTime: 9, replica: 2}]}`, "2040-12-31T01:00:00Z", "2040-12-31T08:00:00Z 2"},
	} {
		t.Run(name, func(t *testing.T) {
			got := "never"
			if next, ok := parse(t, c.spec).NextChange(instant(t, c.after)); ok {
				got = next.From.Format(time.RFC3339) + " " + count(next.Decision)
			}
			if got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestAnUnnamedWindowIsDescribed(t *testing.T) {
	monday := instant(t, "2027-03-01T10:00:00Z")
	for window, want := range map[string]string{
		`name: office`: "office",
		`days: [Mon-Fri], startTime: "8:30", endTime: 17`: "Mon-Fri 08:30-17:00",
		`startTime: 9, endTime: 0`:                        "09:00-24:00",
		`startTime: 22, endTime: 11`:                      "22:00-11:00",
		`days: [Mon], daysOfMonth: [1, -1]`:               "Mon day 1,-1",
		`startTime: 11`:                                   "default",
	} {
		if got := parse(t, `{defaultReplica: 1, schedulingConfig: [{replica: 2, `+window+`}]}`).At(monday).Rule; got != want {
			t.Errorf("{%s} is called %q, want %q", window, got, want)
		}
	}
}

func TestParseNamesTheFieldAndTheCure(t *testing.T) {
	for spec, want := range map[string]string{
		`{timeZone: Mars/Olympus}`:                             `spec.timeZone: Invalid value: "Mars/Olympus": unknown time zone`,
		`{timeZone: Local}`:                                    `spec.timeZone: Invalid value: "Local"`,
		`{timeZone: ../../etc/localtime}`:                      `spec.timeZone`,
		`{defaultReplica: 4294967297}`:                         `spec.defaultReplica: Invalid value: 4294967297: write a count from 0 to 100000`,
		`{schedulingConfig: [{replica: -1}]}`:                  `spec.schedulingConfig[0].replica`,
		`{schedulingConfig: [{startTime: 9}]}`:                 `spec.schedulingConfig[0].replica: Required value`,
		`{schedulingConfig: [{replica: 1, startTime: 24}]}`:    `spec.schedulingConfig[0].startTime: Invalid value: "24": write an hour from 0 to 23`,
		`{schedulingConfig: [{replica: 1, endTime: "24:01"}]}`: `spec.schedulingConfig[0].endTime`,
		`{schedulingConfig: [{replica: 1, days: [Mon-]}]}`:     `spec.schedulingConfig[0].days[0]`,
		`{schedulingConfig: [{replica: 1, daysOfMonth: [0]}]}`: `spec.schedulingConfig[0].daysOfMonth[0]`,
	} {
		s, errs := schedule.Parse(specOf(t, spec))
		if s != nil || len(errs) != 1 || !strings.Contains(errs[0].Error(), want) {
			t.Errorf("%s\n got %v\nwant one error with %q", spec, errs, want)
		}
	}
}
