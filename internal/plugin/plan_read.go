package plugin

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"schedule.rs/tdset-controller/internal/controller/clustertdset"
	"schedule.rs/tdset-controller/internal/controller/policy"
	"schedule.rs/tdset-controller/internal/validation"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// read returns what is to be planned, from files or from the cluster.
func (o *planOptions) read(cmd *cobra.Command, name string, now time.Time) (*input, error) {
	ctx := cmd.Context()
	if o.files != nil {
		o.namespace = cmp.Or(o.overrides.Context.Namespace, metav1.NamespaceDefault)
		return readFiles(ctx, o.files, cmd.InOrStdin(), o.table, now)
	}
	if err := o.connect(); err != nil {
		return nil, fmt.Errorf("%w; to plan a file, pass -f", err)
	}
	tdsets, owners, err := o.list(ctx, name, now)
	if err != nil {
		return nil, err
	}
	all := slices.Clone(tdsets)
	for _, ctds := range owners {
		all = append(all, *clustertdset.Template(&ctds))
	}
	in := &input{}
	if in.calendars, err = o.calendars(ctx, all...); err != nil {
		return nil, err
	}

	for _, ctds := range owners {
		errs, warnings := clustertdset.Validate(&ctds, in.calendars, o.table, now)
		if in.note("ClusterTDSet "+ctds.Name, errs, warnings); len(errs) == 0 {
			in.clusterTDSets = append(in.clusterTDSets, ctds)
		}
	}
	for _, tds := range tdsets {
		errs, warnings := validation.TDSet(&tds, in.calendars, o.table, now)
		if in.note(tds.Namespace+"/"+tds.Name, errs, warnings); len(errs) == 0 {
			in.tdsets = append(in.tdsets, tds)
		}
	}
	return in, nil
}

func (in *input) note(title string, errs field.ErrorList, warnings []string) {
	for _, warning := range warnings {
		in.warnings = append(in.warnings, title+": "+warning)
	}
	if len(errs) > 0 {
		in.errors = append(in.errors, fmt.Sprintf("%s: %v", title, errs.ToAggregate()))
	}
}

// list reads from the cluster. A name that no TDSet of the context's namespace has may be a ClusterTDSet's.
func (o *planOptions) list(ctx context.Context, name string, now time.Time) (tdsets []schedulev1.TDSet, owners []schedulev1.ClusterTDSet, _ error) {
	if o.everywhere {
		o.namespace = metav1.NamespaceAll
	}
	client := o.custom.ScheduleV1().TDSets(o.namespace)
	if name != "" && !o.everywhere {
		tds, err := client.Get(ctx, name, metav1.GetOptions{})
		if apierrors.IsNotFound(err) && o.overrides.Context.Namespace == "" {
			if owners, _ = o.clusterTDSets(ctx, name); len(owners) > 0 {
				return nil, owners, nil
			}
		}
		return []schedulev1.TDSet{*tds}, nil, err
	}

	list, err := client.List(ctx, metav1.ListOptions{})
	if err != nil || !o.everywhere || o.output == "json" {
		return list.Items, nil, err
	}
	// For a person, one picture stands for all the TDSets that follow their ClusterTDSet.
	owners, err = o.clusterTDSets(ctx, name)
	return slices.DeleteFunc(list.Items, func(tds schedulev1.TDSet) bool {
		isShown := slices.ContainsFunc(owners, func(ctds schedulev1.ClusterTDSet) bool { return ctds.Name == tds.Name })
		return isShown && policy.IsFromCluster(&tds) && !policy.IsOverridden(&tds, now)
	}), owners, err
}
