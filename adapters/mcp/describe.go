package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

func (m *Manager) server(name string) *server {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.servers[name]
}

// Tool returns the title, the input schema and the annotations that a server
// gives the tool behind a capability, or nil.
func (m *Manager) Tool(server, capability string) *sdk.Tool {
	s := m.server(server)
	if s == nil {
		return nil
	}
	t, ok := s.listed().byName[strings.TrimPrefix(capability, server+".")]
	if !ok {
		return nil
	}
	annotations := *cmp.Or(t.Annotations, &sdk.ToolAnnotations{})
	annotations.Title = s.redact(annotations.Title)
	return &sdk.Tool{Title: s.redact(t.Title), InputSchema: json.RawMessage(s.schemaOf(t)), Annotations: &annotations}
}

// Instructions returns what a server tells agents about its tools.
func (m *Manager) Instructions(server string) string {
	s := m.server(server)
	if s == nil {
		return ""
	}
	return card.Clip(s.redact(s.listed().instructions), maxDescription)
}

// Offer is a tool as its server describes it.
type Offer struct {
	Name, Description, Pin string
	// ClaimsReadOnly is the server's word, which grants nothing.
	ClaimsReadOnly bool
}

// Inspect connects to a server once, and returns its tools by name.
func Inspect(ctx context.Context, name string, settings Settings, secrets *adapter.Secrets) ([]Offer, error) {
	s := newServer(nil, name, settings, secrets)
	if s.unusable != nil {
		return nil, s.unusable
	}
	l := newLink()
	list, err := s.open(ctx, l)
	if err = l.close(err); err != nil {
		return nil, explained{s.explain(err), err}
	}
	var offers []Offer
	for _, name := range slices.Sorted(maps.Keys(list.byName)) {
		t := list.byName[name]
		offers = append(offers, Offer{name, s.redact(cmp.Or(t.Description, t.Title)), t.pin, t.claimsReadOnly()})
	}
	return offers, nil
}

// explained is an error in words that hold no secret.
type explained struct {
	text  string
	cause error
}

func (e explained) Error() string { return e.text }
func (e explained) Unwrap() error { return e.cause }
