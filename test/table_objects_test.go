package test

import (
	"encoding/json"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// tableKinds are the kinds that "*" adds, by resource.
var tableKinds = map[string]schema.GroupVersionKind{
	"cronjobs":        {Group: "batch", Version: "v1", Kind: "CronJob"},
	"rollouts":        {Group: "argoproj.io", Version: "v1alpha1", Kind: "Rollout"},
	"cronworkflows":   {Group: "argoproj.io", Version: "v1alpha1", Kind: "CronWorkflow"},
	"scaledobjects":   {Group: "keda.sh", Version: "v1alpha1", Kind: "ScaledObject"},
	"scaledjobs":      {Group: "keda.sh", Version: "v1alpha1", Kind: "ScaledJob"},
	"clusters":        {Group: "postgresql.cnpg.io", Version: "v1", Kind: "Cluster"},
	"virtualmachines": {Group: "kubevirt.io", Version: "v1", Kind: "VirtualMachine"},
	"prometheuses":    {Group: "monitoring.coreos.com", Version: "v1", Kind: "Prometheus"},
	"alertmanagers":   {Group: "monitoring.coreos.com", Version: "v1", Kind: "Alertmanager"},
	"postgresqls":     {Group: "acid.zalan.do", Version: "v1", Kind: "postgresql"},
}

// requiredFields are what each kind's schema demands of a spec. NAME is the object's.
var requiredFields = map[string]string{
	"cronjobs":        `schedule: "0 0 29 2 *", jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: app, image: "app:1"}]}}}}`,
	"rollouts":        `selector: {matchLabels: {app: NAME}}, strategy: {canary: {}}`,
	"cronworkflows":   `schedules: ["0 0 29 2 *"], workflowSpec: {entrypoint: main}`,
	"scaledobjects":   `scaleTargetRef: {name: NAME}, triggers: [{type: cpu, metadata: {value: "60"}}]`,
	"scaledjobs":      `triggers: [{type: cron, metadata: {}}], jobTargetRef: {template: {spec: {containers: [{name: app, image: "app:1"}]}}}`,
	"clusters":        `storage: {size: 1Gi}, resources: {requests: {cpu: "1"}}`,
	"virtualmachines": `template: {spec: {domain: {devices: {}, resources: {requests: {memory: 1Gi}}}}}`,
	"prometheuses":    `retention: 1d`,
	"alertmanagers":   `retention: 24h`,
	"postgresqls":     `teamId: shop, volume: {size: 1Gi}, postgresql: {version: "17"}`,
}

const (
	everything   = `selector: {}, kinds: ["*"], `
	pausedAt     = "autoscaling.keda.sh/paused-replicas"
	ownSizeKey   = "schedule.rs/own-size"
	scaledObject = "scaledobjects/web"
)

// object returns the manifest of one of the table's kinds. annotations and spec are the insides of YAML flow mappings.
func (e *env) object(ref, annotations, spec string) string {
	resource, name, _ := strings.Cut(ref, "/")
	kind := e.kindOf(resource)
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: %s, annotations: {%s}}\nspec: {%s, %s}",
		kind.GroupVersion(), kind.Kind, name, annotations, strings.ReplaceAll(requiredFields[resource], "NAME", name), spec)
}

// installCRDs installs the real ones. Give it a cluster of the test's own, since every controller looks out for them.
func (e *env) installCRDs(resources ...string) {
	e.Helper()
	var files []string
	for _, resource := range resources {
		files = append(files, "-f", crds[resource])
	}
	e.kubectl(append([]string{"create", "--validate=false"}, files...)...)
	for _, resource := range resources {
		eventually(e, resource+" are served", nil, func() error {
			return e.kube.Discovery().RESTClient().Get().AbsPath(e.pathOf(resource)).Do(e.Context()).Error()
		})
	}
}

// field returns the JSON of a field such as spec.suspend, or of an annotation, or else "absent".
func (e *env) field(ref, name string) string {
	e.Helper()
	path := strings.Split(name, ".")
	if strings.Contains(name, "/") {
		path = []string{"metadata", "annotations", name}
	}
	value := json.RawMessage(e.read(ref))
	for _, key := range path {
		var children map[string]json.RawMessage
		e.must(json.Unmarshal(value, &children))
		if value = children[key]; value == nil {
			return "absent"
		}
	}
	return string(value)
}

func (e *env) awaitField(ref, name, want string) {
	e.Helper()
	eventually(e, name+" of "+ref, want, func() string { return e.field(ref, name) })
}

// awaitDisowned waits for the second of the two patches that change a size which has no /scale.
func (e *env) awaitDisowned(ref string) {
	e.Helper()
	eventually(e, "we own more than the record of "+ref, false, func() bool {
		for _, entry := range e.metadata(ref).ManagedFields {
			owned := strings.ReplaceAll(entry.FieldsV1.String(), "schedule.rs/", "")
			ownsSpec := strings.Contains(owned, `"f:spec":{"`) || strings.HasPrefix(ref, "cronworkflows") && strings.Contains(owned, "f:spec")
			if entry.Manager == "tdset-controller" && (ownsSpec || strings.Contains(owned, "/")) {
				return true
			}
		}
		return false
	})
}

// setStatus plays the part of a kind's operator.
func (e *env) setStatus(ref, status string) {
	e.Helper()
	e.kubectl("patch", e.qualified(ref), "--subresource=status", "--type=merge", "-p", string(e.json("{status: {"+status+"}}")))
}
