//go:build cluster

// Package cluster tests the chart and the image on a real kubelet. make
// test-cluster runs it inside hack/isolate.sh.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"schedule.rs/tdset-controller/internal/controller/book"
	"schedule.rs/tdset-controller/internal/testenv"
)

type cluster struct {
	*testing.T
	*testenv.Cluster
}

func (c *cluster) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c *cluster) kubectl(stdin, args string) string {
	c.Helper()
	out, err := c.Kubectl(c.Context(), stdin, strings.Fields(args)...)
	c.must(err)
	return out
}

func (c *cluster) eventually(what string, check func() error) {
	c.Helper()
	var last error
	if wait.PollUntilContextTimeout(c.Context(), 300*time.Millisecond, 90*time.Second, true, func(context.Context) (bool, error) {
		last = check()
		return last == nil, nil
	}) != nil {
		c.Fatalf("%s: %v\n%s", what, last, c.kubectl("", "get nodes,pods,events -A"))
	}
	c.Log(what)
}

// says waits until kubectl prints text, in its output or in an error.
func (c *cluster) says(stdin, args, text string) {
	c.Helper()
	c.eventually(fmt.Sprintf("kubectl %s says %s", args, text), func() error {
		if out, _ := c.Kubectl(c.Context(), stdin, strings.Fields(args)...); !strings.Contains(out, text) {
			return errors.New(out)
		}
		return nil
	})
}

func (c *cluster) serves(service, text string) {
	c.Helper()
	client := http.Client{Timeout: 2 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}
	c.eventually(fmt.Sprintf("Service %s serves %s", service, text), func() error {
		address, err := c.Kubectl(c.Context(), "", "get", "service", service, "-o", "jsonpath={.spec.clusterIP}")
		if err != nil {
			return err
		}
		response, err := client.Get("http://" + address)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if body, err := io.ReadAll(response.Body); err != nil || !strings.Contains(string(body), text) {
			return fmt.Errorf("got %.200s, %w", body, err)
		}
		return nil
	})
}

func shop(fields string) string {
	return fmt.Sprintf(`{apiVersion: schedule.rs/v1, kind: TDSet, metadata: {name: shop}, spec: {service: {port: 80}, defaultReplica: 1, %s,
		container: {image: %q, port: 8000, args: [sh, -c, "echo open > /index.html; exec httpd -f -p 8000 -h /"]}}}`, fields, book.DefaultImage)
}

func TestTheChartOnARealKubelet(t *testing.T) {
	if os.Getppid() != 1 {
		t.Fatal("run this with make test-cluster, which keeps it away from the machine")
	}
	c := &cluster{T: t}
	programs, err := testenv.FindPrograms(t.Context(), os.Stderr)
	c.must(err)
	helms, err := testenv.FindHelms(t.Context(), os.Stderr)
	c.must(err)
	c.Cluster, err = testenv.StartOn(t.Context(), programs, nodeAddress)
	c.must(err)
	t.Cleanup(c.Stop)
	c.kubectl("", "create namespace tdset-system")
	c.kubectl("", "label namespace tdset-system pod-security.kubernetes.io/enforce=restricted")
	_, err = c.Cluster.Run(t.Context(), helms["helm4"], "", "install", "tdset-controller", filepath.Join(testenv.Root(), "artifacts", "chart"),
		"--namespace=tdset-system", "--set=image.tag=test,webhook.guard=true")
	c.must(err)
	c.must(c.StartWorkloads(t.Context()))
	c.startNode()
	c.says("", "get deployment tdset-controller -n tdset-system", "2/2")

	c.says(shop("timeZone: Europe/Berln"), "apply --dry-run=server -f -", `did you mean "Europe/Berlin"`)
	c.says(shop("suspend: true"), "apply --dry-run=server -o yaml -f -", "schedule.rs/override-by: admin")

	c.kubectl("", "apply -f "+filepath.Join(testenv.Root(), "artifacts", "examples", "books.yaml"))
	c.kubectl(shop("timeZone: Europe/Berlin"), "apply -f -")
	c.serves("shop", "open")
	c.serves("david-copperfield-book", "Dickens")
	c.kubectl("", `patch book david-copperfield --type=merge -p {"spec":{"text":"**Revised**"}}`)
	c.serves("david-copperfield-book", "<strong>Revised</strong>")

	c.deployTenTimes(helms["helm4"])
	awaitLesson := c.startBitcoinLesson()
	c.sleepAndWakeANamespace()
	awaitLesson()

	boundary := time.Now().UTC().Add(4 * time.Second).Truncate(time.Second)
	c.kubectl(shop(fmt.Sprintf("exceptions: [{from: %q, to: %q, replica: 3}]", boundary.Format(time.RFC3339), boundary.Add(time.Hour).Format(time.RFC3339))), "apply -f -")
	leader, _, _ := strings.Cut(c.kubectl("", "get lease tdset-controller -n tdset-system -o jsonpath={.spec.holderIdentity}"), "_")
	c.kubectl("", "delete pod -n tdset-system "+leader)
	c.says("", "get deployment shop", "3/3")
	c.serves("shop", "open")
	t.Logf("the boundary was at %v:\n%s", boundary, c.kubectl("", "get events --field-selector reason=Scaled -o custom-columns=AT:firstTimestamp,WHAT:message"))

	// Were SIGTERM ignored, the pod would still be there when the wait gives up.
	c.kubectl("", "delete pod -l app.kubernetes.io/name=Book --grace-period=3600 --timeout=60s")
}
