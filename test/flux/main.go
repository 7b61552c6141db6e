// Flux applies the manifests on its standard input with Flux's own apply engine, as
// one reconcile of a Kustomization does. The tests run it as they run kubectl or Helm.
// It is a module of its own, so that the controller does not depend on Flux.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"strings"

	"github.com/fluxcd/pkg/ssa"
	"github.com/fluxcd/pkg/ssa/jsondiff"
	"github.com/fluxcd/pkg/ssa/normalize"
	"github.com/fluxcd/pkg/ssa/utils"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func main() {
	namespace := flag.String("namespace", "default", "A Kustomization's spec.targetNamespace.")
	ignore := flag.String("ignore", "", "The paths of a Kustomization's spec.ignore, with commas between.")
	flag.Parse()
	if err := apply(context.Background(), *namespace, *ignore); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func apply(ctx context.Context, namespace, ignore string) error {
	objects, err := utils.ReadObjects(os.Stdin)
	if err != nil {
		return err
	}
	for _, obj := range objects {
		obj.SetNamespace(namespace)
	}
	if err := normalize.UnstructuredList(objects); err != nil {
		return err
	}
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	if err != nil {
		return err
	}
	kube, err := client.New(config, client.Options{})
	if err != nil {
		return err
	}

	options := ssa.DefaultApplyOptions()
	if ignore != "" {
		options.DriftIgnoreRules = []jsondiff.IgnoreRule{{Paths: strings.Split(ignore, ",")}}
	}
	manager := ssa.NewResourceManager(kube, nil, ssa.Owner{Field: "kustomize-controller", Group: "kustomize.toolkit.fluxcd.io"})
	changes, err := manager.ApplyAll(ctx, objects, options)
	if err != nil {
		return err
	}
	fmt.Println(changes)
	return nil
}
