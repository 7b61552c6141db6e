package trace

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

const (
	maxStories = 20
	// maxAlike is how many steps of one stage a story keeps. A boundary may have ten thousand.
	maxAlike = 30
)

// Story is one cause, and the steps that it led to for one object and its workloads.
type Story struct {
	ID    int       `json:"id"`
	At    time.Time `json:"at"`
	Title string    `json:"title"`
	// Steps has the first few of each stage, and Counts how many there were.
	Steps  []Step         `json:"steps"`
	Counts map[string]int `json:"counts"`

	cause *cause
}

func (s *Story) add(step Step) {
	if s.Counts[step.Stage]++; s.Counts[step.Stage] <= maxAlike {
		s.Steps = append(s.Steps, step)
	}
}

// history is what is kept for one TDSet, ClusterTDSet or Book.
type history struct {
	key     Key
	steps   []Step
	stories []*Story
	// actedOn has the last few causes that were acted on. The latest may still turn out to be an echo.
	actedOn []*cause
	alarm   *cause
	// sawStart says that it has the event with which the object was first seen, and hasDropped that stories have gone since.
	sawStart, hasDropped, isDeleted bool
	// quiet counts the events that were no cause, such as those for pods that turn ready.
	quiet int
}

func (h *history) actOn(c *cause) {
	if !c.isEcho && c != h.current() {
		h.actedOn = append(h.actedOn[max(0, len(h.actedOn)-maxStories):], c)
	}
}

// current returns the cause that echoes, later stages and status writes follow from, or nil.
func (h *history) current() *cause {
	for _, c := range slices.Backward(h.actedOn) {
		if !c.isEcho {
			return c
		}
	}
	return nil
}

// originOf looks through an echo.
func (h *history) originOf(c *cause) *cause {
	if c != nil && c.isEcho {
		return h.current()
	}
	return c
}

func (h *history) isWorthTelling(s *Story) bool {
	return !s.cause.isEcho && (s.cause.subject == h.key || !s.cause.isIncidental || s.Counts["size"] > 0)
}

// storyOf begins a story if the cause has none yet.
func (h *history) storyOf(c *cause) *Story {
	if i := slices.IndexFunc(h.stories, func(s *Story) bool { return s.cause == c }); i >= 0 {
		return h.stories[i]
	}
	// Those that are not worth telling have as much room again, since they may yet become so.
	for _, isWorth := range []bool{true, false} {
		isAlike := func(s *Story) bool { return h.isWorthTelling(s) == isWorth }
		if others := slices.DeleteFunc(slices.Clone(h.stories), isAlike); len(h.stories)-len(others) > maxStories {
			oldest := slices.IndexFunc(h.stories, isAlike)
			h.stories, h.hasDropped = slices.Delete(h.stories, oldest, oldest+1), h.hasDropped || isWorth
		}
	}
	s := &Story{ID: c.id, At: c.at, Title: c.title, Counts: map[string]int{}, cause: c}
	for _, step := range c.first {
		s.add(step)
	}
	h.stories = append(h.stories, s)
	return s
}

// History is a copy of what is kept for one object.
type History struct {
	// Stories has the newest first.
	Stories []Story `json:"stories"`
	// IsWhole is false if earlier stories are no longer kept.
	IsWhole bool `json:"isWhole"`
	// Quiet counts the events that were no edit.
	Quiet int `json:"quiet"`
}

// History returns an object's stories.
func (r *Recorder) History(key Key) History {
	r.mu.Lock()
	defer r.mu.Unlock()
	h := r.historyOf(key, false)
	if h == nil {
		return History{}
	}
	var stories []Story
	for _, s := range h.stories {
		if h.isWorthTelling(s) {
			stories = append(stories, Story{ID: s.ID, At: s.At, Title: s.Title, Steps: slices.Clone(s.Steps), Counts: maps.Clone(s.Counts)})
		}
	}
	slices.SortFunc(stories, func(a, b Story) int { return cmp.Compare(b.ID, a.ID) })
	return History{Stories: stories[:min(len(stories), maxStories)], IsWhole: h.sawStart && !h.hasDropped && len(stories) <= maxStories, Quiet: h.quiet}
}

// WasDeleted reports whether the last that was heard of an object is its deletion.
func (r *Recorder) WasDeleted(key Key) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.known[key] != nil && r.known[key].isDeleted
}
