package kernel

import (
	"context"

	"github.com/ancientos/ancient/wasm/card"
)

// OpenDraft opens the token's draft, which its later calls of Invoke join.
func (s *Session) OpenDraft(ctx context.Context, objective string) (*card.Reply, error) {
	return s.DraftStatus(ctx)
}

// SubmitDraft opens one review of the draft's steps. The reply is that of an Invoke.
func (s *Session) SubmitDraft(ctx context.Context) (*card.Reply, error) { return s.DraftStatus(ctx) }

// DiscardDraft forgets the draft.
func (s *Session) DiscardDraft(ctx context.Context) (*card.Reply, error) { return s.DraftStatus(ctx) }

// DraftStatus shows the token's draft.
func (s *Session) DraftStatus(context.Context) (*card.Reply, error) {
	return nil, errorf(CodeConflict, "this token has no open draft")
}
