// Package testenv runs a real Kubernetes control plane on loopback, for the
// demo and the tests. It needs no root and no container runtime: its one node is
// simulated, so pods turn Ready without running anything.
package testenv

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

const (
	loopback     = "127.0.0.1"
	startTimeout = 3 * time.Minute
)

// Cluster is a running control plane.
type Cluster struct {
	// Dir holds the cluster's data, credentials and logs until Stop.
	Dir string
	// Kubeconfig is the path of an administrator's kubeconfig; Config and Kube
	// have the same rights.
	Kubeconfig string
	Config     *rest.Config
	Kube       kubernetes.Interface
	Programs   Programs
	// Runtime may be replaced before StartWorkloads.
	Runtime Runtime

	// address is where pods reach the API server; loopback if there are no real ones.
	address                 string
	etcdArgs, apiServerArgs []string
	etcd, apiServer         *Process
	processes               []*Process
	stopNode                func()
	// reserved are the sockets that hold the ports.
	reserved []int
}

// Start runs etcd and the API server. Nothing acts on objects until StartWorkloads.
func Start(ctx context.Context, programs Programs, apiServerArgs ...string) (*Cluster, error) {
	// Endpoints may not hold a loopback address.
	return StartOn(ctx, programs, loopback, append(apiServerArgs, "--endpoint-reconciler-type=none")...)
}

// StartOn is Start for real pods, with the API server on an address that they
// can reach. Use it only in a network namespace of one's own.
func StartOn(ctx context.Context, programs Programs, address string, apiServerArgs ...string) (_ *Cluster, err error) {
	dir, err := os.MkdirTemp("", "tdset-cluster-")
	if err != nil {
		return nil, err
	}
	c := &Cluster{Dir: dir, Kubeconfig: filepath.Join(dir, "kubeconfig"), Programs: programs, Runtime: &addresses{}, address: address, stopNode: func() {}}
	defer func() {
		if err != nil {
			c.Stop()
		}
	}()

	ports, err := c.reservePorts(3)
	if err != nil {
		return nil, err
	}
	etcd, etcdPeer := "http://"+net.JoinHostPort(loopback, ports[0]), "http://"+net.JoinHostPort(loopback, ports[1])
	if err := c.writeCredentials("https://" + net.JoinHostPort(address, ports[2])); err != nil {
		return nil, err
	}
	c.etcdArgs = []string{"--data-dir=" + etcdData, "--unsafe-no-fsync", "--log-level=warn", "--socket-reuse-port",
		"--listen-client-urls=" + etcd, "--advertise-client-urls=" + etcd,
		"--listen-peer-urls=" + etcdPeer, "--initial-advertise-peer-urls=" + etcdPeer, "--initial-cluster=default=" + etcdPeer}
	if err := c.startEtcd(); err != nil {
		return nil, err
	}
	c.apiServerArgs = append([]string{"--etcd-servers=" + etcd,
		"--bind-address=" + address, "--advertise-address=" + address, "--secure-port=" + ports[2], "--permit-port-sharing",
		"--tls-cert-file=server.crt", "--tls-private-key-file=server.key",
		"--token-auth-file=tokens.csv", "--authorization-mode=RBAC",
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file=accounts.key", "--service-account-signing-key-file=accounts.key",
		"--service-cluster-ip-range=10.96.0.0/16",
		"--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
		// No node-lifecycle controller runs to lift the taint of a new node.
		"--disable-admission-plugins=TaintNodesByCondition",
	}, apiServerArgs...)
	return c, c.StartAPIServer(ctx)
}

// StartAPIServer runs the API server, at first or after KillAPIServer, and waits until it is ready.
func (c *Cluster) StartAPIServer(ctx context.Context) error {
	if err := c.start("kube-apiserver", c.apiServerArgs...); err != nil {
		return err
	}
	c.apiServer = c.processes[len(c.processes)-1]
	return c.await(ctx, "the API server", func(ctx context.Context) error {
		return c.Kube.Discovery().RESTClient().Get().AbsPath("/readyz").Do(ctx).Error()
	})
}

// KillAPIServer ends the API server. etcd keeps the objects.
func (c *Cluster) KillAPIServer() {
	c.apiServer.Kill()
	c.processes = slices.DeleteFunc(c.processes, func(p *Process) bool { return p == c.apiServer })
}

// StartWorkloads adds the controller-manager, the scheduler and, on loopback, the
// simulated node. Install CRDs first: the garbage collector looks for new kinds only twice a minute.
func (c *Cluster) StartWorkloads(ctx context.Context) error {
	// The simulated node sends no heartbeats, so nothing may judge it by them.
	err := errors.Join(c.StartControllers("*,-node-lifecycle-controller"), c.start("kube-scheduler", c.clientArgs()...))
	if err != nil {
		return err
	}
	if c.address == loopback {
		if c.stopNode, err = startNode(ctx, c.Kube, c.Runtime); err != nil {
			return err
		}
	}
	return c.AwaitNamespace(ctx, "default")
}

