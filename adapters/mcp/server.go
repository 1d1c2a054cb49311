package mcp

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

const (
	defaultTimeout = 2 * time.Minute
	// startTimeout allows for a command such as npx, which may first download.
	startTimeout = 2 * time.Minute
	listTimeout  = 30 * time.Second
	firstBackOff = 250 * time.Millisecond
	lastBackOff  = time.Minute
)

// server is one configured server, through all its connections.
type server struct {
	manager  *Manager
	name     string
	settings Settings
	expanded Settings
	// unusable is set when a secret is lacking, and the server is never started.
	unusable error
	// launch changes whenever the server would have to be started differently.
	launch string
	stop   context.CancelFunc
	login  *login
	// tried is closed after the first attempt to connect.
	tried   chan struct{}
	started time.Time
	// listing is held while the tools are read, so that an older list never
	// replaces a newer one.
	listing chan struct{}

	mu      sync.Mutex
	secrets *adapter.Secrets
	policy  Policy
	link    *link // nil while there is a problem
	problem string
	tools   toolList
	retired bool
}

func newServer(m *Manager, name string, settings Settings, secrets *adapter.Secrets) *server {
	expanded, unusable := settings.Expand(secrets)
	return &server{
		manager: m, name: name, settings: settings, expanded: expanded, unusable: unusable,
		launch:  digest([]any{settings, expanded, fmt.Sprint(unusable)}),
		login:   &login{name: name, server: withoutQuery(expanded.URL), vault: settings.Vault, redact: secrets.Remember},
		started: time.Now(), tried: make(chan struct{}), listing: make(chan struct{}, 1),
		secrets: secrets, policy: settings.Policy, problem: "it is still starting",
	}
}

// adopt takes over what a reload may change without a restart.
func (s *server) adopt(settings Settings, secrets *adapter.Secrets) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.secrets, s.policy = secrets, settings.Policy
}

// retire refuses new calls at once, and stops the server after those under way.
func (s *server) retire() {
	s.mu.Lock()
	s.link, s.problem, s.retired = nil, "its settings have just changed", true
	s.mu.Unlock()
	s.stop()
}

func (s *server) supervise(ctx context.Context) {
	tried := sync.OnceFunc(func() { close(s.tried) })
	defer tried()
	if s.unusable != nil {
		s.manager.announce()
		return
	}
	for delay := firstBackOff; ; delay = min(2*delay, lastBackOff) {
		began := time.Now()
		err := s.serve(ctx, tried)
		if ctx.Err() != nil {
			return
		}
		if problem := s.explain(err); s.setLink(nil, problem) {
			s.manager.log.Warn("MCP server is unavailable", "server", s.name, "problem", card.VisibleLine(problem))
			s.manager.announce()
		}
		tried()
		if time.Since(began) > startTimeout+lastBackOff {
			delay = firstBackOff
		}
		if !s.backOff(ctx, delay) {
			return
		}
	}
}

// backOff waits for the next attempt, which a new sign-in brings forward. It
// reports false if ctx ended first.
func (s *server) backOff(ctx context.Context, delay time.Duration) bool {
	for ; delay > 0 && !s.login.reload(); delay -= time.Second {
		select {
		case <-time.After(min(delay, time.Second)):
		case <-ctx.Done():
			return false
		}
	}
	return true
}

// open connects l and lists the tools.
func (s *server) open(ctx context.Context, l *link) (toolList, error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	s.login.reload()
	if err := l.connect(ctx, s.expanded, s.login); err != nil {
		return toolList{}, err
	}
	return s.listTools(ctx, l)
}

// serve makes one connection and returns why it ended.
func (s *server) serve(ctx context.Context, connected func()) (err error) {
	l := newLink()
	defer func() { err = l.close(err) }()
	tools, err := s.open(ctx, l)
	if err != nil {
		return err
	}
	s.setTools(tools)
	s.setLink(l, "")
	s.manager.log.Info("MCP server is connected", "server", s.name, "tools", len(tools.byName))
	s.manager.announce()
	connected()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-l.alive.Done():
			return context.Cause(l.alive)
		case <-l.stale:
			if err := s.refresh(ctx, l); err != nil && ctx.Err() == nil {
				return err
			}
		}
	}
}

