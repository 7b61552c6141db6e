package testenv

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

const etcdData = "etcd-data"

func (c *Cluster) startEtcd() error {
	if err := c.start("etcd", c.etcdArgs...); err != nil {
		return err
	}
	c.etcd = c.processes[len(c.processes)-1]
	return nil
}

// BackUpEtcd copies etcd's files into a new folder, as a snapshot of its disk would.
func (c *Cluster) BackUpEtcd(folder string) error {
	c.etcd.Signal(syscall.SIGSTOP)
	defer c.etcd.Signal(syscall.SIGCONT)
	return os.CopyFS(folder, os.DirFS(filepath.Join(c.Dir, etcdData)))
}

// RestoreEtcd takes the cluster back to a backup, resourceVersions included. The API server is down meanwhile.
func (c *Cluster) RestoreEtcd(ctx context.Context, folder string) error {
	c.KillAPIServer()
	c.etcd.Kill()
	c.processes = slices.DeleteFunc(c.processes, func(p *Process) bool { return p == c.etcd })
	data := filepath.Join(c.Dir, etcdData)
	if err := errors.Join(os.RemoveAll(data), os.CopyFS(data, os.DirFS(folder)), c.startEtcd()); err != nil {
		return err
	}
	return c.StartAPIServer(ctx)
}
