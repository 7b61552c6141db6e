package plugin

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/restmapper"

	"schedule.rs/tdset-controller/internal/plugin/importer"
)

func (o *importOptions) translateCluster(ctx context.Context, namespace string) (*importer.Result, error) {
	client, err := dynamic.NewForConfig(o.config)
	if err != nil {
		return nil, err
	}
	source := clusterSource{ctx, client, restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(o.kube.Discovery()))}
	return importer.Translate(o.tool, importer.Options{Source: source, Namespace: namespace, IsCluster: true, WithSaved: o.takeOver, Table: o.table, Now: time.Now()})
}

// clusterSource reads another tool's kinds, for which we have no typed clients.
type clusterSource struct {
	ctx    context.Context
	client dynamic.Interface
	mapper meta.RESTMapper
}

func (s clusterSource) Find(kind schema.GroupKind, namespace, name string) (objects []importer.Object, _ error) {
	items, err := s.read(kind, namespace, name)
	if meta.IsNoMatchError(err) || apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("reading the kind %s: %w", kind.Kind, err)
	}
	for _, item := range items {
		var o importer.Object
		item.SetManagedFields(nil)
		if o.JSON, err = item.MarshalJSON(); err == nil {
			err = utiljson.Unmarshal(o.JSON, &o.PartialObjectMetadata)
		}
		if err != nil {
			return nil, err
		}
		objects = append(objects, o)
	}
	return objects, nil
}

func (s clusterSource) read(kind schema.GroupKind, namespace, name string) ([]unstructured.Unstructured, error) {
	mapping, err := s.mapper.RESTMapping(kind)
	if err != nil {
		return nil, err
	}
	client := s.client.Resource(mapping.Resource).Namespace(namespace)
	if name != "" {
		item, err := client.Get(s.ctx, name, metav1.GetOptions{})
		if err != nil {
			return nil, err
		}
		return []unstructured.Unstructured{*item}, nil
	}
	list, err := client.List(s.ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	return list.Items, nil
}
