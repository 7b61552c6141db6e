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

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/yaml"

	"schedule.rs/tdset-controller/internal/localcluster"
)

const namespace = "default"

// rig is a fresh API server. The bare client and the controller share one
// service account, so that priority and fairness treats them alike.
type rig struct {
	*localcluster.Cluster
	account    kubernetes.Interface
	kubeconfig string
	audit      *auditLog
	controller *localcluster.Process
}

func startRig(ctx context.Context) (r *rig, stop func(), err error) {
	programs, err := localcluster.FindPrograms(ctx, os.Stderr)
	if err != nil {
		return nil, nil, err
	}
	dir, err := os.MkdirTemp("", "tdset-bench-")
	if err != nil {
		return nil, nil, err
	}
	r = &rig{kubeconfig: filepath.Join(dir, "kubeconfig")}
	stop = func() {
		if r.controller != nil {
			r.controller.Kill()
		}
		if r.Cluster != nil {
			r.Stop()
		}
		_ = os.RemoveAll(dir)
	}
	var flags []string
	if r.audit, flags, err = newAuditLog(dir); err == nil {
		r.Cluster, err = localcluster.Start(ctx, programs, flags...)
	}
	if err == nil {
		err = r.createAccount(ctx)
	}
	if err != nil {
		stop()
	}
	return r, stop, err
}

func (r *rig) createAccount(ctx context.Context) (err error) {
	var token string
	for _, args := range []string{"create serviceaccount bench", "create clusterrolebinding bench --clusterrole=cluster-admin --serviceaccount=default:bench", "create token bench --duration=24h"} {
		if token, err = r.Kubectl(ctx, "", strings.Fields(args)...); err != nil {
			return err
		}
	}
	config := rest.CopyConfig(r.Config)
	config.BearerToken = strings.TrimSpace(token)
	if r.account, err = kubernetes.NewForConfig(config); err != nil {
		return err
	}
	return localcluster.WriteKubeconfig(r.kubeconfig, config)
}

func (r *rig) startController(command []string, more ...string) (err error) {
	if r.controller != nil {
		r.controller.Kill()
	}
	cmd := exec.Command(command[0], slices.Concat(command[1:], more)...)
	cmd.Env = append(os.Environ(), "KUBECONFIG="+r.kubeconfig)
	r.controller, err = localcluster.StartProcess(cmd, filepath.Join(r.Dir, fmt.Sprint("controller-", time.Now().UnixNano())))
	return err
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
	return wait.PollUntilContextTimeout(ctx, every, 20*time.Minute, true, func(context.Context) (bool, error) {
		if r.controller != nil && r.controller.Err() != nil {
			return false, r.controller.Err()
		}
		return done(), r.audit.err
	})
}

// create posts a manifest as the administrator, and returns the stored object.
func (r *rig) create(ctx context.Context, group, resource, manifest string) ([]byte, error) {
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

// usage returns the controller's resident memory in MiB, and its CPU time.
func (r *rig) usage() (mebibytes float64, cpu time.Duration, err error) {
	proc := fmt.Sprint("/proc/", r.controller.Pid())
	var size, pages int
	memory, err := os.ReadFile(proc + "/statm")
	if err == nil {
		_, err = fmt.Sscan(string(memory), &size, &pages)
	}
	threads, _ := filepath.Glob(proc + "/task/*/schedstat")
	for _, thread := range threads {
		var ran time.Duration
		text, _ := os.ReadFile(thread)
		_, scanErr := fmt.Sscan(string(text), &ran)
		cpu, err = cpu+ran, errors.Join(err, scanErr)
	}
	return float64(pages*os.Getpagesize()) / (1 << 20), cpu, err
}

// sampleCPU notes the controller's CPU time until stop, which returns how much it
// had used by an instant that is known only afterwards.
func (r *rig) sampleCPU(ctx context.Context) (stop func(by time.Time) time.Duration) {
	var instants []time.Time
	var used []time.Duration
	ctx, cancel := context.WithCancel(ctx)
	var sampling sync.WaitGroup
	sampling.Go(func() {
		wait.UntilWithContext(ctx, func(context.Context) {
			if _, cpu, err := r.usage(); err == nil {
				instants, used = append(instants, time.Now()), append(used, cpu)
			}
		}, 50*time.Millisecond)
	})
	return func(by time.Time) time.Duration {
		cancel()
		sampling.Wait()
		if i, _ := slices.BinarySearchFunc(instants, by, time.Time.Compare); i < len(used) {
			return used[i] - used[0]
		}
		return 0
	}
}
