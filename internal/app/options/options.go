// Package options reads the controller's command line and its configuration file.
package options

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"math"
	"os"
	"slices"
	"time"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/klog/v2"

	"schedule.rs/tdset-controller/internal/app/clients"
	"schedule.rs/tdset-controller/internal/app/election"
	"schedule.rs/tdset-controller/internal/controller/book"
	"schedule.rs/tdset-controller/internal/scaling"
)

// Options are the controller's settings. The tags are the keys of the file.
type Options struct {
	Connection clients.Options  `json:"clientConnection"`
	Election   election.Options `json:"leaderElection"`
	// Namespaces is sorted and never empty: all namespaces is one entry, "".
	Namespaces     []string `json:"namespaces"`
	Workers        int      `json:"workers"`
	Finalizer      bool     `json:"finalizer"`
	BookImage      string   `json:"bookImage"`
	BookFixedUser  bool     `json:"bookFixedUser"`
	MetricsAddress string   `json:"metricsBindAddress"`
	HealthAddress  string   `json:"healthProbeBindAddress"`
	WebhookAddress string   `json:"webhookBindAddress"`
	WebhookCertDir string   `json:"webhookCertDir"`
	InspectAddress string   `json:"inspectBindAddress"`
	Logging        Logging  `json:"logging"`
	// Table is made of these two.
	Kinds     []scaling.Row `json:"kinds"`
	SkipKinds []string      `json:"skipKinds"`

	Table     scaling.Table `json:"-"`
	Config    string        `json:"-"`
	Version   bool          `json:"-"`
	PrintCRDs bool          `json:"-"`
}

// BookServer returns how the pods of Books run.
func (o Options) BookServer() book.Server {
	return book.Server{Image: o.BookImage, FixedUser: o.BookFixedUser}
}

// Logging says how klog writes.
type Logging struct {
	Format    string `json:"format"`
	Verbosity int    `json:"verbosity"`
}

// Start switches klog to the format.
func (l Logging) Start() {
	if l.Format == "json" {
		// klog has applied -v by the time it calls the handler.
		handler := slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: slog.Level(math.MinInt)})
		klog.SetLogger(logr.FromSlogHandler(handler))
	}
}

// Parse reads args. Asked for help, it writes that and returns flag.ErrHelp.
func Parse(args []string, help io.Writer) (Options, error) {
	var o Options
	var namespaces, skipKinds []string
	flags := o.flags(&namespaces, &skipKinds)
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
	}
	if o.Config != "" {
		err := o.load(o.Config)
		// Parsing the flags again lets them win.
		if err := errors.Join(err, flags.Set("v", fmt.Sprint(o.Logging.Verbosity)), flags.Parse(args)); err != nil {
			return o, fmt.Errorf("--config %s: %w", o.Config, err)
		}
	}
	if namespaces != nil {
		o.Namespaces = namespaces
	}
	if skipKinds != nil {
		o.SkipKinds = skipKinds
	}
	err := o.validate()
	if err == nil {
		o.Table, err = scaling.NewTable(o.Kinds, o.SkipKinds)
	}
	slices.Sort(o.Namespaces)
	if o.Namespaces = slices.Compact(o.Namespaces); len(o.Namespaces) == 0 {
		o.Namespaces = []string{metav1.NamespaceAll}
	}
	return o, err
}

func (o *Options) validate() error {
	for _, name := range o.Namespaces {
		if len(validation.IsDNS1123Label(name)) > 0 {
			return fmt.Errorf("%q is no namespace: write one name, and repeat the flag for another", name)
		}
	}
	switch {
	case o.Workers < 1 || o.Workers > 1000:
		return fmt.Errorf("--workers is %d: write 1 or more, up to 1000", o.Workers)
	case o.Logging.Format != "text" && o.Logging.Format != "json":
		return fmt.Errorf("--logging-format is %q: write text or json", o.Logging.Format)
	case o.Connection.QPS < 0 || o.Connection.Burst < 1:
		return errors.New("write 0 or more for --kube-api-qps, and 1 or more for --kube-api-burst")
	case o.BookImage == "":
		return errors.New("--book-image is empty: write an image such as " + book.DefaultImage)
	}
	return nil
}

