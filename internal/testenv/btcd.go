package testenv

import (
	"context"
	"io"
	"path/filepath"
)

const btcdVersion = "v0.26.2"

// FindBtcd is FindPrograms for the bitcoin daemon of the last lesson. It is static, so that it also runs in a container.
func FindBtcd(ctx context.Context, progress io.Writer) (Programs, error) {
	in, unlock, err := newInstaller(progress)
	if err != nil {
		return nil, err
	}
	defer unlock()
	dir := filepath.Join(in.cache, "btcd-"+btcdVersion)
	return Programs{"btcd": filepath.Join(dir, "btcd")}, in.once(dir, "Building btcd from Go modules (half a minute)", func() error {
		_, err := output(ctx, "", "env", "CGO_ENABLED=0", "GOBIN="+dir, "go", "install", "github.com/btcsuite/btcd@"+btcdVersion)
		return err
	})
}
