package plugin

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"schedule.rs/tdset-controller/internal/controller/book/page"
	"schedule.rs/tdset-controller/internal/controller/clustertdset"
	"schedule.rs/tdset-controller/internal/plugin/manifest"
	"schedule.rs/tdset-controller/internal/scaling"
	"schedule.rs/tdset-controller/internal/validation"
	"schedule.rs/tdset-controller/internal/validation/schema"
	"schedule.rs/tdset-controller/internal/validation/suggest"
	bookv1 "schedule.rs/tdset-controller/pkg/apis/book/v1"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
	"schedule.rs/tdset-controller/pkg/schedule"
)

// input is the objects of ours in some files, and what is wrong with them.
type input struct {
	table scaling.Table
	// These two hold only the valid ones.
	tdsets        []schedulev1.TDSet
	clusterTDSets []schedulev1.ClusterTDSet
	calendars     map[string]*schedule.Calendar
	// calendarObjects are the Calendars as they were written.
	calendarObjects  []schedulev1.Calendar
	namedCalendars   sets.Set[string]
	objects          int
	errors, warnings []string
}

func readFiles(ctx context.Context, paths []string, stdin io.Reader, table scaling.Table, now time.Time) (*input, error) {
	documents, err := manifest.Read(paths, stdin)
	if err != nil {
		return nil, err
	}
	kinds, err := schema.Load()
	if err != nil {
		return nil, err
	}
	return judge(ctx, documents, kinds, table, now), nil
}

func judge(ctx context.Context, documents []manifest.Document, kinds []*schema.Kind, table scaling.Table, now time.Time) *input {
	in := &input{table: table, calendars: map[string]*schedule.Calendar{}, namedCalendars: sets.New[string]()}
	// Calendars go first, since TDSets are judged with them.
	for _, calendars := range []bool{true, false} {
		for _, doc := range documents {
			if (doc.Kind == "Calendar") == calendars {
				in.add(ctx, doc, kinds, now)
			}
		}
	}
	in.warnOfUnnamedCalendars(now)
	return in
}

// warnOfUnnamedCalendars is for those that no TDSet in the input has warned of.
func (in *input) warnOfUnnamedCalendars(now time.Time) {
	for _, name := range slices.Sorted(maps.Keys(in.calendars)) {
		warning := validation.CalendarExpiry(name, in.calendars[name], now.UTC())
		if warning != "" && !in.namedCalendars.Has(name) {
			in.warnings = append(in.warnings, warning)
		}
	}
}

// adviseType returns what to write if a document seems meant to be of one of our kinds, and else "".
func adviseType(doc metav1.TypeMeta, kinds []*schema.Kind) string {
	groupOf := func(t metav1.TypeMeta) string {
		group, _, _ := strings.Cut(t.APIVersion, "/")
		return group
	}
	// Other projects may have a Book or a Calendar, in groups of their own.
	looksLikeOurGroup := slices.ContainsFunc(kinds, func(k *schema.Kind) bool { return suggest.Among(groupOf(doc), []string{groupOf(k.TypeMeta)}) != "" })
	hasNoGroup := !strings.Contains(groupOf(doc), ".")
	var names []string
	for _, k := range kinds {
		if strings.EqualFold(doc.Kind, k.Kind) && (looksLikeOurGroup || hasNoGroup || strings.HasSuffix(k.Kind, "TDSet")) {
			return fmt.Sprintf("write apiVersion: %s and kind: %s", k.APIVersion, k.Kind)
		}
		if groupOf(k.TypeMeta) == groupOf(doc) {
			names = append(names, k.Kind)
		}
	}
	if names == nil {
		return ""
	}
	return "write kind: " + strings.Join(names, " or ")
}

func (in *input) add(ctx context.Context, doc manifest.Document, kinds []*schema.Kind, now time.Time) {
	i := slices.IndexFunc(kinds, func(k *schema.Kind) bool { return k.TypeMeta == doc.TypeMeta })
	if i < 0 {
		if doc.Err != nil {
			in.errors = append(in.errors, fmt.Sprintf("%s: %v", doc.Place, doc.Err))
		} else if advice := adviseType(doc.TypeMeta, kinds); advice != "" {
			in.errors = append(in.errors, fmt.Sprintf("%s: there is no kind %q in %q: %s", doc.Place, doc.Kind, doc.APIVersion, advice))
		}
		return
	}
	in.objects++
	var named metav1.PartialObjectMetadata
	// The schema reports metadata that does not decode.
	_ = utiljson.Unmarshal(doc.JSON, &named)
	name := cmp.Or(named.Name, named.GenerateName)
	place := fmt.Sprintf("%s (%s)", doc.Place, strings.TrimSpace(doc.Kind+" "+name))

	errs := kinds[i].Check(ctx, doc.JSON)
	var more field.ErrorList
	warnings := kinds[i].Blanks(doc.JSON)
	decoded := func(into any) bool {
		err := utiljson.Unmarshal(withoutStatus(doc.JSON), into)
		if err != nil && errs == nil {
			more = append(more, field.Invalid(field.NewPath("spec"), field.OmitValueType{}, err.Error()))
		}
		return err == nil
	}
	var (
		tds      schedulev1.TDSet
		ctds     schedulev1.ClusterTDSet
		calendar schedulev1.Calendar
		doubts   []string
		book     bookv1.Book
	)
	switch {
	case doc.Kind == "TDSet" && decoded(&tds):
		tds.Name = name
		if more, doubts = validation.TDSet(&tds, in.calendars, in.table, now); len(errs)+len(more) == 0 {
			in.tdsets = append(in.tdsets, tds)
		}
	case doc.Kind == "ClusterTDSet" && decoded(&ctds):
		ctds.Name = name
		if more, doubts = clustertdset.Validate(&ctds, in.calendars, in.table, now); len(errs)+len(more) == 0 {
			in.clusterTDSets = append(in.clusterTDSets, ctds)
		}
	case doc.Kind == "Calendar" && decoded(&calendar):
		in.calendars[name], more = schedule.ParseCalendar(&calendar.Spec)
		in.calendarObjects = append(in.calendarObjects, calendar)
	case doc.Kind == "Book" && errs == nil && decoded(&book):
		if _, err := page.Render(book.Spec.Title, book.Spec.Author, book.Spec.Text); err != nil {
			more = append(more, field.Invalid(field.NewPath("spec", "text"), field.OmitValueType{}, err.Error()))
		}
	}
	for _, e := range slices.Concat(tds.Spec.Exceptions, ctds.Spec.Exceptions) {
		in.namedCalendars.Insert(e.Calendar)
	}

	// If both checks fault one field, keep our own message, which may have a "did you mean".
	errs = slices.DeleteFunc(errs, func(e *field.Error) bool {
		return slices.ContainsFunc(more, func(m *field.Error) bool { return m.Field == e.Field })
	})
	for _, err := range append(errs, more...) {
		in.errors = append(in.errors, fmt.Sprintf("%s: %v", place, err))
	}
	for _, warning := range append(warnings, doubts...) {
		in.warnings = append(in.warnings, place+": "+warning)
	}
}

// withoutStatus drops what the API server would, so that nothing decodes it unchecked.
func withoutStatus(object []byte) []byte {
	var fields map[string]json.RawMessage
	if json.Unmarshal(object, &fields) != nil {
		return object
	}
	delete(fields, "status")
	// What has just been decoded can be encoded.
	object, _ = json.Marshal(fields)
	return object
}

func (in *input) report(w io.Writer) {
	for _, message := range in.errors {
		say(w, "error: %s", message)
	}
	for _, message := range in.warnings {
		say(w, "warning: %s", message)
	}
}
