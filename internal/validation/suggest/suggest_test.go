package suggest

import "testing"

func TestGuesses(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Zone("Europe/Berln"), "Europe/Berlin"},
		{Zone("europe/berlin"), "Europe/Berlin"},
		{Zone("America/New York"), "America/New_York"},
		{Zone("Tokyo"), "Asia/Tokyo"},
		{Zone("Mars/Olympus"), ""},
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
