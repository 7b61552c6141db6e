//go:build cluster

package cluster

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"schedule.rs/tdset-controller/internal/controller/book"
	"schedule.rs/tdset-controller/internal/testenv"
)

const (
	// hack/isolate.sh gives the node this address, and removes this cgroup.
	nodeAddress = "10.244.0.1"
	cgroupRoot  = "tdset-test"
	socket      = "/run/containerd/containerd.sock"
)

const containerdConfig = `version = 2
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "sandbox:test"
  restrict_oom_score_adj = true
  disable_apparmor = true
  disable_hugetlb_controller = true
  [plugins."io.containerd.grpc.v1.cri".cni]
    bin_dir = "/usr/lib/cni"
    conf_dir = "/run/cni-config"
[plugins."io.containerd.internal.v1.opt"]
  path = "/run/opt"
`

const cniConfig = `{"cniVersion": "0.4.0", "name": "pods", "plugins": [{"type": "bridge", "bridge": "pods",
  "ipam": {"type": "host-local", "subnet": "10.244.0.0/24", "gateway": "10.244.0.1", "routes": [{"dst": "0.0.0.0/0"}]}}]}`

const kubeletConfig = `apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix://` + socket + `
cgroupRoot: /` + cgroupRoot + `
volumePluginDir: /run/volume-plugins
failSwapOn: false
failCgroupV1: false
oomScoreAdj: 0
resolvConf: ""
imageGCHighThresholdPercent: 100
evictionHard: {memory.available: 10Mi}
`

// startNode runs containerd, the kubelet and kube-proxy, with the images loaded.
func (c *cluster) startNode() {
	hierarchies, err := filepath.Glob("/sys/fs/cgroup/*")
	c.must(err)
	for _, hierarchy := range hierarchies {
		c.must(os.MkdirAll(filepath.Join(hierarchy, cgroupRoot), 0o755))
	}
	c.write("/run/cni-config/pods.conflist", []byte(cniConfig))
	c.start("containerd", "--config", c.write("/run/containerd.toml", []byte(containerdConfig)))
	for _, archive := range []string{
		c.busyboxImage("sandbox:test", `["sleep", "infinity"]`),
		c.busyboxImage(book.DefaultImage, `[]`),
		c.btcdImage(),
		filepath.Join(testenv.Root(), "dist", "tdset-controller-image-"+runtime.GOARCH+".tar"),
	} {
		c.eventually("importing "+archive, func() error {
			_, err := c.Cluster.Run(c.Context(), "ctr", "", "--address", socket, "-n", "k8s.io", "images", "import", archive)
			return err
		})
	}

	bin := filepath.Dir(c.Programs["kube-apiserver"])
	c.start(filepath.Join(bin, "kubelet"), "--kubeconfig", c.Kubeconfig, "--node-ip", nodeAddress, "--config", c.write("/run/kubelet.yaml", []byte(kubeletConfig)))
	// Without masquerading, a pod's answer to another would cross the bridge, and not have its Service address put back.
	c.start(filepath.Join(bin, "kube-proxy"), "--kubeconfig", c.Kubeconfig, "--oom-score-adj=0", "--masquerade-all",
		"--conntrack-max-per-core=0", "--conntrack-tcp-timeout-established=0", "--conntrack-tcp-timeout-close-wait=0")
}

func (c *cluster) start(program string, args ...string) {
	process, err := testenv.StartProcess(exec.Command(program, args...), filepath.Join(c.Dir, filepath.Base(program)+".log"))
	c.must(err)
	c.Cleanup(func() {
		process.Kill()
		if log := process.Log(); c.Failed() {
			c.Logf("%s:\n%s", program, log[max(0, len(log)-4000):])
		}
	})
}

func (c *cluster) write(path string, content []byte) string {
	c.must(os.MkdirAll(filepath.Dir(path), 0o755))
	c.must(os.WriteFile(path, content, 0o644))
	return path
}

// busyboxImage packs the machine's static busybox, since no registry can be reached.
func (c *cluster) busyboxImage(name, entrypoint string) string {
	path, err := exec.LookPath("busybox")
	c.must(err)
	busybox, err := os.ReadFile(path)
	c.must(err)
	return c.image(name, entrypoint, map[string][]byte{"bin/sh": busybox, "bin/httpd": busybox, "bin/sleep": busybox, "bin/wget": busybox, "bin/timeout": busybox})
}

func (c *cluster) image(name, entrypoint string, files map[string][]byte) string {
	layer := c.tar(files)
	config := fmt.Sprintf(`{"os": "linux", "architecture": %q, "config": {"Entrypoint": %s, "Env": ["PATH=/bin"]}, "rootfs": {"type": "layers", "diff_ids": ["sha256:%x"]}}`,
		runtime.GOARCH, entrypoint, sha256.Sum256(layer))
	manifest := fmt.Sprintf(`[{"Config": "config.json", "RepoTags": [%q], "Layers": ["layer.tar"]}]`, name)
	return c.write("/run/images/"+name, c.tar(map[string][]byte{"layer.tar": layer, "config.json": []byte(config), "manifest.json": []byte(manifest)}))
}

func (c *cluster) tar(files map[string][]byte) []byte {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for name, content := range files {
		c.must(w.WriteHeader(&tar.Header{Name: name, Mode: 0o555, Size: int64(len(content))}))
		_, err := w.Write(content)
		c.must(err)
	}
	c.must(w.Close())
	return archive.Bytes()
}
