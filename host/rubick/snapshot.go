package rubick

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/agext/levenshtein"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route"
)

// records are known to the registry, and nothing implements them. They do not
// authorize a look at Keeper's own state.
var records = []adapter.Capability{
	{Name: "keeper_task_management", Description: "A record only: management of Keeper's tasks"},
	{Name: "keeper_repository_preflight", Description: "A record only: Keeper's checks before work on a repository"},
}

// Snapshot is the registry at one moment. It does not change.
type Snapshot struct {
	// Entries are sorted by name.
	Entries      []*Entry
	Observations map[string]adapter.Observation
	Plugins      []card.Plugin
	Posture      Posture
	Secrets      *adapter.Secrets
	Vocabulary   card.Vocabulary
	// Policy is the hash of the policy manifest and the vocabulary.
	Policy string
	// Changes are the definitions that an override does not cover until they are accepted.
	Changes []Change

	accepted  Accepted
	byName    map[string]*Entry
	phrases   map[string]string // the capability that has each phrase's key
	written   map[string]bool
	conflicts []error
	warnings  []error // settings that do not apply yet, which is no reason to refuse the file
	health    health
}

func build(config Config, sets []adapter.Set, accepted Accepted) *Snapshot {
	s := &Snapshot{
		Observations: map[string]adapter.Observation{}, Posture: config.Posture, Secrets: config.Secrets,
		Vocabulary: config.Vocabulary, written: config.Written, byName: map[string]*Entry{}, phrases: map[string]string{},
		accepted: Accepted{},
	}
	maps.Copy(s.accepted, accepted)
	s.add(adapter.Set{Capabilities: records}, nil, false)
	s.add(config.Set, config.Overrides, false)
	for _, workflow := range config.Workflows {
		s.register(workflow.Capability, workflow.Calls, "")
	}
	for _, set := range sets {
		s.add(s.yieldPhrases(set), config.Overrides, true)
	}
	for _, name := range slices.Sorted(maps.Keys(config.Overrides)) {
		if s.byName[name] == nil {
			s.miss(name, "[capability."+name+"] has no adapter, and changes nothing")
		}
	}
	slices.SortFunc(s.Entries, func(a, b *Entry) int { return strings.Compare(a.Name, b.Name) })
	for _, entry := range s.Entries {
		s.gateWorkflow(entry)
		if entry.Inverse != "" && s.byName[strings.ToLower(entry.Inverse)] == nil {
			s.miss(entry.Inverse, entry.Name+" cannot be undone by its inverse")
		}
	}
	for _, change := range s.Changes {
		s.warnings = append(s.warnings, fmt.Errorf("%s has changed, and is reviewed until you run `ancient accept`", change.Name))
	}
	if conflicts := errors.Join(slices.Concat(s.conflicts, s.warnings)...); conflicts != nil {
		s.health.add(adapter.Provider{
			Name: "registrations", Adapter: "capability_registry",
			Probe: func(context.Context) error { return conflicts },
		})
	}
	for i, signature := range s.Vocabulary.Capabilities { // a workflow's follows from its steps
		s.Vocabulary.Capabilities[i].ReadOnly = s.byName[signature.Name].ReadOnly
	}
	s.Policy = action.Hash(s.Vocabulary.AppendWire([]byte(route.Manifest())))
	return s
}

// add registers a set. An external one's definitions can change without the operator.
func (s *Snapshot) add(set adapter.Set, overrides map[string]Override, external bool) {
	for _, c := range set.Capabilities {
		note := ""
		if override, ok := overrides[strings.ToLower(c.Name)]; ok && c.Name != adapter.Restore {
			if external {
				override, note = s.vet(c, override)
			}
			c = override.Apply(c)
		}
		s.register(c, nil, note)
	}
	for _, observation := range set.Observations {
		if _, taken := s.Observations[observation.Name]; taken {
			s.conflicts = append(s.conflicts, fmt.Errorf("the observation %s is registered twice", observation.Name))
			continue
		}
		s.Observations[observation.Name] = observation
		s.Vocabulary.Subjects = append(s.Vocabulary.Subjects, observation.Subject)
	}
	for _, provider := range set.Providers {
		s.health.add(provider)
	}
	s.Plugins = append(s.Plugins, set.Plugins...)
}

func (s *Snapshot) register(c adapter.Capability, calls []Call, note string) {
	name := strings.ToLower(c.Name)
	if err := CheckName(c.Name); err != nil {
		s.conflicts = append(s.conflicts, err)
		return
	}
	if owner := s.byName[name]; owner != nil {
		s.conflicts = append(s.conflicts, fmt.Errorf("%s cannot register %s: that name is taken", origin(c), c.Name))
		return
	}
	c.Phrases = slices.DeleteFunc(slices.Clone(c.Phrases), func(phrase string) bool {
		key := route.PhraseKey(phrase)
		if owner, taken := s.phrases[key]; taken {
			s.losePhrase(c.Name, phrase, owner)
			return true
		}
		s.phrases[key] = c.Name
		return false
	})
	entry := newEntry(c, calls)
	entry.Note = note
	s.byName[name], s.byName[c.Name] = entry, entry
	if c.Name == adapter.Restore { // only an undo uses it, so it is not listed
		return
	}
	s.Entries = append(s.Entries, entry)
	if c.Handler != nil || calls != nil {
		s.Vocabulary.Capabilities = append(s.Vocabulary.Capabilities, signature(c))
	}
	for _, phrase := range c.Phrases {
		s.Vocabulary.Phrases = append(s.Vocabulary.Phrases,
			card.Phrase{Capability: c.Name, Pattern: phrase, ReadOnly: c.ReadOnly, Slots: entry.slots(phrase)})
	}
}

