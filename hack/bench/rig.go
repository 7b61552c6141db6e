package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/yaml"

	"schedule.rs/tdset-controller/internal/testenv"
)

const namespace = "default"

// rig is a fresh API server. The bare client and the controller share one
// service account, so that priority and fairness treats them alike.
type rig struct {
	*testenv.Cluster
	account    kubernetes.Interface
	kubeconfig string
	audit      *auditLog
	controller *testenv.Process
	// hasPods says that the controller-manager runs.
	hasPods bool
	// hasTeams says that the Deployments are spread over many namespaces.
	hasTeams bool
}

func startRig(ctx context.Context) (r *rig, stop func(), err error) {
	programs, err := testenv.FindPrograms(ctx, os.Stderr)
	if err != nil {
		return nil, nil, err
	}
	dir, err := os.MkdirTemp("", "tdset-bench-")
	if err != nil {
		return nil, nil, err
	}
	r = &rig{kubeconfig: filepath.Join(dir, "kubeconfig")}
	stop = func() {
		r.stopController()
		if r.Cluster != nil {
			r.Stop()
		}
		_ = os.RemoveAll(dir)
	}
	var flags []string
	if r.audit, flags, err = newAuditLog(dir); err == nil {
		r.Cluster, err = testenv.Start(ctx, programs, flags...)
	}
	if err == nil {
		err = errors.Join(r.createAccount(ctx), r.Install(ctx))
	}
	if err != nil {
		stop()
	}
	return r, stop, err
}

func (r *rig) createAccount(ctx context.Context) error {
	for _, args := range []string{"create serviceaccount bench", "create clusterrolebinding bench --clusterrole=cluster-admin --serviceaccount=default:bench"} {
		if _, err := r.Kubectl(ctx, "", strings.Fields(args)...); err != nil {
			return err
		}
	}
	day := authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(24 * 60 * 60))}
	token, err := r.Kube.CoreV1().ServiceAccounts(namespace).CreateToken(ctx, "bench", &authenticationv1.TokenRequest{Spec: day}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	config := rest.CopyConfig(r.Config)
	config.BearerToken = token.Status.Token
	if r.account, err = kubernetes.NewForConfig(config); err != nil {
		return err
	}
	return testenv.WriteKubeconfig(r.kubeconfig, config)
}

func (r *rig) startController(command []string, more ...string) (err error) {
	r.stopController()
	cmd := exec.Command(command[0], slices.Concat(command[1:], more)...)
	cmd.Env = append(os.Environ(), "KUBECONFIG="+r.kubeconfig)
	r.controller, err = testenv.StartProcess(cmd, filepath.Join(r.Dir, fmt.Sprint("controller-", time.Now().UnixNano())))
	return err
}

func (r *rig) stopController() {
	if r.controller != nil {
		r.controller.Kill()
		r.controller = nil
	}
}

// startOurs returns how long the controller took to fill its caches.
func (r *rig) startOurs(ctx context.Context, command []string, more ...string) (time.Duration, error) {
	if err := r.startController(command, append([]string{"--health-probe-bind-address=127.0.0.1:0", "--metrics-bind-address=127.0.0.1:0"}, more...)...); err != nil {
		return 0, err
	}
	started := time.Now()
	err := r.await(ctx, 20*time.Millisecond, func() bool { return strings.Contains(r.controller.Log(), "Caches are full") })
	return time.Since(started), err
}

func (r *rig) await(ctx context.Context, every time.Duration, done func() bool) error {
	return r.awaitWithin(ctx, 20*time.Minute, every, done)
}

// awaitWithin gives up at once if the controller ends or the audit log cannot be read.
func (r *rig) awaitWithin(ctx context.Context, limit, every time.Duration, done func() bool) error {
	return wait.PollUntilContextTimeout(ctx, every, limit, true, func(context.Context) (bool, error) {
		if r.controller != nil && r.controller.Err() != nil {
			return false, r.controller.Err()
		}
		return done(), r.audit.err
	})
}

// awaitSettled returns the requests so far, once the controller has spent a
// second without a request and with next to no CPU time.
func (r *rig) awaitSettled(ctx context.Context) ([]request, error) {
	var failure error
	logged, used := int64(-1), time.Duration(0)
	err := r.await(ctx, time.Second, func() bool {
		loggedBefore, usedBefore := logged, used
		logged = r.audit.grown()
		used, failure = cpuTime(r.controller.Pid())
		return failure != nil || logged == loggedBefore && used-usedBefore <= 30*time.Millisecond
	})
	return r.audit.take(), errors.Join(err, failure)
}

// awaitPods returns when the control plane has finished making and removing pods.
func (r *rig) awaitPods(ctx context.Context) error {
	if !r.hasPods {
		return nil
	}
	var failure error
	used := -time.Hour
	err := r.await(ctx, time.Second, func() bool {
		before := used
		used, failure = cpuTime(r.Pids()...)
		return failure != nil || used-before <= 150*time.Millisecond
	})
	return errors.Join(err, failure)
}

// awaitTime lets the clock reach an instant.
func (r *rig) awaitTime(ctx context.Context, instant time.Time) error {
	return r.await(ctx, 100*time.Millisecond, func() bool { return time.Now().After(instant) })
}

// create posts a manifest as the administrator, and returns the stored object.
func (r *rig) create(ctx context.Context, group, resource, manifest string) ([]byte, error) {
	return r.createIn(ctx, namespace, group, resource, manifest)
}

func (r *rig) createIn(ctx context.Context, namespace, group, resource, manifest string) ([]byte, error) {
	body, err := yaml.YAMLToJSON([]byte(manifest))
	if err != nil {
		return nil, err
	}
	result := r.Kube.Discovery().RESTClient().Post().AbsPath("/apis", group, "v1/namespaces", namespace, resource).
		SetHeader("Content-Type", "application/json").SetHeader("Accept", "application/json").Body(body).Do(ctx)
	stored, _ := result.Raw()
	return stored, result.Error()
}

// each calls do for 0 to n-1, so many at a time, and returns the first error.
func each(ctx context.Context, atATime, n int, do func(i int) error) (first error) {
	var once sync.Once
	workqueue.ParallelizeUntil(ctx, atATime, n, func(i int) {
		if err := do(i); err != nil {
			once.Do(func() { first = err })
		}
	})
	return errors.Join(first, ctx.Err())
}
