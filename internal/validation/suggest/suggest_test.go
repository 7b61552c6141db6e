package suggest

import "testing"

func TestGuesses(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Zone("Europe/Berln"), "Europe/Berlin"},
		{Zone("europe/berlin"), "Europe/Berlin"},
		{Zone("America/New York"), "America/New_York"},
		{Zone("Tokyo"), "Asia/Tokyo"},
		{Zone("Mars/Olympus"), ""},
		{Zone("Europe/Lodnon"), "Europe/London"},
		{Zone("Amerika/Chicago"), "America/Chicago"},
		{Zone("utc"), "UTC"},
		{Days("Tues"), "Tue"},
		{Days("Wednsdayy"), "Wednesday"},
		{Days("Mon - Fry"), "Mon-Fri"},
		{Days("weekdays"), ""},
		{Among("replicas", []string{"name", "replica"}), "replica"},
	} {
		if c.got != phrase(c.want) {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func TestNoZoneIsGuessedFromAnotherPlace(t *testing.T) {
	for _, name := range []string{
		"PST", "IST", "CEST", "AEST", "WEST", "NZST", "UTC+2", "GMT+2", "Etc/GMT+02", "Asia/Mumbai", "America/Dallas", "Europe/Basel", "Europe/Bern",
		"Asia/Delhi", "Asia/Bali", "Europe/Cordoba", "Europe/Perth", "America/London", "America/Austin", "Europe/Milan", "Asia/Osaka",
		"Ireland", "Petersburg", "Asia/Dilli",
	} {
		if hint := Zone(name); hint != "" {
			t.Errorf("%s:%s", name, hint)
		}
	}
}
