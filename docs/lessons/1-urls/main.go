// Lesson 1: groups, versions, kinds and resources are URLs.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"schedule.rs/tdset-controller/internal/testenv"
	"schedule.rs/tdset-controller/internal/testenv/lesson"
)

const crd = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: geese.farm.example},
  spec: {group: farm.example, scope: Namespaced, names: {kind: Goose, plural: geese},
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`

func main() { lesson.Run(run) }

func run(ctx context.Context, cluster *testenv.Cluster) {
	// Plain HTTP. All that client-go adds here is the certificate and the token.
	client := lesson.Must(rest.HTTPClientFor(cluster.Config))
	get := func(path string) (code int, body metav1.APIResourceList) {
		answer, err := client.Get(cluster.Config.Host + path)
		lesson.Check(err)
		defer answer.Body.Close()
		if answer.StatusCode == http.StatusOK {
			lesson.Check(json.NewDecoder(answer.Body).Decode(&body))
		}
		return answer.StatusCode, body
	}
	show := func(path string) {
		code, body := get(path)
		fmt.Println("GET", path, "->", code, cmp.Or(body.Kind, "nothing there"))
	}

	lesson.Title("A resource is a URL, and a kind is what it returns")
	show("/api/v1/namespaces/default/pods")
	show("/apis/apps/v1/namespaces/default/deployments")

	lesson.Title("A group's version lists its resources")
	_, books := get("/apis/christianb93.github.com/v1")
	for _, resource := range books.APIResources {
		fmt.Println(resource.Name, "has the kind", resource.Kind)
	}

	lesson.Title("A CRD adds an endpoint")
	const geese = "/apis/farm.example/v1/namespaces/default/geese"
	show(geese)
	fmt.Print(lesson.Must(cluster.Kubectl(ctx, "---\n"+crd, "apply", "-f", "-")))
	var server string
	lesson.Await(ctx, "geese are served", func() bool {
		server, _ = cluster.Kubectl(ctx, "", "get", "apiservice", "v1.farm.example", "--no-headers", "--ignore-not-found")
		code, _ := get(geese)
		return code == http.StatusOK && server != ""
	})
	show(geese)

	lesson.Title("It adds no server")
	fmt.Println("APIService v1.farm.example is served by:", strings.Fields(server)[1])
}
