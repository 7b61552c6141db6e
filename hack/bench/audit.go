package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"
)

const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived, ResponseStarted]
rules: [{level: Metadata, users: ["system:serviceaccount:default:bench"]}]`

// auditLog is the API server's own record of the account's requests, and so the
// same clock for every client.
type auditLog struct {
	path   string
	offset int64
	err    error
}

type request struct {
	Verb                     string
	ObjectRef                struct{ Resource, Subresource string }
	ResponseStatus           struct{ Code int }
	RequestReceivedTimestamp time.Time
	StageTimestamp           time.Time
}

// changesDeployment reports whether the request was a write to a Deployment that was stored.
func (r request) changesDeployment() bool {
	return r.ObjectRef.Resource == "deployments" && r.ObjectRef.Subresource != "status" && (r.Verb == "patch" || r.Verb == "update") && r.ResponseStatus.Code < 300
}

func newAuditLog(dir string) (log *auditLog, flags []string, err error) {
	log, policy := &auditLog{path: filepath.Join(dir, "audit.log")}, filepath.Join(dir, "policy.yaml")
	return log, []string{"--audit-policy-file=" + policy, "--audit-log-path=" + log.path, "--audit-log-maxsize=100000"}, os.WriteFile(policy, []byte(auditPolicy), 0o600)
}

// grown reports how many bytes are unread. Polling that costs the two cores nothing.
func (a *auditLog) grown() int64 {
	info, err := os.Stat(a.path)
	if err != nil {
		return 0
	}
	return info.Size() - a.offset
}

// take returns the requests, but for watches, since it was last called.
func (a *auditLog) take() (requests []request) {
	file, err := os.Open(a.path)
	if err != nil {
		a.err = err
		return nil
	}
	defer file.Close()
	for lines := bufio.NewReader(io.NewSectionReader(file, a.offset, 1<<40)); ; {
		line, _ := lines.ReadBytes('\n')
		if !bytes.HasSuffix(line, []byte("\n")) {
			return requests
		}
		a.offset += int64(len(line))
		var r request
		if a.err = errors.Join(a.err, json.Unmarshal(line, &r)); r.Verb != "watch" {
			requests = append(requests, r)
		}
	}
}

// scaleWrites is deploymentWrites for those through /scale.
func scaleWrites(requests []request) (n int, first, last time.Time) {
	return deploymentWrites(slices.DeleteFunc(slices.Clone(requests), func(r request) bool { return r.ObjectRef.Subresource != "scale" }))
}

// deploymentWrites counts them, and says when the first arrived and the last was stored.
func deploymentWrites(requests []request) (n int, first, last time.Time) {
	for _, r := range requests {
		if !r.changesDeployment() {
			continue
		}
		if n++; n == 1 || r.RequestReceivedTimestamp.Before(first) {
			first = r.RequestReceivedTimestamp
		}
		if r.StageTimestamp.After(last) {
			last = r.StageTimestamp
		}
	}
	return n, first, last
}

func writesByKind(requests []request) map[string]int {
	counts := map[string]int{}
	for _, r := range requests {
		if r.Verb != "get" && r.Verb != "list" {
			kind := path.Join(r.ObjectRef.Resource, r.ObjectRef.Subresource)
			if r.ResponseStatus.Code >= 300 {
				kind += fmt.Sprintf("(%d)", r.ResponseStatus.Code)
			}
			counts[kind]++
		}
	}
	return counts
}
