package test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

// serveQueueLength is an external metrics API with one metric, whose value the test sets.
func (e *env) serveQueueLength() *atomic.Int32 {
	e.Helper()
	const api = "external.metrics.k8s.io/v1beta1"
	var length atomic.Int32
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch {
		case r.URL.Path == "/apis/"+api:
			fmt.Fprintf(w, `{"kind":"APIResourceList","apiVersion":"v1","groupVersion":%q,"resources":[]}`, api)
		case strings.HasSuffix(r.URL.Path, "/queue"):
			fmt.Fprintf(w, `{"kind":"ExternalMetricValueList","apiVersion":%q,"items":[{"metricName":"queue","value":"%d"}]}`, api, length.Load())
		default:
			http.NotFound(w, r)
		}
	}))
	e.Cleanup(server.Close)
	e.apply(`{apiVersion: v1, kind: Service, metadata: {name: metrics}, spec: {type: ExternalName, externalName: localhost}}`,
		fmt.Sprintf(`{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1beta1.external.metrics.k8s.io}, spec: {
			group: external.metrics.k8s.io, version: v1beta1, groupPriorityMinimum: 100, versionPriority: 100, insecureSkipTLSVerify: true,
			service: {namespace: %s, name: metrics, port: %d}}}`, e.namespace, server.Listener.Addr().(*net.TCPAddr).Port))
	return &length
}

func TestAnHPAThatScalesToZeroWakesItsWorkloadAfterARelease(t *testing.T) {
	if !newEnvOn(t, shared).serverIsAtLeast("1.37") {
		t.Skip("HPAScaleToZero needs Kubernetes 1.37: set TDSET_KUBERNETES_VERSION=source")
	}
	e := newBareEnv(t)
	queue := e.serveQueueLength()
	e.must(e.cluster.StartControllers("horizontal-pod-autoscaler-controller"))
	e.startController()
	e.apply(plainDeployment("web", 1), strings.Replace(hpa("web", "", 0, 10), "minReplicas", `behavior: {scaleDown: {stabilizationWindowSeconds: 0}},
		metrics: [{type: External, external: {metric: {name: queue}, target: {type: AverageValue, averageValue: "1"}}}], minReplicas`, 1))
	awaitLoad := func(length int32) {
		e.Helper()
		queue.Store(length)
		eventually(e, "the size that the HPA sets", length, func() int32 { return *e.deployment("web").Spec.Replicas })
	}

	for _, scope := range []string{target, `selector: {}, `} {
		for _, load := range []int32{0, 3} {
			awaitLoad(load)
			e.apply(tdset("nights", scope+`defaultReplica: 0`))
			e.awaitSize("web", 0)
			// By day the HPA scales the workload, and so forgets that it had taken it to zero.
			e.editTDSet("nights", `defaultReplica: 5`)
			queue.Store(7)
			eventually(e, "it runs by day", true, func() bool { return *e.deployment("web").Spec.Replicas >= 5 })
			e.editTDSet("nights", `defaultReplica: 0`)
			e.awaitSize("web", 0)
			e.kubectl("delete", "tds", "nights")
			awaitLoad(2)
		}
	}
}
