package kernel

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/ledger"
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
		r, err := s.k.route(q)
		if err != nil {
			return nil, err
		}
		// The host reads commands itself, so that nothing the core returns is authority.
		switch c := command.Parse(q.Text); c.Kind {
		case command.Approve:
			return s.decideTyped(ctx, r, c.ID, lich.Approve)
		case command.Decline:
			return s.decideTyped(ctx, r, c.ID, lich.Decline)
		case command.Run:
			return s.execute(ctx, r, c.ID)
		case command.Malformed:
			r.Intent = card.LichSyntaxHelp
		}
		if r.Intent.IsAction() {
			return s.requestInWords(ctx, r, q.Text)
		}
		return s.answer(ctx, r, q)
	})
}

// Report is Ask for a caller that must not act: it answers questions, and for
// any other message says that nothing was done.
func (s *Session) Report(ctx context.Context, q Question) (*card.Reply, error) {
	return s.serve(func() (*card.Reply, error) {
		r, err := s.k.route(q)
		if err != nil {
			return nil, err
		}
		if r.Intent.IsAction() {
			return s.preview(r, q.Text, "Only questions are answered here. Request the action through its capability."), nil
		}
		return s.answer(ctx, r, q)
	})
}

func (k *Kernel) route(q Question) (card.Route, error) {
	switch {
	case len(q.Text) > route.MaxText:
		return card.Route{}, errorf(CodeOverLimit, "the text has %d bytes, and the limit is %d", len(q.Text), route.MaxText)
	case !utf8.ValidString(q.Text):
		return card.Route{}, errorf(CodeMalformed, "the text is not valid UTF-8")
	case q.Cursor != "" && strings.TrimSpace(q.Text) == "":
		return structured(card.PendingApprovals, "queue"), nil
	case strings.TrimSpace(q.Text) == "":
		return card.Route{}, errorf(CodeMalformed, "the text is empty")
	}
	return k.core.Route(q.Text)
}

// answer is the path of every message that asks for no effect.
func (s *Session) answer(ctx context.Context, r card.Route, q Question) (*card.Reply, error) {
	s.k.questions.Add(1)
	switch r.Intent {
	case card.LichDecision: // where no decision can be made
		r.Intent = card.LichSyntaxHelp
		fallthrough
	case card.LichSyntaxHelp, card.ConversationalAssent:
		reply := oracle.Help(r, q.Text)
		if waiting := s.waitingHere(); waiting != nil && r.Intent == card.ConversationalAssent {
			reply.Cards[0] = waiting // the same commands, with real ids
		} else if waiting != nil {
			reply.Cards = append([]card.Card{waiting}, reply.Cards...)
		}
		return reply, nil
	case card.Unknown:
		return s.consult(ctx, q, oracle.Help(r, q.Text)), nil
	case card.PendingApprovals:
		return s.pendingApprovals(ctx, r, q.Cursor)
	}
	answer, err := s.k.desk.Answer(ctx, s.caller, r)
	if err != nil {
		return nil, err
	}
	reply := &card.Reply{Route: r, Narration: answer.Narration, Cards: answer.Cards}
	if a := s.cited(q.Text); a != nil {
		reply.Narration, reply.Cards = a.ID+": "+a.Standing()+". "+reply.Narration, slices.Concat(s.cards(a, false), reply.Cards)
	}
	if r.Intent == card.AdvisorySynthesis {
		reply = s.consult(ctx, q, reply)
	}
	return reply, nil
}

var actionID = regexp.MustCompile(`(?i)\bact_[0-9a-f]{6,16}\b`)

// cited returns the first action that a message names, if the session may see it.
func (s *Session) cited(text string) *action.Action {
	if !strings.Contains(text, "_") {
		return nil
	}
	if a, err := s.find(actionID.FindString(text)); err == nil && s.sees(a) {
		return a
	}
	return nil
}

// waitingHere gives the exact commands for the first few things that the
// session could decide or run, to someone who has just tried in other words.
func (s *Session) waitingHere() *card.Report {
	if s.caller.Role != card.Operator || s.k.ledger.Check() != nil {
		return nil
	}
	rows, _, more := s.k.ledger.Page(func(lane ledger.Lane) bool {
		return lane.State != card.Executing && lane.Owner == s.caller.Principal && lane.Channel == s.caller.Channel
	}, s.k.ledger.Now(), ledger.Position{}, 3)
	var sections []card.Section
	for _, row := range rows {
		a, err := s.k.ledger.Get(row.ID)
		if err != nil {
			return nil
		}
		section := card.Section{Title: card.Clip(a.Summary(), 200), Rows: []card.Row{
			{Label: "To approve", Value: command.ApproveText(row.Review())},
			{Label: "To decline", Value: command.DeclineText(row.Review())},
		}}
		if row.State == card.Approved {
			section.Rows = []card.Row{{Label: "Approved; to run it", Value: command.RunText(row.ID)}}
		}
		sections = append(sections, section)
	}
	if sections == nil {
		return nil
	}
	summary := ""
	if more {
		summary = `There are more: ask "` + route.Question(card.PendingApprovals) + `"`
	}
	return card.NewReport(card.KindHelp, "Still waiting for you", summary, sections...)
}
