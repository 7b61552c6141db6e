// Package election lets one of several replicas work at a time, by holding a Lease.
package election

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"k8s.io/klog/v2"

	"schedule.rs/tdset-controller/internal/app/clients"
)

const releaseTimeout = 2 * time.Second

// Options are the --leader-elect flags.
type Options struct {
	Enabled       bool            `json:"leaderElect"`
	Namespace     string          `json:"resourceNamespace"`
	Name          string          `json:"resourceName"`
	LeaseDuration metav1.Duration `json:"leaseDuration"`
	RenewDeadline metav1.Duration `json:"renewDeadline"`
	RetryPeriod   metav1.Duration `json:"retryPeriod"`
}

// Election decides when this process may work.
type Election struct {
	opts Options
	lock *fence
}

// New prepares an election among the replicas that serve these namespaces, and
// checks that the Lease can be read.
func New(ctx context.Context, cluster *clients.Cluster, opts Options, namespaces []string) (*Election, error) {
	if !opts.Enabled {
		return &Election{}, nil
	}
	host, err := os.Hostname()
	if err != nil {
		return nil, err
	}
	lock := &resourcelock.LeaseLock{
		LeaseMeta:  metav1.ObjectMeta{Namespace: cmp.Or(opts.Namespace, cluster.Namespace), Name: cmp.Or(opts.Name, leaseName(namespaces))},
		Client:     cluster.Leases,
		LockConfig: resourcelock.ResourceLockConfig{Identity: host + "_" + string(uuid.NewUUID())},
	}
	if _, _, err := lock.Get(ctx); err != nil && !apierrors.IsNotFound(err) {
		return nil, cluster.Explain(err)
	}
	return &Election{opts: opts, lock: &fence{Interface: lock, deadline: opts.RenewDeadline.Duration}}, nil
}

// leaseName gives each set of namespaces a Lease of its own.
func leaseName(namespaces []string) string {
	joined := strings.Join(namespaces, ",")
	if joined == metav1.NamespaceAll {
		return "tdset-controller"
	}
	sum := sha256.Sum256([]byte(joined))
	return fmt.Sprintf("tdset-controller-%x", sum[:4])
}

// Run calls lead for each term in which this process leads, until stop ends.
// lead must return when term or stop ends. Losing the Lease is no reason to
// exit: that would turn an outage of the API server into a crash loop.
func (e *Election) Run(ctx, stop context.Context, lead func(term context.Context) error) error {
	if !e.opts.Enabled {
		return lead(ctx)
	}
	// client-go can release the Lease itself, but does not wait for the workers.
	defer e.release(ctx)
	for stop.Err() == nil {
		if err := e.stand(ctx, stop, lead); err != nil {
			return err
		}
	}
	return nil
}

func (e *Election) stand(ctx, stop context.Context, lead func(term context.Context) error) error {
	won := make(chan context.Context, 1)
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock: e.lock, LeaseDuration: e.opts.LeaseDuration.Duration, RenewDeadline: e.opts.RenewDeadline.Duration, RetryPeriod: e.opts.RetryPeriod.Duration,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(term context.Context) { won <- term },
			OnStoppedLeading: func() {},
		},
	})
	if err != nil {
		return fmt.Errorf("%w: correct the --leader-elect durations", err)
	}

	standing, withdraw := context.WithCancel(ctx)
	withdrawn := make(chan struct{})
	go func() {
		defer close(withdrawn)
		elector.Run(standing)
	}()
	select {
	case term := <-won:
		err = lead(clients.WithGuard(term, func() error {
			err := e.lock.check()
			if err != nil {
				withdraw()
			}
			return err
		}))
		if stop.Err() == nil {
			klog.InfoS("Lost the Lease, standing again", "lease", e.lock.Describe())
		}
	case <-stop.Done():
	}
	withdraw()
	<-withdrawn
	return err
}

// release hands the Lease over, so that a standby need not wait for it to expire.
func (e *Election) release(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), releaseTimeout)
	defer cancel()
	record, _, err := e.lock.Get(ctx)
	if err == nil && record.HolderIdentity == e.lock.Identity() {
		record.HolderIdentity, record.LeaseDurationSeconds = "", 1
		err = e.lock.Update(ctx, *record)
	}
	if err != nil && !apierrors.IsNotFound(err) {
		klog.ErrorS(err, "Could not release the Lease, so it will expire instead", "lease", e.lock.Describe())
	}
}
