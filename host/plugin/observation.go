package plugin

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

const (
	// minPin is the fewest digits of a hash that pin a plugin.
	minPin  = 12
	maxRows = 500
)

// Observation lets questions use one read of one
// version of a plugin, with fixed arguments.
type Observation struct {
	// Plugin and Name name the plugin and its read.
	Plugin, Name string
	// Pin is the module's hash, or at least its first 12 digits.
	Pin     string
	Params  json.RawMessage
	Subject card.Subject
	Agents  bool
}

// observation needs m.mu.
func (m *Manager) observation(o Observation) adapter.Observation {
	read, err := m.reader(o)
	if err != nil {
		read = func(context.Context) (adapter.Reading, error) { return adapter.Reading{}, err }
	}
	return adapter.Observation{Subject: o.Subject, Source: providerName(o.Plugin), Agents: o.Agents, Read: read}
}

func (m *Manager) reader(o Observation) (func(context.Context) (adapter.Reading, error), error) {
	p := m.plugins[o.Plugin]
	if p == nil || p.serving == nil {
		return nil, adapter.Lacks(card.NeedsProvider, "the plugin %s is not loaded", o.Plugin).
			Remedy("Copy %s.wasm into %s, or see `ancient plugin list`.", o.Plugin, m.options.Home.Plugins())
	}
	lacks := func(format string, args ...any) error {
		return adapter.Lacks(card.NeedsProvider, format, args...).
			Remedy("Check it with `ancient plugin inspect %s`, and correct [observation.%s] in ancient.toml from what that prints.", o.Plugin, o.Subject.Name)
	}
	b := m.bind(p)
	pin := strings.ToLower(strings.TrimSpace(o.Pin))
	if len(pin) < minPin || !strings.HasPrefix(b.Hash, pin) {
		return nil, lacks("the observation is pinned to %q, and the plugin %s is now %s", o.Pin, o.Plugin, short(b.Hash))
	}
	entry := b.manifest.Read(o.Name)
	if entry == nil {
		return nil, lacks("the plugin %s has no read named %q", o.Plugin, o.Name)
	}
	if len(o.Params) == 0 || string(o.Params) == "null" {
		o.Params = json.RawMessage("{}")
	}
	if err := entry.Params.Validate(o.Params); err != nil {
		return nil, lacks("the arguments do not suit the read %s of the plugin %s: %v", o.Name, o.Plugin, err)
	}
	return func(ctx context.Context) (adapter.Reading, error) {
		var found struct {
			Summary string     `json:"summary"`
			Rows    []card.Row `json:"rows"`
		}
		if err := b.read(ctx, "read", &entry.Entry, input{Params: o.Params}, &found); err != nil {
			return adapter.Reading{}, err
		}
		for i := range found.Rows {
			found.Rows[i].Tone = ""
		}
		if len(found.Rows) > maxRows {
			found.Rows = append(found.Rows[:maxRows], card.Row{Value: "More rows were left out.", Tone: card.Warning})
		}
		return adapter.Reading(found), nil
	}, nil
}
