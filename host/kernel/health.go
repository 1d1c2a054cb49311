package kernel

import (
	"context"

	"github.com/ancientos/ancient/host/inquiry"
	"github.com/ancientos/ancient/host/view"
	"github.com/ancientos/ancient/wasm/card"
)

// Health reports what is wrong and the topology. Unlike the question, it leaves
// the conversation's focus alone, so a client may poll it.
func (s *Session) Health(ctx context.Context) (*card.Reply, error) {
	return s.serve(func() (*card.Reply, error) {
		r := structured(card.TopologyInspection, "health")
		answer, err := s.k.desk.Report(ctx, s.asker(), inquiry.Question{Route: r})
		if err != nil {
			return nil, err
		}
		return &card.Reply{Route: r, Narration: answer.Narration, Cards: answer.Cards}, nil
	})
}

// Describe returns the session's card.
func (s *Session) Describe() (*card.Reply, error) {
	return s.serve(func() (*card.Reply, error) {
		problem := ""
		if s.caller.Role == card.Operator {
			problem = s.k.desk.ConfigProblem()
		}
		c := view.Session(s.Viewer(), s.k.desk.Context(s.asker()), problem)
		return &card.Reply{Route: structured(card.OperationalAwareness, "session"), Narration: c.Text, Cards: []card.Card{c}}, nil
	})
}
