package plugin

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"schedule.rs/tdset-controller/internal/plugin/holidays"
	"schedule.rs/tdset-controller/internal/plugin/manifest"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// mostYears keeps every region within the 2,000 dates of a Calendar.
const mostYears = 50

func calendarCommand() *cobra.Command {
	var name string
	var from, years int
	cmd := &cobra.Command{
		Use:   "calendar REGION",
		Short: "Print a Calendar of a region's public holidays",
		Long:  "Print a Calendar of a region's public holidays, with the days on which they are observed. It needs no cluster.\n\nRegions:\n" + listRegions(),
		Example: `  # Bavaria, for ten years. A TDSet then names it: exceptions: [{calendar: holidays-de-by, replica: 0}]
  kubectl tdset calendar DE-BY | kubectl apply -f -`,
		ValidArgs: holidays.Regions(),
		Args:      cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case len(args) != 1:
				return fmt.Errorf("name one region, as in: %s DE-BY", cmd.CommandPath())
			case from < 2000 || from > 2100:
				return fmt.Errorf("--from is %d: write a year from 2000 to 2100", from)
			case years < 1 || years > mostYears:
				return fmt.Errorf("--years is %d: write 1 to %d", years, mostYears)
			case name != "" && validation.IsDNS1123Subdomain(name) != nil:
				return fmt.Errorf("--name is %q: write lower-case letters, digits and hyphens", name)
			}
			region := strings.ToUpper(strings.ReplaceAll(args[0], "_", "-"))
			dates, err := holidays.Dates(region, from, years)
			if err != nil {
				return fmt.Errorf("%w, and --help lists all", err)
			}
			return manifest.Write(cmd.OutOrStdout(), fmt.Sprintf("The public holidays of %s from %d to %d, by the rules of github.com/rickar/cal.", region, from, from+years-1), &schedulev1.Calendar{
				TypeMeta:   metav1.TypeMeta{APIVersion: schedulev1.SchemeGroupVersion.String(), Kind: "Calendar"},
				ObjectMeta: metav1.ObjectMeta{Name: cmp.Or(name, "holidays-"+strings.ToLower(region))},
				Spec:       schedulev1.CalendarSpec{Dates: dates},
			})
		},
	}
	cmd.Flags().IntVar(&from, "from", time.Now().Year(), "The first year")
	cmd.Flags().IntVar(&years, "years", 10, "How many years")
	cmd.Flags().StringVar(&name, "name", "", "The Calendar's name; holidays-REGION when absent")
	return cmd
}

func listRegions() (lines string) {
	for codes := range slices.Chunk(holidays.Regions(), 16) {
		lines += "  " + strings.Join(codes, " ") + "\n"
	}
	return strings.TrimSuffix(lines, "\n")
}
