package plugin

import (
	"cmp"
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
	sizes := fmt.Sprintf("%s %s has a size of %d, with %s ready.", e.Kind, e.Name, e.Size, plural(int(e.Ready), "pod"))
	if e.OwnSize != nil {
		sizes += fmt.Sprintf(" Its own size is %d.", *e.OwnSize)
	}
	if e.OnOff {
		sizes = fmt.Sprintf("%s %s is %s.", e.Kind, e.Name, describeSize(e.Workload, e.Size))
	}
	if e.OnOff && e.OwnSize != nil {
		sizes += fmt.Sprintf(" Its owner has it %s.", describeSize(e.Workload, *e.OwnSize))
	}
	say(w, "%s", sizes)
	if b := e.Bounds; b != nil {
		say(w, "Its bounds are %s, and its own are %s.", b.Now, b.Own)
	}
	if hpa := e.HPA; hpa != nil && hpa.Bounds == hpa.OwnBounds {
		say(w, "Its HPA %s has its own bounds, %s.", hpa.Name, hpa.Bounds)
	} else if hpa != nil {
		say(w, "Its HPA %s has the bounds %s, and its own are %s.", hpa.Name, hpa.Bounds, hpa.OwnBounds)
	}
	for _, other := range e.Others {
		say(w, "TDSet %s leaves it alone: %s.", other.TDSet, other.Cause)
	}

	switch by := e.By; {
	case by != nil:
		say(w, "TDSet %s %s", by.Name, describeSchedule(*by))
		if by.ClusterTDSet != "" {
			say(w, "Its schedule is that of ClusterTDSet %s.", by.ClusterTDSet)
		}
		if by.HasStages {
			say(w, "Stage: %s", e.Stage)
		}
		say(w, "State: %s", describeState(e.Workload))
		if by.Stalled || by.Reason == survey.NotReported {
			say(w, "The TDSet reports %s. See: kubectl tdset status %s -n %s", by.Reason, by.Name, namespace)
		}
		say(w, "%s -n %s", advice(e), namespace)
		if by.OverrideUntil != nil {
			say(w, "To end the override: kubectl tdset override %s --clear -n %s", by.Name, namespace)
		}
		if by.Suspended && by.Rule != "" && by.ClusterTDSet != "" {
			say(w, "To end the suspension, as a cluster administrator: kubectl tdset resume %s -A", by.Name)
		} else if by.Suspended && by.Rule != "" {
			say(w, "To end the suspension: kubectl tdset resume %s -n %s", by.Name, namespace)
		}
	case e.TDSetsUnread && e.OwnSize != nil:
		say(w, "Its record says that TDSet %s holds it. Ask someone who may read that.", cmp.Or(e.RecordedBy...))
	case e.TDSetsUnread:
		say(w, "No TDSet holds it now.")
	case e.OwnSize != nil && e.Goal != e.Size:
		say(w, "No TDSet asks for it any more, so a running controller gives it its own size back. Without one: kubectl tdset release -n %s", namespace)
	case e.OwnSize != nil:
		say(w, "It was held by a TDSet that is now suspended or invalid. See: kubectl tdset status -n %s", namespace)
	case e.Owner != "":
		say(w, "No TDSet scales it. It belongs to %s, which may set its size: ask about that.", e.Owner)
	default:
		say(w, "No TDSet scales it, so its size is its owner's.")
	}
}

// advice is the command that changes the size of a workload that a TDSet scales.
func advice(e survey.Explanation) string {
	by, them := e.By, "it"
	if by.IsCap {
		them = "it, and all that the TDSet selects"
	}
	// The end of an override need not be followed by a change of the schedule.
	end := ""
	if by.NextChange == nil || by.OverrideUntil != nil {
		end = " --for 2h"
	}
	isLowered := e.OwnSize != nil && e.Goal < *e.OwnSize || e.State == survey.Lowered || e.State == survey.Asleep && e.Bounds != nil
	switch {
	case e.State == survey.Failed || e.State == survey.NotReady && !isLowered:
		return fmt.Sprintf("Another count will not help: its pods have to be mended. See: kubectl describe %s/%s", strings.ToLower(e.Kind), e.Name)
	case e.GraceEnds != nil && by.ClusterTDSet != "":
		return fmt.Sprintf("Only a cluster administrator can end that sooner, in spec.gracePeriod: kubectl edit ctds %s", by.Name)
	case e.GraceEnds != nil:
		return fmt.Sprintf("To end that sooner, shorten spec.gracePeriod: kubectl edit tds %s", by.Name)
	case isLowered:
		return fmt.Sprintf("To wake %s: kubectl tdset wake %s%s", them, by.Name, end)
	case e.State == survey.Off && !e.ViaScale:
		return fmt.Sprintf("To start it, deploy it turned on. See: kubectl describe %s/%s", strings.ToLower(e.Kind), e.Name)
	case e.State == survey.Off && (by.IsCap || by.Replicas == nil):
		return fmt.Sprintf("To start it, deploy it with a size. While the TDSet is awake, this does too: kubectl scale %s/%s --replicas 1", strings.ToLower(e.Kind), e.Name)
	case by.IsCap || e.OnOff || by.Replicas == nil && !by.OwnsTarget:
		return fmt.Sprintf("To stop %s: kubectl tdset sleep %s%s", them, by.Name, end)
	}
	return fmt.Sprintf("To run another count: kubectl tdset override %s --replicas %d --for 2h", by.Name, e.Goal+1)
}
