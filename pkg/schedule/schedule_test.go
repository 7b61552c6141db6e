package schedule_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/util/intstr"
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
	s, errs := schedule.Parse(specOf(tb, text), nil)
	if errs != nil {
		tb.Fatal(errs)
	}
	return s
}

func parseCalendars(t interface{ Fatal(...any) }, given map[string][]schedulev1.Dates) map[string]*schedule.Calendar {
	calendars := map[string]*schedule.Calendar{}
	for name, dates := range given {
		calendar, errs := schedule.ParseCalendar(&schedulev1.CalendarSpec{Dates: dates})
		if errs != nil {
			t.Fatal(errs)
		}
		calendars[name] = calendar
	}
	return calendars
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
		Name      string
		Spec      schedulev1.TDSetSpec
		Calendars map[string][]schedulev1.Dates
		From      time.Time
		Hours     time.Duration
		Changes   [][2]json.RawMessage
	}
	if err := json.Unmarshal(data, &cases); err != nil || len(cases) == 0 {
		t.Fatalf("read %d cases: %v", len(cases), err)
	}
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			s, errs := schedule.Parse(&c.Spec, parseCalendars(t, c.Calendars))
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
		"an exception years away":         {`{defaultReplica: 1, exceptions: [{from: 2031-05-01, replica: 2}]}`, "2027-01-01T00:00:00Z", "2031-05-01T00:00:00Z 2"},
		"an exception that passed":        {`{defaultReplica: 1, exceptions: [{from: 2026-05-01, replica: 2}]}`, "2027-01-01T00:00:00Z", "never"},
		"a leap day, skipping 2100":       {`{defaultReplica: 1, exceptions: [{from: 02-29, replica: 2}]}`, "2096-03-01T00:00:00Z", "2104-02-29T00:00:00Z 2"},
		"windows behind a long exception": {`{schedulingConfig: [{startTime: 9, replica: 2}], defaultReplica: 1, exceptions: [{from: 2027-01-01, to: 2029-12-31, replica: 1}]}`, "2027-01-01T00:00:00Z", "2030-01-01T09:00:00Z 2"},
		"windows behind a whole year":     {`{schedulingConfig: [{startTime: 9, replica: 2}], exceptions: [{from: 07-01, to: 06-30, replica: 1}]}`, "2027-01-01T00:00:00Z", "never"},
		"a missing Calendar":              {`{defaultReplica: 1, exceptions: [{calendar: gone, replica: 2}]}`, "2027-01-01T00:00:00Z", "never"},
		"a lead that bridges every night": {`{leadTime: 24h, defaultReplica: 1, schedulingConfig: [{startTime: 9, replica: 2}]}`, "2027-01-01T00:00:00Z", "never"},
		"a ramp a year away":              {`{ramp: {step: 1, every: 1h}, defaultReplica: 1, exceptions: [{from: 12-31, replica: 4}]}`, "2027-01-02T00:00:00Z", "2027-12-30T22:00:00Z 2"},
		"an override that ends unnoticed": {`{override: {replica: 1, until: "2027-01-01T08:00:00Z"}, defaultReplica: 1, schedulingConfig: [{startTime: 9, replica: 2}]}`, "2027-01-01T00:00:00Z", "2027-01-01T09:00:00Z 2"},
		"no rules":                        {`{defaultReplica: 2}`, "2027-01-01T00:00:00Z", "never"},
		"every rule gives one count":      {`{defaultReplica: 2, schedulingConfig: [{startTime: 9, replica: 2}]}`, "2027-01-01T00:00:00Z", "never"},
		"a window that is shadowed":       {`{schedulingConfig: [{replica: 1}, {startTime: 9, replica: 2}]}`, "2027-01-01T00:00:00Z", "never"},
		"a window that stays shut":        {`{defaultReplica: 1, schedulingConfig: [{startTime: 9, endTime: 9, replica: 2}]}`, "2027-01-01T00:00:00Z", "never"},
		"a moment before a boundary":      {`{defaultReplica: 1, schedulingConfig: [{startTime: 9, replica: 2}]}`, "2027-01-01T08:59:59.999Z", "2027-01-01T09:00:00Z 2"},
		"on a boundary":                   {`{defaultReplica: 1, schedulingConfig: [{startTime: 9, replica: 2}]}`, "2027-01-01T09:00:00Z", "2027-01-02T00:00:00Z 1"},
		"Friday the 13th, far away":       {`{defaultReplica: 1, schedulingConfig: [{days: [Fri], daysOfMonth: [13], replica: 2}]}`, "2027-08-14T00:00:00Z", "2028-10-13T00:00:00Z 2"},
		"a window in a skipped hour":      {`{timeZone: Europe/Berlin, defaultReplica: 1, schedulingConfig: [{days: [Sun], startTime: 2, endTime: "2:30", replica: 2}]}`, "2027-03-27T00:00:00Z", "2027-04-04T00:00:00Z 2"},
		"the last day of a leap year":     {`{timeZone: Europe/Berlin, defaultReplica: 1, schedulingConfig: [{startTime: 9, replica: 2}]}`, "2040-12-31T01:00:00Z", "2040-12-31T08:00:00Z 2"},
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
		`{timeZone: Mars/Olympus}`:                                                                         `spec.timeZone: Invalid value: "Mars/Olympus": unknown time zone`,
		`{timeZone: Europe/Berln}`:                                                                         `did you mean "Europe/Berlin"?`,
		`{exceptions: [{replica: 1, from: 2027-02-29}]}`:                                                   `spec.exceptions[0].from: Invalid value: "2027-02-29": write a date that exists`,
		`{exceptions: [{replica: 1, from: "2027-02-01T09:00"}]}`:                                           `spec.exceptions[0].to`,
		`{exceptions: [{replica: 1, from: 2027-02-02, to: 2027-02-01}]}`:                                   `after from`,
		`{exceptions: [{replica: 1, from: 2027-02-01, to: 02-02}]}`:                                        `same form`,
		`{override: {replica: 1, until: tomorrow}}`:                                                        `spec.override.until`,
		`{schedulingConfig: [{replica: 2, maxReplica: 1}]}`:                                                `spec.schedulingConfig[0].maxReplica`,
		`{ramp: {step: 1, every: 1m}}`:                                                                     `needs defaultReplica`,
		`{schedulingConfig: [{percent: 0}]}`:                                                               `spec.schedulingConfig[0].percent`,
		`{schedulingConfig: [{percent: 50, replica: 1}]}`:                                                  `write either replica or percent`,
		`{schedulingConfig: [{percent: 50, maxReplica: 9}]}`:                                               `maxReplica goes with replica and minReplica`,
		`{schedulingConfig: [{minReplica: 3, maxReplica: 2}]}`:                                             `no lower than minReplica`,
		`{ramp: {step: 1, every: 1m}, defaultReplica: 1, schedulingConfig: [{percent: 50}]}`:               `spec.ramp`,
		`{leadTime: 25h, defaultReplica: 1}`:                                                               `spec.leadTime`,
		`{ramp: {step: 0, every: 1m}, defaultReplica: 1}`:                                                  `spec.ramp.step`,
		`{ramp: {step: 1, every: 1h}, defaultReplica: 0, schedulingConfig: [{startTime: 9, replica: 26}]}`: `the limit is 24h`,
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
		s, errs := schedule.Parse(specOf(t, spec), nil)
		if s != nil || len(errs) != 1 || !strings.Contains(errs[0].Error(), want) {
			t.Errorf("%s\n got %v\nwant one error with %q", spec, errs, want)
		}
	}
}

