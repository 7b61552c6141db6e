// Package options reads the controller's command line.
package options

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/klog/v2"

	"schedule.rs/tdset-controller/internal/book"
	"schedule.rs/tdset-controller/internal/connect"
	"schedule.rs/tdset-controller/internal/leader"
)

// Options are the controller's settings.
type Options struct {
	Connection connect.Options
	Election   leader.Options
	// Namespaces is sorted and never empty: all namespaces is one entry, "".
	Namespaces     []string
	Workers        int
	MetricsAddress string
	HealthAddress  string
	Finalizer      bool
	BookImage      string
	Version        bool
}

// Parse reads args. Asked for help, it writes that and returns flag.ErrHelp.
func Parse(args []string, help io.Writer) (Options, error) {
	var o Options
	flags := o.flags()
	flags.SetOutput(io.Discard)
	switch err := flags.Parse(args); {
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprint(help, "tdset-controller scales workloads by the time of day.\n\nFlags take one dash or two:\n")
		flags.SetOutput(help)
		flags.PrintDefaults()
		return o, err
	case err != nil:
		return o, fmt.Errorf("%w; see --help", err)
	case flags.NArg() > 0:
		return o, fmt.Errorf("unexpected argument %q; write a flag's value as --name=value, and see --help", flags.Arg(0))
	case o.Workers < 1:
		return o, fmt.Errorf("--workers is %d: write 1 or more", o.Workers)
	}
	slices.Sort(o.Namespaces)
	if o.Namespaces = slices.Compact(o.Namespaces); o.Namespaces == nil {
		o.Namespaces = []string{metav1.NamespaceAll}
	}
	return o, nil
}

func (o *Options) flags() *flag.FlagSet {
	f := flag.NewFlagSet("tdset-controller", flag.ContinueOnError)
	f.StringVar(&o.Connection.Kubeconfig, "kubeconfig", "", "The kubeconfig `file`. Without it: $KUBECONFIG, then the pod's service account, then ~/.kube/config.")
	f.StringVar(&o.Connection.Master, "master", "", "The API server's `URL`, in place of the kubeconfig's.")
	f.StringVar(&o.Connection.Context, "context", "", "The kubeconfig context to use, in place of the current one.")
	f.Func("namespace", "Work in this `namespace` only. Repeat it for several. Without it, in all.", o.addNamespace)
	f.IntVar(&o.Workers, "workers", 16, "How many objects of one kind are reconciled at a time, for each --namespace.")
	f.StringVar(&o.MetricsAddress, "metrics-bind-address", ":8080", "The `address` of /metrics; 0 turns it off.")
	f.StringVar(&o.HealthAddress, "health-probe-bind-address", ":8081", "The `address` of /healthz and /readyz; 0 turns them off.")
	f.StringVar(&o.BookImage, "book-image", book.DefaultImage, "The busybox `image` that serves Books, if it must come from a mirror.")
	f.BoolVar(&o.Finalizer, "finalizer", true, "Make the deletion of a TDSet wait until its workloads are released. Turn it off if the controller's rights go when a namespace does.")
	f.BoolVar(&o.Version, "version", false, "Print the version and exit.")

	f.BoolVar(&o.Election.Enabled, "leader-elect", false, "Work only while holding a Lease, so that several replicas can run.")
	f.StringVar(&o.Election.Namespace, "leader-elect-resource-namespace", "", "The Lease's namespace. Without it, the pod's or the kubeconfig context's.")
	f.StringVar(&o.Election.Name, "leader-elect-resource-name", "", "The Lease's name. Without it, tdset-controller, with a suffix for each set of --namespace flags.")
	f.DurationVar(&o.Election.LeaseDuration, "leader-elect-lease-duration", 15*time.Second, "How long a standby waits for a silent leader.")
	f.DurationVar(&o.Election.RenewDeadline, "leader-elect-renew-deadline", 10*time.Second, "How long a leader goes on while it cannot renew the Lease.")
	f.DurationVar(&o.Election.RetryPeriod, "leader-elect-retry-period", time.Second, "How often the Lease is renewed or tried for.")
	klog.InitFlags(f)
	return f
}

func (o *Options) addNamespace(name string) error {
	if len(validation.IsDNS1123Label(name)) > 0 {
		return errors.New("write one namespace's name, and repeat the flag for another")
	}
	o.Namespaces = append(o.Namespaces, name)
	return nil
}
