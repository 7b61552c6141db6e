package main

import (
	"context"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// fewSeats gives the controller's account the least share of the API server, and no queue.
const fewSeats = `{apiVersion: flowcontrol.apiserver.k8s.io/v1, kind: PriorityLevelConfiguration, metadata: {name: bench}, spec: {type: Limited,
  limited: {nominalConcurrencyShares: 1, lendablePercent: 0, borrowingLimitPercent: 0, limitResponse: {type: Reject}}}}
---
{apiVersion: flowcontrol.apiserver.k8s.io/v1, kind: FlowSchema, metadata: {name: bench}, spec: {matchingPrecedence: 100, priorityLevelConfiguration: {name: bench}, rules: [{
  subjects: [{kind: ServiceAccount, serviceAccount: {namespace: default, name: bench}}],
  resourceRules: [{verbs: ["*"], apiGroups: ["*"], resources: ["*"], namespaces: ["*"], clusterScope: true}]}]}}`

// measureThrottled crosses a night and a morning while priority and fairness refuses most requests.
func (o options) measureThrottled(ctx context.Context, r *rig, n int) error {
	if err := errors.Join(r.setCalendar(ctx, ""), r.populate(ctx, "target", n)); err != nil {
		return err
	}
	if _, err := r.startOurs(ctx, o.command); err != nil {
		return err
	}
	if _, err := r.awaitSettled(ctx); err != nil {
		return err
	}
	if _, err := r.Kubectl(ctx, fewSeats, "apply", "-f", "-"); err != nil {
		return err
	}
	for _, step := range []struct {
		title, dates, want string
	}{{"night", `{from: 2000-01-01, to: 2998-01-01}`, "1 own 2"}, {"morning", "", "2 own "}} {
		started := time.Now()
		if err := r.setCalendar(ctx, step.dates); err != nil {
			return err
		}
		// Each TDSet owes a size, a record, an Event and a status.
		var requests []request
		err := r.await(ctx, time.Second, func() bool {
			requests = append(requests, r.audit.take()...)
			writes := writesByKind(requests)
			return min(writes["deployments/scale"], writes["deployments"], writes["events"], writes["tdsets/status"]) >= n
		})
		states, listErr := r.Kubectl(ctx, "", "get", "deployments", "-o", `jsonpath={range .items[*]}{.spec.replicas} own {.metadata.annotations.schedule\.rs/own-size},{end}`)
		if err := errors.Join(err, listErr); err != nil {
			return err
		}
		if states != strings.Repeat(step.want+",", n) {
			return fmt.Errorf("after the %s the Deployments are: %s", step.title, states)
		}
		if !slices.ContainsFunc(requests, func(r request) bool { return r.ResponseStatus.Code == http.StatusTooManyRequests }) {
			return errors.New("the server refused nothing: give more workloads")
		}
		_, _, last := scaleWrites(requests)
		fmt.Printf("%s: every size is right after %v, and all is reported after %v\n  %v\n",
			step.title, last.Sub(started).Round(time.Millisecond), time.Since(started).Round(time.Second), writesByKind(requests))
	}
	return nil
}

// measureHanging has a validating webhook hang for 12 s on n Deployments, each with its own TDSet,
// and then on a third more under one selector. One other workload shares their boundary.
// Only /scale hangs, so that all the requests begin at the boundary.
func (o options) measureHanging(ctx context.Context, r *rig, n int) error {
	webhook := httptest.NewTLSServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		_, _ = io.Copy(io.Discard, request.Body)
		<-request.Context().Done()
	}))
	defer webhook.Close()
	defer webhook.CloseClientConnections()
	caBundle := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: webhook.Certificate().Raw})
	_, err := r.Kubectl(ctx, fmt.Sprintf(`{apiVersion: v1, kind: Namespace, metadata: {name: other}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: hang}, webhooks: [{
  name: hang.bench.test, admissionReviewVersions: [v1], sideEffects: None, timeoutSeconds: 12, failurePolicy: Ignore,
  matchConditions: [{name: stuck, expression: "request.name != 'healthy'"}], clientConfig: {url: %q, caBundle: %s},
  rules: [{apiGroups: [apps], apiVersions: [v1], resources: [deployments/scale], operations: [UPDATE]}]}]}`,
		webhook.URL, base64.StdEncoding.EncodeToString(caBundle)), "apply", "-f", "-")
	if err != nil {
		return err
	}

	for _, c := range []struct {
		mode, healthyIn string
		stuck           int
	}{{"target", "other", n}, {"selector", namespace, n * 4 / 3}} {
		var lateness []time.Duration
		for range o.rounds {
			late, err := o.crossBesideHanging(ctx, r, c.mode, c.healthyIn, c.stuck)
			if err != nil {
				return err
			}
			lateness = append(lateness, late.Round(time.Millisecond))
		}
		fmt.Printf("%s: beside %d that hang, one in the namespace %s is at most %v late, of %v\n", c.mode, c.stuck, c.healthyIn, slices.Max(lateness), lateness)
	}
	return nil
}

func (o options) crossBesideHanging(ctx context.Context, r *rig, mode, healthyIn string, stuck int) (late time.Duration, err error) {
	healthy := deployment("healthy", "")
	if mode == "target" {
		healthy += "\n---\n" + strings.Replace(tdset(mode, "healthy"), "namespace: "+namespace, "namespace: "+healthyIn, 1)
	}
	_, applyErr := r.Kubectl(ctx, "---\n"+healthy, "create", "--namespace", healthyIn, "-f", "-")
	boundary := time.Now().Add(6 * time.Second).Truncate(time.Second)
	if err := errors.Join(applyErr, r.populate(ctx, mode, stuck), r.setCalendar(ctx, fmt.Sprintf(`{from: %q, to: "2999-01-01T00:00:00Z"}`, boundary.Format(time.RFC3339)))); err != nil {
		return 0, err
	}
	// With no finalizers, the objects can be deleted once the controller is stopped.
	if _, err := r.startOurs(ctx, o.command, "--finalizer=false"); err != nil {
		return 0, err
	}
	r.audit.take()
	err = r.await(ctx, 100*time.Millisecond, func() bool {
		// Any write that is stored before the webhook's 12 s are over is the healthy one's.
		written, _, last := scaleWrites(r.audit.take())
		late = last.Sub(boundary)
		return written > 0
	})
	r.stopController()
	for _, in := range []string{namespace, healthyIn} {
		_, deleteErr := r.Kubectl(ctx, "", "delete", "tdsets", "--all", "--wait=false", "--namespace", in)
		err = errors.Join(err, deleteErr, r.Kube.AppsV1().Deployments(in).DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{}))
	}
	return late, err
}
