package plugin

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"schedule.rs/tdset-controller/internal/app/version"
	"schedule.rs/tdset-controller/internal/controller/workload"
	"schedule.rs/tdset-controller/internal/plugin/survey"
	"schedule.rs/tdset-controller/internal/scaling"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
	"schedule.rs/tdset-controller/pkg/generated/clientset/versioned"
	"schedule.rs/tdset-controller/pkg/schedule"
)

// fieldManager must not start with kubectl: Flux takes over such managers' fields.
const fieldManager = "tdset-cli"

// cluster is kubectl's connection flags and, after connect, what they lead to.
type cluster struct {
	rules     *clientcmd.ClientConfigLoadingRules
	overrides clientcmd.ConfigOverrides
	table     scaling.Table

	config    *rest.Config
	kube      kubernetes.Interface
	custom    versioned.Interface
	workloads workload.Client
	namespace string
}

func newCluster(root *cobra.Command) *cluster {
	c := &cluster{rules: clientcmd.NewDefaultClientConfigLoadingRules()}
	c.rules.MigrationRules = nil
	names := clientcmd.RecommendedConfigOverrideFlags("")
	names.ClusterOverrideFlags.APIServer.ShortName = "s"
	root.PersistentFlags().StringVar(&c.rules.ExplicitPath, "kubeconfig", "", "Path to the kubeconfig file to use")
	clientcmd.BindOverrideFlags(&c.overrides, root.PersistentFlags(), names)
	addConfigFlag(root, &c.table)
	return c
}

func (c *cluster) connect() (err error) {
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(c.rules, &c.overrides)
	if c.config, err = loader.ClientConfig(); clientcmd.IsEmptyConfig(err) {
		return errors.New("no cluster is configured: pass --kubeconfig, or set KUBECONFIG")
	} else if err != nil {
		return err
	}
	c.config.UserAgent, c.config.QPS = fieldManager+"/"+version.String(), -1
	if c.namespace, _, err = loader.Namespace(); err != nil {
		return err
	}
	if c.workloads, err = workload.NewClient(c.config, c.table); err != nil {
		return err
	}
	if c.kube, err = kubernetes.NewForConfig(c.config); err != nil {
		return err
	}
	c.custom, err = versioned.NewForConfig(c.config)
	return err
}

func (c *cluster) reader() survey.Reader {
	return survey.Reader{Kube: c.kube, Custom: c.custom, Workloads: c.workloads}
}

func (c *cluster) completeName(cmd *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	if len(args) > 0 || c.connect() != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	if list, err := c.custom.ScheduleV1().TDSets(c.namespace).List(cmd.Context(), metav1.ListOptions{}); err == nil {
		for _, tds := range list.Items {
			names = append(names, tds.Name)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// clusterTDSets returns those of a name, or all. Most users may not read them, and then get none.
func (c *cluster) clusterTDSets(ctx context.Context, name string) ([]schedulev1.ClusterTDSet, error) {
	list, err := c.custom.ScheduleV1().ClusterTDSets().List(ctx, metav1.ListOptions{})
	if apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(list.Items, func(ctds schedulev1.ClusterTDSet) bool { return name != "" && name != ctds.Name }), nil
}

// calendars reads the Calendars that these TDSets name. An invalid one is nil.
func (c *cluster) calendars(ctx context.Context, tdsets ...schedulev1.TDSet) (map[string]*schedule.Calendar, error) {
	calendars, asked := map[string]*schedule.Calendar{}, map[string]bool{"": true}
	for _, tds := range tdsets {
		for _, e := range tds.Spec.Exceptions {
			if asked[e.Calendar] {
				continue
			}
			asked[e.Calendar] = true
			calendar, err := c.custom.ScheduleV1().Calendars().Get(ctx, e.Calendar, metav1.GetOptions{})
			if err == nil {
				calendars[e.Calendar], _ = schedule.ParseCalendar(&calendar.Spec)
			} else if !apierrors.IsNotFound(err) {
				return nil, fmt.Errorf("reading Calendar %s: %w", e.Calendar, err)
			}
		}
	}
	return calendars, nil
}

func oneName(cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("name one TDSet, as in: %s shop", cmd.CommandPath())
	}
	return nil
}
