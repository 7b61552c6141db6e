package main

import (
	"bytes"
	"errors"
	"io"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/crane"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
)

func TestEachPlatformPullsItsOwnBinary(t *testing.T) {
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	server := httptest.NewServer(registry.New())
	defer server.Close()
	dir, image, architectures := t.TempDir(), server.Listener.Addr().String()+"/tdset-controller:test", []string{"amd64", "arm64"}
	for _, arch := range architectures {
		folder := filepath.Join(dir, "linux-"+arch)
		if err := errors.Join(os.Mkdir(folder, 0o755), os.WriteFile(filepath.Join(folder, "tdset-controller"), []byte("code for "+arch), 0o755)); err != nil {
			t.Fatal(err)
		}
	}
	if err := run(dir, image, true, architectures); err != nil {
		t.Fatal(err)
	}
	for _, arch := range architectures {
		pulled, err := crane.Pull(image, crane.WithPlatform(&v1.Platform{OS: "linux", Architecture: arch}))
		if err != nil {
			t.Fatal(err)
		}
		config, configErr := pulled.ConfigFile()
		files, err := io.ReadAll(mutate.Extract(pulled))
		if err := errors.Join(configErr, err); err != nil {
			t.Fatal(err)
		}
		if config.Config.User != "65532:65532" || !bytes.Contains(files, []byte("code for "+arch)) {
			t.Errorf("%s: got %+v", arch, config)
		}
	}
}

func TestAPushNeedsARegistry(t *testing.T) {
	// With no binary to pack, a broken check could still push nothing.
	if err := run(t.TempDir(), "tdset-controller:test", true, []string{"amd64"}); err == nil || !strings.Contains(err.Error(), "names no registry") {
		t.Errorf("got %v", err)
	}
}
