package grant

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ancientos/ancient/host/plugin/manifest"
	"github.com/ancientos/ancient/host/plugin/worker"
)

// A transport, unlike a client, follows no redirect. One that acts reuses no
// connection, because net/http silently repeats some requests on a stale one.
var (
	readTransport = &http.Transport{IdleConnTimeout: time.Minute, MaxResponseHeaderBytes: 64 << 10}
	actTransport  = &http.Transport{DisableKeepAlives: true, MaxResponseHeaderBytes: 64 << 10}
)

// reservedHeader matches what would change a request's method or target, or
// have a secret echoed in pieces or in an encoding that hides it.
var reservedHeader = regexp.MustCompile(`(?i)^(host|connection|upgrade|te|range|accept-(en|ch).*|transfer-encoding|` +
	`proxy-.*|forwarded|x-(forwarded|original|rewrite|real)-.*|.*-method.*)$`)

type httpRequest struct {
	URL     string            `json:"url"`
	Method  string            `json:"method"`
	Headers map[string]string `json:"headers"`
}

func (s *Session) http(ctx context.Context, ask worker.Ask) (worker.Answer, error) {
	var asked httpRequest
	if err := json.Unmarshal([]byte(ask.Request), &asked); err != nil {
		return worker.Answer{}, fmt.Errorf("made a malformed http_request: %w", err)
	}
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	request, err := http.NewRequestWithContext(ctx, strings.ToUpper(asked.Method), asked.URL, bytes.NewReader(ask.Body))
	if err != nil {
		return worker.Answer{}, fmt.Errorf("made a malformed http_request: %w", err)
	}
	what := request.Method + " " + request.URL.Scheme + "://" + request.URL.Host + request.URL.EscapedPath()
	service, reads, err := s.permit(request)
	if err == nil {
		err = s.complete(request, asked.Headers, service)
	}
	if err != nil {
		return worker.Answer{}, denied(what, err.Error())
	}
	transport := readTransport
	if !reads {
		transport = actTransport
	}
	answer, err := s.send(transport, request)
	if !reads && connected.Load() {
		s.Effects = true
	}
	if err != nil {
		return answer, fmt.Errorf("got no answer to %.200s: %w", what, err)
	}
	return answer, nil
}

// permit finds the service that allows a request, and whether as a read.
func (s *Session) permit(request *http.Request) (service manifest.Service, reads bool, err error) {
	if !plain(request.URL) {
		return service, false, errors.New("servers differ on what such an address means")
	}
	err = errors.New("no grant covers it")
	for _, service := range s.Grant.Access.Services {
		path, ok := below(s.Grant.Places[service.Name], request.URL)
		matches := func(route manifest.Route) bool { return route.Matches(request.Method, path) }
		reading, writing := s.Grant.routes(service)
		writes := slices.ContainsFunc(writing, matches)
		switch {
		case !ok:
		case writes && s.Acting:
			return service, false, nil
		case slices.ContainsFunc(reading, matches):
			return service, true, nil
		case writes:
			err = errors.New(onlyActing)
		}
	}
	return service, false, err
}

// plain reports whether every server will read the address as it is checked here.
func plain(u *url.URL) bool {
	query, err := url.QueryUnescape(u.RawQuery)
	return err == nil && u.User == nil && u.Opaque == "" && !ambiguousQuery.MatchString(query) &&
		!strings.Contains(u.RawQuery, " ") &&
		!ambiguousPath.MatchString(u.Path) && !strings.Contains(strings.ToLower(u.EscapedPath()), "%2f")
}

var (
	ambiguousPath  = regexp.MustCompile(`(^|/)[. ]+(/|$)|//|[\\;?#\x00-\x1f]|%[[:xdigit:]]{2}`)
	ambiguousQuery = regexp.MustCompile(`(?i)(^|[&;])_method=`)
)

// below returns the rest of u's path, if u has base's scheme, host, port and path.
func below(base string, u *url.URL) (string, bool) {
	b, err := url.Parse(base)
	if err != nil || b.Scheme != u.Scheme || !strings.EqualFold(b.Hostname(), u.Hostname()) || port(b) != port(u) {
		return "", false
	}
	path, ok := strings.CutPrefix(u.Path, b.Path)
	return cmp.Or(path, "/"), ok
}

func port(u *url.URL) string {
	if u.Scheme == "https" {
		return cmp.Or(u.Port(), "443")
	}
	return cmp.Or(u.Port(), "80")
}

// complete adds the plugin's headers, then the granted ones. Only the granted
// text is expanded, so a plugin cannot choose where a secret goes.
func (s *Session) complete(request *http.Request, headers map[string]string, service manifest.Service) error {
	for name, value := range headers {
		if reservedHeader.MatchString(strings.ReplaceAll(name, "_", "-")) {
			return fmt.Errorf("it may not set the header %.64q", name)
		}
		request.Header.Set(name, value)
	}
	query := request.URL.Query()
	for _, part := range []struct {
		fields map[string]string
		set    func(name, value string)
	}{{service.Headers, request.Header.Set}, {service.Query, query.Set}} {
		for name, setting := range part.fields {
			value, err := s.Secrets.Expand(setting)
			if err != nil {
				return err
			}
			part.set(name, value)
		}
	}
	request.Header.Del("Range")
	request.Header.Del("Accept-Encoding")
	if len(service.Query) > 0 {
		request.URL.RawQuery = query.Encode()
	}
	return nil
}

func (s *Session) send(transport *http.Transport, request *http.Request) (worker.Answer, error) {
	response, err := transport.RoundTrip(request)
	if err != nil {
		return worker.Answer{}, err
	}
	defer func() { _ = response.Body.Close() }()
	if encoding := response.Header.Get("Content-Encoding"); encoding != "" && encoding != "identity" {
		return worker.Answer{}, fmt.Errorf("the reply is encoded as %.20q, in which secrets cannot be found", encoding)
	}
	body, err := readAtMost(response.Body)
	if err != nil {
		return worker.Answer{}, err
	}
	// A session cookie gives the same access as the secret.
	response.Header.Del("Set-Cookie")
	headers := make(map[string]string, len(response.Header))
	for name, values := range response.Header {
		headers[strings.ToLower(name)] = string(s.redact([]byte(strings.Join(values, ", "))))
	}
	encoded, err := json.Marshal(headers)
	return worker.Answer{Status: response.StatusCode, Headers: string(encoded), Data: s.redact(body)}, err
}

func readAtMost(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, worker.MaxMessage+1))
	if len(data) > worker.MaxMessage {
		return nil, fmt.Errorf("it is over the limit of %d MiB", worker.MaxMessage>>20)
	}
	return data, err
}
