// Image packs the controller's binaries into container images, with no Docker
// daemon and no base image. make image runs it.
package main

import (
	"archive/tar"
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

func main() {
	dir := flag.String("dir", "dist", "The folder that has linux-ARCH/tdset-controller, and gets the tarballs.")
	image := flag.String("image", "", "The image's name and tag.")
	push := flag.Bool("push", false, "Push it, with the credentials of docker login.")
	flag.Parse()
	if err := run(*dir, *image, *push, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "image:", err)
		os.Exit(1)
	}
}

func run(dir, image string, push bool, architectures []string) error {
	tag, err := name.NewTag(image)
	if err != nil {
		return err
	}
	if named, _ := name.NewTag(image, name.WithDefaultRegistry("")); push && named.RegistryStr() == "" {
		return fmt.Errorf("%s names no registry: write IMAGE=registry.example.com/tdset-controller:tag", image)
	}
	index := mutate.IndexMediaType(empty.Index, types.DockerManifestList)
	for _, arch := range architectures {
		platform := v1.Platform{OS: "linux", Architecture: arch}
		built, err := build(filepath.Join(dir, "linux-"+arch, "tdset-controller"), platform)
		if err != nil {
			return err
		}
		file := filepath.Join(dir, "tdset-controller-image-"+arch+".tar")
		if err := tarball.WriteToFile(file, tag, built); err != nil {
			return err
		}
		fmt.Println("Wrote", image, "to", file)
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: built, Descriptor: v1.Descriptor{Platform: &platform}})
	}
	if !push {
		return nil
	}
	fmt.Println("Pushing", image)
	return remote.WriteIndex(tag, index, remote.WithAuthFromKeychain(authn.DefaultKeychain))
}

func build(binary string, platform v1.Platform) (v1.Image, error) {
	program, err := os.ReadFile(binary)
	if err != nil {
		return nil, err
	}
	var files bytes.Buffer
	archive := tar.NewWriter(&files)
	err = archive.WriteHeader(&tar.Header{Name: "tdset-controller", Mode: 0o555, Size: int64(len(program))})
	_, writeErr := archive.Write(program)
	// The earlier operator's manifests run /manager.
	link := &tar.Header{Name: "manager", Typeflag: tar.TypeSymlink, Linkname: "tdset-controller", Mode: 0o777}
	if err := errors.Join(err, writeErr, archive.WriteHeader(link), archive.Close()); err != nil {
		return nil, err
	}
	layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(files.Bytes())), nil })
	if err != nil {
		return nil, err
	}
	image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS: platform.OS, Architecture: platform.Architecture, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{User: "65532:65532", Entrypoint: []string{"/tdset-controller"}},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(image, layer)
}
