package webhook_test

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"

	"schedule.rs/tdset-controller/internal/testenv"
	"schedule.rs/tdset-controller/pkg/webhook"
)

var admit = webhook.Admit(func(_ context.Context, request *admissionv1.AdmissionRequest) webhook.Verdict {
	if request.Name == "bad" {
		return webhook.Verdict{Refusal: errors.New("no")}
	}
	return webhook.Verdict{}
})

func TestAnswers(t *testing.T) {
	const (
		asJSON     = "application/json; charset=utf-8"
		admission  = `{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview"`
		conversion = `{"apiVersion":"apiextensions.k8s.io/v1","kind":"ConversionReview"`
	)
	convert := webhook.Convert(func([]byte, string) ([]byte, error) { return nil, errors.New("cannot") })
	for _, c := range []struct {
		handler                 http.Handler
		method, mediaType, body string
		code                    int
		want                    string
	}{
		{admit, "POST", asJSON, admission + `,"request":{"uid":"1"}}`, 200, `"response":{"uid":"1","allowed":true}`},
		{admit, "POST", asJSON, admission + `,"request":{"uid":"1","name":"bad"}}`, 200, `"allowed":false`},
		{admit, "GET", asJSON, "", 405, "by POST"},
		{admit, "POST", "text/plain", "{}", 415, "application/json"},
		{admit, "POST", asJSON, `{"request":`, 400, "not a review"},
		{admit, "POST", asJSON, admission + "}", 400, "with a request"},
		{admit, "POST", asJSON, conversion + `,"request":{"uid":"1"}}`, 400, "AdmissionReview"},
		{admit, "POST", asJSON, strings.Repeat(" ", 8<<20+1), 413, "8 MiB"},
		{convert, "POST", asJSON, "null", 400, "ConversionReview"},
		{convert, "POST", asJSON, conversion + `,"request":{"uid":"1","objects":[{}]}}`, 200, `"status":"Failure","message":"cannot"`},
	} {
		// Wrapped, the body has no known length, as when it comes in chunks.
		request, answer := httptest.NewRequest(c.method, "/", io.NopCloser(strings.NewReader(c.body))), httptest.NewRecorder()
		request.Header.Set("Content-Type", c.mediaType)
		if c.handler.ServeHTTP(answer, request); answer.Code != c.code || !strings.Contains(answer.Body.String(), c.want) {
			t.Errorf("%s %.80s: got %d %s, want %d %s", c.method, c.body, answer.Code, answer.Body, c.code, c.want)
		}
	}
}

func TestABodyThatNeverComes(t *testing.T) {
	dir := t.TempDir()
	if _, err := webhook.NewServer(dir, admit); err == nil || !strings.Contains(err.Error(), "tls.crt") {
		t.Errorf("with no certificate: %v", err)
	}
	caBundle, certErr := testenv.WriteWebhookCertificate(dir)
	server, serverErr := webhook.NewServer(dir, admit)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err := errors.Join(certErr, serverErr, err); err != nil {
		t.Fatal(err)
	}
	go func() { _ = server.ServeTLS(listener, "", "") }()
	defer server.Close()

	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(caBundle)
	for length, want := range map[int]int{100: http.StatusRequestTimeout, 9 << 20: http.StatusRequestEntityTooLarge} {
		connection, err := tls.Dial("tcp", listener.Addr().String(), &tls.Config{RootCAs: roots})
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprintf(connection, "POST / HTTP/1.1\r\nHost: x\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n{", length)
		answer, err := http.ReadResponse(bufio.NewReader(connection), nil)
		if err != nil || answer.StatusCode != want {
			t.Fatalf("a length of %d: got %v, %v", length, answer, err)
		}
		_ = errors.Join(answer.Body.Close(), connection.Close())
	}
}
