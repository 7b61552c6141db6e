package plugin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"

	"schedule.rs/tdset-controller/internal/controller/policy"
	"schedule.rs/tdset-controller/internal/kube/status"
	"schedule.rs/tdset-controller/internal/observe/timeline"
	"schedule.rs/tdset-controller/internal/plugin/survey"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// editor changes one field of the spec of one or more TDSets, and waits for the controller's answer.
type editor struct {
	*cluster
	timeout    time.Duration
	everywhere bool
}

func (e *editor) attach(cmd *cobra.Command, c *cluster) {
	e.cluster, cmd.Args, cmd.ValidArgsFunction = c, oneName, c.completeName
	cmd.Flags().DurationVar(&e.timeout, "timeout", 30*time.Second, "How long to wait for the controller")
	cmd.Flags().BoolVarP(&e.everywhere, "all-namespaces", "A", false, "Change every TDSet of this name, in all namespaces")
}

func suspendCommand(c *cluster) *cobra.Command {
	return switchCommand(c, "suspend", "Stop scaling, and leave the workload as it is", new(true))
}

func resumeCommand(c *cluster) *cobra.Command {
	return switchCommand(c, "resume", "Follow the schedule again after suspend", nil)
}

func switchCommand(c *cluster, verb, short string, suspend *bool) *cobra.Command {
	var e editor
	cmd := &cobra.Command{
		Use: verb + " NAME [-A]", Short: short, Example: "  kubectl tdset " + verb + " shop -n prod",
		RunE: func(cmd *cobra.Command, args []string) error {
			return e.setSuspend(cmd, args[0], suspend)
		},
	}
	e.attach(cmd, c)
	return cmd
}

// setSuspend changes the ClusterTDSet too, if -A meets its TDSets. It would put them back otherwise.
func (e *editor) setSuspend(cmd *cobra.Command, name string, suspend *bool) error {
	patch, err := specPatch("suspend", suspend)
	if err != nil {
		return err
	}
	patchOwner := sync.OnceValue(func() error {
		_, err := e.custom.ScheduleV1().ClusterTDSets().Patch(cmd.Context(), name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: fieldManager})
		return err
	})
	_, err = e.edit(cmd, name, func(tds *schedulev1.TDSet) ([]byte, error) {
		switch {
		case !policy.IsFromCluster(tds):
			return patch, nil
		case e.everywhere:
			return patch, patchOwner()
		}
		return nil, fmt.Errorf("TDSet %s belongs to ClusterTDSet %[1]s, which would put that back: use kubectl tdset wake or sleep, or as a cluster administrator add -A for all its namespaces", name)
	})
	return err
}

// specPatch sets spec[field] to value, or removes it for nil.
func specPatch[T any](field string, value *T) ([]byte, error) {
	return json.Marshal(map[string]map[string]*T{"spec": {field: value}})
}

// edit patches the TDSets of a name, and returns those that the controller has acted on.
// One that fails holds up no other.
func (e *editor) edit(cmd *cobra.Command, name string, patchFor func(*schedulev1.TDSet) ([]byte, error)) (applied []*schedulev1.TDSet, errs error) {
	if e.timeout <= 0 {
		return nil, fmt.Errorf("--timeout is %v: write a length of time such as 30s or 5m", e.timeout)
	}
	if err := e.connect(); err != nil {
		return nil, err
	}
	tdsets, err := e.find(cmd.Context(), name)
	if err != nil {
		return nil, err
	}
	failed := func(tds *schedulev1.TDSet, err error) {
		if e.everywhere {
			err = fmt.Errorf("%s/%s: %w", tds.Namespace, tds.Name, err)
		}
		errs = errors.Join(errs, err)
	}

	var saved []*schedulev1.TDSet
	for i := range tdsets {
		tds := &tdsets[i]
		patch, err := patchFor(tds)
		if err != nil {
			failed(tds, err)
			continue
		}
		patched, err := e.custom.ScheduleV1().TDSets(tds.Namespace).Patch(cmd.Context(), tds.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: fieldManager})
		if err != nil {
			failed(tds, err)
			continue
		}
		saved = append(saved, patched)
	}

	deadline := time.Now().Add(e.timeout)
	for _, tds := range saved {
		if err := e.awaitAnswer(cmd, tds, deadline); err != nil {
			failed(tds, err)
			continue
		}
		applied = append(applied, tds)
	}
	return applied, errs
}

