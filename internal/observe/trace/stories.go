package trace

import (
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// This file keeps each edit or alarm together with all that followed from it.

const (
	maxStories = 20
	// maxAlike is how many steps of one stage a story keeps. A boundary may have ten thousand.
	maxAlike = 30
)

// Story is one cause, and the steps that it led to.
type Story struct {
	ID    int       `json:"id"`
	At    time.Time `json:"at"`
	Title string    `json:"title"`
	// Steps has the first few of each stage, and Counts how many there were.
	Steps  []Step         `json:"steps"`
	Counts map[string]int `json:"counts"`

	// isEcho says that the cause has turned out to be a write of our own.
	isEcho bool
	// home is the last history that it was filed in.
	home *history
}

func (r *Recorder) newStory(title string) *Story {
	r.lastStory++
	return &Story{ID: r.lastStory, At: time.Now(), Title: title, Counts: map[string]int{}}
}

func (s *Story) add(step Step) {
	if s.Counts[step.Stage]++; s.Counts[step.Stage] <= maxAlike {
		s.Steps = append(s.Steps, step)
	}
}

// history is what is kept for one TDSet, ClusterTDSet or Book.
type history struct {
	steps   []Step
	stories []*Story
	// sawStart says that it has the event with which the object was first seen, and hasDropped that stories have gone since.
	sawStart, hasDropped bool
	// quiet counts the events that have no story, such as those for pods that turn ready.
	quiet     int
	isDeleted bool
}

// file adds a story to an object's, unless it is there.
func (h *history) file(s *Story) {
	if !s.isEcho && !slices.Contains(h.stories, s) {
		s.home = h
		h.stories = append(slices.DeleteFunc(h.stories, func(other *Story) bool { return other.isEcho }), s)
	}
	if len(h.stories) > maxStories {
		h.stories, h.hasDropped = slices.Delete(h.stories, 0, 1), true
	}
}

// latest returns nil if there is no story.
func (h *history) latest() *Story {
	for _, s := range slices.Backward(h.stories) {
		if !s.isEcho {
			return s
		}
	}
	return nil
}

// addEcho adds to the latest story that a write of its own has been heard of. h may be nil.
func (h *history) addEcho(title string) {
	if h != nil && h.latest() != nil {
		h.latest().add(Step{At: time.Now(), Stage: "echo", Text: "Our own write comes back through the watch: " + title + "."})
	}
}

// trimmed is a workload as it is cached, with little of its metadata.
type trimmed interface {
	KindName() string
	// Fingerprint changes with its labels and its size.
	Fingerprint() string
}

// describe says what has become of an object, and whether that is worth a story. old is nil unless it was updated.
func describe(change string, old, obj metav1.Object) (text string, isNews bool) {
	workload, isWorkload := obj.(trimmed)
	switch {
	case change == "deleted":
		// If it had finalizers, its deletion has had a story already.
		return "was deleted", obj.GetDeletionTimestamp() == nil
	case old == nil && time.Since(obj.GetCreationTimestamp().Time) < time.Minute && obj.GetGeneration() <= 1:
		return "was created", true
	case old == nil && change == "added":
		return "was listed, as the controller began its work", !isWorkload
	case old == nil:
		return "changed", false
	case old.GetDeletionTimestamp() == nil && obj.GetDeletionTimestamp() != nil:
		return "was deleted", true
	case old.GetGeneration() != obj.GetGeneration(), isWorkload && workload.Fingerprint() != old.(trimmed).Fingerprint():
		return "was edited", true
	case !maps.Equal(old.GetLabels(), obj.GetLabels()):
		return "had its labels changed", true
	case !maps.Equal(old.GetAnnotations(), obj.GetAnnotations()):
		return "had its annotations changed", true
	case !slices.Equal(old.GetFinalizers(), obj.GetFinalizers()), len(old.GetOwnerReferences()) != len(obj.GetOwnerReferences()):
		return "had its finalizers or owners changed", true
	case obj.GetGeneration() == 0 && !isWorkload:
		// A ConfigMap or a Service counts no generations.
		return "was edited", true
	}
	return "had its status written", false
}

// History is a copy of what is kept for one object.
type History struct {
	// Stories has the newest first.
	Stories []Story `json:"stories"`
	// IsWhole is false if earlier stories are no longer kept.
	IsWhole bool `json:"isWhole"`
	// Quiet counts the events that only told of a status.
	Quiet int `json:"quiet"`
}

// WasDeleted reports whether the last that was heard of an object is its deletion.
func (r *Recorder) WasDeleted(key Key) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.known[key] != nil && r.known[key].isDeleted
}

// History returns an object's stories.
func (r *Recorder) History(key Key) (copied History) {
	r.mu.Lock()
	defer r.mu.Unlock()
	h := r.historyOf(key, false)
	if h == nil {
		return History{}
	}
	for _, s := range slices.Backward(h.stories) {
		if !s.isEcho {
			copied.Stories = append(copied.Stories, Story{ID: s.ID, At: s.At, Title: s.Title, Steps: slices.Clone(s.Steps), Counts: maps.Clone(s.Counts)})
		}
	}
	copied.IsWhole, copied.Quiet = h.sawStart && !h.hasDropped, h.quiet
	return copied
}
