package kernel

import (
	"context"
	"slices"
	"strings"

	"github.com/ancientos/ancient/host/counsel"
	"github.com/ancientos/ancient/wasm/card"
)

// consult adds a model's words to a deterministic reply, which stands whatever the model does.
func (s *Session) consult(ctx context.Context, q Question, reply *card.Reply) *card.Reply {
	tuning, snapshot := s.k.tuning.Load(), s.k.registry.Snapshot()
	if tuning.Model == nil {
		return reply
	}
	brief := counsel.Brief{
		Question: snapshot.Secrets.Redact(q.Text), Mode: snapshot.Posture.Mode, Profile: snapshot.Posture.Prompt,
		Context: snapshot.Secrets.Redact(s.permittedContext(ctx, tuning.Context)), Capabilities: s.requestable(),
	}
	answer, err := counsel.Answer(ctx, tuning.Model, brief, q.OnDelta)
	if err != nil {
		reason := card.Clip(snapshot.Secrets.Redact(err.Error()), 500)
		answer = card.NewReport(card.KindNotice, "The model did not answer", reason+". The rest of this reply does not depend on it.")
	} else if reply.Route.Intent == card.Unknown {
		reply.Narration, reply.Cards = "A language model answered. Nothing ran.", reply.Cards[len(reply.Cards)-1:]
	}
	reply.Cards = slices.Concat([]card.Card{answer}, reply.Cards)
	return reply
}

// permittedContext is the text of the reports that the operator lets the model see, as this caller sees them.
func (s *Session) permittedContext(ctx context.Context, reports []card.Intent) string {
	if len(reports) == 0 {
		return ""
	}
	answer, err := s.k.desk.Report(ctx, s.caller, card.Route{Intent: reports[0], Also: reports[1:]})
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
