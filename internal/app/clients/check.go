package clients

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"

	"schedule.rs/tdset-controller/internal/scaling"
	bookv1 "schedule.rs/tdset-controller/pkg/apis/book/v1"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

const (
	checkTimeout = 10 * time.Second
	// A CRD that was applied a moment ago takes this long, at most, to be served.
	crdPatience = 3 * time.Second
	installCRDs = "install the CRDs with make install, or tdset-controller --print-crds | kubectl apply -f -"
)

var (
	tdsets    = schedulev1.SchemeGroupVersion.WithResource("tdsets")
	calendars = schedulev1.SchemeGroupVersion.WithResource("calendars")
	custom    = []schema.GroupVersionResource{tdsets, calendars, bookv1.SchemeGroupVersion.WithResource("books")}
	builtIn   = []schema.GroupVersionResource{
		scaling.Deployment.Resource, scaling.StatefulSet.Resource, scaling.HPA.Resource,
		corev1.SchemeGroupVersion.WithResource("services"),
		corev1.SchemeGroupVersion.WithResource("configmaps"),
	}
)

// Check fails if there is no server, no CRD, or no permission in any of the namespaces.
// An informer would only retry those for ever.
func (c *Cluster) Check(ctx context.Context, namespaces []string) error {
	for _, resource := range custom {
		if err := c.awaitCRD(ctx, resource); err != nil {
			return err
		}
	}
	var err error
	for _, namespace := range namespaces {
		if err = c.CheckNamespace(ctx, namespace); err == nil {
			return nil
		} else if !apierrors.IsForbidden(err) {
			break
		}
	}
	return c.Explain(err)
}

// CheckNamespace fails if any kind that we cache cannot be listed and watched there.
func (c *Cluster) CheckNamespace(ctx context.Context, namespace string) error {
	for _, resource := range slices.Concat(custom, builtIn) {
		if err := c.checkReadable(ctx, resource, namespace); err != nil {
			return err
		}
	}
	return nil
}

// CheckClusterTDSets returns why they cannot be served, or "". The controller then runs on without them.
// An error means that it is not known.
func (c *Cluster) CheckClusterTDSets(ctx context.Context, namespace string) (whyNot string, _ error) {
	if namespace != metav1.NamespaceAll {
		return "the controller is confined by --namespace", nil
	}
	for _, resource := range []schema.GroupVersionResource{schedulev1.SchemeGroupVersion.WithResource("clustertdsets"), corev1.SchemeGroupVersion.WithResource("namespaces")} {
		switch err := c.checkReadable(ctx, resource, namespace); {
		case apierrors.IsNotFound(err):
			return "their CRD is missing: " + installCRDs, nil
		case apierrors.IsForbidden(err):
			return err.Error() + ": grant the roles in artifacts/deploy/rbac.yaml", nil
		case err != nil:
			return "", err
		}
	}
	return "", nil
}

// Explain adds the cure to the error of a request made at start-up.
func (c *Cluster) Explain(err error) error {
	switch {
	case apierrors.IsUnauthorized(err):
		return fmt.Errorf("the API server at %s does not accept the credentials: log in again, or pass another --kubeconfig or --context", c.Server)
	case apierrors.IsForbidden(err):
		return fmt.Errorf("%w: grant the roles in artifacts/deploy/rbac.yaml, or name the permitted namespaces with --namespace", err)
	}
	return fmt.Errorf("cannot reach the API server at %s: %w; check that the cluster is up, and --kubeconfig, --context and --master", c.Server, err)
}

func (c *Cluster) awaitCRD(ctx context.Context, resource schema.GroupVersionResource) error {
	deadline := time.Now().Add(crdPatience)
	return wait.PollUntilContextCancel(ctx, 250*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		served, err := c.discover(ctx, resource.GroupVersion())
		if err != nil {
			return false, c.Explain(err)
		}
		var problem error
		i := slices.IndexFunc(served, func(r metav1.APIResource) bool { return r.Name == resource.Resource })
		switch {
		case i < 0:
			problem = fmt.Errorf("the cluster at %s does not serve %s: %s", c.Server, resource.GroupResource(), installCRDs)
		case resource == tdsets && !slices.Contains(served[i].ShortNames, "tds"):
			// That CRD would drop our status fields, so we would write them again and again.
			problem = errors.New("the TDSet CRD is still the earlier operator's: stop that operator, then " + installCRDs)
		default:
			return true, nil
		}
		if time.Now().After(deadline) {
			return false, problem
		}
		return false, nil
	})
}

func (c *Cluster) discover(ctx context.Context, version schema.GroupVersion) ([]metav1.APIResource, error) {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	result := c.Kube.Discovery().RESTClient().Get().AbsPath(versionPath(version)).SetHeader("Accept", "application/json").Do(ctx)
	if apierrors.IsNotFound(result.Error()) {
		return nil, nil
	}
	body, err := result.Raw()
	if err != nil {
		return nil, result.Error()
	}
	var list metav1.APIResourceList
	err = json.Unmarshal(body, &list)
	return list.APIResources, err
}

func (c *Cluster) checkReadable(ctx context.Context, resource schema.GroupVersionResource, namespace string) error {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	client := c.Kube.Discovery().RESTClient()
	prefix := versionPath(resource.GroupVersion())
	if namespace != metav1.NamespaceAll && resource != calendars {
		prefix = path.Join(prefix, "namespaces", namespace)
	}
	if err := client.Get().AbsPath(prefix, resource.Resource).Param("limit", "1").Do(ctx).Error(); err != nil {
		return err
	}
	// The selector spares the server from sending every object.
	watch, err := client.Get().AbsPath(prefix, resource.Resource).Param("watch", "true").Param("fieldSelector", "metadata.name=-").Stream(ctx)
	if err != nil {
		return err
	}
	return watch.Close()
}

func versionPath(version schema.GroupVersion) string {
	if version.Group == "" {
		return "/api/" + version.Version
	}
	return "/apis/" + version.String()
}
