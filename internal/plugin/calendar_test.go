package plugin

import (
	"strings"
	"testing"
	"unicode/utf8"

	"schedule.rs/tdset-controller/internal/plugin/holidays"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
	"schedule.rs/tdset-controller/pkg/schedule"
)

func TestEveryRegionFitsACalendar(t *testing.T) {
	for _, region := range holidays.Regions() {
		dates, err := holidays.Dates(region, 2027, mostYears)
		if _, errs := schedule.ParseCalendar(&schedulev1.CalendarSpec{Dates: dates}); err != nil || errs != nil || len(dates) < 4*mostYears || len(dates) > 2000 {
			t.Errorf("%s has %d dates: %v, %v", region, len(dates), err, errs)
		}
		for _, d := range dates {
			if utf8.RuneCountInString(d.Name) > 63 {
				t.Errorf("%s: the name %q is too long", region, d.Name)
			}
		}
	}
	stdout, _, _ := run(t, "", "calendar JP")
	if report, stderr, code := run(t, stdout, "validate --strict -f -"); code != 0 {
		t.Error(report, stderr)
	}
}

func TestCalendar(t *testing.T) {
	stdout, stderr, _ := run(t, "", "calendar us --from 2027 --years 1")
	expectGolden(t, "testdata/calendar-us.txt", stdout+stderr)
	for args, want := range map[string]string{
		"DE-BY --from 2027 --years 1": `{name: Fronleichnam, from: "2027-05-27"}`,
		"GB --from 2027 --years 1":    `(observed)", from: "2027-12-28"}`,
		"DE-XX":                       "try DE, DE-BB, DE-BE, DE-BW, DE-BY,",
		"UK":                          "try GB,",
		"USA":                         "try US,",
		"US --years 51":               "write 1 to 50",
		"":                            "name one region",
	} {
		if stdout, stderr, _ := run(t, "", "calendar "+args); !strings.Contains(stdout+stderr, want) {
			t.Errorf("calendar %s lacks %s:\n%s%s", args, want, stdout, stderr)
		}
	}
}