// find returns the TDSets of a name. With no name, it is the namespace's one TDSet with a selector.
func (e *editor) find(ctx context.Context, name string) ([]schedulev1.TDSet, error) {
	switch {
	case e.everywhere && name == "":
		return nil, errors.New("-A needs the name of the TDSets to change, as in: nights -A")
	case strings.Contains(name, "/"):
		return nil, fmt.Errorf("name a TDSet, and not a workload. To find the one that scales it: kubectl tdset why %s", name)
	case e.everywhere:
		list, err := e.custom.ScheduleV1().TDSets(metav1.NamespaceAll).List(ctx, metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector("metadata.name", name).String()})
		if err == nil && len(list.Items) == 0 {
			err = fmt.Errorf("no namespace has a TDSet named %s", name)
		}
		return list.Items, err
	case name != "":
		tds, err := e.custom.ScheduleV1().TDSets(e.namespace).Get(ctx, name, metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			if owners, _ := e.clusterTDSets(ctx, name); len(owners) > 0 {
				return nil, fmt.Errorf("ClusterTDSet %s has no TDSet in namespace %s: name one of its namespaces with -n, or all with -A", name, e.namespace)
			}
			err = fmt.Errorf("%w in namespace %s. If that is a workload, this finds its TDSet: kubectl tdset why deployment/%s", err, e.namespace, name)
		}
		return []schedulev1.TDSet{*tds}, err
	}

	list, err := e.custom.ScheduleV1().TDSets(e.namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	var names []string
	var selectors []schedulev1.TDSet
	for _, tds := range list.Items {
		names = append(names, tds.Name)
		if tds.Spec.Selector != nil {
			selectors = append(selectors, tds)
		}
	}
	switch {
	case names == nil:
		return nil, fmt.Errorf("namespace %s has no TDSet: name another with -n", e.namespace)
	case len(selectors) != 1:
		return nil, fmt.Errorf("namespace %s has %s with a selector, so name one of: %s", e.namespace, timeline.Plural(len(selectors), "TDSet"), strings.Join(names, ", "))
	}
	return selectors, nil
}

// awaitAnswer waits until the controller has reported on a saved change, and prints that report.
func (e *editor) awaitAnswer(cmd *cobra.Command, saved *schedulev1.TDSet, deadline time.Time) error {
	var tds *schedulev1.TDSet
	waiting, cancel := context.WithDeadline(cmd.Context(), deadline)
	defer cancel()
	// The request is not under waiting, so that each TDSet is looked at once, even after another has used up the time.
	err := wait.PollUntilContextCancel(waiting, 100*time.Millisecond, true, func(context.Context) (_ bool, err error) {
		request, cancel := context.WithTimeout(cmd.Context(), max(time.Until(deadline), 5*time.Second))
		defer cancel()
		if tds, err = e.custom.ScheduleV1().TDSets(saved.Namespace).Get(request, saved.Name, metav1.GetOptions{}); err != nil {
			return false, err
		}
		ready := meta.FindStatusCondition(tds.Status.Conditions, status.TypeReady)
		return tds.Status.ObservedGeneration >= saved.Generation && ready != nil && ready.Reason != status.Retrying, nil
	})
	if wait.Interrupted(err) {
		return fmt.Errorf("the change is saved, but the controller has not applied it within %v: check that it runs, and see kubectl describe tds %s", e.timeout, saved.Name)
	} else if err != nil {
		return fmt.Errorf("the change is saved, but its outcome cannot be read: %w", err)
	}

	say(cmd.OutOrStdout(), "%s/%s %s", tds.Namespace, tds.Name, outcome(tds))
	if stall := meta.FindStatusCondition(tds.Status.Conditions, status.TypeStalled); stall != nil {
		say(cmd.ErrOrStderr(), "warning: it is stalled (%s): %s", stall.Reason, stall.Message)
		if !status.LeavesScalingOn(stall.Reason) {
			return errors.New("the change is saved, but may not have reached the workload")
		}
	}
	return nil
}

// outcome says, by the controller's own report, what runs and until when.
func outcome(tds *schedulev1.TDSet) string {
	zone, err := time.LoadLocation(tds.Spec.TimeZone)
	if err != nil {
		zone = time.UTC
	}
	seen, isCap := tds.Status, tds.Spec.Selector != nil
	count, next := survey.DescribeCount(seen.DesiredReplicas, seen.DesiredRelative, isCap), survey.DescribeCount(seen.NextReplicas, seen.NextRelative, isCap)
	ready := fmt.Sprintf("Ready now: %d.", seen.ReadyReplicas)
	if tds.Spec.GracePeriod != "" && seen.DesiredReplicas != nil && *seen.DesiredReplicas == 0 {
		ready += fmt.Sprintf(" What was deployed in the last %s runs on.", tds.Spec.GracePeriod)
	}
	if o := tds.Spec.Override; o != nil && seen.ActiveRule == "override" {
		until, _ := time.Parse(time.RFC3339, o.Until)
		if tds.Spec.Suspend {
			ready = survey.ThenSuspended + " " + ready
		}
		return fmt.Sprintf("runs %s (override) until %s. %s", count, timeline.Moment(until.In(zone)), ready)
	}
	switch {
	case tds.Spec.Suspend:
		return "is suspended, and stays as it is until it is resumed. " + ready
	case seen.ActiveRule == "":
		return "stays as it is. " + ready
	case seen.NextChangeTime == nil:
		return fmt.Sprintf("runs %s (%s), with no change ahead. %s", count, seen.ActiveRule, ready)
	}
	return fmt.Sprintf("runs %s (%s) until %s, then %s. %s", count, seen.ActiveRule, timeline.Moment(seen.NextChangeTime.In(zone)), next, ready)
}
