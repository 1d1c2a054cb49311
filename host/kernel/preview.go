package kernel

import (
	"slices"

	"github.com/ancientos/ancient/host/view"
	"github.com/ancientos/ancient/wasm/card"
)

// preview answers a request that stages nothing, with the candidates that the token may use.
func (s *Session) preview(r card.Route, text, note string) *card.Reply {
	if secrets := s.k.registry.Snapshot().Secrets; s.caller.Role == card.Observer || secrets.RedactDistinctive(text) != text {
		r.Request = card.Request{}
	}
	candidates := slices.DeleteFunc(slices.Clone(r.Request.Candidates), func(c card.Candidate) bool { return !s.caller.MayUse(c.Capability) })
	cancellable := ""
	if a := s.cited(text); a != nil && a.State.Open() {
		cancellable = a.ID
	}
	return view.Preview(r, candidates, note, cancellable)
}
