package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"schedule.rs/tdset-controller/internal/testenv"
)

// processes is no part of the controller. It stands in for the kubelet of the local cluster, and runs
// each btcd pod as a process. Linux answers on all of 127.0.0.0/8, so each gets an address of its own.
type processes struct {
	cluster *testenv.Cluster
	btcd    string
	running map[types.UID]process
}

type process struct {
	*testenv.Process
	ip string
}

func (p *processes) Start(ctx context.Context, pod *corev1.Pod) (string, error) {
	if started, found := p.running[pod.UID]; found {
		return started.ip, nil
	}
	ip := fmt.Sprintf("127.%d.%d.%d", 1+rand.N(254), rand.N(256), 1+rand.N(254))
	if pod.Spec.Containers[0].Image != image {
		return ip, nil
	}
	dir := filepath.Join(p.cluster.Dir, "pods", string(pod.UID))
	secret, err := p.cluster.Kube.CoreV1().Secrets(pod.Namespace).Get(ctx, pod.Labels[networkLabel], metav1.GetOptions{})
	err = errors.Join(err, os.MkdirAll(filepath.Join(dir, "secret"), 0o700))
	for name, content := range secret.Data {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, "secret", name), content, 0o600))
	}
	if err != nil {
		return "", err
	}

	cmd := exec.Command(p.btcd)
	for _, arg := range pod.Spec.Containers[0].Command[1:] {
		cmd.Args = append(cmd.Args, strings.ReplaceAll(arg, "$(POD_IP)", ip))
	}
	cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir}
	started, err := testenv.StartProcess(cmd, filepath.Join(p.cluster.Dir, pod.Name+".log"))
	if err == nil {
		p.running[pod.UID] = process{started, ip}
	}
	return ip, err
}

func (p *processes) Stop(pod *corev1.Pod) {
	if started, found := p.running[pod.UID]; found {
		started.Kill()
		delete(p.running, pod.UID)
	}
}
