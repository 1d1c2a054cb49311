// Package service is what Chen's HTTP clients share. It sorts failures into
// those worth waiting out and those that name a setting to fix, and keeps
// addresses and keys out of both.
package service

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

const (
	// maxReply is far above the listing of ten thousand torrents or shows.
	maxReply = 64 << 20
	// timeout allows for an indexer that asks many trackers in turn.
	timeout    = 100 * time.Second
	retryAfter = 5 * time.Second
)

// Transport is used without a client or a proxy. A redirect or a proxy could carry
// a key to another host, and a client's errors quote addresses, keys and all.
var Transport http.RoundTripper = &http.Transport{
	DialContext:         (&net.Dialer{Timeout: 30 * time.Second}).DialContext,
	TLSHandshakeTimeout: 10 * time.Second,
	IdleConnTimeout:     90 * time.Second,
}

// Service is one configured server.
type Service struct {
	// Name is how messages refer to it, and Table where ancient.toml configures it.
	Name, Table string
	URL         string
	// Key is its password, token or API key.
	Key string
}

// Request is a GET of an address, or a POST if it has a content type.
type Request struct {
	URL         string
	Header      http.Header
	ContentType string
	Body        string
}

// Reply is a whole response.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

// OK reports whether the status is one of success.
func (r Reply) OK() bool { return r.Status/100 == 2 }

// Address returns the URL of path on the service.
func (s Service) Address(path string, query url.Values) string {
	address := strings.TrimRight(s.URL, "/") + path
	if len(query) > 0 {
		address += "?" + query.Encode()
	}
	return address
}

// Do sends a request. An outage or an overload is an *adapter.Wait, with the
// status if there was one. Any other status is the caller's to judge.
func (s Service) Do(ctx context.Context, r Request) (Reply, error) {
	method := http.MethodGet
	if r.ContentType != "" {
		method = http.MethodPost
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, r.URL, strings.NewReader(r.Body))
	if err != nil {
		return Reply{}, s.Misconfigured("url", "has an address that cannot be used")
	}
	if r.Header != nil {
		request.Header = r.Header.Clone()
	}
	if r.ContentType != "" {
		request.Header.Set("Content-Type", r.ContentType)
	}
	response, err := Transport.RoundTrip(request)
	if err != nil {
		return Reply{}, s.unreachable(ctx, err)
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReply+1))
	switch {
	case err != nil:
		return Reply{}, s.unreachable(ctx, err)
	case len(body) > maxReply:
		return Reply{}, s.Misconfigured("url", "sent more than %d MiB in one reply", maxReply>>20)
	case response.StatusCode >= 500 || response.StatusCode == http.StatusTooManyRequests:
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After")) // absent or a date: use our own delay
		return Reply{Status: response.StatusCode}, &adapter.Wait{
			Reason: fmt.Sprintf("%s answers HTTP %d", s, response.StatusCode),
			After:  max(retryAfter, time.Duration(min(seconds, 3600))*time.Second),
		}
	}
	return Reply{Status: response.StatusCode, Header: response.Header, Body: body}, nil
}

func (s Service) unreachable(ctx context.Context, err error) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	if _, notTLS := errors.AsType[tls.RecordHeaderError](err); untrusted || notTLS {
		return s.Misconfigured("url", "cannot be trusted: %v", err)
	}
	return &adapter.Wait{Reason: s.Redact(fmt.Sprintf("%s does not answer: %v", s, err)), After: retryAfter}
}

func (s Service) String() string { return s.Name + " at " + s.URL }

// Misconfigured says what the service did, and which of its settings to check.
func (s Service) Misconfigured(setting, format string, args ...any) *adapter.Unavailable {
	return adapter.Lacks(card.NeedsProvider, "%s %s", s, s.Redact(fmt.Sprintf(format, args...))).
		Remedy("Check %s under [%s] in ancient.toml, then save that file.", setting, s.Table)
}

// Refused explains a status other than success. keySetting names the credential.
func (s Service) Refused(reply Reply, keySetting string) error {
	switch reply.Status {
	case http.StatusUnauthorized, http.StatusForbidden:
		return s.Misconfigured(keySetting, "refuses the credentials (HTTP %d)", reply.Status)
	case http.StatusNotFound:
		// A reverse proxy answers this while the container behind it restarts, as does a
		// media server for an item that its scan has just merged with another.
		return &adapter.Wait{
			Reason: fmt.Sprintf("%s answers HTTP 404 (if that lasts, check url under [%s] in ancient.toml)", s, s.Table),
			After:  retryAfter,
		}
	}
	return s.Misconfigured("url", "answers HTTP %d", reply.Status)
}

// WrongAPI is for a reply that some other kind of server would give.
func (s Service) WrongAPI() *adapter.Unavailable {
	return s.Misconfigured("url", "answers with something other than its API")
}

// Redact removes the key from text that the service wrote.
func (s Service) Redact(text string) string {
	return adapter.NewSecrets(map[string]string{s.Table: s.Key}, nil).Redact(text)
}
