// Package suggest guesses what a misspelt word was meant to be. Each function
// returns the end of a message, such as ` (did you mean "Mon"?)`, or nothing.
package suggest

import (
	_ "embed" // For the zones.
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
)

//go:embed zones.txt
var zones string

// Among picks from candidates.
func Among(word string, candidates []string) string {
	return phrase(closest(word, candidates))
}

// Zone guesses only at a slip of the finger, or at a city without its region. Many
// cities have no zone of their name, and the nearest name can be hours away: Mumbai and Dubai.
func Zone(name string) string {
	word := strings.ToLower(strings.ReplaceAll(strings.TrimSpace(name), " ", "_"))
	var guesses []string
	for zone := range strings.FieldsSeq(zones) {
		switch known := strings.ToLower(zone); {
		case known == word:
			return phrase(zone)
		case strings.Count(known, "/") != 1 || strings.ContainsAny(word+known, "0123456789") || len(word) > 100:
			// One character tells GMT+2 from GMT+3, PST from EST, and Ireland from Iceland.
		case path.Base(known) == word || len(path.Base(known)) > 4 && isSlip(word, known):
			guesses = append(guesses, zone)
		}
	}
	if len(guesses) != 1 {
		return ""
	}
	return phrase(guesses[0])
}

// ZoneInAnyCase returns the zone that a name stands for if letter case does not count, or else the name.
func ZoneInAnyCase(name string) string {
	for zone := range strings.FieldsSeq(zones) {
		if strings.EqualFold(zone, name) {
			return zone
		}
	}
	return name
}

// isSlip reports whether one letter is wrong, missing or extra, or two are swapped.
func isSlip(word, known string) bool {
	distance := levenshtein.ComputeDistance(word, known)
	return distance == 1 || distance == 2 && slices.Equal(slices.Sorted(slices.Values([]byte(word))), slices.Sorted(slices.Values([]byte(known))))
}

// Days takes a day of the week, or a range of them.
func Days(text string) string {
	var names []string
	for day := time.Sunday; day <= time.Saturday; day++ {
		names = append(names, day.String(), day.String()[:3])
	}
	var guesses []string
	for word := range strings.SplitSeq(text, "-") {
		guess := closest(strings.TrimSpace(word), names)
		if guess == "" || len(guesses) == 2 {
			return ""
		}
		guesses = append(guesses, guess)
	}
	return phrase(strings.Join(guesses, "-"))
}

func closest(word string, candidates []string) (best string) {
	if len(word) > 100 {
		return ""
	}
	least := min(3, (len(word)+1)/3) + 1
	for _, candidate := range candidates {
		if distance := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(candidate)); distance < least {
			best, least = candidate, distance
		}
	}
	return best
}

func phrase(guess string) string {
	if guess == "" {
		return ""
	}
	return fmt.Sprintf(" (did you mean %q?)", guess)
}
