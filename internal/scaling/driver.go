package scaling

import (
	"strconv"
	"strings"
	"time"
)

// driver is one way of having a size.
type driver interface {
	// parse reads a size as a record spells it.
	parse(text string) (size Size, ok bool)
	// resize fills in the requests of a Write that changes the size. stored is the record that the object has.
	resize(w Write, stored *Record, now time.Time) Write
}

// replicas is one number, written through the /scale subresource.
type replicas struct{}

func (replicas) parse(text string) (Size, bool) {
	n, err := strconv.ParseUint(text, 10, 31)
	return Size{Min: int32(n)}, err == nil
}

// /scale cannot carry the record, so a change may take two requests. Before the size is
// overwritten, the own size and the health are stored, and the size loses its owner. The rest of the record can wait.
func (replicas) resize(w Write, stored *Record, now time.Time) Write {
	w.Scale = true
	w.Patch = stored == nil || stored.Own != w.Record.Own || stored.Before != w.Record.Before || stored.From.After(now) || w.Object.ownership.sizeHasOwner()
	return w
}

// bounds is an HPA's minimum and maximum.
type bounds struct{}

func (bounds) parse(text string) (Size, bool) {
	first, second, _ := strings.Cut(text, "-")
	low, lowOK := replicas{}.parse(first)
	high, highOK := replicas{}.parse(second)
	return Size{Min: low.Min, Max: high.Min}, lowOK && highOK && high.Min >= max(1, low.Min)
}

// An HPA has no /scale, so its bounds go into the patch with the record. That makes
// us their owner, until a second patch gives them up.
func (bounds) resize(w Write, _ *Record, _ time.Time) Write {
	w.Patch, w.SetsBounds = true, true
	return w
}
