package plugin

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"schedule.rs/tdset-controller/internal/controller/book/page"
	"schedule.rs/tdset-controller/internal/plugin/manifest"
	"schedule.rs/tdset-controller/internal/validation"
	"schedule.rs/tdset-controller/internal/validation/schema"
	bookv1 "schedule.rs/tdset-controller/pkg/apis/book/v1"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
	"schedule.rs/tdset-controller/pkg/schedule"
)

// input is the objects of ours in some files, and what is wrong with them.
type input struct {
	// tdsets holds only the valid ones.
	tdsets    []schedulev1.TDSet
	calendars map[string]*schedule.Calendar
	// calendarObjects are the Calendars as they were written.
	calendarObjects  []schedulev1.Calendar
	objects          int
	errors, warnings []string
}

func readFiles(ctx context.Context, paths []string, stdin io.Reader, now time.Time) (*input, error) {
	documents, err := manifest.Read(paths, stdin)
	if err != nil {
		return nil, err
	}
	kinds, err := schema.Load()
	if err != nil {
		return nil, err
	}
	in := &input{calendars: map[string]*schedule.Calendar{}}
	// Calendars go first, since TDSets are judged with them.
	for _, calendars := range []bool{true, false} {
		for _, doc := range documents {
			if (doc.Kind == "Calendar") == calendars {
				in.add(ctx, doc, kinds, now)
			}
		}
	}
	return in, nil
}

func (in *input) add(ctx context.Context, doc manifest.Document, kinds []*schema.Kind, now time.Time) {
	i := slices.IndexFunc(kinds, func(k *schema.Kind) bool { return k.TypeMeta == doc.TypeMeta })
	if i < 0 {
		if doc.Err != nil {
			in.errors = append(in.errors, fmt.Sprintf("%s: %v", doc.Place, doc.Err))
		} else if strings.EqualFold(doc.Kind, "TDSet") || strings.HasPrefix(doc.APIVersion, schedulev1.SchemeGroupVersion.Group) {
			in.errors = append(in.errors, fmt.Sprintf("%s: there is no kind %q in %q: write apiVersion: schedule.rs/v1, and kind: TDSet or Calendar", doc.Place, doc.Kind, doc.APIVersion))
		}
		return
	}
	in.objects++
	var named metav1.PartialObjectMetadata
	// The schema reports metadata that does not decode.
	_ = utiljson.Unmarshal(doc.JSON, &named)
	place := fmt.Sprintf("%s (%s %s)", doc.Place, doc.Kind, named.Name)

	errs := kinds[i].Check(ctx, doc.JSON)
	var more field.ErrorList
	var warnings []string
	decoded := func(into any) bool {
		err := utiljson.Unmarshal(doc.JSON, into)
		if err != nil && errs == nil {
			more = append(more, field.Invalid(field.NewPath("spec"), field.OmitValueType{}, err.Error()))
		}
		return err == nil
	}
	var (
		tds      schedulev1.TDSet
		calendar schedulev1.Calendar
		book     bookv1.Book
	)
	switch {
	case doc.Kind == "TDSet" && decoded(&tds):
		if more, warnings = validation.TDSet(&tds, in.calendars, now); len(errs)+len(more) == 0 {
			in.tdsets = append(in.tdsets, tds)
		}
	case doc.Kind == "Calendar" && decoded(&calendar):
		in.calendars[calendar.Name], more = schedule.ParseCalendar(&calendar.Spec)
		in.calendarObjects = append(in.calendarObjects, calendar)
	case doc.Kind == "Book" && errs == nil && decoded(&book):
		if _, err := page.Render(book.Spec.Title, book.Spec.Author, book.Spec.Text); err != nil {
			more = append(more, field.Invalid(field.NewPath("spec", "text"), field.OmitValueType{}, err.Error()))
		}
	}

	// If both checks fault one field, keep our own message, which may have a "did you mean".
	errs = slices.DeleteFunc(errs, func(e *field.Error) bool {
		return slices.ContainsFunc(more, func(m *field.Error) bool { return m.Field == e.Field })
	})
	for _, err := range append(errs, more...) {
		in.errors = append(in.errors, fmt.Sprintf("%s: %v", place, err))
	}
	for _, warning := range warnings {
		in.warnings = append(in.warnings, place+": "+warning)
	}
}

func (in *input) report(w io.Writer) {
	for _, message := range in.errors {
		say(w, "error: %s", message)
	}
	for _, message := range in.warnings {
		say(w, "warning: %s", message)
	}
}
