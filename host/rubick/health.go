package rubick

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/oracle"
)

const (
	// Providers are probed only when a report asks, and at most this often.
	probeEvery = time.Second
	// A report waits this long for a probe, which then goes on until its timeout.
	probePatience = 200 * time.Millisecond
	probeTimeout  = 5 * time.Second
)

// Health is the readiness of everything registered, within the last second.
type Health struct {
	Providers []oracle.Provider
	// Capabilities are in the order of the snapshot's Entries.
	Capabilities []card.Capability

	at       time.Time
	problems map[string]string
}

// Problem returns why a provider is not ready, or "".
func (h *Health) Problem(provider string) string { return h.problems[provider] }

type health struct {
	probes  []*probe
	named   map[string]*probe
	probing sync.Mutex
	latest  atomic.Pointer[Health]
}

type probe struct {
	adapter.Provider
	running atomic.Bool
	problem atomic.Pointer[string]
	slow    atomic.Bool // reports do not wait for a provider that kept them waiting
}

func (h *health) add(provider adapter.Provider) {
	if h.named == nil {
		h.named = map[string]*probe{}
	}
	if h.named[provider.Name] == nil { // many capabilities can share a provider
		h.named[provider.Name] = &probe{Provider: provider}
		h.probes = append(h.probes, h.named[provider.Name])
	}
}

// Health probes the providers side by side, unless that was just done.
func (s *Snapshot) Health() *Health {
	if latest := s.health.latest.Load(); latest != nil && time.Since(latest.at) < probeEvery {
		return latest
	}
	s.health.probing.Lock()
	defer s.health.probing.Unlock()
	if latest := s.health.latest.Load(); latest != nil && time.Since(latest.at) < probeEvery {
		return latest
	}
	s.health.probeAll()
	h := &Health{problems: map[string]string{}, at: time.Now()}
	for _, p := range s.health.probes {
		problem := ""
		if known := p.problem.Load(); known != nil {
			problem = card.Clip(s.Secrets.Redact(*known), 1000)
		} else if p.Probe != nil {
			problem = "it has not answered yet"
		}
		h.problems[p.Name] = problem
		h.Providers = append(h.Providers,
			oracle.Provider{Name: p.Name, Adapter: p.Adapter, Detail: s.Secrets.Redact(p.Detail), Problem: problem})
	}
	h.Capabilities = s.DescribeAll()
	s.health.latest.Store(h)
	return h
}

func (h *health) probeAll() {
	done, awaited := make(chan struct{}, len(h.probes)), 0
	for _, p := range h.probes {
		if p.Probe == nil || !p.running.CompareAndSwap(false, true) {
			continue
		}
		if p.slow.Load() {
			go p.run(nil)
		} else {
			awaited++
			go p.run(done)
		}
	}
	patience := time.After(probePatience)
	for range awaited {
		select {
		case <-done:
		case <-patience:
			return
		}
	}
}

func (p *probe) run(done chan<- struct{}) {
	ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
	defer cancel()
	start, problem := time.Now(), ""
	if err := p.Probe(ctx); err != nil {
		problem = err.Error()
	}
	p.problem.Store(&problem)
	p.slow.Store(time.Since(start) > probePatience)
	p.running.Store(false)
	if done != nil {
		done <- struct{}{}
	}
}