// refresh reads the tools again, and publishes them if they have changed. A
// server that fails to list them is restarted.
func (s *server) refresh(ctx context.Context, l *link) error {
	select {
	case s.listing <- struct{}{}:
		defer func() { <-s.listing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	// A server that does one thing at a time may first finish a call.
	bounded, cancel := context.WithTimeout(ctx, listTimeout+s.timeout())
	defer cancel()
	tools, err := s.listTools(bounded, l)
	if err != nil {
		if ctx.Err() == nil {
			l.drop(err)
		}
		return err
	}
	if s.setTools(tools) {
		s.manager.announce()
	}
	return nil
}

func (s *server) timeout() time.Duration { return s.settings.Timeout.Or(defaultTimeout) }

func (s *server) setTools(tools toolList) (changed bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	changed = tools.hash != s.tools.hash
	s.tools = tools
	return changed
}

func (s *server) setLink(l *link, problem string) (changed bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.retired {
		return false
	}
	changed = problem != s.problem
	s.link, s.problem = l, problem
	return changed
}

func (s *server) listed() toolList {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.tools
}

// connection returns the live link, or an *adapter.Unavailable.
func (s *server) connection() (*link, error) {
	if s.unusable != nil {
		return nil, s.unusable
	}
	s.mu.Lock()
	l, problem := s.link, s.problem
	s.mu.Unlock()
	if l == nil {
		return nil, s.unavailable(errors.New(problem))
	}
	if err := context.Cause(l.alive); err != nil {
		return nil, s.unavailable(err)
	}
	return l, nil
}

func (s *server) unavailable(cause error) error {
	return adapter.Lacks(card.NeedsProvider, "the MCP server %q is not ready: %s", s.name, s.explain(cause)).
		Remedy("Ancient keeps trying to connect. If this lasts, check the server and [mcp.%s] in ancient.toml.", s.name)
}

// explain words an error without secrets or the URL's query.
func (s *server) explain(err error) string {
	text := err.Error()
	if request, ok := errors.AsType[*url.Error](err); ok { // what the SDK wraps it in says nothing more
		text = request.Err.Error()
	}
	if _, query, _ := strings.Cut(s.expanded.URL, "?"); query != "" {
		text = strings.ReplaceAll(text, "?"+query, "")
	}
	return card.Clip(s.redact(text), 1000)
}

func (s *server) redact(text string) string { return s.currentSecrets().Redact(text) }

func (s *server) redactDistinctive(text string) string {
	return s.currentSecrets().RedactDistinctive(text)
}

func (s *server) currentPolicy() Policy {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.policy
}

func (s *server) currentSecrets() *adapter.Secrets {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.secrets
}

// confirm returns the live link, once the server has listed its tools afresh.
func (s *server) confirm(ctx context.Context) (*link, error) {
	l, err := s.connection()
	if err != nil {
		return nil, err
	}
	if err := s.refresh(ctx, l); err != nil {
		return nil, s.unavailable(err)
	}
	return l, nil
}

// set is what the server registers, whether or not it is connected.
func (s *server) set() adapter.Set {
	tools := s.listed()
	provider := adapter.Provider{
		Name: s.name, Adapter: "mcp",
		Detail: fmt.Sprintf("%s, %d tools", s.settings.address(), len(tools.byName)),
		Probe: func(ctx context.Context) error {
			_, err := s.confirm(ctx)
			return err
		},
	}
	if tools.unusable > 0 {
		provider.Detail += fmt.Sprintf(" (%d more left out, as malformed or listed twice)", tools.unusable)
	}
	set := adapter.Set{Providers: []adapter.Provider{provider}}
	for _, name := range slices.Sorted(maps.Keys(tools.byName)) {
		set.Capabilities = append(set.Capabilities, s.capability(name, tools.byName[name]))
	}
	return set
}
