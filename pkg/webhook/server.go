package webhook

import (
	"crypto/tls"
	"fmt"
	"net/http"
	"path/filepath"
	"sync/atomic"
	"time"

	"k8s.io/klog/v2"
)

// NewServer returns a server for ServeTLS with two empty file names. It reads
// tls.crt and tls.key in certDir for each new connection, so a renewed
// certificate needs no restart.
func NewServer(certDir string, handler http.Handler) (*http.Server, error) {
	var lastGood atomic.Pointer[tls.Certificate]
	load := func() error {
		certificate, err := tls.LoadX509KeyPair(filepath.Join(certDir, "tls.crt"), filepath.Join(certDir, "tls.key"))
		if err == nil {
			lastGood.Store(&certificate)
		}
		return err
	}
	if err := load(); err != nil {
		return nil, fmt.Errorf("the webhook needs tls.crt and tls.key in %s: %w", certDir, err)
	}
	return &http.Server{
		Handler: handler,
		// A slow client is cut off well within the API server's usual ten seconds.
		ReadTimeout: 5 * time.Second, WriteTimeout: 10 * time.Second, IdleTimeout: 90 * time.Second,
		TLSConfig: &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
			// In the middle of a renewal, the two files may not match.
			if err := load(); err != nil {
				klog.ErrorS(err, "Keeping the previous certificate", "dir", certDir)
			}
			return lastGood.Load(), nil
		}},
	}, nil
}
