package kernel

import (
	"context"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

// Undo opens a review of the steps that take an action back.
func (s *Session) Undo(ctx context.Context, id string) (*card.Reply, error) {
	return s.serve(func() (*card.Reply, error) {
		return s.undo(ctx, structured(card.MutationRequest, "undo"), id, "")
	})
}

// undo takes back the whole action or, given a file's path or name, the steps that changed that file.
func (s *Session) undo(_ context.Context, r card.Route, id, file string) (*card.Reply, error) {
	return s.outcome(r, nil, adapter.Lacks(card.NeedsAdapter, "nothing is kept of %s %s", id, file))
}
