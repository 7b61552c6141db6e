package test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"
)

// loadFixture stores the objects of a file from the namespace format-1 in the
// test's own, each with the field managers that the file gives it.
func (e *env) loadFixture(path string) {
	e.Helper()
	data, err := os.ReadFile(path)
	e.must(err)
	documents := strings.Split(strings.ReplaceAll(string(data), "format-1", e.namespace), "\n---\n")
	newUIDs := []string{}
	for _, document := range documents {
		document = strings.NewReplacer(newUIDs...).Replace(document)
		var old metav1.PartialObjectMetadata
		e.must(yaml.Unmarshal([]byte(document), &old))
		uid, err := e.tryKubectl(document, "create", "-f", "-", "-o", "jsonpath={.metadata.uid}")
		e.must(err)
		newUIDs = append(newUIDs, string(old.UID), uid)

		// Creating an object makes the creator the manager of every field.
		managers, err := yaml.Marshal(metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{ManagedFields: old.ManagedFields}})
		e.must(err)
		path := fmt.Sprintf("/apis/%s/namespaces/%s/%ss/%s", old.APIVersion, e.namespace, strings.ToLower(old.Kind), old.Name)
		e.must(e.kube.Discovery().RESTClient().Patch(types.MergePatchType).AbsPath(path).Body(e.json(string(managers))).Do(e.Context()).Error())
	}
}

func TestObjectsOfFormat1StayHeldAndGetTheirSizesBack(t *testing.T) {
	e := newEnv(t)
	e.installWidgets()
	e.grantWidgets()
	e.loadFixture("testdata/format-1.yaml")
	objects := []struct{ ref, held, released string }{
		{web, "0 own 3", "3"},
		{"deployments/raised", "4 own 2", "2"},
		{"deployments/capped", "1 own 5", "5"},
		{"statefulsets/db", "1 own 2", "2"},
		{"widgets/w", "0 own 5", "5"},
		{"deployments/autoscaled", "4", "4"},
		{"horizontalpodautoscalers/autoscaled", "4-10 own 2-10", "2-10"},
		{"deployments/parked", "0 own 3", "3"},
		{"horizontalpodautoscalers/parked", "3-8 own 2-8", "2-8"},
		{"horizontalpodautoscalers/shop", "2-9 own 1-9", "1-9"},
	}
	templates := func() string {
		return e.kubectl("get", "deployments,statefulsets", "-o", "jsonpath={.items[?(@.metadata.name!='shop')].spec.template}")
	}
	before, shopBefore := templates(), e.deployment("shop").Spec.Template.String()

	c := e.startController()
	for _, name := range []string{"web", "raised", "rest", "w", "autoscaled", "parked", "shop"} {
		e.awaitTDSet(name, "Reconciled")
	}
	for _, o := range objects {
		expect(e, o.ref+" after the upgrade", e.state(o.ref), o.held)
	}
	expect(e, "the pod template of shop", e.deployment("shop").Spec.Template.String(), shopBefore)
	expect(e, "the upgrade scaled something", strings.Contains(c.Log(), `reason="Scaled"`) || strings.Contains(c.takeWrites(), "/scale"), false)

	// The selector goes first, or it would take what the others let go.
	e.kubectl("delete", "tds", "rest")
	e.kubectl("delete", "tds", "--all")
	for _, o := range objects {
		expect(e, o.ref+" when the deletion returns", e.state(o.ref), o.released)
	}
	expect(e, "the pod templates", templates(), before)
}
