// Package rubick is the registry: which capabilities exist, under which gate,
// and whether they are ready. Being listed here grants nothing.
package rubick

import (
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

// Source is where registrations come from. An earlier source keeps a name or a
// phrase that a later one also wants.
type Source int

// The sources beside the configuration, which comes first.
const (
	Transports Source = iota
	MCP
	Plugins
	sources
)

// Config is what the operator has set.
type Config struct {
	// Set holds the built-in and the configured capabilities.
	adapter.Set
	Workflows []Workflow
	// Written names, in lower case, the capabilities whose phrases the operator wrote.
	Written map[string]bool
	// Overrides change capabilities by lower-case name, whichever source has them.
	Overrides map[string]Override
	// Vocabulary holds the operator's own terms and examples.
	Vocabulary card.Vocabulary
	Posture    Posture
	Secrets    *adapter.Secrets

	// checked is the snapshot of the configuration alone, as Check built it.
	checked *Snapshot
}

// Posture is how the operator wants a model to think and speak. Inspection
// shows it; only the configuration changes it.
type Posture struct {
	Mode string
	// Profile names the prompt profile, whose text is Prompt.
	Profile, Prompt string
}

// Override holds the operator's settings for a capability. A nil or empty field changes nothing.
type Override struct {
	Description, Inverse          string
	Mode                          card.Mode
	Release, PlanReview, ReadOnly *bool
	Phrases, Verbatim             []string
	ExpiresAfter                  time.Duration
	// Pin, if set, is the start of the digest of the definition that the operator saw.
	Pin string
}

// Apply returns c as the operator wants it.
func (o Override) Apply(c adapter.Capability) adapter.Capability {
	set(&c.Description, o.Description)
	set(&c.Inverse, o.Inverse)
	set(&c.Mode, o.Mode)
	set(&c.ExpiresAfter, o.ExpiresAfter)
	for field, value := range map[*bool]*bool{&c.Release: o.Release, &c.PlanReview: o.PlanReview, &c.ReadOnly: o.ReadOnly} {
		if value != nil {
			*field = *value
		}
	}
	if o.Phrases != nil {
		c.Phrases = o.Phrases
	}
	if o.Verbatim != nil {
		c.Verbatim = o.Verbatim
	}
	return c
}

func set[T comparable](field *T, value T) {
	var zero T
	if value != zero {
		*field = value
	}
}

// Registry is safe for concurrent use. Readers take a Snapshot.
type Registry struct {
	onChange func(*Snapshot)
	current  atomic.Pointer[Snapshot]

	mu       sync.RWMutex
	config   Config
	sets     [sources]adapter.Set
	accepted Accepted
	save     func(Accepted) error
}

// New returns an empty registry, which calls onChange with each snapshot just
// before that becomes current.
func New(onChange func(*Snapshot)) *Registry {
	r := &Registry{onChange: onChange}
	r.rebuild()
	return r
}

// Snapshot returns the registry as it is now.
func (r *Registry) Snapshot() *Snapshot { return r.current.Load() }

// Hold calls use with the current snapshot, and lets no change begin until it returns.
func (r *Registry) Hold(use func(*Snapshot)) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	use(r.Snapshot())
}

// Configure replaces what the configuration registers.
func (r *Registry) Configure(config Config) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.config = config
	r.rebuild()
}

// Publish replaces what a source registers.
func (r *Registry) Publish(source Source, set adapter.Set) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if isEmpty(set) && isEmpty(r.sets[source]) {
		return
	}
	r.sets[source] = set
	r.rebuild()
}

func isEmpty(set adapter.Set) bool {
	return len(set.Capabilities)+len(set.Observations)+len(set.Providers)+len(set.Plugins) == 0
}

func (r *Registry) rebuild() {
	snapshot := r.config.checked
	if snapshot == nil || slices.ContainsFunc(r.sets[:], func(set adapter.Set) bool { return !isEmpty(set) }) {
		snapshot = build(r.config, r.sets[:], r.accepted)
		if err := r.keep(snapshot.accepted); err != nil {
			// Nothing runs while evidence cannot be written, and the pins hold for this run.
			slog.Error("the accepted definitions could not be recorded", "error", err)
			r.accepted = snapshot.accepted
		}
	}
	r.config.checked = nil // its probes belong to one snapshot
	r.onChange(snapshot)
	r.current.Store(snapshot)
}
