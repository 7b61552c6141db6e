package test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/yaml"

	"schedule.rs/tdset-controller/internal/testenv"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
	"schedule.rs/tdset-controller/pkg/generated/clientset/versioned"
)

// patience only ends a test that would wait for ever. It measures no speed.
const patience = 2 * time.Minute

// env is a test's own namespace, with an administrator's clients.
type env struct {
	*testing.T
	cluster   *testenv.Cluster
	namespace string
	kube      kubernetes.Interface
	custom    versioned.Interface
	// widgetGroup is the test's own, so that its CRD concerns no other test.
	widgetGroup string
}

func newEnv(t *testing.T) *env {
	t.Parallel()
	return newEnvOn(t, shared)
}

// newBareEnv has an API server to itself, with no controller-manager.
func newBareEnv(t *testing.T) *env {
	t.Parallel()
	e := newEnvOn(t, ownCluster(t))
	e.must(e.cluster.Install(t.Context()))
	return e
}

func newEnvOn(t *testing.T, cluster *testenv.Cluster) *env {
	t.Helper()
	e := &env{T: t, cluster: cluster, kube: cluster.Kube, custom: versioned.NewForConfigOrDie(cluster.Config)}
	namespace, err := e.kube.CoreV1().Namespaces().Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "test-"}}, metav1.CreateOptions{})
	e.must(err)
	e.namespace, e.widgetGroup = namespace.Name, namespace.Name+".test"
	return e
}

func (e *env) must(err error) {
	e.Helper()
	if err != nil {
		e.Fatal(err)
	}
}

// eventually waits until observe returns want.
func eventually[T comparable](e *env, what string, want T, observe func() T) {
	e.Helper()
	var got T
	err := wait.PollUntilContextTimeout(e.Context(), 100*time.Millisecond, patience, true, func(context.Context) (bool, error) {
		got = observe()
		return got == want, nil
	})
	if err != nil {
		e.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func expect[T comparable](e *env, what string, got, want T) {
	e.Helper()
	if got != want {
		e.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func (e *env) expectText(what, text string, parts ...string) {
	e.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			e.Errorf("%s lacks %q:\n%s", what, part, text)
		}
	}
}

func (e *env) serverIsAtLeast(release string) bool {
	e.Helper()
	server, err := e.kube.Discovery().ServerVersion()
	e.must(err)
	return version.MustParse(server.GitVersion).AtLeast(version.MustParse(release))
}

func (e *env) tryKubectl(stdin string, args ...string) (string, error) {
	return e.cluster.Kubectl(e.Context(), stdin, append([]string{"--namespace", e.namespace}, args...)...)
}

func (e *env) kubectl(args ...string) string {
	e.Helper()
	out, err := e.tryKubectl("", args...)
	e.must(err)
	return out
}

func (e *env) apply(manifests ...string) {
	e.Helper()
	_, err := e.tryKubectl(strings.Join(manifests, "\n---\n"), "apply", "-f", "-")
	e.must(err)
}

func (e *env) example(name string) string {
	e.Helper()
	text, err := os.ReadFile(filepath.Join(testenv.Root(), "artifacts", "examples", name))
	e.must(err)
	return string(text)
}

// saved writes a manifest to a file, and returns its path.
func (e *env) saved(manifest string) string {
	e.Helper()
	path := filepath.Join(e.TempDir(), "manifest.yaml")
	e.must(os.WriteFile(path, []byte(manifest), 0o600))
	return path
}

// tdset returns a manifest; spec is the inside of a YAML flow mapping.
func tdset(name, spec string) string {
	return fmt.Sprintf("apiVersion: schedule.rs/v1\nkind: TDSet\nmetadata: {name: %q}\nspec: {%s}", name, spec)
}

// editTDSet merges the inside of a YAML flow mapping into a TDSet's spec.
func (e *env) editTDSet(name, spec string) {
	e.Helper()
	_, err := e.custom.ScheduleV1().TDSets(e.namespace).Patch(e.Context(), name, types.MergePatchType, e.json("{spec: {"+spec+"}}"), metav1.PatchOptions{})
	e.must(err)
}

func (e *env) json(text string) []byte {
	e.Helper()
	data, err := yaml.YAMLToJSON([]byte(text))
	e.must(err)
	return data
}

func (e *env) tdset(name string) *schedulev1.TDSet {
	e.Helper()
	tds, err := e.custom.ScheduleV1().TDSets(e.namespace).Get(e.Context(), name, metav1.GetOptions{})
	e.must(err)
	return tds
}

// awaitTDSet waits until the Ready condition of the latest spec has this reason.
func (e *env) awaitTDSet(name, reason string) (tds *schedulev1.TDSet) {
	e.Helper()
	e.awaitReason("TDSet "+name, reason, func() (int64, []metav1.Condition) {
		tds = e.tdset(name)
		return tds.Generation, tds.Status.Conditions
	})
	return tds
}

func (e *env) awaitReason(what, reason string, read func() (generation int64, conditions []metav1.Condition)) {
	e.Helper()
	eventually(e, what, reason, func() string {
		generation, conditions := read()
		ready := meta.FindStatusCondition(conditions, "Ready")
		if ready != nil && ready.ObservedGeneration == generation && ready.Reason == reason {
			return reason
		}
		return fmt.Sprintf("generation %d with %+v", generation, ready)
	})
}

func stallMessage(conditions []metav1.Condition) string {
	if stalled := meta.FindStatusCondition(conditions, "Stalled"); stalled != nil {
		return stalled.Message
	}
	return ""
}

// events returns "Reason: message" for each Event of ours about a TDSet or a Book, oldest first.
func (e *env) events(name string) []string {
	e.Helper()
	return e.eventsOf("involvedObject.kind!=Deployment,involvedObject.name=" + name)
}

func (e *env) eventsOf(fieldSelector string) (lines []string) {
	e.Helper()
	list, err := e.kube.CoreV1().Events(e.namespace).List(e.Context(), metav1.ListOptions{FieldSelector: "source=tdset-controller," + fieldSelector})
	e.must(err)
	slices.SortStableFunc(list.Items, func(a, b corev1.Event) int { return a.FirstTimestamp.Compare(b.FirstTimestamp.Time) })
	for _, event := range list.Items {
		lines = append(lines, event.Reason+": "+event.Message)
	}
	return lines
}

func (e *env) awaitEvent(name, part string) {
	e.Helper()
	eventually(e, "an Event with "+part, true, func() bool { return strings.Contains(strings.Join(e.events(name), "\n"), part) })
}

func (e *env) awaitWorkloadEvents(n int) {
	e.Helper()
	eventually(e, "the Events about Deployments", n, func() int { return len(e.eventsOf("involvedObject.kind=Deployment")) })
}

// getter is the Get of a typed client.
type getter[T runtime.Object] func(context.Context, string, metav1.GetOptions) (T, error)
