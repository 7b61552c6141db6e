package memory

import (
	"context"
	"runtime"
	"runtime/metrics"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

func TestGOGCFollowsTheLiveHeap(t *testing.T) {
	awaitPercent := func(want uint64) {
		t.Helper()
		percent := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		err := wait.PollUntilContextTimeout(t.Context(), 10*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
			runtime.GC()
			metrics.Read(percent)
			return percent[0].Value.Uint64() == want, nil
		})
		if err != nil {
			t.Fatalf("GOGC is %d, want %d", percent[0].Value.Uint64(), want)
		}
	}
	TuneCollector()
	awaitPercent(400)
	cache := make([]byte, 80<<20)
	awaitPercent(20)
	runtime.KeepAlive(cache)
	awaitPercent(400)
}
