// Package connect finds the cluster, builds the clients, and checks that the
// controller can work there.
package connect

import (
	"errors"
	"fmt"
	"os"
	"time"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"schedule.rs/tdset-controller/internal/version"
	"schedule.rs/tdset-controller/pkg/generated/clientset/versioned"
)

// requestTimeout frees a worker whose request will never be answered.
const requestTimeout = 15 * time.Second

// Options say where the cluster is.
type Options struct {
	Kubeconfig, Master, Context string
}

// Clients has a client for the built-in kinds and one for ours.
type Clients struct {
	Kube   kubernetes.Interface
	Custom versioned.Interface
}

// Cluster is a connection to an API server.
type Cluster struct {
	// Clients time out, and so cannot hold a watch open. Watch can.
	Clients
	Watch Clients

	Server string
	// Namespace is the pod's, or the kubeconfig context's.
	Namespace string
}

// To builds the clients. It sends no request.
func To(opts Options) (*Cluster, error) {
	config, namespace, err := opts.load()
	if err != nil {
		return nil, err
	}
	// The API server takes the field manager's name from what precedes the slash.
	config.UserAgent = "tdset-controller/" + version.String()
	// The default of five requests a second would make a large fleet minutes
	// late. The server's own priority and fairness does the pacing.
	config.QPS = -1

	cluster := &Cluster{Server: config.Host, Namespace: namespace}
	if cluster.Watch, err = newClients(config); err != nil {
		return nil, err
	}
	config.Timeout = requestTimeout
	cluster.Clients, err = newClients(config)
	return cluster, err
}

func newClients(config *rest.Config) (Clients, error) {
	kube, err := kubernetes.NewForConfig(config)
	if err != nil {
		return Clients{}, fmt.Errorf("the kubeconfig cannot be used: %w", err)
	}
	custom, err := versioned.NewForConfig(config)
	return Clients{Kube: kube, Custom: custom}, err
}

func (o Options) load() (config *rest.Config, namespace string, err error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = o.Kubeconfig
	// Left on, loading would copy a kubeconfig from its pre-1.0 place.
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
