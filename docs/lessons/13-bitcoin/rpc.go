package main

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// daemon is one btcd, which we call by JSON-RPC over HTTPS.
type daemon struct {
	ip     string
	secret *corev1.Secret
}

type connection struct {
	ID      int32  `json:"id"`
	Address string `json:"addr"`
	Inbound bool   `json:"inbound"`
}

func (d daemon) peerAddress() string { return net.JoinHostPort(d.ip, fmt.Sprint(peerPort)) }

func (d daemon) height(ctx context.Context) (int64, error) {
	return call[int64](ctx, d, "getblockcount")
}

// connections returns those that the daemon has opened. The others are their openers' business.
func (d daemon) connections(ctx context.Context) ([]connection, error) {
	all, err := call[[]connection](ctx, d, "getpeerinfo")
	return slices.DeleteFunc(all, func(c connection) bool { return c.Inbound }), err
}

// connect asks for one try. With "perm" the daemon would go on dialling a pod that is gone, and not list that it does.
func (d daemon) connect(ctx context.Context, address string) error {
	_, err := call[struct{}](ctx, d, "node", "connect", address, "temp")
	return err
}

func (d daemon) disconnect(ctx context.Context, id int32) error {
	_, err := call[struct{}](ctx, d, "node", "disconnect", fmt.Sprint(id))
	return err
}

// mine is not safe to repeat, and so no reconcile calls it.
func (d daemon) mine(ctx context.Context) error {
	_, err := call[[]string](ctx, d, "generate", 1)
	return err
}

func call[Result any](ctx context.Context, d daemon, method string, params ...any) (result Result, _ error) {
	body, err := json.Marshal(map[string]any{"jsonrpc": "1.0", "id": 1, "method": method, "params": append([]any{}, params...)})
	if err != nil {
		return result, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "https://"+net.JoinHostPort(d.ip, fmt.Sprint(rpcPort)), bytes.NewReader(body))
	if err != nil {
		return result, err
	}
	request.SetBasicAuth(rpcUser, string(d.secret.Data["password"]))
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM(d.secret.Data["tls.crt"])
	// Without a time-out, one daemon that hangs would keep the worker for ever.
	client := http.Client{Timeout: 5 * time.Second, Transport: &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{RootCAs: trusted, ServerName: certificateName}}}

	response, err := client.Do(request)
	if _, isNetwork := errors.AsType[*net.OpError](err); isNetwork {
		// The error may name a port that differs each time, and status must not change when nothing has.
		return result, errors.New("it cannot be reached")
	} else if err != nil {
		return result, err
	}
	defer response.Body.Close()
	var answer struct {
		Result Result
		Error  *struct{ Message string }
	}
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil {
		return result, fmt.Errorf("%s: %s", method, response.Status)
	} else if answer.Error != nil {
		return result, errors.New(method + ": " + answer.Error.Message)
	}
	return answer.Result, nil
}
