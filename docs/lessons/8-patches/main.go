// Lesson 8: patches, server-side apply and field managers.
package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"schedule.rs/tdset-controller/internal/testenv"
	"schedule.rs/tdset-controller/internal/testenv/lesson"
)

// manifest is what a deploy applies. Helm 4 sends it as a server-side apply.
const manifest = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 3, selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: "app:1"}, {name: proxy, image: "proxy:1"}]}}}}`

func main() { lesson.Run(run) }

func run(ctx context.Context, cluster *testenv.Cluster) {
	client := cluster.Kube.AppsV1().Deployments("default")
	deploy := func() {
		web, err := client.Patch(ctx, "web", types.ApplyPatchType, []byte(manifest), metav1.PatchOptions{FieldManager: "helm"})
		show("helm applies", web, err)
	}
	scale := func(patch string) {
		web, err := client.Patch(ctx, "web", types.MergePatchType, []byte(patch), metav1.PatchOptions{FieldManager: "scaler"})
		show("scaler patches", web, err)
	}
	// preview sends a patch as a dry run, which changes nothing.
	preview := func(kind types.PatchType, patch string) {
		web := lesson.Must(client.Patch(ctx, "web", kind, []byte(patch), metav1.PatchOptions{DryRun: []string{metav1.DryRunAll}}))
		var images []string
		for _, container := range web.Spec.Template.Spec.Containers {
			images = append(images, container.Image)
		}
		fmt.Println(kind, "gives", images)
	}

	lesson.Title("Whoever writes a field owns it")
	deploy()

	lesson.Title("Three kinds of patch change one image")
	const newImage = `{"spec":{"template":{"spec":{"containers":[{"name":"app","image":"app:2"}]}}}}`
	preview(types.MergePatchType, newImage)
	preview(types.StrategicMergePatchType, newImage)
	preview(types.JSONPatchType, `[{"op":"replace","path":"/spec/template/spec/containers/0/image","value":"app:2"}]`)

	lesson.Title("A patch is refused as stale only if it names a resourceVersion")
	scale(`{"metadata":{"resourceVersion":"1"},"spec":{"replicas":0}}`)
	scale(`{"spec":{"replicas":0}}`)

	lesson.Title("The scaler has broken the deploy")
	deploy()

	lesson.Title("A field with no owner has no conflict")
	entries := lesson.Must(client.Get(ctx, "web", metav1.GetOptions{})).ManagedFields
	ours := slices.IndexFunc(entries, func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == "scaler" })
	web, err := client.Patch(ctx, "web", types.JSONPatchType, fmt.Appendf(nil, `[{"op":"remove","path":"/metadata/managedFields/%d"}]`, ours), metav1.PatchOptions{})
	show("scaler disowns", web, err)
	deploy()
}

func show(what string, web *appsv1.Deployment, err error) {
	if err != nil {
		cause, _, _ := strings.Cut(err.Error(), ";")
		fmt.Printf("%s: %s\n", what, cause)
		return
	}
	owners := []string{}
	for _, entry := range web.ManagedFields {
		if strings.Contains(entry.FieldsV1.GetRawString(), `"f:replicas"`) {
			owners = append(owners, entry.Manager)
		}
	}
	fmt.Printf("%s: replicas is %d, owned by %v\n", what, *web.Spec.Replicas, owners)
}
