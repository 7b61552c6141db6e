// Package memory tunes Go's garbage collector for a heap that is nearly all cache.
package memory

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// TuneCollector sets GOGC now and after each collection. Go's default of 100 would
// reserve as much again as the caches take, and a low value costs a small heap much CPU time.
func TuneCollector() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(percentFor(live[0].Value.Uint64()))
	// Nothing refers to this object, so the next collection calls us again.
	runtime.AddCleanup(new([32]byte), func(struct{}) { TuneCollector() }, struct{}{})
}

// percentFor allows 16 MiB of garbage, but between 20 and 400 percent of the live heap.
func percentFor(liveBytes uint64) int {
	return int(min(max(100*(16<<20)/max(liveBytes, 1), 20), 400))
}
