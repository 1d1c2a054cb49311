// Package llm talks to an OpenAI-compatible chat server, such as Ollama or
// llama.cpp. It sends text and receives text; it offers the model no tools.
package llm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ancientos/ancient/adapters/internal/call"
	"github.com/ancientos/ancient/host/adapter"
)

const (
	defaultTimeout = 2 * time.Minute
	// defaultMaxTokens leaves a reasoning model room to think.
	defaultMaxTokens = 4096
	chatPath         = "/chat/completions"
)

// Settings are the [llm] table of ancient.toml.
type Settings struct {
	BaseURL string `toml:"base_url"`
	Model   string `toml:"model"`
	// APIKey may be "{secret.NAME}".
	APIKey string `toml:"api_key"`
	// Timeout bounds one whole answer.
	Timeout adapter.Duration `toml:"timeout"`
	// MaxTokens bounds one answer, with its reasoning.
	MaxTokens int `toml:"max_tokens"`
	// Context names the reports that the model may see.
	Context []string `toml:"context"`
}

// Reports are the names that Settings.Context takes: kinds of card.
var Reports = []string{
	"advisory", "capability", "constitution", "coordination", "governance", "readiness", "replay", "topology", "workflow",
}

// transport is used without a client or a proxy, so the key and the question
// go to the configured server and nowhere else.
var transport = &http.Transport{
	DialContext:         (&net.Dialer{Timeout: 5 * time.Second}).DialContext,
	TLSHandshakeTimeout: 10 * time.Second,
	DisableKeepAlives:   true,
}

type model struct {
	name, apiKey string
	base         *url.URL
	timeout      time.Duration
	maxTokens    int
	secrets      *adapter.Secrets

	// What the server's replies have shown so far.
	opening               atomic.Int32
	wantsCompletionTokens atomic.Bool
	answered              atomic.Bool
	listedAt              atomic.Pointer[time.Time]
}

// New returns the configured model and its provider. It contacts nothing.
func New(s Settings, secrets *adapter.Secrets) (adapter.Model, adapter.Provider, error) {
	base, err := baseURL(s.BaseURL)
	if err != nil {
		return nil, adapter.Provider{}, err
	}
	m := &model{
		name: strings.TrimSpace(s.Model), apiKey: strings.TrimSpace(s.APIKey), base: base,
		timeout: s.Timeout.Or(defaultTimeout), maxTokens: cmp.Or(s.MaxTokens, defaultMaxTokens), secrets: secrets,
	}
	if m.name == "" {
		return nil, adapter.Provider{}, errors.New(`model: name one that the server has, such as "llama3.2"`)
	}
	if m.maxTokens < 0 {
		return nil, adapter.Provider{}, fmt.Errorf("max_tokens: give a positive number, such as %d", defaultMaxTokens)
	}
	for _, report := range s.Context {
		if !slices.Contains(Reports, strings.ToLower(strings.TrimSpace(report))) {
			return nil, adapter.Provider{}, fmt.Errorf("context: %q is not a report; choose from %s", report, strings.Join(Reports, ", "))
		}
	}
	return m, adapter.Provider{Name: "model", Adapter: "llm", Detail: m.name + " at " + base.Host, Probe: m.probe}, nil
}

// baseURL takes a server's bare address, its /v1, or its chat endpoint.
func baseURL(base string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(base))
	switch {
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "":
		return nil, errors.New(`base_url: give the server's address, such as "http://127.0.0.1:11434/v1"`)
	case u.User != nil || strings.Contains(base, "{"):
		return nil, errors.New("base_url: it cannot hold a password or a secret; use api_key")
	}
	if u.Path = strings.TrimRight(u.Path, "/"); u.Path == "" {
		u.Path = "/v1"
	}
	u.Path = strings.TrimSuffix(u.Path, chatPath)
	return u, nil
}

func (m *model) Name() string { return m.name }

