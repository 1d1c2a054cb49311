package plugin

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/ancientos/ancient/host/plugin/manifest"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route/phrase"
)

// accept makes v the serving version, unless another plugin has one of its names
// or phrases, or the change cannot be recorded. Everything in this file needs m.mu.
func (m *Manager) accept(p *plugin, v *version) {
	if v == p.serving {
		if p.problem != "" {
			p.problem, p.blocked = "", false
			m.announce(fmt.Sprintf("The file of the plugin %s is sound again (%s).", p.name, short(v.Hash)))
		}
		return
	}
	if err := m.collision(p, v.manifest); err != nil {
		m.reject(p, err)
		p.blocked = true
		return
	}
	summary := fmt.Sprintf("The plugin %s was loaded (%s).", p.name, short(v.Hash))
	if p.serving != nil {
		v.Replaced = p.serving.Hash
		summary = fmt.Sprintf("The plugin %s was replaced (%s, was %s).", p.name, short(v.Hash), short(v.Replaced))
	}
	if err := m.saveVersion(p.name, v.record, fmt.Sprintf("The plugin %s is module %s", p.name, v.Hash)); err != nil {
		m.reject(p, fmt.Errorf("its loading could not be recorded: %w", err))
		p.tried = nil
		return
	}
	m.serve(p, v)
	p.problem, p.blocked = "", false
	if b := m.bind(p); b.lacksGrant() {
		summary += " It needs access: run `" + b.grantCommand() + "`."
	}
	m.announce(summary)
	m.afterChange()
}

func (m *Manager) reject(p *plugin, err error) {
	p.blocked = false
	problem := card.VisibleLine(card.Clip(err.Error(), 600))
	if problem == p.problem {
		return
	}
	p.problem = problem
	summary := fmt.Sprintf("The plugin %s was not loaded: %s.", card.VisibleLine(p.name), problem)
	if p.serving != nil {
		summary += fmt.Sprintf(" Version %s is still serving.", short(p.serving.Hash))
	}
	m.announce(summary)
}

func (m *Manager) remove(p *plugin) {
	if !p.differs(nil) {
		return
	}
	name := card.VisibleLine(p.name)
	if p.serving != nil {
		// If this is lost, the next start finds the file missing once more.
		if err := m.saveVersion(p.name, record{}, "The plugin "+name+" has no module"); err != nil {
			m.options.Log.Error("The removal of a plugin could not be recorded", "plugin", name, "error", err)
		}
	}
	m.serve(p, nil)
	p.problem, p.blocked = "", false
	m.announce("The plugin " + name + " was removed.")
	m.afterChange()
}

// collision refuses a version that wants a name or a phrase of another plugin.
func (m *Manager) collision(p *plugin, wanted *manifest.Manifest) error {
	owners := map[string]string{}
	for _, other := range m.plugins {
		if other != p && other.serving != nil {
			for _, claim := range claims(other.serving.manifest) {
				owners[claim] = other.name
			}
		}
	}
	for _, claim := range claims(wanted) {
		if owner := owners[claim]; owner != "" {
			return fmt.Errorf("the plugin %s already has %s", owner, claim)
		}
	}
	return nil
}

func claims(m *manifest.Manifest) (claims []string) {
	for _, c := range m.Capabilities {
		claims = append(claims, "the capability "+c.Name)
		for _, pattern := range c.Phrases {
			claims = append(claims, fmt.Sprintf("the phrase %q", phrase.Key(pattern)))
		}
	}
	return claims
}

// afterChange gives blocked plugins another try, and deletes compiled code that
// is an hour old and not in use.
func (m *Manager) afterChange() {
	inUse := map[string]bool{}
	for _, p := range m.plugins {
		if p.blocked {
			p.tried = nil
		}
		if p.serving != nil {
			inUse[p.serving.Hash] = true
		}
	}
	entries, _ := os.ReadDir(m.cacheDir()) // a cache that cannot be read is left alone
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && !inUse[entry.Name()] && time.Since(info.ModTime()) > time.Hour {
			_ = os.RemoveAll(filepath.Join(m.cacheDir(), entry.Name()))
		}
	}
}