func (o *Options) flags(namespaces, skipKinds *[]string) *flag.FlagSet {
	f := flag.NewFlagSet("tdset-controller", flag.ContinueOnError)
	f.StringVar(&o.Config, "config", "", "A ControllerConfiguration `file`. Flags win over it.")
	f.StringVar(&o.Connection.Kubeconfig, "kubeconfig", "", "The kubeconfig `file`. Without it: $KUBECONFIG, then the pod's service account, then ~/.kube/config.")
	f.StringVar(&o.Connection.Master, "master", "", "The API server's `URL`, in place of the kubeconfig's.")
	f.StringVar(&o.Connection.Context, "context", "", "The kubeconfig context to use, in place of the current one.")
	f.Float64Var(&o.Connection.QPS, "kube-api-qps", 0, "The most requests a second. 0 leaves the pacing to the API server.")
	f.IntVar(&o.Connection.Burst, "kube-api-burst", 100, "How many requests may go at once under --kube-api-qps.")
	f.Func("namespace", "Work in this `namespace` only. Repeat it for several. Without it, in all.", func(name string) error {
		*namespaces = append(*namespaces, name)
		return nil
	})
	f.Func("skip-kind", "Take this `kind`, such as Rollout.argoproj.io, out of \"*\". Repeat it for several.", func(kind string) error {
		*skipKinds = append(*skipKinds, kind)
		return nil
	})
	f.IntVar(&o.Workers, "workers", 16, "How many objects of each queue are reconciled at a time, slow ones aside, for each --namespace.")
	f.BoolVar(&o.Finalizer, "finalizer", true, "Make the deletion of a TDSet wait until its workloads are released. Turn it off if the controller's rights go when a namespace does.")
	f.StringVar(&o.BookImage, "book-image", book.DefaultImage, "The busybox `image` that serves Books, if it must come from a mirror.")
	f.BoolVar(&o.BookFixedUser, "book-fixed-user", true, "Run the pods of Books as user 65534. Turn it off on OpenShift, which picks the user itself.")
	f.StringVar(&o.MetricsAddress, "metrics-bind-address", ":8080", "The `address` of /metrics; 0 turns it off.")
	f.StringVar(&o.HealthAddress, "health-probe-bind-address", ":8081", "The `address` of /healthz and /readyz; 0 turns them off.")
	f.StringVar(&o.WebhookAddress, "webhook-bind-address", "0", "The `address` of the admission webhooks; 0 turns them off.")
	f.StringVar(&o.WebhookCertDir, "webhook-cert-dir", "/etc/tdset-controller/tls", "The `folder` with the webhooks' tls.crt and tls.key.")
	f.StringVar(&o.InspectAddress, "inspect-bind-address", "0", "The `address` of the inspector, on loopback unless it names a host; 0 turns it off.")
	f.StringVar(&o.Logging.Format, "logging-format", "text", "text or json.")
	f.BoolVar(&o.Version, "version", false, "Print the version and exit.")
	f.BoolVar(&o.PrintCRDs, "print-crds", false, "Print the CRDs and exit.")

	f.BoolVar(&o.Election.Enabled, "leader-elect", false, "Work only while holding a Lease, so that several replicas can run.")
	f.StringVar(&o.Election.Namespace, "leader-elect-resource-namespace", "", "The Lease's namespace. Without it, the pod's or the kubeconfig context's.")
	f.StringVar(&o.Election.Name, "leader-elect-resource-name", "", "The Lease's name. Without it, tdset-controller, with a suffix for each set of --namespace flags.")
	f.DurationVar(&o.Election.LeaseDuration.Duration, "leader-elect-lease-duration", 15*time.Second, "How long a standby waits for a silent leader.")
	f.DurationVar(&o.Election.RenewDeadline.Duration, "leader-elect-renew-deadline", 10*time.Second, "How long a leader goes on while it cannot renew the Lease.")
	f.DurationVar(&o.Election.RetryPeriod.Duration, "leader-elect-retry-period", time.Second, "How often the Lease is renewed or tried for.")
	klog.InitFlags(f)
	return f
}
