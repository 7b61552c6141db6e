package main

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"schedule.rs/tdset-controller/internal/kube/owned"
	"schedule.rs/tdset-controller/internal/validation/container"
)

// Each Deployment begins at its own size, and is smaller on the dates of the Calendar.
const (
	ownSize     int32 = 2
	smallerSize int32 = 1
)

// targets has what a TDSet of each mode scales; NAME is its workload's.
var targets = map[string]string{
	"container": `container: {image: "shop:1", port: 8000}`,
	"target":    `scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: NAME}`,
	"selector":  `selector: {}`,
}

func nameOf(i int) string { return fmt.Sprint("shop-", i) }

// tdset names the Calendar bench, so that one write sets the next boundary for all.
func tdset(mode, name string) string {
	return fmt.Sprintf(`{apiVersion: schedule.rs/v1, kind: TDSet, metadata: {name: %s}, spec: {%s, defaultReplica: %d, exceptions: [{calendar: bench, replica: %d}]}}`,
		name, strings.ReplaceAll(targets[mode], "NAME", name), ownSize, smallerSize)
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
	if mode == "selector" {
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
		_, err := r.create(ctx, "apps", "deployments", deployment(nameOf(i), ""))
		return err
	})
}

func (r *rig) setCalendar(ctx context.Context, dates string) error {
	_, err := r.Kubectl(ctx, "{apiVersion: schedule.rs/v1, kind: Calendar, metadata: {name: bench}, spec: {dates: [{from: 2999-06-01}, "+dates+"]}}", "apply", "-f", "-")
	return err
}
