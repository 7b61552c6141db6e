package inspector

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/observe/timeline"
	"schedule.rs/tdset-controller/internal/observe/trace"
)

// These keep an answer small in a large fleet. The page has a filter.
const (
	maxListed  = 200
	maxChanges = 200
)

// Programs may read /state: keys may be added, but none may change or go.
type (
	state struct {
		Caches  []cacheState       `json:"caches"`
		Queues  []trace.QueueState `json:"queues"`
		Totals  trace.Totals       `json:"totals"`
		Objects []string           `json:"objects"`
		Steps   []trace.Step       `json:"steps"`

		// Entries has the first of Total.
		Entries []Entry `json:"entries"`
		Total   int     `json:"total"`
		// ServerAnswers is false if the API server has not just said that it is ready.
		ServerAnswers bool      `json:"serverAnswers"`
		Followed      *followed `json:"followed,omitempty"`
	}
	cacheState struct {
		Resource string `json:"resource"`
		trace.Watch
		Objects          int    `json:"objects"`
		ReflectorVersion string `json:"reflectorVersion"`
		CacheVersion     string `json:"cacheVersion"`
	}
	followed struct {
		Answer
		ZoneName string `json:"zone"`
		// Changes has the newest of ChangesKept.
		Changes     []change `json:"changes"`
		ChangesKept int      `json:"changesKept"`
		trace.History
	}
	change struct {
		When   string `json:"when"`
		Object string `json:"object"`
		Text   string `json:"text"`
		Rule   string `json:"rule"`
		Cause  string `json:"cause"`
	}
)

// state copies all that it needs before it writes, so a slow browser holds no lock.
func (i *inspector) state(w http.ResponseWriter, r *http.Request) {
	key := keyIn(r)
	s := state{ServerAnswers: i.pinger.answers(i.source), Queues: i.recorder.Queues(), Steps: i.recorder.Steps(key)}
	s.Caches, s.Totals = i.caches()
	entries := i.entries(r.FormValue("filter"))
	s.Entries, s.Total = entries[:min(len(entries), maxListed)], len(entries)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Object, trace.Workload+"/") && entry.Mark != deleted && len(s.Objects) < maxListed {
			s.Objects = append(s.Objects, entry.Object)
		}
	}
	slices.Sort(s.Objects)
	if key.Name != "" {
		s.Followed = i.follow(key)
	}
	writeJSON(w, s)
}

func writeJSON[T any](w http.ResponseWriter, value T) {
	w.Header().Set("Content-Type", "application/json")
	// This fails only if the browser has gone away.
	_ = json.NewEncoder(w).Encode(value)
}

// keyIn reads a parameter such as TDSet/default/shop.
func keyIn(r *http.Request) trace.Key {
	kind, name, _ := strings.Cut(r.FormValue("object"), "/")
	return trace.Key{Kind: kind, Name: name}
}

// caches adds up the informers of all watched namespaces.
func (i *inspector) caches() (rows []cacheState, _ trace.Totals) {
	watches, totals := i.recorder.Pipeline()
	for n, informers := range i.source.Informers() {
		for row, informer := range informers {
			if n == 0 {
				rows = append(rows, cacheState{Resource: informer.Resource, Watch: watches[informer.Resource],
					ReflectorVersion: informer.LastSyncResourceVersion(), CacheVersion: informer.GetStore().LastStoreSyncResourceVersion()})
			}
			rows[row].Objects += len(informer.GetStore().ListKeys())
		}
	}
	return rows, totals
}

const deleted = "deleted"

// entries adds the objects that are gone, but still have a history. Those with a mark come first.
func (i *inspector) entries(filter string) []Entry {
	var matches func(string) bool
	if filter = strings.ToLower(strings.TrimSpace(filter)); filter != "" {
		matches = func(name string) bool { return strings.Contains(strings.ToLower(name), filter) }
	}
	entries, exists := i.source.Entries(matches), map[string]bool{}
	for _, entry := range entries {
		exists[entry.Object] = true
	}
	for _, key := range i.recorder.Known() {
		if entry := goneEntry(key); !exists[entry.Object] && (matches == nil || matches(entry.Object)) && i.recorder.WasDeleted(key) {
			entries = append(entries, entry)
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Object, b.Object))
	})
	return entries
}

func rank(e Entry) int {
	switch e.Mark {
	case "":
		return 1
	case deleted:
		return 2
	}
	return 0
}

func goneEntry(key trace.Key) Entry {
	entry := Entry{Object: key.Kind + "/" + key.Name, Kind: key.Kind, Name: key.Name, Mark: deleted}
	if name, err := cache.ParseObjectName(key.Name); err == nil {
		entry.Namespace, entry.Name = name.Namespace, name.Name
	}
	return entry
}

func (i *inspector) follow(key trace.Key) *followed {
	answer, exists := i.source.Describe(key)
	switch {
	case !exists && i.recorder.WasDeleted(key):
		answer = Answer{Entry: goneEntry(key), Lines: []string{"It has been deleted."}}
	case !exists:
		answer = Answer{Entry: goneEntry(key), Lines: []string{"It is not in this replica's caches. It does not exist, or its namespace or its kind is not watched here."}}
		answer.Mark = "not found"
	}
	f := &followed{Answer: answer, ZoneName: cmp.Or(answer.Zone, time.UTC).String(), History: i.recorder.History(cmp.Or(answer.Story, key))}
	var changes []trace.Change
	changes, f.ChangesKept = i.recorder.Changes(key, maxChanges)
	for _, c := range changes {
		f.Changes = append(f.Changes, change{When: c.At.Format("Mon 2006-01-02 15:04:05 MST"), Object: trace.Workload + "/" + c.Workload, Text: c.Text, Rule: c.Rule, Cause: c.Cause})
	}
	return f
}

// week returns nil, and answers the request itself, if there is nothing to draw.
func (i *inspector) week(w http.ResponseWriter, r *http.Request) *timeline.Timeline {
	if rules := i.source.Schedule(keyIn(r)); rules != nil {
		now := time.Now().Truncate(time.Second)
		if week, err := timeline.New(keyIn(r).Name, rules, now, now.AddDate(0, 0, 7)); err == nil {
			return week
		}
	}
	http.Error(w, "no such TDSet with a valid schedule", http.StatusNotFound)
	return nil
}

func (i *inspector) weekSVG(w http.ResponseWriter, r *http.Request) {
	if week := i.week(w, r); week != nil {
		w.Header().Set("Content-Type", "image/svg+xml")
		_ = timeline.WriteSVG(w, week)
	}
}

func (i *inspector) weekJSON(w http.ResponseWriter, r *http.Request) {
	// A suspended schedule still has counts, but none of them will be run.
	if rules := i.source.Schedule(keyIn(r)); rules != nil && rules.At(time.Now().AddDate(0, 0, 7)).Suspended {
		http.Error(w, "it is suspended", http.StatusNotFound)
	} else if week := i.week(w, r); week != nil {
		writeJSON(w, week.Days())
	}
}

// pinger asks the API server only while someone looks. A watch on a server that has frozen just stays silent.
type pinger struct {
	mu      sync.Mutex
	askedAt time.Time
	err     error
}

func (p *pinger) answers(source Source) bool {
	const patience = 2 * time.Second
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.askedAt) > patience {
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		p.err, p.askedAt = source.Ping(ctx), time.Now()
	}
	return p.err == nil
}
