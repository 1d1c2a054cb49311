package kernel

import (
	"context"
	"errors"

	"github.com/ancientos/ancient/host/inquiry"
	"github.com/ancientos/ancient/wasm/card"
)

// History lists the actions that match a filter, the latest change first. The
// cursor is empty, or that of the page before.
func (s *Session) History(_ context.Context, filter card.HistoryFilter, cursor string) (*card.Reply, error) {
	return s.serve(func() (*card.Reply, error) {
		r := structured(card.ReplayInspection, "history")
		answer, err := s.k.desk.List(s.asker(), filter, cursor)
		if bad, ok := errors.AsType[inquiry.BadFilter](err); ok {
			return nil, errorf(CodeMalformed, "%v", bad)
		} else if errors.Is(err, inquiry.ErrNames) {
			return nil, errorf(CodeForbidden, "%v", err)
		} else if err != nil {
			return s.outcome(r, nil, err)
		}
		return &card.Reply{Route: r, Narration: answer.Narration, Cards: answer.Cards}, nil
	})
}
