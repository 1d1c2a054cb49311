// Package plugin loads the WebAssembly files of a home's plugins folder and
// offers what they describe as capabilities and observations. A plugin is not
// trusted: it runs in a worker process, reaches only what the operator has
// granted to its exact bytes, and every capability of its own is gated by Lich.
package plugin

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/host/plugin/grant"
	"github.com/ancientos/ancient/host/plugin/worker"
)

// Store keeps the manager's state as evidence.
type Store interface {
	// Get returns the latest value of subject, or nil.
	Get(subject string) []byte
	// Put keeps a JSON value, and returns once it is durable.
	Put(subject, kind, summary string, value []byte) error
	// Notify records an event and tells clients of it.
	Notify(summary string) error
}

// Options are what a Manager needs.
type Options struct {
	Home  home.Home
	Store Store
	// Publish replaces everything that plugins register. Calls never overlap,
	// and Open may make the first. It may call a capability's Ready, and must
	// call no method of the Manager.
	Publish func(adapter.Set)
	Log     *slog.Logger
}

// Manager keeps what is published in step with the plugins folder. It is safe
// for concurrent use.
type Manager struct {
	options Options
	ctx     context.Context
	stop    context.CancelFunc
	work    sync.WaitGroup
	loaded  chan struct{}
	// compiling bounds how many new files are tried at once.
	compiling chan struct{}

	mu           sync.Mutex
	plugins      map[string]*plugin
	secrets      *adapter.Secrets
	observations []Observation
}

// RunWorkerIfAsked never returns in a process that was started as a worker.
// Any program that opens a Manager or calls Replay must call it first.
func RunWorkerIfAsked() { worker.RunIfAsked() }

// Open publishes the plugins that were serving when the home was last used,
// without starting any, and then follows the folder in the background.
func Open(options Options) (*Manager, error) {
	options.Log = cmp.Or(options.Log, slog.New(slog.DiscardHandler))
	if err := options.Home.Prepare(); err != nil {
		return nil, err
	}
	m := &Manager{
		options: options, plugins: map[string]*plugin{},
		loaded: make(chan struct{}), compiling: make(chan struct{}, 4),
	}
	m.ctx, m.stop = context.WithCancel(context.Background())
	m.restore()
	if len(m.plugins) > 0 {
		m.publish()
	}
	m.work.Go(m.watch)
	m.work.Go(func() {
		defer close(m.loaded)
		_ = m.Rescan(m.ctx) // fails only when the manager closes
	})
	return m, nil
}

// Loaded is closed once each file that was there at Open has been tried.
func (m *Manager) Loaded() <-chan struct{} { return m.loaded }

// Configure supplies the secrets and observations of a new configuration.
func (m *Manager) Configure(secrets *adapter.Secrets, observations []Observation) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.secrets, m.observations = secrets, slices.Clone(observations)
	m.publish()
}

// Close stops following the folder and ends every worker, with any call that
// it is running.
func (m *Manager) Close() {
	m.mu.Lock()
	m.stop()
	for _, p := range m.plugins {
		m.serve(p, nil)
	}
	m.mu.Unlock()
	m.work.Wait()
}

// serve makes v, which may be nil, the version that new calls get. It needs m.mu.
func (m *Manager) serve(p *plugin, v *version) {
	if old := p.serving; old != nil {
		m.work.Go(old.pool.Retire)
	}
	p.serving = v
}

// announce publishes a change and tells clients of it. It needs m.mu.
func (m *Manager) announce(summary string) {
	m.publish()
	summary = m.secrets.Redact(summary)
	m.options.Log.Info(summary)
	if err := m.options.Store.Notify(summary); err != nil {
		m.options.Log.Error("A change to a plugin could not be recorded", "error", err)
	}
}

// plugin returns the state of one name, making it if need be. It needs m.mu.
func (m *Manager) plugin(name string) *plugin {
	p := m.plugins[name]
	if p == nil {
		p = newPlugin(name)
		granted := new(grant.Grant)
		if !m.readState(grantSubject+name, granted) {
			granted = new(grant.Grant)
		}
		p.grant.Store(granted)
		m.plugins[name] = p
	}
	return p
}
