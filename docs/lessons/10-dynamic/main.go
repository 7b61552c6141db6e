// Lesson 10: an informer for a kind that was not known at compile time.
package main

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/restmapper"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/testenv"
	"schedule.rs/tdset-controller/internal/testenv/lesson"
)

const crd = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: geese.farm.example},
  spec: {group: farm.example, scope: Namespaced, names: {kind: Goose, plural: geese},
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`

// goose has only the fields that we need.
type goose struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Eggs int32 `json:"eggs"`
	} `json:"spec"`
}

func main() { lesson.Run(run) }

func run(ctx context.Context, cluster *testenv.Cluster) {
	kind := schema.GroupKind{Group: "farm.example", Kind: "Goose"}
	mapper := restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(cluster.Kube.Discovery()))

	lesson.Title("A RESTMapper turns a kind into a resource, and remembers what the server has said")
	_, err := mapper.RESTMapping(kind)
	fmt.Println("before the CRD:", err)
	lesson.Must(cluster.Kubectl(ctx, crd, "apply", "-f", "-"))
	lesson.Await(ctx, "geese are served", func() bool {
		_, err := cluster.Kubectl(ctx, `{apiVersion: farm.example/v1, kind: Goose, metadata: {name: gerda}, spec: {eggs: 3, colour: grey}}`, "create", "-f", "-")
		return err == nil
	})
	_, err = mapper.RESTMapping(kind)
	fmt.Println("after the CRD:", err)
	mapper.Reset()
	resource := lesson.Must(mapper.RESTMapping(kind)).Resource
	fmt.Println("after Reset:", resource)

	lesson.Title("A dynamic informer caches maps")
	client := lesson.Must(dynamic.NewForConfig(cluster.Config))
	geese := dynamicinformer.NewFilteredDynamicInformer(client, resource, metav1.NamespaceAll, 0, cache.Indexers{}, nil)
	go geese.Informer().RunWithContext(ctx)
	cache.WaitForCacheSync(ctx.Done(), geese.Informer().HasSynced)
	cached := lesson.Must(geese.Lister().ByNamespace("default").Get("gerda")).(*unstructured.Unstructured)
	fmt.Println("the spec is", cached.Object["spec"])

	lesson.Title("Convert to a struct at once, and let the compiler check the rest")
	var gerda goose
	lesson.Check(runtime.DefaultUnstructuredConverter.FromUnstructured(cached.Object, &gerda))
	fmt.Printf("%s has the spec %+v\n", gerda.Name, gerda.Spec)
}
