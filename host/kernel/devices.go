package kernel

import (
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/host/view"
	"github.com/ancientos/ancient/wasm/card"
)

// Devices lists an operator's own tokens, and those of their agents and observers.
func (s *Session) Devices() (*card.Reply, error) {
	return s.serve(func() (*card.Reply, error) { return s.devices("") })
}

// Revoke ends one of the tokens that Devices lists, and lists the rest.
func (s *Session) Revoke(name string) (*card.Reply, error) {
	return s.serve(func() (*card.Reply, error) {
		owned := func(token access.Token) bool { return strings.EqualFold(token.Name, strings.TrimSpace(name)) }
		if !slices.ContainsFunc(s.k.tokens.OwnedBy(s.caller.Token), owned) {
			return nil, errorf(CodeForbidden, "this token has no device or agent named %q to revoke", card.Clip(name, 80))
		}
		revoked, err := s.k.revoke(name)
		if err != nil {
			return s.outcome(structured(card.GovernanceInspection, "revoke"), nil, err)
		}
		return s.devices("Revoked " + strings.Join(revoked, ", ") + ". ")
	})
}

func (s *Session) devices(narration string) (*card.Reply, error) {
	if s.caller.Role != card.Operator {
		return nil, errorf(CodeForbidden, "only an operator lists devices")
	}
	connected := map[string]bool{}
	for _, visit := range s.k.roster.All() {
		connected[visit.Caller.ID] = true
	}
	c := view.Devices(s.k.tokens.OwnedBy(s.caller.Token), s.caller.Token, connected)
	narration += english.Plural(len(c.Devices), "token has", "tokens have") + " access."
	return &card.Reply{Route: structured(card.GovernanceInspection, "devices"), Narration: narration, Cards: []card.Card{c}}, nil
}
