package queue

import (
	"testing"

	"k8s.io/client-go/util/workqueue"
)

func TestUrgentKeysGoFirstAndOnlyOnce(t *testing.T) {
	p := NewPriority[rune]()
	q := workqueue.NewTypedWithConfig(workqueue.TypedQueueConfig[rune]{Queue: p})
	defer q.ShutDown()
	add := func(keys string, urgent bool) {
		for _, key := range keys {
			if urgent {
				p.MarkUrgent(key)
			}
			q.Add(key)
		}
	}
	expect := func(want string) {
		t.Helper()
		got := ""
		for q.Len() > 0 {
			key, _ := q.Get()
			got += string(key)
			q.Done(key)
		}
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	add("abc", false)
	add("dbd", true)
	add("d", false)
	expect("dbac")
	add("abd", false)
	expect("abd")
}
