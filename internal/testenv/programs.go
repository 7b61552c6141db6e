package testenv

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"
)

// condaVersion is the Kubernetes release taken from conda-forge, unless
// TDSET_KUBERNETES_VERSION names another. The release that is built from
// source is pinned in hack/kubernetes/go.mod.
const condaVersion = "1.34.3"

// oldestVersion is the oldest release that is supported.
const oldestVersion = "1.30.3"

var kubernetesPrograms = []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubectl"}

// Programs maps the name of each control-plane program to its path.
type Programs map[string]string

// FindPrograms returns etcd, kubectl and the control plane, and installs them
// first if the cache lacks them. It tells progress what it is doing.
func FindPrograms(ctx context.Context, progress io.Writer) (Programs, error) {
	in, unlock, err := newInstaller(progress)
	if err != nil {
		return nil, err
	}
	defer unlock()

	found := Programs{}
	if assets := os.Getenv("KUBEBUILDER_ASSETS"); assets != "" {
		found.addFrom(assets)
		if found["kube-apiserver"] == "" {
			return nil, fmt.Errorf("KUBEBUILDER_ASSETS is %q, which holds no kube-apiserver: correct it or unset it", assets)
		}
	}
	// An envtest folder has no controller-manager or scheduler, so what it
	// lacks comes from the other sources.
	if !found.has(kubernetesPrograms...) {
		dir, err := in.kubernetes(ctx)
		if err != nil {
			return nil, err
		}
		found.addFrom(dir)
	}
	if !found.has("etcd") {
		dir, err := in.etcd(ctx)
		if err != nil {
			return nil, err
		}
		found.addFrom(dir)
	}
	return found, nil
}

// WithOldestKubernetes returns programs with the control plane of the oldest supported release. It needs micromamba.
func WithOldestKubernetes(ctx context.Context, programs Programs, progress io.Writer) (Programs, error) {
	in, unlock, err := newInstaller(progress)
	if err != nil {
		return nil, err
	}
	defer unlock()
	dir, err := in.kubernetesFromConda(ctx, oldestVersion)
	found := Programs{"etcd": programs["etcd"]}
	found.addFrom(dir)
	return found, err
}

func (p Programs) addFrom(dir string) {
	for _, name := range append([]string{"etcd"}, kubernetesPrograms...) {
		path, err := filepath.Abs(filepath.Join(dir, name))
		if err == nil && p[name] == "" && exists(path) {
			p[name] = path
		}
	}
}

func (p Programs) has(names ...string) bool {
	for _, name := range names {
		if p[name] == "" {
			return false
		}
	}
	return true
}

type installer struct {
	cache    string
	progress io.Writer
}

// newInstaller takes a lock: go test runs packages side by side, and each may
// ask at the same moment.
func newInstaller(progress io.Writer) (in installer, unlock func(), err error) {
	cache, err := cacheDir()
	if err == nil {
		unlock, err = lock(filepath.Join(cache, "lock"))
	}
	return installer{cache: cache, progress: progress}, unlock, err
}

func (in installer) kubernetes(ctx context.Context) (string, error) {
	wanted := os.Getenv("TDSET_KUBERNETES_VERSION")
	if wanted == "source" {
		return in.kubernetesFromSource(ctx)
	}
	if wanted != "" {
		return in.kubernetesFromConda(ctx, wanted)
	}
	if _, err := exec.LookPath("micromamba"); err == nil {
		dir, err := in.kubernetesFromConda(ctx, condaVersion)
		if err == nil || ctx.Err() != nil {
			return dir, err
		}
		fmt.Fprintf(in.progress, "conda-forge could not supply Kubernetes, so it comes from source: %v\n", err)
	}
	return in.kubernetesFromSource(ctx)
}

func (in installer) kubernetesFromConda(ctx context.Context, version string) (string, error) {
	prefix := filepath.Join(in.cache, "kubernetes-conda-"+version)
	return filepath.Join(prefix, "bin"), in.fromConda(ctx, prefix, "Kubernetes", version, "kubernetes-server", "kubernetes-client")
}

func (in installer) fromConda(ctx context.Context, prefix, what, version string, packages ...string) error {
	return in.once(prefix, "Installing "+what+" "+version+" from conda-forge (seconds)", func() error {
		args := []string{"create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"}
		for _, name := range packages {
			args = append(args, name+"=="+version)
		}
		_, err := output(ctx, "", "micromamba", args...)
		return err
	})
}