func (m *model) Complete(ctx context.Context, system, user string, emit func(text string)) error {
	key, err := m.secrets.Expand(m.apiKey)
	if err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, m.timeout)
	defer cancel()
	text := answer{key: key, emit: emit, expected: opening(m.opening.Load())}
	defer func() { m.rememberOpening(text.found) }()
	err = m.exchange(limited, system, user, &text)
	m.answered.Store(err == nil)
	switch {
	case err == nil:
		return text.finish()
	case ctx.Err() != nil:
		return ctx.Err()
	case limited.Err() != nil:
		return fmt.Errorf("%s did not finish within %s; timeout under [llm] sets that limit", m.name, m.timeout)
	default:
		return m.withoutSecrets(err, key)
	}
}

// rememberOpening lets later answers stream from their first word, unless the
// model has ever begun with unmarked reasoning.
func (m *model) rememberOpening(found opening) {
	if found == opensWithReasoning {
		m.opening.Store(int32(found))
	} else {
		m.opening.CompareAndSwap(int32(opensUnknown), int32(found))
	}
}

// withoutSecrets redacts before it shortens, since servers quote a key that they refuse.
func (m *model) withoutSecrets(err error, key string) error {
	text := m.secrets.Redact((&answer{key: key}).withoutKey(err.Error()))
	return errors.New(strings.TrimPrefix(call.Excerpt(text), ": "))
}

type chatRequest struct {
	Model    string        `json:"model"`
	Messages []chatMessage `json:"messages"`
	Stream   bool          `json:"stream"`
	// OpenAI's reasoning models refuse the first of these, and other servers ignore or refuse the second.
	MaxTokens           int `json:"max_tokens,omitempty"`
	MaxCompletionTokens int `json:"max_completion_tokens,omitempty"`
}

type chatMessage struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

func (m *model) exchange(ctx context.Context, system, user string, text *answer) error {
	messages := []chatMessage{{"system", m.secrets.Redact(system)}, {"user", m.secrets.Redact(user)}}
	completionTokens := m.wantsCompletionTokens.Load()
	response, err := m.chat(ctx, text.key, messages, completionTokens)
	if err != nil && !completionTokens && strings.Contains(err.Error(), "max_completion_tokens") {
		response, err = m.chat(ctx, text.key, messages, true)
		m.wantsCompletionTokens.Store(err == nil)
	}
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	stream := io.LimitReader(response.Body, maxStream)
	if strings.HasPrefix(response.Header.Get("Content-Type"), "application/json") {
		return readWhole(stream, text)
	}
	return readEvents(stream, text)
}

// chat returns the response to a request that the server accepted.
func (m *model) chat(ctx context.Context, key string, messages []chatMessage, completionTokens bool) (*http.Response, error) {
	request := chatRequest{Model: m.name, Messages: messages, Stream: true, MaxTokens: m.maxTokens}
	if completionTokens {
		request.MaxTokens, request.MaxCompletionTokens = 0, m.maxTokens
	}
	body, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	response, err := m.send(ctx, http.MethodPost, chatPath, key, body)
	if err != nil || response.StatusCode == http.StatusOK {
		return response, err
	}
	defer func() { _ = response.Body.Close() }()
	return nil, refusal(response)
}

func (m *model) send(ctx context.Context, method, path, key string, body []byte) (*http.Response, error) {
	address := *m.base
	address.Path += path
	request, err := http.NewRequestWithContext(ctx, method, address.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "Ancient")
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("Accept", "text/event-stream")
	}
	if key != "" {
		request.Header.Set("Authorization", "Bearer "+key)
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return nil, fmt.Errorf("the model's server at %s cannot be reached: %w", m.base.Host, err)
	}
	return response, nil
}

var hints = map[int]string{
	http.StatusUnauthorized:       " (check api_key under [llm])",
	http.StatusPaymentRequired:    " (add credit, or lower max_tokens under [llm])",
	http.StatusForbidden:          " (check api_key under [llm])",
	http.StatusNotFound:           " (check base_url and model under [llm])",
	http.StatusServiceUnavailable: " (it may still be loading the model)",
}

func refusal(response *http.Response) error {
	status := fmt.Sprintf("the model's server answered %d %s%s", response.StatusCode, http.StatusText(response.StatusCode), hints[response.StatusCode])
	var reply chunk
	if json.NewDecoder(io.LimitReader(response.Body, maxEvent)).Decode(&reply) != nil || reply.Error == "" {
		return errors.New(status)
	}
	return fmt.Errorf("%s: %s", status, reply.Error)
}
