//go:build cluster

package cluster

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"schedule.rs/tdset-controller/internal/testenv"
)

func (c *cluster) btcdImage() string {
	programs, err := testenv.FindBtcd(c.Context(), os.Stderr)
	c.must(err)
	btcd, err := os.ReadFile(programs["btcd"])
	c.must(err)
	return c.image("btcd:v0.26.2", `[]`, map[string][]byte{"bin/btcd": btcd})
}

// startBitcoinLesson runs the last lesson against real pods, where it must print what its page shows.
func (c *cluster) startBitcoinLesson() (await func()) {
	folder := filepath.Join(testenv.Root(), "docs", "lessons", "13-bitcoin")
	page, err := os.ReadFile(filepath.Join(folder, "README.md"))
	c.must(err)
	var printed strings.Builder
	lesson := exec.CommandContext(c.Context(), "go", "run", "-race", folder, "-kubeconfig", c.Kubeconfig)
	lesson.Stdout, lesson.Stderr = &printed, os.Stderr
	c.must(lesson.Start())
	return func() {
		if err := lesson.Wait(); err != nil || !strings.Contains(string(page), "STEP=3` prints:\n\n```text\n"+printed.String()+"```") {
			c.Fatalf("the lesson ended with %v, and printed:\n%s\n%s", err, printed.String(), c.kubectl("", "get bitcoinnetworks,pods,events -o wide"))
		}
		c.Log("the lesson's blocks have reached all its pods")
	}
}
