package kernel

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/ancientos/ancient/host/counsel"
	"github.com/ancientos/ancient/host/inquiry"
	"github.com/ancientos/ancient/wasm/card"
)

// askModel handles a message that the core could not read. The model may fill
// in a query, which is answered from the records; otherwise it answers in words.
func (s *Session) askModel(ctx context.Context, q Question, help *card.Reply) (*card.Reply, error) {
	model := s.k.tuning.Load().Model
	if model == nil {
		return help, nil
	}
	query, err := counsel.FillQuery(ctx, model, s.k.registry.Snapshot().Secrets.Redact(q.Text), s.capabilities())
	if errors.Is(err, counsel.ErrNoQuery) {
		return s.consult(ctx, q, help), nil
	} else if err != nil {
		help.Cards = slices.Concat([]card.Card{s.modelFailure(err)}, help.Cards)
		return help, nil
	}
	r := help.Route
	r.Query, r.Reason = query, "The core could not read it, and a language model filled in the query."
	return s.inquire(ctx, inquiry.Question{Route: r, ReadBy: model.Name()})
}

func (s *Session) modelFailure(err error) *card.Report {
	reason := card.Clip(s.k.registry.Snapshot().Secrets.Redact(err.Error()), 500)
	return card.NewReport(card.KindNotice, "The model did not answer", reason+". The rest of this reply does not depend on it.")
}

// consult adds a model's words to a deterministic reply, which stands whatever the model does.
func (s *Session) consult(ctx context.Context, q Question, reply *card.Reply) *card.Reply {
	tuning, snapshot := s.k.tuning.Load(), s.k.registry.Snapshot()
	if tuning.Model == nil {
		return reply
	}
	brief := counsel.Brief{
		Question: snapshot.Secrets.Redact(q.Text), Mode: snapshot.Posture.Mode, Profile: snapshot.Posture.Prompt,
		Context: snapshot.Secrets.Redact(s.permittedContext(ctx, tuning.Context)),
	}
	answer, err := counsel.Answer(ctx, tuning.Model, brief, q.OnDelta)
	if err != nil {
		answer = s.modelFailure(err)
	} else if reply.Route.Intent == card.Unknown {
		reply.Narration, reply.Cards = "A language model answered. Nothing ran, and its words are not from Ancient's records.", reply.Cards[len(reply.Cards)-1:]
	}
	reply.Cards = slices.Concat([]card.Card{answer}, reply.Cards)
	return reply
}

// permittedContext is the text of the reports that the operator lets the model see, as this caller sees them.
func (s *Session) permittedContext(ctx context.Context, reports []card.Intent) string {
	if len(reports) == 0 {
		return ""
	}
	answer, err := s.k.desk.Report(ctx, s.asker(), inquiry.Question{Route: card.Route{Intent: reports[0], Also: reports[1:]}})
	if err != nil {
		return ""
	}
	var text strings.Builder
	text.WriteString(answer.Narration)
	for _, c := range answer.Cards {
		if head := c.Head(); head.Kind != card.KindAuthority {
			text.WriteString("\n\n" + head.Title + "\n" + head.Text)
		}
	}
	return text.String()
}

func (s *Session) requestable() []card.Capability {
	if s.caller.Role == card.Observer {
		return nil
	}
	return slices.DeleteFunc(s.capabilities(), func(c card.Capability) bool { return c.Missing != "" })
}
