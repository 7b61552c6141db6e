package fresh

import (
	"errors"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes/fake"
	"k8s.io/client-go/tools/cache"
)

func TestAWriteShowsUntilTheCacheCatchesUp(t *testing.T) {
	services := informers.NewSharedInformerFactory(fake.NewClientset(), 0).Core().V1().Services()
	c, err := New(services.TypedInformer(), func(name cache.ObjectName) (*corev1.Service, error) {
		return services.Lister().Services(name.Namespace).Get(name.Name)
	})
	if err != nil {
		t.Fatal(err)
	}
	store, name := services.Informer().GetStore(), cache.NewObjectName("ns", "shop")
	at := func(version string) *corev1.Service {
		return &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "shop", ResourceVersion: version}}
	}
	wrote := func(version string, outcome error) func() error {
		return func() error {
			c.Wrote(name, at(version), outcome)
			return nil
		}
	}
	for _, step := range []struct {
		what string
		do   func() error
		want string
	}{
		{"a watch event", func() error { return store.Add(at("9")) }, "9"},
		{"our write", wrote("11", nil), "11"},
		{"an older event", func() error { return store.Update(at("10")) }, "11"},
		{"a newer event", func() error { return store.Update(at("12")) }, "12"},
		{"a failed write", wrote("13", errors.New("refused")), "12"},
		{"our next write", wrote("14", nil), "14"},
		{"a deletion", func() error { return store.Delete(at("15")) }, "nothing"},
	} {
		if err := step.do(); err != nil {
			t.Fatal(err)
		}
		got := "nothing"
		if service, found := c.Get(name); found {
			got = service.ResourceVersion
		}
		if got != step.want {
			t.Fatalf("after %s Get returns %s, want %s", step.what, got, step.want)
		}
	}
}
