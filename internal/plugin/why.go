package plugin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/restmapper"

	"schedule.rs/tdset-controller/internal/plugin/survey"
	"schedule.rs/tdset-controller/internal/scaling"
)

func whyCommand(c *cluster) *cobra.Command {
	return &cobra.Command{
		Use:   "why KIND/NAME",
		Short: "Say which TDSet and rule give a workload its size, and how to change it",
		Example: `  kubectl tdset why deployment/web -n staging
  kubectl tdset why sts/db`,
		RunE: func(cmd *cobra.Command, args []string) error {
			// kubectl takes both "deployment/web" and "deployment web".
			resource, name, _ := strings.Cut(strings.Join(args, "/"), "/")
			if resource == "" || name == "" || strings.Contains(name, "/") {
				return errors.New("name one workload with its kind, as in: kubectl tdset why deployment/web")
			}
			if err := c.connect(); err != nil {
				return err
			}
			ref, err := c.resolve(resource, name)
			if err != nil {
				return err
			}
			found, ref, err := c.readFor(cmd.Context(), ref)
			if err != nil {
				return err
			}
			warnOfUnread(cmd, found)
			explanation, err := found.Explain(ref)
			if err != nil {
				return err
			}
			writeExplanation(cmd.OutOrStdout(), explanation, ref.Namespace)
			return nil
		},
	}
}

// resolve reads a kind as kubectl does: deploy, Deployment and deployments.apps are the same.
func (c *cluster) resolve(resource, name string) (scaling.Ref, error) {
	discovery := memory.NewMemCacheClient(c.kube.Discovery())
	mapper := restmapper.NewShortcutExpander(restmapper.NewDeferredDiscoveryRESTMapper(discovery), discovery, nil)
	kind, err := mapper.KindFor(schema.ParseGroupResource(strings.ToLower(resource)).WithVersion(""))
	switch {
	case meta.IsNoMatchError(err):
		err = fmt.Errorf("the cluster has no kind %q", resource)
	case kind.Kind == "Pod":
		err = errors.New("a pod has no size: ask about its Deployment or StatefulSet")
	case kind.Kind == "TDSet" || kind.Kind == "ClusterTDSet":
		err = fmt.Errorf("ask about one of its workloads, or see them all with: kubectl tdset status %s", name)
	}
	return scaling.Ref{GroupKind: kind.GroupKind(), Namespace: c.namespace, Name: name}, err
}

// readFor surveys a workload's namespace. For an HPA, the workload is its target.
func (c *cluster) readFor(ctx context.Context, ref scaling.Ref) (*survey.Survey, scaling.Ref, error) {
	found, err := c.reader().Read(ctx, survey.Query{Namespace: ref.Namespace, Also: &ref})
	if err != nil || ref.GroupKind != scaling.HPA.GroupKind {
		return found, ref, err
	}
	if target, exists := found.TargetOf(ref); exists && target.GroupKind != ref.GroupKind {
		return c.readFor(ctx, target)
	}
	return found, ref, nil
}

func writeExplanation(w io.Writer, e survey.Explanation, namespace string) {
	for _, line := range e.Lines(namespace) {
		say(w, "%s", line)
	}
}
