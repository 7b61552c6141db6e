package importer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation"

	"schedule.rs/tdset-controller/internal/plugin/manifest"
	"schedule.rs/tdset-controller/internal/scaling"
)

// Source has the other tool's objects: some files, or a cluster.
type Source interface {
	// Find returns the objects of a kind. A namespace or a name of "" matches any.
	Find(kind schema.GroupKind, namespace, name string) ([]Object, error)
}

// Object is one of any kind.
type Object struct {
	metav1.PartialObjectMetadata
	JSON []byte
}

func (o Object) ref() scaling.Ref { return scaling.RefTo(o.Namespace, o.APIVersion, o.Kind, o.Name) }

func (o Object) String() string { return title(o.Kind, o.Namespace, o.Name) }

// title gives "SleepInfo shop/nights".
func title(kind, namespace, name string) string {
	return kind + " " + strings.TrimPrefix(namespace+"/"+name, "/")
}

var (
	namespaceKind = schema.GroupKind{Kind: "Namespace"}
	configMapKind = schema.GroupKind{Kind: "ConfigMap"}
	secretKind    = schema.GroupKind{Kind: "Secret"}
)

// Files is a Source. An object that is given twice counts as the later one, as it would for kubectl apply.
type Files struct {
	documents map[schema.GroupKind][]manifest.Document
	namespace string
	// Faults names the documents that could not be read. Those of a kind that nobody asked for do not count.
	Faults  []string
	objects map[schema.GroupKind][]Object
}

// NewFiles gives namespace to the objects that name none.
func NewFiles(documents []manifest.Document, namespace string) *Files {
	f := &Files{documents: map[schema.GroupKind][]manifest.Document{}, namespace: namespace, objects: map[schema.GroupKind][]Object{}}
	for _, doc := range documents {
		if doc.Err != nil {
			f.Faults = append(f.Faults, fmt.Sprintf("%s: %v", doc.Place, doc.Err))
		}
		kind := doc.GroupVersionKind().GroupKind()
		f.documents[kind] = append(f.documents[kind], doc)
	}
	return f
}

// Find never fails.
func (f *Files) Find(kind schema.GroupKind, namespace, name string) (found []Object, _ error) {
	if _, isDecoded := f.objects[kind]; !isDecoded {
		f.objects[kind] = f.decode(kind)
	}
	for _, o := range f.objects[kind] {
		if o.Namespace == cmp.Or(namespace, o.Namespace) && o.Name == cmp.Or(name, o.Name) {
			found = append(found, o)
		}
	}
	return found, nil
}

func (f *Files) decode(kind schema.GroupKind) (objects []Object) {
	for other, documents := range f.documents {
		if other != kind && other.Group == kind.Group && (strings.EqualFold(other.Kind, kind.Kind) || other.Kind == "" && other.Group != "") {
			for _, doc := range documents {
				f.Faults = append(f.Faults, fmt.Sprintf("%s is left out: its kind is %q, and not %s", doc.Place, doc.Kind, kind.Kind))
			}
			delete(f.documents, other)
		}
	}
	for _, doc := range slices.Backward(f.documents[kind]) {
		o := Object{JSON: doc.JSON}
		err := utiljson.Unmarshal(doc.JSON, &o.PartialObjectMetadata)
		if o.Namespace = cmp.Or(o.Namespace, f.namespace); kind == namespaceKind {
			o.Namespace = ""
		}
		if err == nil && (!isName(o.Name) || o.Namespace != "" && validation.IsDNS1123Label(o.Namespace) != nil) {
			err = errors.New("its name or its namespace is not one that Kubernetes takes")
		}
		if err != nil {
			f.Faults = append(f.Faults, fmt.Sprintf("%s (%v) is left out: %v", doc.Place, o, err))
			continue
		}
		objects = append(objects, o)
	}
	slices.SortStableFunc(objects, func(a, b Object) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return slices.CompactFunc(objects, func(a, b Object) bool { return a.ref() == b.ref() })
}

// get returns nil if there is no such object.
func (t *translation) get(kind schema.GroupKind, namespace, name string) (*Object, error) {
	found, err := t.Source.Find(kind, namespace, name)
	if i := slices.IndexFunc(found, func(o Object) bool { return o.Namespace == namespace }); i >= 0 {
		return &found[i], err
	}
	return nil, err
}

// byNamespace groups objects, in the order of their namespaces.
func byNamespace(objects []Object) (groups [][]Object) {
	sorted := slices.SortedStableFunc(slices.Values(objects), func(a, b Object) int { return cmp.Compare(a.Namespace, b.Namespace) })
	for i, o := range sorted {
		if i == 0 || o.Namespace != sorted[i-1].Namespace {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], o)
	}
	return groups
}

func isName(text string) bool { return validation.IsDNS1123Subdomain(text) == nil }
