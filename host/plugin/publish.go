package plugin

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/plugin/manifest"
	"github.com/ancientos/ancient/wasm/card"
)

const adapterName = "plugin"

// present returns the plugins that have a file or a version, by name. It needs m.mu.
func (m *Manager) present() (plugins []*plugin) {
	for _, name := range slices.Sorted(maps.Keys(m.plugins)) {
		if p := m.plugins[name]; p.serving != nil || p.problem != "" {
			plugins = append(plugins, p)
		}
	}
	return plugins
}

// publish needs m.mu.
func (m *Manager) publish() {
	if m.ctx.Err() != nil {
		return
	}
	var set adapter.Set
	for _, p := range m.present() {
		entry := m.card(p)
		set.Plugins = append(set.Plugins, entry)
		set.Providers = append(set.Providers, provider(entry))
		if p.serving == nil {
			continue
		}
		b := m.bind(p)
		for i := range b.manifest.Capabilities {
			set.Capabilities = append(set.Capabilities, b.capability(&b.manifest.Capabilities[i]))
		}
	}
	for _, o := range m.observations {
		set.Observations = append(set.Observations, m.observation(o))
	}
	m.options.Publish(set)
}

func providerName(plugin string) string { return "plugin " + plugin }

func provider(entry card.Plugin) adapter.Provider {
	p := adapter.Provider{Name: providerName(entry.Name), Adapter: adapterName, Detail: entry.Description}
	if entry.Hash != "" {
		p.Detail += " (" + short(entry.Hash) + ")"
	}
	if entry.Problem != "" {
		problem := "the newest file is not serving: " + entry.Problem
		if entry.Hash != "" {
			problem += fmt.Sprintf("; version %s still answers", short(entry.Hash))
		}
		p.Probe = func(context.Context) error { return errors.New(problem) }
	}
	return p
}

// card needs m.mu.
func (m *Manager) card(p *plugin) card.Plugin {
	entry := card.Plugin{Name: card.VisibleLine(p.name), Problem: p.problem}
	if p.serving == nil {
		return entry
	}
	b := m.bind(p)
	entry.Hash, entry.Description = b.Hash, card.VisibleLine(b.manifest.Description)
	for _, c := range b.manifest.Capabilities {
		entry.Capabilities = append(entry.Capabilities, c.Name)
	}
	for _, line := range b.asked() {
		entry.Grants = append(entry.Grants, card.Grant{Access: line, Granted: !b.lacksGrant()})
	}
	if b.lacksGrant() {
		entry.GrantCommand = b.grantCommand()
	}
	return entry
}

func (b *binding) capability(c *manifest.Capability) adapter.Capability {
	identity := []adapter.Fact{{Subject: "plugin", Value: b.plugin.name}, {Subject: "plugin hash", Value: b.Hash}}
	lines := b.allowed.Lines()
	if len(lines) == 0 {
		identity = append(identity, adapter.Fact{Subject: "plugin grants", Value: "none"})
	}
	for i, line := range lines {
		identity = append(identity, adapter.Fact{Subject: "plugin grant " + strconv.Itoa(i+1), Value: line})
	}
	return adapter.Capability{
		Name: c.Name, Description: card.VisibleLine(c.Description),
		Adapter: adapterName, Provider: providerName(b.plugin.name), Mode: card.RequireLich,
		Phrases: c.Phrases, Verbatim: c.Verbatim, Schema: c.Params.Schema.CloneSchemas(),
		Identity: identity, Handler: &handler{binding: b, capability: c},
	}
}
