package outbox

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
)

func TestOutbox(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var busy, failing atomic.Bool
		o := New("TDSet", workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedItemBasedRateLimiter[cache.ObjectName]()), busy.Load)
		go o.Send(t.Context())
		sent := make(chan string, 10)
		post := func(name string, delay time.Duration) {
			o.Post(cache.NewObjectName("ns", "shop"), Report{
				Events: []func(context.Context){func(context.Context) { sent <- "event " + name }},
				Status: func(context.Context) error {
					if failing.Swap(false) {
						return errors.New("refused")
					}
					sent <- "status " + name
					return nil
				},
			}, delay)
		}
		expectAfter := func(d time.Duration, want string) {
			t.Helper()
			time.Sleep(d)
			synctest.Wait()
			var got []string
			for len(sent) > 0 {
				got = append(got, <-sent)
			}
			if strings.Join(got, ", ") != want {
				t.Errorf("sent %q, want %q", got, want)
			}
		}

		busy.Store(true)
		post("a", 0)
		expectAfter(longestYield/2, "")
		post("b", 0)
		expectAfter(longestYield/2, "event a, event b, status b")

		busy.Store(false)
		failing.Store(true)
		post("c", 0)
		expectAfter(time.Second, "event c, status c")

		post("d", time.Hour)
		expectAfter(time.Minute, "")
		o.Close()
		expectAfter(0, "event d, status d")
	})
}
