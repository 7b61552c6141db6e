// Package suggest guesses what a misspelt word was meant to be. Each function
// returns the end of a message, such as ` (did you mean "Mon"?)`, or nothing.
package suggest

import (
	_ "embed" // For the zones.
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
)

//go:embed zones.txt
var zones string

// Among picks from candidates.
func Among(word string, candidates []string) string {
	return phrase(closest(word, candidates, func(candidate string) string { return candidate }))
}

// Zone also knows a city by itself, or in the wrong region.
func Zone(name string) string {
	if guess := Among(name, strings.Fields(zones)); guess != "" {
		return guess
	}
	return phrase(closest(path.Base(name), strings.Fields(zones), path.Base))
}

// Days takes a day of the week, or a range of them.
func Days(text string) string {
	var names []string
	for day := time.Sunday; day <= time.Saturday; day++ {
		names = append(names, day.String(), day.String()[:3])
	}
	var guesses []string
	for word := range strings.SplitSeq(text, "-") {
		guess := closest(strings.TrimSpace(word), names, func(name string) string { return name })
		if guess == "" || len(guesses) == 2 {
			return ""
		}
		guesses = append(guesses, guess)
	}
	return phrase(strings.Join(guesses, "-"))
}

func closest(word string, candidates []string, spelling func(string) string) (best string) {
	if len(word) > 100 {
		return ""
	}
	least := min(3, (len(word)+1)/3) + 1
	for _, candidate := range candidates {
		if distance := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(spelling(candidate))); distance < least {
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
