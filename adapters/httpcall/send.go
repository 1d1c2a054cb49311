package httpcall

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ancientos/ancient/adapters/internal/call"
	"github.com/ancientos/ancient/adapters/internal/template"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

// transport is used without a client, so no redirect is followed. It has no
// proxy, and with a dialer of its own it speaks only HTTP/1, which keeps the
// retries of HTTP/2 out.
var transport = &http.Transport{
	DialContext:         (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
	TLSHandshakeTimeout: 10 * time.Second,
	MaxIdleConnsPerHost: 256,
	// Shorter than servers keep a connection: a request that crosses their
	// closing of it cannot be sent again, and its outcome would be unknown.
	IdleConnTimeout:        time.Second,
	DisableCompression:     true,
	MaxResponseHeaderBytes: 256 << 10,
}

func (e *endpoint) Call(ctx context.Context, values template.Values) (string, error) {
	m, err := e.fill(template.Input{Values: values, Secrets: e.secrets})
	if err != nil {
		return "", err
	}
	var connected atomic.Bool
	request, err := e.newRequest(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn: func(string) { connected.Store(false) },
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	}), m)
	if err != nil {
		return "", adapter.AsUnavailable(errors.New(e.secrets.Redact(err.Error())))
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return "", e.failure(ctx, err, connected.Load())
	}
	defer func() { _ = response.Body.Close() }()
	reply, err := io.ReadAll(io.LimitReader(response.Body, call.ReadLimit))
	if err != nil {
		return "", e.failure(ctx, err, true)
	}
	text := call.Redact(string(reply), e.secrets)
	return text, e.judge(response.StatusCode, text)
}

func (e *endpoint) newRequest(ctx context.Context, m message) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, e.method, m.url(), nil)
	if err != nil {
		return nil, err
	}
	request.Header = m.header
	if host := m.header.Get("Host"); host != "" {
		request.Host = host
	}
	// When a reused connection breaks, net/http sends a request again if it
	// takes it for idempotent, unless it has a body that cannot be rewound.
	if m.body != "" || seemsIdempotent(request) {
		request.Body, request.ContentLength = io.NopCloser(strings.NewReader(m.body)), int64(len(m.body))
	}
	return request, nil
}

func seemsIdempotent(request *http.Request) bool {
	switch request.Method {
	case http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodTrace:
		return true
	}
	return request.Header["Idempotency-Key"] != nil || request.Header["X-Idempotency-Key"] != nil
}

func (e *endpoint) failure(ctx context.Context, err error, connected bool) error {
	cause := context.Cause(ctx)
	if cause == nil {
		cause = errors.New(card.Clip(e.secrets.Redact(err.Error()), 300))
	}
	switch {
	case connected:
		return fmt.Errorf("the request went to %s but no whole reply came (%w), so %w", e.address.server.Host, cause, adapter.ErrUnknown)
	case errors.Is(ctx.Err(), context.Canceled):
		return ctx.Err()
	}
	return adapter.Lacks(card.NeedsProvider, "%s cannot be reached, so nothing was sent: %v", e.address.origin, cause).
		Remedy("Start the service, or correct url in ancient.toml, then request the action again.")
}

// judge tells a service's answer about the thing itself from its failure to give one.
func (e *endpoint) judge(status int, reply string) error {
	if status/100 == 2 {
		return nil
	}
	answer := strings.TrimSpace(fmt.Sprintf("%s answered %d %s", e.address.server.Host, status, http.StatusText(status)))
	switch {
	case status/100 == 3:
		return errors.New(answer + "; redirects are not followed, so url has to be the final address")
	case status == http.StatusNotFound, status == http.StatusGone:
		return call.Failure(answer + call.Excerpt(reply))
	}
	return errors.New(answer + call.Excerpt(reply))
}
