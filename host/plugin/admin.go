package plugin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/plugin/grant"
	"github.com/ancientos/ancient/host/plugin/manifest"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route/phrase"
)

// Info describes one file of the plugins folder to the operator.
type Info struct {
	card.Plugin
	// Manifest is that of the version that is serving, if one is.
	Manifest json.RawMessage `json:"manifest,omitempty"`
	// Missing and Remediation are set while a grant or a secret is lacking.
	Missing     string `json:"missing,omitempty"`
	Remediation string `json:"remediation,omitempty"`
	Dev         bool   `json:"dev,omitempty"`
	// Taken is set by Compare.
	Taken []string `json:"taken,omitempty"`
}

// Compare notes the plugin's names and phrases that a registry has given to others.
func (info *Info) Compare(registered []card.Capability) {
	described, err := manifest.Parse(info.Manifest)
	if err != nil {
		return // no version is serving
	}
	for _, own := range described.Capabilities {
		for _, other := range registered {
			if other.Provider == providerName(info.Name) {
				continue
			}
			if strings.EqualFold(other.Name, own.Name) {
				info.Taken = append(info.Taken, "the name "+own.Name+" belongs to another capability")
			}
			for _, pattern := range own.Phrases {
				if slices.ContainsFunc(other.Phrases, func(p string) bool { return phrase.Key(p) == phrase.Key(pattern) }) {
					info.Taken = append(info.Taken, fmt.Sprintf("the phrase %q belongs to %s", pattern, other.Name))
				}
			}
		}
	}
}

// GrantRequest is the operator's answer to what a plugin asks for.
type GrantRequest struct {
	Plugin string `json:"plugin"`
	grant.Choices
	// Confirmed is the offer that the operator saw. Without it nothing is granted.
	Confirmed *Offer `json:"confirmed,omitempty"`
}

// Offer is a grant in words.
type Offer struct {
	Hash   string   `json:"hash"`
	Access []string `json:"access"`
	// NoRead names the services that only an authorized action may reach.
	NoRead []string `json:"no_read,omitempty"`
}

// List describes the plugins, once any new file has been tried.
func (m *Manager) List(ctx context.Context) ([]Info, error) {
	if err := m.Rescan(ctx); err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	infos := []Info{}
	for _, p := range m.present() {
		info := Info{Plugin: m.card(p)}
		if p.serving != nil {
			b := m.bind(p)
			info.Manifest, info.Dev = b.Manifest, b.allowed.Dev
			if err := b.Ready(); err != nil {
				lacking := adapter.AsUnavailable(err)
				info.Missing, info.Remediation = lacking.Missing, lacking.Remediation
			}
		}
		infos = append(infos, info)
	}
	return infos, nil
}

// Grant returns the grant that a request comes to. It takes effect, durably,
// only if the request confirms exactly that offer.
func (m *Manager) Grant(ctx context.Context, request GrantRequest) (Offer, error) {
	if err := m.Rescan(ctx); err != nil {
		return Offer{}, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	p := m.plugins[request.Plugin]
	if p == nil || p.serving == nil {
		return Offer{}, m.notServing(request.Plugin)
	}
	g, err := grant.Propose(m.options.Home, p.serving.Hash, p.serving.manifest.Access, request.Choices, p.grant.Load())
	if err != nil {
		return Offer{}, err
	}
	offer := Offer{Hash: g.Hash, Access: g.Lines(), NoRead: g.NoRead}
	if request.Confirmed == nil {
		return offer, nil
	}
	if request.Confirmed.Hash != offer.Hash || !slices.Equal(request.Confirmed.Access, offer.Access) {
		return Offer{}, errors.New("the plugin changed after its access was shown, so nothing was granted: look again")
	}
	summary := fmt.Sprintf("The plugin %s (%s) may %s", p.name, short(g.Hash), strings.Join(offer.Access, "; "))
	if g.Dev {
		summary += "; so may later builds"
	}
	return offer, m.setGrant(p, g, summary, fmt.Sprintf("The plugin %s (%s) was granted access.", p.name, short(g.Hash)))
}

// Revoke withdraws a plugin's grant, also from calls in flight, and also if its
// file has gone.
func (m *Manager) Revoke(name string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	p := m.plugin(name)
	if p.grant.Load().Hash == "" {
		return fmt.Errorf("no plugin named %q has a grant", name)
	}
	summary := "The grant of the plugin " + name + " was revoked"
	return m.setGrant(p, new(grant.Grant), summary, summary+".")
}

func (m *Manager) setGrant(p *plugin, g *grant.Grant, evidence, notice string) error {
	if err := m.writeState(grantSubject+p.name, "grant", evidence, g); err != nil {
		return fmt.Errorf("nothing changed, since the change could not be recorded: %w", err)
	}
	p.grant.Store(g)
	m.announce(notice)
	return nil
}

func (m *Manager) notServing(name string) error {
	if p := m.plugins[name]; p != nil && p.problem != "" {
		return fmt.Errorf("the plugin %s is not loaded: %s", name, p.problem)
	}
	return fmt.Errorf("there is no plugin %q: copy %s.wasm into %s", name, name, m.options.Home.Plugins())
}
