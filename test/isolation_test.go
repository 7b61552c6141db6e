package test

// These tests show that trouble with one workload stays with that workload.

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// hangingWebhook is a validating webhook that never answers. It counts the calls that have begun and ended.
type hangingWebhook struct{ begun, ended atomic.Int32 }

// hangWritesToStuck has the API server call a hangingWebhook for each write to the Deployments stuck-*.
func (e *env) hangWritesToStuck() *hangingWebhook {
	e.Helper()
	hook := &hangingWebhook{}
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if review, _ := io.ReadAll(r.Body); strings.Contains(string(review), `"dryRun":true`) {
			http.Error(w, "in force", http.StatusInternalServerError)
			return
		}
		hook.begun.Add(1)
		defer hook.ended.Add(1)
		select {
		case <-r.Context().Done():
		case <-e.Context().Done():
		}
	}))
	e.Cleanup(server.Close)
	e.apply(fmt.Sprintf(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: hang}, webhooks: [{
		name: hang.test.test, admissionReviewVersions: [v1], sideEffects: None, timeoutSeconds: 30,
		matchConditions: [{name: stuck, expression: "request.name.startsWith('stuck-')"}],
		rules: [{apiGroups: [apps], apiVersions: [v1], resources: [deployments, deployments/scale], operations: [UPDATE]}],
		clientConfig: %s}]}`, clientConfig(server)))
	eventually(e, "the webhook is in force", true, func() bool {
		_, err := e.tryKubectl("", "scale", "deployment", "stuck-0", "--replicas=9", "--dry-run=server")
		return err != nil
	})
	return hook
}

func TestAHangingWebhookDelaysNoOtherNamespace(t *testing.T) {
	const stuck = 48
	e := newBareEnv(t)
	other := newEnvOn(t, e.cluster)
	e.createDeployments("stuck-", stuck, 3)
	for i := range stuck {
		name := fmt.Sprint("stuck-", i)
		e.must(e.create("schedule.rs", "tdsets", tdset(name, e.targeting("deployments/"+name)+`defaultReplica: 0`)).Do(t.Context()).Error())
	}
	other.apply(plainDeployment("web", 3), tdset("nights", target))
	hook := e.hangWritesToStuck()

	e.startEverywhere()
	eventually(e, "every write hangs", true, func() bool { return hook.begun.Load() >= stuck })
	other.editTDSet("nights", `defaultReplica: 0`)
	other.awaitState(web, "0 own 3")
	expect(e, "hanging writes that had to end first", hook.ended.Load(), 0)
}

func TestAHangingWebhookDelaysNoOtherWorkloadOfTheSelector(t *testing.T) {
	const stuck = 64
	e := newBareEnv(t)
	e.createDeployments("stuck-", stuck, 3)
	e.apply(plainDeployment("web", 3), tdset("nights", `selector: {}, defaultReplica: 0`))
	hook := e.hangWritesToStuck()

	e.startController()
	eventually(e, "every write hangs", true, func() bool { return hook.begun.Load() >= stuck })
	e.awaitState(web, "0 own 3")
	e.editTDSet("nights", `defaultReplica: 1`)
	e.awaitState(web, "1 own 3")
	expect(e, "hanging writes that had to end first", hook.ended.Load(), 0)
}

func TestAStatusEventCostsOneReconcile(t *testing.T) {
	const workloads, selectors = 100, 20
	e := newBareEnv(t)
	e.createDeployments("web-", workloads, 3)
	for i := range selectors {
		e.must(e.create("schedule.rs", "tdsets", tdset(fmt.Sprint("all-", i+10), `selector: {}, defaultReplica: 2`)).Do(t.Context()).Error())
	}
	c := e.startController()
	e.awaitCounts("all-10", workloads, workloads, 0)
	for i := 1; i < selectors; i++ {
		e.awaitCounts(fmt.Sprint("all-", i+10), workloads, 0, workloads)
	}
	reconciles := func(queue string) int { return strings.Count(c.Log(), fmt.Sprintf("queue=%q ", queue)) }
	// The events of our own writes may still be arriving at first, so it takes one clean try.
	ready := 0
	eventually(e, "the reconciles for one event", "0 of TDSets, 1 of workloads", func() string {
		tdsets, workloads := reconciles("TDSet"), reconciles("TDSet-workloads")
		ready++
		_, err := e.kube.AppsV1().Deployments(e.namespace).Patch(t.Context(), "web-0", types.MergePatchType,
			fmt.Appendf(nil, `{"status":{"replicas":%d,"readyReplicas":%[1]d}}`, ready), metav1.PatchOptions{}, "status")
		e.must(err)
		eventually(e, "ready pods", ready, func() int { return int(e.tdset("all-10").Status.ReadyReplicas) })
		return fmt.Sprintf("%d of TDSets, %d of workloads", reconciles("TDSet")-tdsets, reconciles("TDSet-workloads")-workloads)
	})
}

func TestALongRetryAfterIsWaitedOutAndNamed(t *testing.T) {
	e := newEnv(t)
	c := e.startController()
	e.apply(plainDeployment("web", 3), plainDeployment("other", 2), tdset("nights", `selector: {}, defaultReplica: 0`))
	e.awaitCounts("nights", 2, 2, 0)
	tries := make(chan time.Time, 100)
	var throttled atomic.Bool
	c.inject(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if summarize(r) == "PUT "+web+"/scale" {
			if tries <- time.Now(); !throttled.Swap(true) {
				// This is how priority and fairness answers.
				w.Header().Set("Retry-After", "32")
				http.Error(w, "Too many requests, please try again later.", http.StatusTooManyRequests)
				return
			}
		}
		pass.ServeHTTP(w, r)
	})
	e.editTDSet("nights", `defaultReplica: null`)
	e.expectText("the message", e.awaitTDSet("nights", "Retrying").Status.Conditions[0].Message, "Deployment web", "throttling", "32 seconds")
	e.awaitState("deployments/other", "2")
	e.kubectl("label", web, "an-event=yes")
	e.awaitState(web, "3")
	first := <-tries
	expect(e, "the second try came early", (<-tries).Sub(first) < 32*time.Second, false)
}
