package plugin

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/metadata"

	"schedule.rs/tdset-controller/internal/observe/timeline"
	"schedule.rs/tdset-controller/internal/plugin/importer"
	"schedule.rs/tdset-controller/internal/plugin/survey"
	"schedule.rs/tdset-controller/internal/scaling"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// takeSizesOver writes each saved size into the annotation schedule.rs/own-size. That changes nothing
// until a TDSet holds the workload, so it may be interrupted and repeated. It adds to the result's messages.
func (o *importOptions) takeSizesOver(cmd *cobra.Command, result *importer.Result) error {
	ctx := cmd.Context()
	if o.files != nil {
		if err := o.readSavedForFiles(ctx, result); err != nil {
			return err
		}
	}
	result.LeftOut = append(result.LeftOut, result.UnreadSizes...)
	client, err := metadata.NewForConfig(o.config)
	if err != nil {
		return err
	}
	live := map[scaling.Ref]*scaling.Object{}
	listErrs := map[schema.GroupKind]error{}
	var asleep []scaling.Ref
	for _, saved := range result.Saved {
		ref := saved.Workload
		if _, isListed := listErrs[ref.GroupKind]; !isListed {
			listErrs[ref.GroupKind] = o.listInto(ctx, live, ref.GroupKind)
		}
		w, err := live[ref], listErrs[ref.GroupKind]
		var takeOver scaling.TakeOver
		if w != nil {
			takeOver, err = w.PlanTakeOver(saved.Restore, saved.SleepSize, time.Now())
		}
		if err == nil && takeOver.IsNeeded {
			err = writeOwnSize(ctx, client, w, takeOver.Text)
		}
		if err != nil {
			result.LeftOut = append(result.LeftOut, fmt.Sprintf("The size of %s in %s was not taken over: %v", ref.Title(), ref.Namespace, err))
		} else if takeOver.Text != "" {
			say(cmd.ErrOrStderr(), "%s: %v will wake to %s", ref.Namespace, w, w.Kind.Describe(takeOver.Own))
			asleep = append(asleep, ref)
		}
		if ctx.Err() != nil {
			return fmt.Errorf("%w: run the command again", ctx.Err())
		}
	}
	result.Notes = append(result.Notes, fmt.Sprintf("%s taken over. Apply the TDSets only once %s no longer acts on these workloads.", timeline.Plural(len(asleep), "size"), o.tool))
	return o.checkMornings(ctx, result, asleep)
}

// readSavedForFiles reads the sizes from the cluster, for the namespaces that the files are about.
func (o *importOptions) readSavedForFiles(ctx context.Context, result *importer.Result) error {
	if err := o.connect(); err != nil {
		return err
	}
	var namespaces []string
	for i, p := range result.Policies {
		if p.Namespaces == nil {
			// The sizes are copied in this namespace, so the TDSet must not be applied in another.
			result.Policies[i].Namespace = cmp.Or(p.Namespace, o.namespace)
		}
		namespaces = append(namespaces, result.Policies[i].Namespace)
	}
	query := metav1.NamespaceAll
	if namespaces = slices.Compact(namespaces); len(namespaces) == 1 {
		query = namespaces[0]
	}
	live, err := o.translateCluster(ctx, query)
	if err != nil {
		return err
	}
	result.Saved = slices.DeleteFunc(live.Saved, func(s importer.Saved) bool {
		return !slices.Contains(namespaces, s.Workload.Namespace) && !slices.Contains(namespaces, metav1.NamespaceAll)
	})
	result.UnreadSizes, o.namespace = live.UnreadSizes, query
	return nil
}

func (o *importOptions) listInto(ctx context.Context, live map[scaling.Ref]*scaling.Object, name schema.GroupKind) (err error) {
	kind := scaling.SelectableKind(name)
	if kind == nil {
		if kind, err = o.workloads.Resolve(ctx, name); err != nil {
			return err
		}
	}
	listed, err := o.workloads.List(ctx, kind, o.namespace)
	for _, w := range listed {
		live[w.Ref()] = w.Object
	}
	return err
}

// writeOwnSize first removes an annotation that is there. Only a change counts as newer than the other tool's last write.
func writeOwnSize(ctx context.Context, client metadata.Interface, w *scaling.Object, text string) error {
	values := []*string{&text}
	if w.HasOwnSizeText(text) {
		values = []*string{nil, &text}
	}
	for _, value := range values {
		patch, err := json.Marshal(map[string]map[string]map[string]*string{"metadata": {"annotations": {scaling.OwnSizeAnnotation: value}}})
		if err == nil {
			_, err = client.Resource(w.Kind.Resource).Namespace(w.Namespace).Patch(ctx, w.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: fieldManager})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkMornings tries the new TDSets against the cluster, and names each sleeping workload that they would not wake, or would wake at once.
func (o *importOptions) checkMornings(ctx context.Context, result *importer.Result, asleep []scaling.Ref) error {
	if asleep == nil {
		return nil
	}
	query := survey.Query{Namespace: o.namespace}
	for _, p := range result.Policies {
		switch obj := p.Object().(type) {
		case *schedulev1.TDSet:
			query.Trial.TDSets = append(query.Trial.TDSets, *obj)
		case *schedulev1.ClusterTDSet:
			query.Trial.ClusterTDSets = append(query.Trial.ClusterTDSets, *obj)
		}
	}
	var found *survey.Survey
	if result.Policies != nil {
		var err error
		if found, err = o.reader().Read(ctx, query); err != nil {
			return err
		}
	}
	for _, ref := range asleep {
		var e survey.Explanation
		if found != nil {
			// With an error, no TDSet is known to scale it.
			e, _ = found.Explain(ref)
		}
		if e.By == nil {
			cause := "none selects it"
			if len(e.Others) > 0 {
				cause = e.Others[0].Cause
			}
			result.LeftOut = append(result.LeftOut, fmt.Sprintf("%s in %s sleeps, and no TDSet will wake it, since %s: wake it yourself, or write one that holds it", ref.Title(), ref.Namespace, cause))
		} else if e.Goal > e.Size {
			result.Notes = append(result.Notes, fmt.Sprintf("%s in %s wakes as soon as the TDSet %s is applied.", ref.Title(), ref.Namespace, e.By.Name))
		}
	}
	return nil
}
