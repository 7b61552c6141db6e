package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// Process is a program that cannot outlive the one that started it.
type Process struct {
	cmd     *exec.Cmd
	logPath string
	exited  chan struct{}
}

// StartProcess runs cmd with its output appended to the file at logPath.
func StartProcess(cmd *exec.Cmd, logPath string) (*Process, error) {
	log, err := os.OpenFile(logPath, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	// A group of its own keeps Ctrl-C away, so that we choose the order of stopping.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}

	// The watchdog's input closes when we end, even by SIGKILL. Linux has a
	// signal for this, but macOS has none.
	watchdog := exec.Command("sh", "-c", `read -r _; kill -9 "$0"`, strconv.Itoa(cmd.Process.Pid))
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if _, err = watchdog.StdinPipe(); err == nil {
		err = watchdog.Start()
	}
	if err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		return nil, err
	}

	p := &Process{cmd: cmd, logPath: logPath, exited: make(chan struct{})}
	go func() {
		defer close(p.exited)
		_ = cmd.Wait()
		_ = watchdog.Process.Kill()
		_ = watchdog.Wait()
	}()
	return p, nil
}

// Pid returns the process id.
func (p *Process) Pid() int { return p.cmd.Process.Pid }

// Exited is closed when the program has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Wait returns the exit code once the program has ended; -1 if a signal ended it.
func (p *Process) Wait() int {
	<-p.exited
	return p.cmd.ProcessState.ExitCode()
}

// Signal sends a signal, unless the program has ended.
func (p *Process) Signal(signal syscall.Signal) { _ = p.cmd.Process.Signal(signal) }

// Kill ends the program and waits for that.
func (p *Process) Kill() {
	p.Signal(syscall.SIGKILL)
	p.Wait()
}

// Log returns all that the program has printed.
func (p *Process) Log() string {
	text, err := os.ReadFile(p.logPath)
	if err != nil {
		return err.Error()
	}
	return string(text)
}

// Address returns where tdset-controller has said that the server of a flag listens, if it has.
func (p *Process) Address(flag string) (address string, found bool) {
	_, rest, found := strings.Cut(p.Log(), `flag="`+flag+`" address="`)
	address, _, _ = strings.Cut(rest, `"`)
	return address, found
}

// Err describes the program's end with its last words. It is nil while it runs.
func (p *Process) Err() error {
	select {
	case <-p.exited:
		lines := strings.Split(strings.TrimSpace(p.Log()), "\n")
		last := strings.Join(lines[max(0, len(lines)-15):], "\n")
		return fmt.Errorf("%s ended (%s):\n%s", filepath.Base(p.cmd.Path), p.cmd.ProcessState, last)
	default:
		return nil
	}
}
