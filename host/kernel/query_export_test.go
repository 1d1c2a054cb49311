package kernel

import (
	"context"

	"github.com/ancientos/ancient/wasm/card"
)

// Query answers a typed query, so that a test of answers does not depend on how a sentence is read.
func (s *Session) Query(ctx context.Context, query card.Query, observations ...string) (*card.Reply, error) {
	r := card.Route{Intent: card.ReplayInspection, Query: query, Observations: observations}
	return s.serve(func() (*card.Reply, error) { return s.answer(ctx, r, Question{}) })
}