func TestAnOverrideAppliesWhileSuspended(t *testing.T) {
	s := parse(t, `{suspend: true, override: {replica: 9, until: "2027-01-01T12:00:00Z"}, schedulingConfig: [{name: day, replica: 2, maxReplica: 5}]}`)
	want := []schedule.Change{
		{From: instant(t, "2027-01-01T00:00:00Z"), Decision: schedule.Decision{Replicas: 9, MaxReplicas: 9, Rule: "override"}},
		{From: instant(t, "2027-01-01T12:00:00Z"), Decision: schedule.Decision{Replicas: 2, MaxReplicas: 5, Suspended: true, Rule: "day"}},
	}
	if diff := cmp.Diff(want, slices.Collect(s.Plan(want[0].From, want[0].From.AddDate(0, 1, 0)))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestACalendarPasses(t *testing.T) {
	calendars := parseCalendars(t, map[string][]schedulev1.Dates{"once": {{From: "2027-12-24"}}, "yearly": {{From: "12-24"}}})
	end := instant(t, "2027-12-25T00:00:00Z")
	if calendars["once"].Passed(end.Add(-time.Second), time.UTC) || !calendars["once"].Passed(end, time.UTC) || calendars["yearly"].Passed(end, time.UTC) {
		t.Error("only a one-off date passes, and only once its day is over")
	}
}

func FuzzParse(f *testing.F) {
	f.Add("Europe/Berlin", "8:30", "Mon-Fri", "2027-11-26T06:00", "2027-11-29 12:00", "5m", int32(2))
	f.Add("", "0", "sun", "12-24", "01-02", "24h", int32(100))
	f.Add("Pacific/Apia", "23:59", "Sat-Fri", "0000-01-01T00:00:00+23:59", "9999-12-31T23:59:59.9Z", "10s", int32(1))
	f.Fuzz(func(t *testing.T, zone, clock, days, from, to, duration string, step int32) {
		s, errs := schedule.Parse(&schedulev1.TDSetSpec{
			TimeZone: zone, DefaultReplica: new(int64(1)), LeadTime: duration, Ramp: &schedulev1.Ramp{Step: step, Every: duration},
			SchedulingConfig: []schedulev1.Window{{StartTime: new(intstr.FromString(clock)), Days: []string{days}, Count: schedulev1.Count{Replica: new(int64(3))}}},
			Exceptions:       []schedulev1.Exception{{Dates: schedulev1.Dates{From: schedulev1.Date(from), To: schedulev1.Date(to)}, Count: schedulev1.Count{Replica: new(int64(7))}}},
		}, nil)
		if errs != nil {
			return
		}
		now := instant(t, "2027-03-27T00:00:00Z")
		if next, ok := s.NextChange(now); ok && (!next.From.After(now) || next.Replicas == s.At(now).Replicas || s.At(next.From.Add(-time.Second)).Replicas != s.At(now).Replicas) {
			t.Errorf("%+v is no change from %+v", next, s.At(now))
		}
	})
}
