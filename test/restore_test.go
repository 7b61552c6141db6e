package test

import (
	"encoding/json"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

// export returns an object without its status and without what the API server assigns, as Velero stores it for a restore.
func (e *env) export(ref string) string {
	e.Helper()
	var obj unstructured.Unstructured
	e.must(obj.UnmarshalJSON(e.read(ref)))
	delete(obj.Object, "status")
	for _, field := range []string{"namespace", "uid", "resourceVersion", "generation", "creationTimestamp", "ownerReferences", "managedFields"} {
		unstructured.RemoveNestedField(obj.Object, "metadata", field)
	}
	text, err := obj.MarshalJSON()
	e.must(err)
	return string(text)
}

type backup struct {
	ref, manifest string
	managers      []metav1.ManagedFieldsEntry
}

// backUp dates the backup an hour ago, since managedFields counts in whole seconds.
func (e *env) backUp(ref string) backup {
	e.Helper()
	b := backup{ref: ref, manifest: e.export(ref), managers: e.metadata(ref).ManagedFields}
	for _, entry := range b.managers {
		if entry.Time != nil {
			entry.Time.Time = entry.Time.Add(-time.Hour)
		}
	}
	return b
}

// create is the first of Velero's two requests for each object.
func (b backup) create(e *env) {
	e.Helper()
	e.must(e.kube.Discovery().RESTClient().Post().AbsPath(path.Dir(e.pathOf(b.ref))).Param("fieldManager", "velero-server").
		SetHeader("Content-Type", "application/json").Body([]byte(b.manifest)).Do(e.Context()).Error())
}

// restoreManagers is the second. Versions before 1.10 do not send it.
func (b backup) restoreManagers(e *env) {
	e.Helper()
	patch, err := json.Marshal(metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{ManagedFields: b.managers}})
	e.must(err)
	e.must(e.kube.Discovery().RESTClient().Patch(types.MergePatchType).AbsPath(e.pathOf(b.ref)).Param("fieldManager", "velero-server").Body(patch).Do(e.Context()).Error())
}

func TestARestoreFromBackupLosesNoSize(t *testing.T) {
	for _, order := range []string{"TDSets first", "workloads first", "before the controller starts", "without managedFields"} {
		t.Run(order, func(t *testing.T) {
			a := newApp(t, helm4)
			c := a.startController()
			a.deployAt("3", "2-10")
			a.createTDSets(0)
			a.awaitStates("0 own 3", "4-10 own 2-10")
			c.Kill()
			refs := slices.Concat([]string{"tdsets/api", "tdsets/web", "tdsets/db", "tdsets/w", apiHPA, "deployments/api"}, appWorkloads)
			if order == "workloads first" {
				slices.Reverse(refs)
			}

			restored := &app{env: newEnvOn(t, shared)}
			restored.widgetGroup = a.widgetGroup
			restored.grantWidgets()
			if strings.HasSuffix(order, "first") {
				restored.startController()
			}
			for _, ref := range refs {
				b := a.backUp(ref)
				if b.create(restored.env); order != "without managedFields" {
					b.restoreManagers(restored.env)
				}
			}
			if !strings.HasSuffix(order, "first") {
				restored.startController()
			}
			restored.awaitStates("0 own 3", "4-10 own 2-10")
			restored.release("3", "2-10")
		})
	}
}

// The controller lowers the workload between Velero's two requests, so the second makes Helm the owner of our zero.
func TestABackupFromTheDayIsRestoredAtNight(t *testing.T) {
	e := newEnv(t)
	e.deploy(helm4, plainDeployment("web", 3))
	b := e.backUp(web)
	e.kubectl("delete", web)
	e.apply(tdset("nights", target+`defaultReplica: 0`))
	c := e.startController()
	b.create(e)
	e.awaitState(web, "0 own 3")
	c.reconcileAfter("Workload", "Deployment.apps/web", func() { b.restoreManagers(e) })
	e.kubectl("delete", "tds", "nights")
	expect(e, "after the release", e.state(web)+e.leftovers(web), "3")
}
