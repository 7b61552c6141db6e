// Package importer translates the objects of other scalers into TDSets. It goes by what each tool
// does, not by what its text looks like: it works out the size for every minute of a week, and then
// finds the windows that say the same. docs/moving.md has the rules. It writes nothing.
package importer

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"schedule.rs/tdset-controller/internal/scaling"
)

// Options says what to translate.
type Options struct {
	Source Source
	// Namespace is "" for all.
	Namespace string
	// IsCluster says that Source has every object, so that one which it lacks does not exist.
	IsCluster bool
	// WithSaved asks for Result.Saved.
	WithSaved bool
	Table     scaling.Table
	Now       time.Time
}

// Result is what has become of another tool's objects.
type Result struct {
	Policies []Policy
	// LeftOut names what could not be translated, and Notes where a translation differs.
	LeftOut, Notes []string
	Saved          []Saved
	// UnreadSizes names what Saved lacks.
	UnreadSizes []string
}

// Saved is a size that the other tool keeps for a workload which it has put to sleep.
type Saved struct {
	Workload scaling.Ref
	// Restore is the merge patch that would wake it.
	Restore []byte
	// SleepSize is the size that the tool has given it.
	SleepSize int32
}

var tools = map[string]func(*translation) error{
	"kube-green":         fromKubeGreen,
	"keda":               fromKEDA,
	"go-kube-downscaler": func(t *translation) error { return fromDownscaler(t, goDownscaler) },
	"py-kube-downscaler": func(t *translation) error { return fromDownscaler(t, pyDownscaler) },
}

// Tools returns the names that Translate knows.
func Tools() []string { return slices.Sorted(maps.Keys(tools)) }

// Translate fails only if the Source does. tool is one of Tools.
func Translate(tool string, opts Options) (*Result, error) {
	t := &translation{Options: opts}
	err := tools[tool](t)
	return &t.Result, err
}

type translation struct {
	Options
	Result
}

func (t *translation) leaveOut(what string, cause error) {
	t.LeftOut = append(t.LeftOut, fmt.Sprintf("%s is left out: %v", what, cause))
}

// note says each thing once.
func (t *translation) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(t.Notes, text) {
		t.Notes = append(t.Notes, text)
	}
}

var errNeverWakes = errors.New("it puts workloads to sleep and never wakes them, while a TDSet would keep them asleep for good: add a time to wake")

func quoted(texts []string) string { return `"` + strings.Join(texts, `", "`) + `"` }