// yieldPhrases drops a source's phrases that would take messages from one that
// the operator wrote, as "restart jellyfin" would from "restart {unit}".
func (s *Snapshot) yieldPhrases(set adapter.Set) adapter.Set {
	router := sync.OnceValue(func() *route.Router {
		return route.New(card.Vocabulary{Phrases: slices.DeleteFunc(slices.Clone(s.Vocabulary.Phrases), func(p card.Phrase) bool {
			return !s.written[strings.ToLower(p.Capability)]
		})})
	})
	set.Capabilities = slices.Clone(set.Capabilities)
	for i, c := range set.Capabilities {
		set.Capabilities[i].Phrases = slices.DeleteFunc(slices.Clone(c.Phrases), func(phrase string) bool {
			owner := router().Route(placeholder.ReplaceAllString(phrase, "1")).Capability
			if owner != "" {
				s.losePhrase(c.Name, phrase, owner)
			}
			return owner != ""
		})
	}
	return set
}

// miss notes that the configuration names a capability that is not registered.
// A plugin may yet register it, unless it is plainly a misspelling, which could
// leave a gate open.
func (s *Snapshot) miss(name, consequence string) {
	for _, entry := range s.Entries {
		builtIn := entry.Adapter != "plugin" && entry.Adapter != "mcp"
		if builtIn && len(name) > 5 && levenshtein.Distance(strings.ToLower(name), strings.ToLower(entry.Name), nil) <= 2 {
			s.conflicts = append(s.conflicts, fmt.Errorf("%s: did you mean %s?", consequence, entry.Name))
			return
		}
	}
	s.warnings = append(s.warnings, fmt.Errorf("%s: nothing has registered %s", consequence, name))
}

func (s *Snapshot) losePhrase(name, phrase, owner string) {
	s.conflicts = append(s.conflicts, fmt.Errorf("%s cannot have the phrase %q: %s has it", name, phrase, owner))
}

func origin(c adapter.Capability) string {
	if c.Provider != "" {
		return c.Provider
	}
	return "the " + c.Adapter + " adapter"
}

// Check returns what is wrong with the operator's own registrations. The
// configuration must not change afterwards.
func (config *Config) Check() error {
	config.checked = build(*config, nil, nil)
	return errors.Join(config.checked.conflicts...)
}

// Lookup returns a capability that is registered, implemented, wired, under one
// authority mode and ready, or an *adapter.Unavailable that says which it is not.
func (s *Snapshot) Lookup(name string) (*Entry, error) {
	entry := s.byName[name]
	if entry == nil {
		entry = s.byName[strings.ToLower(strings.TrimSpace(name))]
	}
	if entry == nil {
		return nil, s.unregistered(name)
	}
	if err := entry.ready(); err != nil {
		return nil, err
	}
	for _, call := range entry.Calls {
		if step := s.byName[strings.ToLower(call.Capability)]; step != nil && step.Calls != nil {
			return nil, adapter.Lacks(card.NeedsInvariant, "the workflow %s has the workflow %s as a step", name, step.Name).
				Remedy("List that workflow's steps in its place.")
		}
		if _, err := s.Lookup(call.Capability); err != nil {
			return nil, err
		}
	}
	return entry, nil
}

func (s *Snapshot) unregistered(name string) error {
	if server, _, ok := strings.Cut(name, "."); ok && s.health.named[server] != nil {
		return adapter.Lacks(card.NeedsProvider, "%s is down, or has no tool %q", server, card.Clip(name, 200)).
			Remedy(`Ask "Show operational topology" for its state, and check [mcp.%s] in ancient.toml.`, server)
	}
	return adapter.Lacks(card.NeedsCapability, "no capability named %q is registered", card.Clip(name, 200)).
		Remedy("`ancient capabilities` lists those that are. Add one under [capability.NAME] in ancient.toml, or install a plugin.")
}

// DescribeAll returns the record of each entry, with what it lacks now.
func (s *Snapshot) DescribeAll() []card.Capability {
	described := make([]card.Capability, len(s.Entries))
	for i, entry := range s.Entries {
		described[i] = s.describe(entry)
	}
	return described
}

func (s *Snapshot) describe(e *Entry) card.Capability {
	c := card.Capability{
		Name: e.Name, Description: card.Visible(e.Description), Adapter: e.Adapter, Provider: e.Provider,
		Mode: e.Mode, ReadOnly: e.ReadOnly, Release: e.Release, PlanReview: e.PlanReview,
		Phrases: e.Phrases, Schema: e.schemaText(),
	}
	if _, err := s.Lookup(e.Name); err != nil {
		lacks := adapter.AsUnavailable(err)
		c.Missing, c.Remediation = s.Secrets.Redact(lacks.Missing), s.Secrets.Redact(lacks.Remediation)
	}
	return c
}
