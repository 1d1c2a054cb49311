// Package llm talks to an OpenAI-compatible chat server, such as Ollama or
// llama.cpp. It sends text and receives text; it offers the model no tools.
package llm

import (
	"bytes"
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
	"time"

	"github.com/ancientos/ancient/adapters/internal/call"
	"github.com/ancientos/ancient/host/adapter"
)

const (
	defaultTimeout = 2 * time.Minute
	chatPath       = "/chat/completions"
)

// Settings are the [llm] table of ancient.toml.
type Settings struct {
	BaseURL string `toml:"base_url"`
	Model   string `toml:"model"`
	// APIKey may be "{secret.NAME}".
	APIKey string `toml:"api_key"`
	// Timeout bounds one whole answer.
	Timeout adapter.Duration `toml:"timeout"`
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
	endpoint     *url.URL
	timeout      time.Duration
	secrets      *adapter.Secrets
}

// New returns the configured model and its provider. It contacts nothing.
func New(s Settings, secrets *adapter.Secrets) (adapter.Model, adapter.Provider, error) {
	endpoint, err := chatEndpoint(s.BaseURL)
	if err != nil {
		return nil, adapter.Provider{}, err
	}
	m := &model{strings.TrimSpace(s.Model), strings.TrimSpace(s.APIKey), endpoint, s.Timeout.Or(defaultTimeout), secrets}
	if m.name == "" {
		return nil, adapter.Provider{}, errors.New(`model: name one that the server has, such as "llama3.2"`)
	}
	for _, report := range s.Context {
		if !slices.Contains(Reports, strings.ToLower(strings.TrimSpace(report))) {
			return nil, adapter.Provider{}, fmt.Errorf("context: %q is not a report; choose from %s", report, strings.Join(Reports, ", "))
		}
	}
	dial := call.Dial(endpoint)
	return m, adapter.Provider{
		Name:    "model",
		Adapter: "llm",
		Detail:  m.name + " at " + endpoint.Host,
		Probe: func(ctx context.Context) error {
			if _, err := secrets.Expand(m.apiKey); err != nil {
				return err
			}
			return dial(ctx)
		},
	}, nil
}

// chatEndpoint takes a server's bare address, its /v1, or the endpoint itself.
func chatEndpoint(base string) (*url.URL, error) {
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
	u.Path = strings.TrimSuffix(u.Path, chatPath) + chatPath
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
	text := answer{key: key, emit: emit}
	switch err := m.exchange(limited, system, user, &text); {
	case err == nil:
		return text.finish()
	case ctx.Err() != nil:
		return ctx.Err()
	case limited.Err() != nil:
		return fmt.Errorf("%s did not finish within %s; timeout under [llm] sets that limit", m.name, m.timeout)
	default:
		// Servers quote the key when they refuse it, so the cut comes last.
		return errors.New(strings.TrimPrefix(call.Excerpt(m.secrets.Redact(text.withoutKey(err.Error()))), ": "))
	}
}

type chatRequest struct {
	Model    string        `json:"model"`
	Messages []chatMessage `json:"messages"`
	Stream   bool          `json:"stream"`
}

type chatMessage struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

func (m *model) exchange(ctx context.Context, system, user string, text *answer) error {
	body, err := json.Marshal(chatRequest{Model: m.name, Stream: true, Messages: []chatMessage{
		{"system", m.secrets.Redact(system)}, {"user", m.secrets.Redact(user)},
	}})
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, m.endpoint.String(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"text/event-stream"}, "User-Agent": {"Ancient"}}
	if text.key != "" {
		request.Header.Set("Authorization", "Bearer "+text.key)
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return fmt.Errorf("the model's server at %s cannot be reached: %w", m.endpoint.Host, err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return refusal(response)
	}
	stream := io.LimitReader(response.Body, maxStream)
	if strings.HasPrefix(response.Header.Get("Content-Type"), "application/json") {
		return readWhole(stream, text)
	}
	return readEvents(stream, text)
}

var hints = map[int]string{
	http.StatusUnauthorized:       " (check api_key under [llm])",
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
