// Demo runs the controller on a local cluster and shows it scaling. Its one
// argument is the controller's binary.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"schedule.rs/tdset-controller/internal/testenv"
)

const namespace = "temp"

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// A closed pipe must not skip the clean-up.
	signal.Ignore(syscall.SIGPIPE)
	err := run(ctx)
	interrupted := ctx.Err() != nil
	stop()
	if err != nil && !interrupted {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	if len(os.Args) != 2 {
		return errors.New("run it with make demo")
	}
	length, err := demoLength()
	if err != nil {
		return err
	}
	programs, err := testenv.FindPrograms(ctx, os.Stdout)
	if err != nil {
		return err
	}

	fmt.Println("Starting etcd and kube-apiserver on loopback")
	cluster, err := testenv.Start(ctx, programs)
	if err != nil {
		return err
	}
	defer fmt.Println("The cluster has stopped, and its files are gone.")
	defer cluster.Stop()
	fmt.Println("Installing the CRDs")
	if err := cluster.Install(ctx); err != nil {
		return err
	}
	fmt.Println("Starting the controller-manager, the scheduler and a simulated node")
	if err := cluster.StartWorkloads(ctx); err != nil {
		return err
	}

	fmt.Println("Starting tdset-controller")
	log := filepath.Join(cluster.Dir, "tdset-controller.log")
	controller, err := testenv.StartProcess(exec.Command(os.Args[1], "--kubeconfig", cluster.Kubeconfig,
		"--metrics-bind-address=127.0.0.1:0", "--health-probe-bind-address=0", "--inspect-bind-address=:0"), log)
	if err != nil {
		return err
	}
	defer controller.Kill()
	var inspector string
	err = wait.PollUntilContextCancel(ctx, 100*time.Millisecond, true, func(context.Context) (listening bool, _ error) {
		inspector, listening = controller.Address("--inspect-bind-address")
		return listening, controller.Err()
	})
	if err != nil {
		return err
	}
	if err := applyExamples(ctx, cluster); err != nil {
		return err
	}
	// The plugin lies beside the controller, if it has been built.
	path := filepath.Dir(programs["kubectl"]) + ":" + filepath.Dir(os.Args[1])
	metrics, _ := controller.Address("--metrics-bind-address")
	fmt.Printf(`
The demo is up. See the controller from the inside at

  http://%[1]s/#TDSet/%[2]s/%[3]s

and, in another terminal, give it something to do:

  export KUBECONFIG=%[4]q PATH=%[5]q:"$PATH"
  kubectl -n %[2]s get tds,books,deployments,pods
  kubectl -n %[2]s patch tds %[3]s --type=merge -p '{"spec":{"schedulingConfig":null,"defaultReplica":7}}'
  tail -f %[6]q
  curl http://%[7]s/metrics

TDSet %[3]s changes its count at the start of every minute. Ctrl-C stops everything.

`, inspector, namespace, pulseName, cluster.Kubeconfig, path, log, metrics)

	if os.Getenv("DEMO_TROUBLE") != "" {
		if err := stageTrouble(ctx, cluster); err != nil {
			return err
		}
	}
	if os.Getenv("DEMO_KUBE_GREEN") != "" {
		if err := stageKubeGreen(ctx, cluster); err != nil {
			return err
		}
	}
	return show(ctx, cluster, controller, length)
}

// demoLength is zero if the demo runs until it is interrupted.
func demoLength() (time.Duration, error) {
	text := os.Getenv("DEMO_SECONDS")
	if text == "" {
		return 0, nil
	}
	seconds, err := strconv.ParseUint(text, 10, 31)
	if err != nil || seconds == 0 {
		return 0, fmt.Errorf("DEMO_SECONDS is %q: write a whole number of seconds, such as 90", text)
	}
	return time.Duration(seconds) * time.Second, nil
}
