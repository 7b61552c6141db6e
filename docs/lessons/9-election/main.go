// Lesson 9: leader election.
package main

import (
	"context"
	"fmt"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"k8s.io/klog/v2"

	"schedule.rs/tdset-controller/internal/testenv"
	"schedule.rs/tdset-controller/internal/testenv/lesson"
)

func main() { lesson.Run(run) }

func run(ctx context.Context, cluster *testenv.Cluster) {
	lease := metav1.ObjectMeta{Namespace: "default", Name: "scaler"}
	leases := cluster.Kube.CoordinationV1().Leases(lease.Namespace)
	show := func() {
		spec := lesson.Must(leases.Get(ctx, lease.Name, metav1.GetOptions{})).Spec
		fmt.Printf("the Lease says: holder=%q transitions=%d\n", *spec.HolderIdentity, *spec.LeaseTransitions)
	}
	leaders, noticed := make(chan string), make(chan string, 10)
	// stand runs one replica, until it is told to shut down.
	stand := func(name string) (shutDown func()) {
		running, stop := context.WithCancel(klog.NewContext(ctx, klog.Logger{}))
		go leaderelection.RunOrDie(running, leaderelection.LeaderElectionConfig{
			Lock:          &resourcelock.LeaseLock{LeaseMeta: lease, Client: cluster.Kube.CoordinationV1(), LockConfig: resourcelock.ResourceLockConfig{Identity: name}},
			LeaseDuration: 15 * time.Second, RenewDeadline: 10 * time.Second, RetryPeriod: 500 * time.Millisecond,
			ReleaseOnCancel: true,
			Callbacks: leaderelection.LeaderCallbacks{
				// A controller starts its workers here, and stops them when this context ends.
				OnStartedLeading: func(context.Context) { leaders <- name },
				OnStoppedLeading: func() {},
				OnNewLeader:      func(leader string) { noticed <- name + " waits for " + leader },
			},
		})
		return stop
	}

	lesson.Title("The last leader has crashed, and left a Lease for 3 seconds that it renewed an hour ago")
	lesson.Must(leases.Create(ctx, &coordinationv1.Lease{ObjectMeta: lease, Spec: coordinationv1.LeaseSpec{
		HolderIdentity: new("old"), LeaseDurationSeconds: new(int32(3)), RenewTime: new(metav1.NewMicroTime(time.Now().Add(-time.Hour))),
	}}, metav1.CreateOptions{}))
	started := time.Now()
	shutDownA := stand("a")
	fmt.Println(<-noticed)
	fmt.Println(<-leaders, "leads, and has waited at least 3 seconds:", time.Since(started) >= 3*time.Second)
	<-noticed
	show()

	lesson.Title("A second replica stands by")
	stand("b")
	fmt.Println(<-noticed)

	lesson.Title("A leader that shuts down gives the Lease back")
	started = time.Now()
	shutDownA()
	fmt.Println(<-leaders, "leads, and has waited the full 15 seconds:", time.Since(started) >= 14*time.Second)
	show()
}
