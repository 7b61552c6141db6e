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
		for i := range old.ManagedFields {
			// An entry that is older than its object would pass for a restored one.
			old.ManagedFields[i].Time = new(metav1.Now())
		}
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

func TestWhatFormat1LeftBehindFailsNoDeploy(t *testing.T) {
	const released, asleep = "deployments/released", "deployments/asleep"
	e := newEnv(t)
	e.loadFixture("testdata/format-1-history.yaml")
	deploys := []string{e.manifest(released, "3", 2), e.manifest(asleep, "4", 2), e.manifest(apiHPA, "1-10", 1)}
	for _, manifest := range deploys {
		out, _ := serverSideApply.deploy(e, manifest, "--dry-run=server")
		e.expectText("before the upgrade", out, `conflict with "tdset-controller"`)
	}

	c := e.startController()
	eventually(e, "left on what is not held", "", func() string { return e.leftovers(released) + e.leftovers(apiHPA) })
	eventually(e, "the label", "5", func() string { return e.metadata(asleep).Labels["schedule.rs/own-size"] })
	expect(e, "the upgrade scaled something", strings.Contains(c.takeWrites(), "/scale"), false)
	e.deploy(serverSideApply, deploys...)
	e.awaitState(asleep, "0 own 4")

	c.Kill()
	for _, name := range []string{"released", "asleep"} {
		e.awaitRevision(name)
		e.kubectl("rollout", "undo", "deployments/"+name)
	}
	expect(e, "with the records of the old ReplicaSets", e.state(released)+", "+e.state(asleep), "3 own 2, 0 own 2")
	e.startController()
	e.awaitState(released, "3")
	e.awaitState(asleep, "0 own 4")
	e.kubectl("delete", "tds", "asleep")
	expect(e, "after the release", e.state(asleep)+e.leftovers(asleep)+e.leftovers(released), "4")
}
