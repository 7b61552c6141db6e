package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"schedule.rs/tdset-controller/internal/kube/owned"
	"schedule.rs/tdset-controller/internal/validation/container"
)

// Each Deployment begins at its own size, and is smaller on the dates of the Calendar.
const (
	ownSize     int32 = 2
	smallerSize int32 = 1
)

// modes has what a TDSet of each mode scales, and its rule for the day. NAME is its workload's.
var modes = map[string]string{
	"container": `container: {image: "shop:1", port: 8000}, defaultReplica: 2, schedulingConfig: [{name: day, days: [Mon-Sun], replica: 2}]`,
	"target":    `scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: NAME}, schedulingConfig: [{name: day, days: [Mon-Sun], release: true}]`,
	"selector":  `selector: {}, schedulingConfig: [{name: day, days: [Mon-Sun], release: true}]`,
	"star":      `selector: {}, kinds: ["*"], schedulingConfig: [{name: day, days: [Mon-Sun], release: true}]`,
	"cluster":   `selector: {}, schedulingConfig: [{name: day, days: [Mon-Sun], release: true}], namespaceSelector: {matchLabels: {env: dev}}`,
}

func isSelector(mode string) bool { return strings.HasPrefix(modes[mode], "selector") }

func nameOf(i int) string { return fmt.Sprint("shop-", i) }

// perTeam is how many Deployments share a namespace, where there are many.
const perTeam = 20

func (r *rig) namespaceOf(i int) string {
	if r.hasTeams {
		return fmt.Sprint("team-", i/perTeam)
	}
	return namespace
}

// addTeams makes n Deployments, and their namespaces.
func (r *rig) addTeams(ctx context.Context, n int) error {
	r.hasTeams = true
	err := each(ctx, 16, (n+perTeam-1)/perTeam, func(i int) error {
		team := metav1.ObjectMeta{Name: r.namespaceOf(i * perTeam), Labels: map[string]string{"env": "dev"}}
		_, err := r.Kube.CoreV1().Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: team}, metav1.CreateOptions{})
		return err
	})
	return errors.Join(err, r.addDeployments(ctx, n))
}

// tdset names the Calendar bench, so that one write sets the next boundary for all.
func tdset(mode, name string) string {
	return tdsetWith(name, fmt.Sprintf(`%s, timeZone: Europe/Berlin, exceptions: [{calendar: bench, replica: %d}]`, strings.ReplaceAll(modes[mode], "NAME", name), smallerSize))
}

// tdsetWith returns a TDSet as kubectl apply stores it, with a second copy in an annotation.
func tdsetWith(name, spec string) string {
	const manifest = `{apiVersion: schedule.rs/v1, kind: TDSet, metadata: {name: %s, namespace: %s, annotations: {%s}}, spec: {%s}}`
	// A mistake in the YAML shows when the TDSet is created.
	applied, _ := yaml.YAMLToJSON(fmt.Appendf(nil, manifest, name, namespace, "", spec))
	return fmt.Sprintf(manifest, name, namespace, fmt.Sprintf("%s: %q", corev1.LastAppliedConfigAnnotation, applied), spec)
}

// deployment is what a TDSet with a container would make, in every mode.
func deployment(name, owners string) string {
	pods, _ := json.Marshal(container.PodLabels(name))
	own := string(pods)
	if owners != "" {
		key, value, _ := strings.Cut(owned.Managed.String(), "=")
		own = fmt.Sprintf("{%s: %s, %s", key, value, pods[1:])
	}
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s, labels: %s, ownerReferences: [%s]}, spec: {replicas: %d, selector: {matchLabels: %s},
		template: {metadata: {labels: %[5]s}, spec: {containers: [{name: %[1]s, image: "shop:1", imagePullPolicy: IfNotPresent, ports: [{name: tdset, containerPort: 8000}]}]}}}}`,
		name, own, owners, ownSize, pods)
}

// populate makes n Deployments and the TDSets that scale them.
func (r *rig) populate(ctx context.Context, mode string, n int) error {
	if mode == "cluster" {
		_, err := r.Kubectl(ctx, "---\n"+strings.Replace(tdset(mode, "all"), "kind: TDSet", "kind: ClusterTDSet", 1), "create", "-f", "-")
		return errors.Join(err, r.addTeams(ctx, n))
	}
	if isSelector(mode) {
		if _, err := r.create(ctx, "schedule.rs", "tdsets", tdset(mode, "all")); err != nil {
			return err
		}
		return r.addDeployments(ctx, n)
	}
	return each(ctx, 16, n, func(i int) error {
		stored, err := r.create(ctx, "schedule.rs", "tdsets", tdset(mode, nameOf(i)))
		if err != nil {
			return err
		}
		owner := ""
		if mode == "container" {
			var tds metav1.PartialObjectMetadata
			if err := json.Unmarshal(stored, &tds); err != nil {
				return err
			}
			owner = fmt.Sprintf("{apiVersion: schedule.rs/v1, kind: TDSet, name: %s, uid: %s, controller: true}", tds.Name, tds.UID)
		}
		_, err = r.create(ctx, "apps", "deployments", deployment(nameOf(i), owner))
		return err
	})
}

func (r *rig) addDeployments(ctx context.Context, n int) error {
	return each(ctx, 16, n, func(i int) error {
		_, err := r.createIn(ctx, r.namespaceOf(i), "apps", "deployments", deployment(nameOf(i), ""))
		return err
	})
}

func (r *rig) setCalendar(ctx context.Context, dates string) error {
	_, err := r.Kubectl(ctx, "{apiVersion: schedule.rs/v1, kind: Calendar, metadata: {name: bench}, spec: {dates: [{from: 2999-06-01}, "+dates+"]}}", "apply", "-f", "-")
	return err
}
