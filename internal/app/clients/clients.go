// Package clients finds the cluster, builds the clients, and checks that the
// controller can work there.
package clients

import (
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"time"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	coordinationv1 "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/util/flowcontrol"

	"schedule.rs/tdset-controller/internal/app/version"
	"schedule.rs/tdset-controller/internal/controller/workload"
	"schedule.rs/tdset-controller/internal/scaling"
	"schedule.rs/tdset-controller/pkg/generated/clientset/versioned"
)

// requestTimeout ends a request that will never be answered.
const requestTimeout = 15 * time.Second

// Options say where the cluster is.
type Options struct {
	Kubeconfig string `json:"kubeconfig"`
	Master     string `json:"master"`
	Context    string `json:"context"`
	// QPS limits all requests but those of informers and the Lease. 0 is no limit.
	QPS   float64 `json:"qps"`
	Burst int     `json:"burst"`
}

// Clients read and write. They time out, and so cannot hold a watch open.
type Clients struct {
	Kube      kubernetes.Interface
	Custom    versioned.Interface
	Workloads workload.Client
}

// Watchers are the clients of informers: for the built-in kinds, for ours and for any.
type Watchers struct {
	Kube     kubernetes.Interface
	Custom   versioned.Interface
	Dynamic  dynamic.Interface
	Metadata metadata.Interface
}

// Cluster is a connection to an API server.
type Cluster struct {
	Clients
	Watch Watchers
	// Leases has a connection of its own, and is never held back by the limit on requests.
	Leases coordinationv1.LeasesGetter

	Server string
	// Namespace is the pod's, or the kubeconfig context's.
	Namespace string
}

// New builds the clients. It sends no request.
func New(opts Options, table scaling.Table) (*Cluster, error) {
	config, namespace, err := opts.load()
	if err != nil {
		return nil, err
	}
	// The API server takes the field manager's name from what precedes the slash.
	config.UserAgent = scaling.FieldManager + "/" + version.String()
	// The default of five requests a second would make a large fleet minutes
	// late. The server's own priority and fairness does the pacing.
	config.QPS = -1

	// With the default of 30 seconds, a dial could still be hanging long after an outage has ended.
	config.Dial = (&net.Dialer{Timeout: 5 * time.Second, KeepAlive: 30 * time.Second}).DialContext

	cluster := &Cluster{Server: config.Host, Namespace: namespace}
	leasing := rest.CopyConfig(config)
	leasing.Timeout = requestTimeout
	if cluster.Leases, err = coordinationv1.NewForConfig(leasing); err != nil {
		return nil, fmt.Errorf("the kubeconfig cannot be used: %w", err)
	}

	config.Wrap(oneConnection())
	var errs [7]error
	watching := rest.CopyConfig(config)
	watching.Wrap(traced(true))
	watching.Wrap(reportFailures)
	cluster.Watch.Kube, errs[0] = kubernetes.NewForConfig(watching)
	cluster.Watch.Custom, errs[1] = versioned.NewForConfig(watching)
	cluster.Watch.Dynamic, errs[2] = dynamic.NewForConfig(watching)
	cluster.Watch.Metadata, errs[6] = metadata.NewForConfig(watching)

	config.Timeout = requestTimeout
	if opts.QPS > 0 {
		config.RateLimiter = flowcontrol.NewTokenBucketRateLimiter(float32(opts.QPS), opts.Burst)
	}
	config.Wrap(traced(false))
	config.Wrap(guarded)
	config.Wrap(returnLongWaits)
	cluster.Kube, errs[3] = kubernetes.NewForConfig(config)
	cluster.Custom, errs[4] = versioned.NewForConfig(config)
	cluster.Workloads, errs[5] = workload.NewClient(config, table)
	return cluster, errors.Join(errs[:]...)
}

// OwnNamespace returns that of the controller's pod, or "" if it runs outside a cluster.
func (c *Cluster) OwnNamespace() string {
	if os.Getenv("KUBERNETES_SERVICE_HOST") == "" {
		return ""
	}
	return c.Namespace
}

// Self guesses the controller's Deployment from its pod's name:
// the pod scaler-5d4f8-x2k9q belongs to the Deployment scaler.
func (c *Cluster) Self() cache.ObjectName {
	host, _ := os.Hostname()
	parts := strings.Split(host, "-")
	if c.OwnNamespace() == "" || len(parts) < 3 {
		return cache.ObjectName{}
	}
	return cache.NewObjectName(c.Namespace, strings.Join(parts[:len(parts)-2], "-"))
}

func (o Options) load() (config *rest.Config, namespace string, err error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = o.Kubeconfig
	// Migration would copy a kubeconfig from its pre-1.0 path, and we must not write to the home folder.
	rules.MigrationRules = nil
	rules.WarnIfAllMissing = false

	named := o.Kubeconfig != "" || o.Context != "" || os.Getenv(clientcmd.RecommendedConfigPathEnvVar) != ""
	if _, err := rest.InClusterConfig(); !named && err == nil {
		// With no file to read, the loader turns to the service account.
		rules.Precedence = nil
	}
	overrides := &clientcmd.ConfigOverrides{CurrentContext: o.Context}
	overrides.ClusterInfo.Server = o.Master
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, overrides)

	if config, err = loader.ClientConfig(); err == nil {
		namespace, _, err = loader.Namespace()
	}
	switch {
	case clientcmd.IsEmptyConfig(err):
		return nil, "", errors.New("no cluster is configured: pass --kubeconfig, set KUBECONFIG to a file that exists, or try make demo for a local cluster")
	case err != nil:
		return nil, "", fmt.Errorf("the kubeconfig cannot be used: %w; check --kubeconfig, --context and KUBECONFIG", err)
	}
	return config, namespace, nil
}
