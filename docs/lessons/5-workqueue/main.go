// Lesson 5: the workqueue. It needs no cluster.
package main

import (
	"fmt"
	"time"

	"k8s.io/client-go/util/workqueue"

	"schedule.rs/tdset-controller/internal/testenv/lesson"
)

func main() {
	queue := workqueue.NewTypedDelayingQueue[string]()
	take := func() string {
		key, _ := queue.Get()
		return key
	}

	lesson.Title("Keys merge while they wait")
	for range 100 {
		queue.Add("shop")
	}
	fmt.Println("after 100 adds the length is", queue.Len())

	lesson.Title("One worker has a key at a time")
	key := take()
	queue.Add("shop")
	fmt.Println("added while in work, the length is", queue.Len())
	queue.Done(key)
	fmt.Println("after Done it is", queue.Len())
	queue.Done(take())

	lesson.Title("Back-off doubles for each key, until Forget")
	limiter := workqueue.NewTypedItemExponentialFailureRateLimiter[string](time.Second, 5*time.Second)
	fmt.Println("shop waits", limiter.When("shop"), limiter.When("shop"), limiter.When("shop"), limiter.When("shop"))
	fmt.Println("another key waits", limiter.When("other"))
	limiter.Forget("shop")
	fmt.Println("after Forget, shop waits", limiter.When("shop"))

	lesson.Title("AddAfter keeps only a key's earliest deadline")
	addAfter := func(key string, delay time.Duration) {
		fmt.Println("asking for", key, "after", delay)
		queue.AddAfter(key, delay)
	}
	addAfter("shop", 2*time.Second)
	addAfter("shop", time.Second)
	// These two show how much time has passed.
	queue.AddAfter("the mark for 1.5s", 1500*time.Millisecond)
	queue.AddAfter("the mark for 3s", 3*time.Second)
	for key != "the mark for 3s" {
		key = take()
		fmt.Println("the queue hands out", key)
		queue.Done(key)
	}
}
