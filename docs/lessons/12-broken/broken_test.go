//go:build exercise

package broken

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The tests are part of the story, so reading them is no cheating. rig_test.go has their tools.

// A process can end after any write, and so this tries each in turn.
func TestNap(t *testing.T) {
	t.Parallel()
	for lastWrite := int32(1); ; lastWrite++ {
		r := newRig(t)
		var writes atomic.Int32
		stop := r.start(Nap, func(request *http.Request, send sender) (*http.Response, error) {
			if writes.Load() >= lastWrite {
				return nil, errDead
			}
			response, err := send(request)
			if err == nil && request.Method != http.MethodGet && response.StatusCode < 300 {
				writes.Add(1)
			}
			return response, err
		})
		hasDied := false
		// hasSize also restarts the controller, if that has died.
		hasSize := func(size int32) func() bool {
			return func() bool {
				isThere := r.size("web") == size
				if !hasDied && writes.Load() >= lastWrite {
					stop()
					stop, hasDied = r.start(Nap, nil), true
				}
				return isThere
			}
		}

		r.createDeployment("web", 3)
		r.kubectl("label deployment web nap=yes")
		r.await("web sleeps", hasSize(0))
		r.kubectl("label deployment web nap-")
		if !r.soon(hasSize(3)) {
			t.Fatalf("web should wake with 3 replicas, and has %d. The controller was restarted after write %d.", r.size("web"), lastWrite)
		}
		if !r.soon(func() bool { return hasSize(3)() && r.configMapUID(r.namespace, "web") == "" }) {
			t.Fatal("web is awake, and its note is left. It would undo the next change of its size.")
		}
		if stop(); !hasDied {
			return
		}
	}
}

func TestMirror(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.kubectl("create namespace " + r.namespace + "-public")
	isPublic := func(name string) bool { return r.configMapUID(r.namespace+"-public", name) != "" }
	stop := r.start(Mirror, nil)
	for _, name := range []string{"logo", "menu", "prices"} {
		r.kubectl("create configmap " + name)
		r.await(name+" is copied", func() bool { return isPublic(name) })
	}
	r.kubectl("delete configmap menu")
	r.await("the copy of menu is deleted", func() bool { return !isPublic("menu") })

	// An upgrade.
	logo := r.configMapUID(r.namespace+"-public", "logo")
	stop()
	r.kubectl("delete configmap prices")
	r.start(Mirror, nil)
	r.kubectl("create configmap hours")
	r.await("hours is copied", func() bool { return isPublic("hours") })
	if !r.soon(func() bool { return !isPublic("prices") }) {
		t.Fatal("prices has been deleted, and its copy is still public.")
	}
	if r.configMapUID(r.namespace+"-public", "logo") != logo {
		t.Fatal("the copy of logo was deleted, though its original is there.")
	}
	r.kubectl("delete configmap logo --namespace " + r.namespace + "-public")
	if !r.soon(func() bool { return isPublic("logo") }) {
		t.Fatal("someone has deleted the copy of logo, and it has not come back.")
	}
}

func TestPayout(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	jobsFor := func(invoice string) int {
		list, err := r.kube.BatchV1().Jobs(r.namespace).List(t.Context(), metav1.ListOptions{LabelSelector: "invoice=" + invoice})
		r.must(err)
		return len(list.Items)
	}
	// The worker takes keys in order, so an invoice that has its Job shows that all before it are done.
	pay := func(invoice string) {
		r.kubectl("create configmap " + invoice + " --from-literal=amount=100")
		r.await(invoice+" has a Job", func() bool { return jobsFor(invoice) > 0 })
	}
	var network sync.RWMutex
	var isCongested atomic.Bool
	late := make(chan func(), 100)
	stop := r.start(Payout, func(request *http.Request, send sender) (*http.Response, error) {
		if request.Method == http.MethodPost && isCongested.Load() {
			if deliver, isTax := r.delayed(request, send, "tax"); isTax {
				late <- deliver
				<-request.Context().Done()
			}
			return nil, errDead
		}
		response, err := send(request)
		if err == nil && strings.HasSuffix(request.URL.Path, "/jobs") && request.URL.Query().Has("watch") {
			response.Body = gated{response.Body, &network}
		}
		return response, err
	})
	pay("water")

	// One connection is slow for a while.
	func() {
		network.Lock()
		defer network.Unlock()
		pay("rent")
		r.kubectl("annotate configmap rent approved-by=ada")
		pay("power")
	}()
	if n := jobsFor("rent"); n != 1 {
		t.Fatalf("rent has been paid %d times.", n)
	}

	// A request is still on its way when its sender is restarted.
	isCongested.Store(true)
	r.kubectl("create configmap tax --from-literal=amount=100")
	r.await("the controller sends a request", func() bool { return len(late) > 0 })
	stop()
	r.start(Payout, nil)
	r.await("tax has a Job", func() bool { return jobsFor("tax") > 0 })
	for len(late) > 0 {
		(<-late)()
	}
	if n := jobsFor("tax"); n != 1 {
		t.Fatalf("tax has been paid %d times. A request from before a restart has arrived late.", n)
	}
}

func TestDial(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.createDeployment("web", 3)
	r.kubectl("create configmap web --from-literal=size=0")

	// The first replica's machine stalls as it sends a write. It notices nothing, and later carries on where it was.
	var isFrozen atomic.Bool
	thaw, wasStored := make(chan struct{}), make(chan bool, 1)
	r.start(Dial, func(request *http.Request, send sender) (*http.Response, error) {
		isTheWrite := request.Method != http.MethodGet && strings.Contains(request.URL.Path, "/deployments/") && isFrozen.CompareAndSwap(false, true)
		if isFrozen.Load() {
			select {
			case <-thaw:
			case <-t.Context().Done():
			}
		}
		if !isTheWrite {
			return send(request)
		}
		response, err := send(request.WithContext(context.WithoutCancel(request.Context())))
		wasStored <- err == nil && response.StatusCode < 300
		return response, err
	})
	r.await("the first replica writes", isFrozen.Load)

	r.kubectl(`patch configmap web -p {"data":{"size":"5"}}`)
	r.start(Dial, nil)
	r.await("the second replica has taken over", func() bool { return r.size("web") == 5 })
	close(thaw)
	if <-wasStored {
		t.Fatal("the dial says 5, and web has just been scaled to 0. All its pods were stopped.")
	}
}
