package kernel

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/inquiry"
	"github.com/ancientos/ancient/host/lich"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/command"
	"github.com/ancientos/ancient/wasm/oracle"
	"github.com/ancientos/ancient/wasm/route"
)

// Question is a message in words.
type Question struct {
	Text string
	// Cursor, from a queue card, asks for the next page.
	Cursor string
	// OnDelta, if set, is given a model's answer as it arrives.
	OnDelta func(text string)
}

// Ask answers a message, whatever it turns out to be: a question, a request to
// act, or an exact command.
func (s *Session) Ask(ctx context.Context, q Question) (*card.Reply, error) {
	return s.serve(func() (*card.Reply, error) {
		m, err := s.read(q)
		if err != nil {
			return nil, err
		}
		// The host reads commands itself, so that nothing the core returns is authority.
		switch c := command.Parse(q.Text); c.Kind {
		case command.Approve:
			return s.decideTyped(ctx, m.route, c.ID, lich.Approve, "")
		case command.Decline:
			return s.decideTyped(ctx, m.route, c.ID, lich.Decline, c.Reason)
		case command.Run:
			return s.execute(ctx, m.route, c.ID)
		case command.Malformed:
			m.route.Intent = card.LichSyntaxHelp
		}
		if m.route.Intent.IsAction() {
			return s.requestAction(ctx, m)
		}
		if m.route.Intent == card.Unknown && m.route.Request.Hold != "" {
			s.keepInFocus(s.k.redacted(m.route.Query), nil)
			return s.preview(m.route, q.Text, ""), nil
		}
		return s.answer(ctx, m.route, q)
	})
}

// Report is Ask for a caller that must not act: it answers questions, and for
// any other message says that nothing was done.
func (s *Session) Report(ctx context.Context, q Question) (*card.Reply, error) {
	return s.serve(func() (*card.Reply, error) {
		m, err := s.read(q)
		if err != nil {
			return nil, err
		}
		if m.route.Intent.IsAction() {
			return s.preview(m.route, q.Text, "Only questions are answered here. Request the action through its capability."), nil
		}
		return s.answer(ctx, m.route, q)
	})
}

func (s *Session) read(q Question) (message, error) {
	switch {
	case len(q.Text) > route.MaxText:
		return message{}, errorf(CodeOverLimit, "the text has %d bytes, and the limit is %d", len(q.Text), route.MaxText)
	case !utf8.ValidString(q.Text):
		return message{}, errorf(CodeMalformed, "the text is not valid UTF-8")
	case q.Cursor != "" && strings.TrimSpace(q.Text) == "":
		return message{route: structured(card.PendingApprovals, "queue")}, nil
	case strings.TrimSpace(q.Text) == "":
		return message{}, errorf(CodeMalformed, "the text is empty")
	}
	return s.k.read(q.Text, s.k.desk.Context(s.asker()))
}

// answer is the path of every message that asks for no effect.
func (s *Session) answer(ctx context.Context, r card.Route, q Question) (*card.Reply, error) {
	s.k.questions.Add(1)
	r.Query = s.k.redacted(r.Query)
	if r.Intent == card.LichDecision { // where no decision can be made
		r.Intent = card.LichSyntaxHelp
	}
	switch {
	case oracle.NeedsHelp(r.Intent, &r.Query):
		return s.help(ctx, r, q)
	case r.Intent == card.PendingApprovals && r.Query.Domain == "":
		return s.pendingApprovals(ctx, r, q.Cursor)
	}
	cited := s.cited(q.Text)
	if cited != nil && r.Query.Domain != card.History {
		r.Query = card.Query{Act: card.Ask, Domain: card.History}
	}
	if cited != nil {
		r.Query.Action, r.Query.FollowUp = cited.ID, false
	}
	reply, err := s.inquire(ctx, inquiry.Question{Route: r})
	if err == nil && cited != nil {
		reply.Cards = slices.Concat(s.cards(cited, false), reply.Cards)
	}
	if err == nil && r.Intent == card.AdvisorySynthesis && r.Query.Domain == "" {
		reply = s.consult(ctx, q, reply)
	}
	return reply, err
}

func (s *Session) inquire(ctx context.Context, q inquiry.Question) (*card.Reply, error) {
	answer, err := s.k.desk.Answer(ctx, s.asker(), q)
	if err != nil {
		return nil, err
	}
	return &card.Reply{Route: q.Route, Narration: answer.Narration, Cards: answer.Cards}, nil
}

func (s *Session) help(ctx context.Context, r card.Route, q Question) (*card.Reply, error) {
	answer, err := s.k.desk.Help(s.asker(), &r, q.Text)
	if err != nil {
		return nil, err
	}
	reply := &card.Reply{Route: r, Narration: answer.Narration, Cards: answer.Cards}
	if r.Intent != card.Unknown || r.Query.Act == card.Greet {
		return reply, nil
	}
	return s.askModel(ctx, q, reply)
}

var actionID = regexp.MustCompile(`(?i)\bact_[0-9a-f]{6,16}\b`)

// cited returns the first action that a message names, if the session may see it.
func (s *Session) cited(text string) *action.Action {
	if !strings.Contains(text, "_") {
		return nil
	}
	if a, err := s.visible(actionID.FindString(text)); err == nil {
		return a
	}
	return nil
}
