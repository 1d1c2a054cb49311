package rubick

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/oracle"
)

const (
	// Providers are probed only when a report asks, and an answer is good for probeEvery.
	probeEvery = time.Second
	// A report waits for a probe until it is probeWait old, or hungWait if the
	// provider's last probe timed out. The probe then goes on until probeTimeout.
	probeWait    = 2 * time.Second
	hungWait     = 200 * time.Millisecond
	probeTimeout = 5 * time.Second

	maxDescribed = 200
)

// DefaultExpiry is how long a review waits where no capability of its plan says otherwise.
const DefaultExpiry = 24 * time.Hour

// Unanswered is the problem of a provider whose probe is still under way. An
// earlier answer is never shown in its place.
const Unanswered = "it has not answered yet"

// Health is the readiness of everything registered, from probes that have just ended.
type Health struct {
	Providers []oracle.Provider
	// Capabilities and Rules are in the order of the snapshot's Entries.
	Capabilities []card.Capability
	Rules        []oracle.Rule

	until    time.Time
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
	// latest is guarded by health.probing.
	latest *attempt
}

// attempt is one probe of a provider. The fields after done are set before it is closed.
type attempt struct {
	waitUntil time.Time
	done      chan struct{}

	ended    time.Time
	problem  string
	timedOut bool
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
	if latest := s.health.latest.Load(); latest != nil && time.Now().Before(latest.until) {
		return latest
	}
	s.health.probing.Lock()
	defer s.health.probing.Unlock()
	if latest := s.health.latest.Load(); latest != nil && time.Now().Before(latest.until) {
		return latest
	}
	for _, p := range s.health.probes {
		p.start()
	}
	h := &Health{problems: map[string]string{}}
	for _, p := range s.health.probes {
		problem := card.Clip(s.Secrets.Redact(p.await()), 1000)
		h.problems[p.Name] = problem
		h.Providers = append(h.Providers,
			oracle.Provider{Name: p.Name, Adapter: p.Adapter, Detail: s.Secrets.Redact(p.Detail), Problem: problem})
	}
	h.Capabilities = s.DescribeAll()
	h.Rules, h.until = s.rules(h), time.Now().Add(probeEvery)
	s.health.latest.Store(h)
	return h
}

func (s *Snapshot) rules(h *Health) []oracle.Rule {
	parameters := make(map[string][]card.Parameter, len(s.Vocabulary.Capabilities))
	for _, signature := range s.Vocabulary.Capabilities {
		parameters[signature.Name] = signature.Parameters
	}
	rules := make([]oracle.Rule, len(h.Capabilities))
	for i, c := range h.Capabilities {
		c.Schema, c.Description, c.Phrases = "", card.Clip(c.Description, maxDescribed), c.Phrases[:min(len(c.Phrases), 1)]
		rules[i] = oracle.Rule{
			Capability: c, Parameters: parameters[c.Name], Down: h.problems[c.Provider],
			Waits: int64(cmp.Or(s.Entries[i].ExpiresAfter, DefaultExpiry).Seconds()),
			// A built-in feature has a provider as soon as any part of it is configured.
			NotSetUp: c.Missing != "" && !s.written[c.Name] &&
				!slices.ContainsFunc(h.Providers, func(p oracle.Provider) bool { return p.Adapter == c.Adapter }),
		}
	}
	return rules
}

func (a *attempt) finished() bool {
	select {
	case <-a.done:
		return true
	default:
		return false
	}
}

// start begins an attempt, unless one is under way or has only just ended.
func (p *probe) start() {
	last := p.latest
	if p.Probe == nil || last != nil && (!last.finished() || time.Since(last.ended) < probeEvery) {
		return
	}
	wait := probeWait
	if last != nil && last.timedOut {
		wait = hungWait
	}
	a := &attempt{waitUntil: time.Now().Add(wait), done: make(chan struct{})}
	p.latest = a
	go func() {
		defer close(a.done)
		ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
		defer cancel()
		if err := p.Probe(ctx); err != nil {
			a.problem = err.Error()
		}
		a.ended, a.timedOut = time.Now(), ctx.Err() != nil
	}()
}

func (p *probe) await() (problem string) {
	if p.latest == nil {
		return ""
	}
	select {
	case <-p.latest.done:
	case <-time.After(time.Until(p.latest.waitUntil)):
	}
	if !p.latest.finished() {
		return Unanswered
	}
	return p.latest.problem
}
