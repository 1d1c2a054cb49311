// Package mcp turns the tools of outside MCP servers into capabilities. It
// believes nothing that a server says of itself: every tool is gated, and is
// pinned by the hash of its definition.
package mcp

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/ancientos/ancient/host/adapter"
)

// Manager keeps the configured servers running and publishes their tools.
type Manager struct {
	publish func(adapter.Set)
	log     *slog.Logger
	ctx     context.Context
	cancel  context.CancelFunc
	work    sync.WaitGroup
	loaded  chan struct{}
	recent  recent

	// publishing keeps sets in order. It is taken before mu.
	publishing sync.Mutex

	mu           sync.Mutex
	servers      map[string]*server // nil before the first Configure
	observations []Observation
}

// NewManager returns a manager with no servers. It calls publish, never from
// within Configure and never twice at once, with all that it has to register.
func NewManager(publish func(adapter.Set), log *slog.Logger) *Manager {
	ctx, cancel := context.WithCancel(context.Background())
	return &Manager{publish: publish, log: log, ctx: ctx, cancel: cancel, loaded: make(chan struct{})}
}

// Configure starts, restarts and stops servers to match the settings, without
// waiting for any. A server whose settings and secrets are unchanged runs on.
func (m *Manager) Configure(servers map[string]Settings, observations []Observation, secrets *adapter.Secrets) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.ctx.Err() != nil {
		return
	}
	previous, current := m.servers, make(map[string]*server, len(servers))
	for name, settings := range servers {
		next := newServer(m, name, settings, secrets)
		old := previous[name]
		if old != nil && old.launch == next.launch {
			old.adopt(settings, secrets)
			current[name] = old
			continue
		}
		if old != nil {
			next.tools = old.listed()
		}
		current[name] = next
		ctx, stop := context.WithCancel(m.ctx)
		next.stop = stop
		m.work.Go(func() { next.supervise(ctx) })
	}
	for name, old := range previous {
		if current[name] != old {
			old.retire()
		}
	}
	m.servers, m.observations = current, observations
	m.work.Go(func() {
		m.announce()
		if previous == nil {
			for _, s := range current {
				<-s.tried
			}
			close(m.loaded)
		}
	})
}

// Loaded is closed once each server of the first Configure has connected or
// failed to, and the result is published.
func (m *Manager) Loaded() <-chan struct{} { return m.loaded }

// AwaitStart waits until each server that has just been configured has connected
// or failed to, but for no longer than timeout after its start.
func (m *Manager) AwaitStart(ctx context.Context, timeout time.Duration) {
	m.mu.Lock()
	servers := m.servers
	m.mu.Unlock()
	for _, s := range servers {
		select {
		case <-s.tried:
		case <-time.After(time.Until(s.started.Add(timeout))):
		case <-ctx.Done():
		}
	}
}

// Close stops every server and waits for their processes to end.
func (m *Manager) Close() {
	m.mu.Lock()
	m.cancel()
	m.mu.Unlock()
	m.work.Wait()
}

func (m *Manager) announce() {
	m.publishing.Lock()
	defer m.publishing.Unlock()
	m.mu.Lock()
	servers, observations := m.servers, m.observations
	m.mu.Unlock()
	if m.ctx.Err() != nil {
		return
	}
	var set adapter.Set
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		set.Add(servers[name].set())
	}
	for _, o := range observations {
		set.Observations = append(set.Observations, o.on(servers[o.Server]))
	}
	m.publish(set)
}
