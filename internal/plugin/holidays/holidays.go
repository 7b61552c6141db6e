// Package holidays lists the public holidays of a region. Only the plugin imports it.
package holidays

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
	"github.com/rickar/cal/v2"

	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// Regions returns the codes that Dates knows.
func Regions() []string { return slices.Sorted(maps.Keys(regions)) }

// Dates returns a region's days off in some years. A holiday that is observed on another day gives both.
func Dates(region string, firstYear, years int) (dates []schedulev1.Dates, _ error) {
	holidays, found := regions[region]
	if !found {
		return nil, fmt.Errorf("there is no region %q: try %s", region, strings.Join(near(region), ", "))
	}
	add := func(name string, day time.Time) {
		if !day.IsZero() && day.Year() >= firstYear && day.Year() < firstYear+years {
			dates = append(dates, schedulev1.Dates{Name: name, From: schedulev1.Date(day.Format(time.DateOnly))})
		}
	}
	// A New Year's Day may be observed in the year before.
	for year := firstYear - 1; year <= firstYear+years; year++ {
		for _, h := range holidays {
			// Those of the type Other are days such as Christmas Eve, on which people work.
			if h.Type != cal.ObservanceOther {
				actual, observed := h.Calc(year)
				add(shorten(h.Name), actual)
				add(shorten(h.Name)+" (observed)", observed)
			}
		}
	}
	// Where two share a day, the holiday itself gives the name.
	slices.SortStableFunc(dates, func(a, b schedulev1.Dates) int {
		return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(strings.Count(a.Name, "(observed)"), strings.Count(b.Name, "(observed)")))
	})
	return slices.CompactFunc(dates, func(a, b schedulev1.Dates) bool { return a.From == b.From }), nil
}

// shorten leaves room for a suffix, within the 63 characters of a name.
func shorten(name string) string {
	letters := []rune(name)
	return string(letters[:min(len(letters), 52)])
}

// near returns the other regions of a country, or else the codes that are spelled most alike.
func near(region string) []string {
	country, _, _ := strings.Cut(strings.Replace(region, "UK", "GB", 1), "-")
	if same := slices.DeleteFunc(Regions(), func(code string) bool { return code != country && !strings.HasPrefix(code, country+"-") }); len(same) > 0 {
		return same
	}
	// A long text is near nothing, and comparing all of it would be slow.
	region = region[:min(len(region), 8)]
	distance := func(code string) int { return levenshtein.ComputeDistance(region, code) }
	byDistance := Regions()
	slices.SortStableFunc(byDistance, func(a, b string) int {
		return cmp.Or(cmp.Compare(distance(a), distance(b)), cmp.Compare(sharedStart(region, b), sharedStart(region, a)))
	})
	return byDistance[:5]
}

func sharedStart(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}
