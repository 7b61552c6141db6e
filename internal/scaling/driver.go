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
	// ownSize is the record's own size, or the one that a deploy has stated since.
	ownSize(o *Object, record Record) Size
	// plan fills in the requests of a Write. stored is the record that the object has.
	plan(w Write, stored *Record, now time.Time) Write
}

// replicas is one number, written through the /scale subresource.
type replicas struct{}

func (replicas) parse(text string) (Size, bool) {
	n, err := strconv.ParseUint(text, 10, 31)
	return Size{Min: int32(n)}, err == nil
}

// A write through /scale, as by kubectl scale or an HPA, is no deploy.
func (replicas) ownSize(o *Object, record Record) Size {
	if o.ownership.deployed && o.Size != record.Wrote {
		return o.Size
	}
	return record.Own
}

// /scale cannot carry the record, so a change may take two requests. The own size
// is always stored before the size is overwritten. The rest of the record can wait.
func (replicas) plan(w Write, stored *Record, now time.Time) Write {
	hasManager := len(w.Object.ownership.pointers) > 0
	w.Scale = w.To != w.Object.Size
	switch {
	case w.Record == nil:
		w.Patch = !w.Scale && !w.Object.hasRecord(nil)
	case w.Scale:
		w.Patch = stored == nil || stored.Own != w.Record.Own || stored.From.After(now) || hasManager
	default:
		w.Patch = !w.Object.hasRecord(w.Record) || hasManager
	}
	// At a release, a deploy tool that has stated the size keeps it.
	w.disown = w.Record != nil || !w.Object.ownership.deployed
	return w
}

// bounds is an HPA's minimum and maximum. They are written in one patch with the record.
type bounds struct{}

const minReplicasField, maxReplicasField = ".spec.minReplicas", ".spec.maxReplicas"

func (bounds) parse(text string) (Size, bool) {
	first, second, _ := strings.Cut(text, "-")
	low, lowOK := replicas{}.parse(first)
	high, highOK := replicas{}.parse(second)
	return Size{Min: low.Min, Max: high.Min}, lowOK && highOK && high.Min >= max(1, low.Min)
}

// A deploy may change one bound and leave the other as we wrote it. A bound that
// differs although we still own it was changed by an admission policy, within our write.
func (bounds) ownSize(o *Object, record Record) Size {
	own := record.Own
	if o.Size.Min != record.Wrote.Min && !o.ownership.ours[0] {
		own.Min = o.Size.Min
	}
	if o.Size.Max != record.Wrote.Max && !o.ownership.ours[1] {
		own.Max = o.Size.Max
	}
	return Size{Min: min(own.Min, own.Max), Max: own.Max}
}

func (bounds) plan(w Write, _ *Record, _ time.Time) Write {
	w.setBounds = w.To != w.Object.Size
	w.Patch = w.setBounds || !w.Object.hasRecord(w.Record)
	return w
}
