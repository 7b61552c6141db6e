// Lesson 13: an operator for a small network of bitcoin daemons. This file only starts things.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"schedule.rs/tdset-controller/internal/testenv"
	"schedule.rs/tdset-controller/internal/testenv/lesson"
)

func main() {
	step := flag.Int("step", len(steps), "The step of the lesson to run.")
	kubeconfig := flag.String("kubeconfig", "", "A cluster to use in place of a local one. It needs the image "+image+", and this machine must reach its pods.")
	mineOn := flag.String("mine", "", "Only mine a block on this pod, in the cluster of -kubeconfig.")
	flag.Parse()
	lesson.Main(func(ctx context.Context) {
		switch {
		case *step < 1 || *step > len(steps):
			lesson.Check(fmt.Errorf("there are the steps 1 to %d", len(steps)))
		case *mineOn != "" && *kubeconfig == "":
			lesson.Check(errors.New("-mine needs -kubeconfig"))
		case *mineOn != "":
			connect(lesson.Must(clientcmd.BuildConfigFromFlags("", *kubeconfig))).mine(ctx, *mineOn)
		case *kubeconfig != "":
			connect(lesson.Must(clientcmd.BuildConfigFromFlags("", *kubeconfig))).show(ctx, *step, true)
		default:
			cluster := startLocalCluster(ctx)
			connect(cluster.Config).show(ctx, *step, os.Getenv("KEEP") == "")
			lesson.Keep(ctx, cluster)
		}
	})
}

func connect(config *rest.Config) tour {
	return tour{kube: lesson.Must(kubernetes.NewForConfig(config)), dynamic: lesson.Must(dynamic.NewForConfig(config))}
}

func startLocalCluster(ctx context.Context) *testenv.Cluster {
	if runtime.GOOS != "linux" {
		lesson.Check(errors.New("this lesson needs Linux, where each daemon can have a loopback address of its own"))
	}
	btcd := lesson.Must(testenv.FindBtcd(ctx, os.Stderr))["btcd"]
	cluster := lesson.Start(ctx)
	cluster.Runtime = &processes{cluster: cluster, btcd: btcd, running: map[types.UID]process{}}
	connect(cluster.Config).installCRD(ctx)
	lesson.Check(cluster.StartWorkloads(ctx))
	return cluster
}
