package test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"schedule.rs/tdset-controller/internal/plugin/manifest"
)

func (e *env) tryChart(release, namespace string, args ...string) (string, error) {
	return e.cluster.Run(e.Context(), helms["helm4"], "", append([]string{"template", release, "../artifacts/chart", "--namespace", namespace}, args...)...)
}

func (e *env) chart(release, namespace string, args ...string) string {
	e.Helper()
	rendered, err := e.tryChart(release, namespace, args...)
	e.must(err)
	return rendered
}

// objectsIn maps "Kind/name" to JSON.
func (e *env) objectsIn(text string) map[string]string {
	e.Helper()
	objects := map[string]string{}
	for _, doc := range manifest.Parse("rendered", []byte(text)) {
		e.must(doc.Err)
		var named metav1.PartialObjectMetadata
		e.must(yaml.Unmarshal(doc.JSON, &named))
		objects[doc.Kind+"/"+named.Name] = string(doc.JSON)
	}
	return objects
}

func TestTheChartAndKustomizeInstallTheSame(t *testing.T) {
	e := newEnv(t)
	kustomized := e.objectsIn(e.kubectl("kustomize", "../artifacts/deploy"))
	delete(kustomized, "Namespace/tdset-system")
	if diff := cmp.Diff(kustomized, e.objectsIn(e.chart("tdset-controller", "tdset-system", "--include-crds"))); diff != "" || len(kustomized) < 10 {
		t.Errorf("of %d objects (-kustomize +chart):\n%s", len(kustomized), diff)
	}
	for name, object := range kustomized {
		var role rbacv1.ClusterRole
		e.must(yaml.Unmarshal([]byte(object), &role))
		for _, rule := range role.Rules {
			if all := slices.Concat(rule.APIGroups, rule.Resources, rule.Verbs); slices.Contains(all, "*") || slices.Contains(all, "secrets") {
				t.Errorf("%s grants %v", name, rule)
			}
		}
	}
	// The namespace enforces the restricted level, and warns of a Deployment that breaks it.
	_, err := e.cluster.Kubectl(t.Context(), "", "apply", "--dry-run=server", "--warnings-as-errors", "-k", "../artifacts/deploy")
	e.must(err)

	_, err = e.tryChart("a", "a", "--set", "replica=3")
	e.expectText("a misspelt value", fmt.Sprint(err), "replica")
	e.expectText("the options", e.chart("a", "a", "--set", "webhook.enabled=true,webhook.certManager=true,monitoring.enabled=true"),
		"cert-manager.io/inject-ca-from: a/a-tdset-controller", "kind: Certificate", "alert: TDSetStalled")
}

func TestAConfinedInstall(t *testing.T) {
	e := newEnv(t)
	e.installWidgets()
	release := "tdset-controller-" + e.namespace
	e.apply(e.chart(release, e.namespace, "--set", fmt.Sprintf("replicas=0,namespaces={%s},otherKinds[0].apiGroup=%s,otherKinds[0].resource=widgets", e.namespace, e.widgetGroup)))
	// Other tests' controllers would gain the rule too, which harms none of them.
	may := func(user, args string) string {
		out, _ := e.tryKubectl("", append([]string{"auth", "can-i", "--as", user}, strings.Fields(args)...)...)
		return strings.TrimSpace(out)
	}
	account := "system:serviceaccount:" + e.namespace + ":" + release
	eventually(e, "the other kind is granted", "yes", func() string { return may(account, "watch widgets."+e.widgetGroup) })
	expect(e, "rights elsewhere", may(account, "list deployments -n default"), "no")

	e.launch(e.newProxy().config(e.token(e.namespace, release)), e.container(release).Args[1:]...)
	e.apply(e.widget("w", 2), tdset("w", e.targeting("widgets/w")+`defaultReplica: 0`))
	e.awaitState("widgets/w", "0 own 2")
	expect(e, "finalizers", len(e.tdset("w").Finalizers), 0)
	e.kubectl("delete", "tds", "w")
	e.awaitState("widgets/w", "2")

	e.kubectl("create", "rolebinding", "viewer", "--clusterrole=view", "--user=viewer")
	e.kubectl("create", "rolebinding", "editor", "--clusterrole=edit", "--user=editor")
	eventually(e, "view lists TDSets, view and edit create Books", "yes no yes", func() string {
		return may("viewer", "list tdsets") + " " + may("viewer", "create books") + " " + may("editor", "create books")
	})
}

func TestTheProgramsNeedNoCheckout(t *testing.T) {
	e := newEnv(t)
	run := func(program string, arg string) string {
		cmd := exec.Command(filepath.Join(binaries, program), arg)
		cmd.Dir = t.TempDir()
		out, err := cmd.Output()
		e.must(err)
		return string(out)
	}
	e.expectText("the version", run("tdset-controller", "--version"), "tdset-controller v")
	e.expectText("the plugin's version", run("kubectl-tdset", "version"), "kubectl-tdset v")
	out, err := e.tryKubectl(run("tdset-controller", "--print-crds"), "apply", "--dry-run=server", "-f", "-")
	e.must(err)
	expect(e, "CRDs that are as installed", strings.Count(out, "unchanged"), 4)
}