// AwaitNamespace returns when the controller-manager has given a namespace the account that its pods need.
func (c *Cluster) AwaitNamespace(ctx context.Context, namespace string) error {
	return c.await(ctx, "the controller-manager", func(ctx context.Context) error {
		_, err := c.Kubectl(ctx, "", "get", "serviceaccount", "default", "--namespace", namespace)
		return err
	})
}

// StartControllers adds the controller-manager alone, with a list for its --controllers.
func (c *Cluster) StartControllers(list string) error {
	return c.start("kube-controller-manager", append(c.clientArgs(), "--controllers="+list,
		"--horizontal-pod-autoscaler-sync-period=2s", "--root-ca-file=server.crt",
		"--flex-volume-plugin-dir="+filepath.Join(c.Dir, "volume-plugins"))...)
}

func (c *Cluster) clientArgs() []string {
	return []string{"--kubeconfig=" + c.Kubeconfig, "--leader-elect=false", "--secure-port=0", "--kube-api-qps=500", "--kube-api-burst=1000"}
}

// Install applies the project's CRDs and the controller's account and roles.
func (c *Cluster) Install(ctx context.Context) error {
	crds := filepath.Join(Root(), "artifacts", "crds")
	if _, err := c.Kubectl(ctx, "", "apply", "-f", crds, "-f", filepath.Join(Root(), "artifacts", "deploy", "rbac.yaml")); err != nil {
		return err
	}
	return c.await(ctx, "the CRDs", func(ctx context.Context) error {
		_, err := c.Kubectl(ctx, "", "wait", "--for=condition=Established", "-f", crds)
		return err
	})
}

// Kubectl runs kubectl as the administrator and returns what it printed. It
// neither reads nor writes anything in the user's home.
func (c *Cluster) Kubectl(ctx context.Context, stdin string, args ...string) (string, error) {
	// An older kubectl takes whatever starts with a brace for JSON.
	if strings.HasPrefix(stdin, "{") {
		stdin = "---\n" + stdin
	}
	return c.Run(ctx, c.Programs["kubectl"], stdin, args...)
}

// Run is Kubectl for any program that reads KUBECONFIG.
func (c *Cluster) Run(ctx context.Context, program, stdin string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append(os.Environ(), "KUBECONFIG="+c.Kubeconfig, "HOME="+c.Dir, "KUBECACHEDIR="+filepath.Join(c.Dir, "kubectl-cache"), "KUBERC=off", "GORACE=atexit_sleep_ms=0")
	cmd.Stdin = strings.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s %s: %w: %s", filepath.Base(program), strings.Join(args, " "), err, out)
	}
	return string(out), err
}

// Pids returns the process ids of the control plane.
func (c *Cluster) Pids() (pids []int) {
	for _, p := range c.processes {
		pids = append(pids, p.Pid())
	}
	return pids
}

// Stop ends every program and removes Dir.
func (c *Cluster) Stop() {
	c.stopNode()
	for _, p := range slices.Backward(c.processes) {
		p.Kill()
	}
	for _, socket := range c.reserved {
		_ = unix.Close(socket)
	}
	c.reserved = nil
	_ = os.RemoveAll(c.Dir)
}

func (c *Cluster) start(program string, args ...string) error {
	cmd := exec.Command(c.Programs[program], args...)
	cmd.Dir = c.Dir
	p, err := StartProcess(cmd, filepath.Join(c.Dir, program+".log"))
	if err == nil {
		c.processes = append(c.processes, p)
	}
	return err
}

// await polls until check passes, and fails early if a program ends.
func (c *Cluster) await(ctx context.Context, what string, check func(context.Context) error) error {
	var last error
	err := wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, startTimeout, true, func(ctx context.Context) (bool, error) {
		for _, p := range c.processes {
			if err := p.Err(); err != nil {
				return false, err
			}
		}
		last = check(ctx)
		return last == nil, nil
	})
	if err != nil {
		return fmt.Errorf("waiting for %s: %w", what, errors.Join(err, last))
	}
	return nil
}

// reservePorts picks free ports, and keeps them from other programs until Stop. Each is
// bound but not listening, and shared with a server that sets SO_REUSEPORT too.
func (c *Cluster) reservePorts(count int) (ports []string, _ error) {
	for range count {
		socket, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0)
		if err != nil {
			return nil, err
		}
		unix.CloseOnExec(socket)
		c.reserved = append(c.reserved, socket)
		bindErr := unix.Bind(socket, &unix.SockaddrInet4{Addr: netip.MustParseAddr(loopback).As4()})
		shareErr := unix.SetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_REUSEPORT, 1)
		bound, nameErr := unix.Getsockname(socket)
		if err := errors.Join(bindErr, shareErr, nameErr); err != nil {
			return nil, fmt.Errorf("reserving a port: %w", err)
		}
		ports = append(ports, strconv.Itoa(bound.(*unix.SockaddrInet4).Port))
	}
	return ports, nil
}
