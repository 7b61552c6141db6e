package test

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/yaml"

	"schedule.rs/tdset-controller/internal/testenv"
)

// tool is one way of deploying. Each runs the real program, with no flag to force anything.
type tool struct {
	name string
	// deploy creates or updates the objects in a manifest. flags go to the program.
	deploy func(e *env, manifest string, flags ...string) (string, error)
	// patches says that the tool sends only values that differ, and keeps its manifest where the
	// controller cannot read it. So the held size leaves no trace, and a dropped size looks like a 1.
	patches bool
	// repeats says that the tool may apply the size that it finds, so the held size does not count as asked for.
	repeats bool
}

var (
	helm3 = tool{name: "helm3", deploy: helmUpgrade("helm3"), patches: true}
	helm4 = tool{name: "helm4", deploy: helmUpgrade("helm4")}

	clientSideApply = tool{name: "apply", deploy: kubectlWith("apply")}
	serverSideApply = tool{name: "apply-server-side", deploy: kubectlWith("apply", "--server-side")}
	replace         = tool{name: "replace", deploy: kubectlReplace, patches: true}
	flux            = tool{name: "flux", deploy: fluxApply, repeats: true}

	tools = []tool{helm3, helm4, clientSideApply, serverSideApply, replace, flux}
)

func (e *env) deploy(with tool, manifests ...string) {
	e.Helper()
	_, err := with.deploy(e, strings.Join(manifests, "\n---\n"))
	e.must(err)
}

func (e *env) tryHelm(helm, stdin string, args ...string) (string, error) {
	return e.cluster.Run(e.Context(), helms[helm], stdin, append([]string{"--namespace", e.namespace}, args...)...)
}

func (e *env) helm(helm string, args ...string) {
	e.Helper()
	_, err := e.tryHelm(helm, "", args...)
	e.must(err)
}

func helmUpgrade(helm string) func(*env, string, ...string) (string, error) {
	return func(e *env, manifest string, flags ...string) (string, error) {
		values, err := yaml.Marshal(map[string]string{"objects": manifest})
		e.must(err)
		return e.tryHelm(helm, string(values), append([]string{"upgrade", "--install", "app", "testdata/chart", "--values", "-"}, flags...)...)
	}
}

func kubectlWith(args ...string) func(*env, string, ...string) (string, error) {
	return func(e *env, manifest string, flags ...string) (string, error) {
		return e.tryKubectl(manifest, slices.Concat(args, flags, []string{"-f", "-"})...)
	}
}

func kubectlReplace(e *env, manifest string, _ ...string) (string, error) {
	for {
		out, err := e.tryKubectl(manifest, "replace", "-f", "-")
		switch {
		case strings.Contains(out, "(NotFound)"):
			return e.tryKubectl(manifest, "create", "-f", "-")
		case !strings.Contains(out, "the object has been modified"):
			// kubectl replace reads and then writes, so any write in between, even of status, makes it ask for another try.
			return out, err
		}
	}
}

// buildFlux builds the program in test/flux when a test first needs it.
var buildFlux = sync.OnceValues(func() ([]byte, error) {
	return goBuild(context.Background(), filepath.Join(testenv.Root(), "test", "flux"), ".").CombinedOutput()
})

func fluxApply(e *env, manifest string, flags ...string) (string, error) {
	if out, err := buildFlux(); err != nil {
		return "", fmt.Errorf("building test/flux: %w: %s", err, out)
	}
	return e.cluster.Run(e.Context(), filepath.Join(binaries, "flux"), manifest, append([]string{"-namespace", e.namespace}, flags...)...)
}

// kubectlEdit sets a field of an object's spec in an editor. It reports whether that changed anything.
func (e *env) kubectlEdit(ref, field, value string) bool {
	e.Helper()
	editor := fmt.Sprintf(`KUBE_EDITOR=perl -pi -e "s/^  %s: .*/  %[1]s: %s/"`, field, value)
	out, err := e.cluster.Run(e.Context(), "env", "", editor, programs["kubectl"], "--namespace", e.namespace, "edit", e.qualified(ref))
	e.must(err)
	return !strings.Contains(out, "no changes made")
}

// qualified adds the API group to a reference, since several tests have a kind called Widget.
func (e *env) qualified(ref string) string {
	resource, name, _ := strings.Cut(ref, "/")
	return resource + "." + e.kindOf(resource).Group + "/" + name
}

// manifest returns an object at a size, such as "3" or "2-10", or with none for "". A new version is a new image.
func (e *env) manifest(ref, size string, version int) string {
	resource, name, _ := strings.Cut(ref, "/")
	kind := e.kindOf(resource)
	spec := fmt.Sprintf(`selector: {matchLabels: {app: %s}}, template: {metadata: {labels: {app: %[1]s}}, spec: {containers: [{name: app, image: "app:%d"}]}}`, name, version)
	low, high, _ := strings.Cut(size, "-")
	if resource == "horizontalpodautoscalers" {
		spec = fmt.Sprintf("scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: %s}, maxReplicas: %s", name, high)
	}
	if required := requiredFields[resource]; required != "" {
		spec = strings.NewReplacer("NAME", name, "app:1", fmt.Sprint("app:", version)).Replace(required)
	}
	if resource == "scaledobjects" {
		spec += ", maxReplicaCount: " + high
	}
	if low != "" {
		spec += fmt.Sprintf(", %s: %s", sizeField[resource], low)
	}
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: %s, labels: {version: v%d}}\nspec: {%s}", kind.GroupVersion(), kind.Kind, name, version, spec)
}

var sizeField = map[string]string{
	"deployments": "replicas", "statefulsets": "replicas", "widgets": "size", "horizontalpodautoscalers": "minReplicas",
	"cronjobs": "suspend", "cronworkflows": "suspend", "scaledobjects": "minReplicaCount", "prometheuses": "replicas",
}

// leftovers returns the lines of an object that are ours: an annotation, a label or field ownership.
func (e *env) leftovers(ref string) (lines string) {
	e.Helper()
	text, err := yaml.JSONToYAML(e.read(ref))
	e.must(err)
	for line := range strings.Lines(string(text)) {
		if strings.Contains(line, "schedule.rs") || strings.Contains(line, "tdset") {
			lines += line
		}
	}
	return lines
}

// awaitRevision waits until the Deployment controller has copied the annotations to the newest ReplicaSet.
func (e *env) awaitRevision(name string) {
	e.Helper()
	eventually(e, "the Deployment controller has seen "+name, true, func() bool {
		d := e.deployment(name)
		return d.Status.ObservedGeneration == d.Generation
	})
}