func (in installer) kubernetesFromSource(ctx context.Context) (string, error) {
	module, dir, err := in.pinned("kubernetes")
	if err != nil {
		return "", err
	}
	return dir, in.once(dir, "Building Kubernetes from Go modules (about seven minutes on two cores)", func() error {
		version, err := output(ctx, module, "go", "list", "-m", "-f", "{{.Version}}", "k8s.io/kubernetes")
		if err != nil {
			return err
		}
		// Unstamped, the programs call themselves v0.0.0, which clients reject.
		major, rest, _ := strings.Cut(strings.TrimPrefix(version, "v"), ".")
		minor, _, _ := strings.Cut(rest, ".")
		stamp := fmt.Sprintf("-X %[1]s.gitVersion=%[2]s -X %[1]s.gitMajor=%[3]s -X %[1]s.gitMinor=%[4]s",
			"k8s.io/component-base/version", version, major, minor)
		for _, name := range kubernetesPrograms {
			fmt.Fprintf(in.progress, "  %s %s\n", name, version)
			if err := build(ctx, module, "k8s.io/kubernetes/cmd/"+name, filepath.Join(dir, name), stamp); err != nil {
				return err
			}
		}
		return nil
	})
}

// etcd always comes from source: conda-forge's is too old to report watch
// progress, which the API server needs for the streaming lists of informers.
func (in installer) etcd(ctx context.Context) (string, error) {
	module, dir, err := in.pinned("etcd")
	if err != nil {
		return "", err
	}
	return dir, in.once(dir, "Building etcd from Go modules (about a minute)", func() error {
		return build(ctx, module, "go.etcd.io/etcd/server/v3", filepath.Join(dir, "etcd"), "")
	})
}

// pinned returns a module under hack/ and the cache folder for its programs.
// The folder is named for the module's go.mod, so a new pin is a new build.
func (in installer) pinned(name string) (module, dir string, err error) {
	module = filepath.Join(Root(), "hack", name)
	goMod, err := os.ReadFile(filepath.Join(module, "go.mod"))
	if err != nil {
		return "", "", err
	}
	sum := sha256.Sum256(goMod)
	return module, filepath.Join(in.cache, fmt.Sprintf("%s-source-%x", name, sum[:4])), nil
}

// once fills dir by calling install, unless an earlier call got to the end.
func (in installer) once(dir, doing string, install func() error) error {
	done := filepath.Join(dir, ".complete")
	if exists(done) {
		return nil
	}
	fmt.Fprintf(in.progress, "%s, once, into %s\n", doing, dir)
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	if err := in.withProgress(install); err != nil {
		return err
	}
	return os.WriteFile(done, nil, 0o644)
}

// withProgress says every ten seconds that a silent step is still at work.
func (in installer) withProgress(step func() error) error {
	started, result := time.Now(), make(chan error)
	go func() { result <- step() }()
	for {
		select {
		case err := <-result:
			return err
		case <-time.After(10 * time.Second):
			fmt.Fprintf(in.progress, "  %.0f s so far\n", time.Since(started).Seconds())
		}
	}
}

func build(ctx context.Context, module, pkg, target, ldflags string) error {
	_, err := output(ctx, module, "go", "build", "-buildvcs=false", "-ldflags", "-s -w "+ldflags, "-o", target, pkg)
	return err
}

func output(ctx context.Context, dir, program string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = dir
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, exit.Stderr)
	}
	return strings.TrimSpace(string(out)), err
}

// Root returns the top folder of the checkout that this code was built from.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

func cacheDir() (string, error) {
	dir := os.Getenv("TDSET_CACHE")
	if dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("%w: set TDSET_CACHE to a folder for the Kubernetes programs", err)
		}
		dir = filepath.Join(base, "tdset-controller")
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return dir, os.MkdirAll(dir, 0o755)
}

func lock(path string) (unlock func(), err error) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o644)
	if err != nil {
		return nil, err
	}
	unlock = func() { _ = file.Close() }
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX); err != nil {
		unlock()
		return nil, fmt.Errorf("locking %s: %w", path, err)
	}
	return unlock, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
