package kernel

import (
	"context"
	"errors"
	"log/slog"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/meepo"
	"github.com/ancientos/ancient/host/refusals"
	"github.com/ancientos/ancient/host/store"
	"github.com/ancientos/ancient/host/view"
	"github.com/ancientos/ancient/host/zeus"
	"github.com/ancientos/ancient/wasm/card"
)

// serve is the path of every request: it checks the token and its rate, calls
// answer, and adds the evidence header, redaction and any warning to the reply.
func (s *Session) serve(answer func() (*card.Reply, error)) (*card.Reply, error) {
	if err := s.admit(); err != nil {
		return nil, err
	}
	reply, err := answer()
	if _, known := errors.AsType[*Error](err); known {
		return nil, err
	} else if errors.Is(err, meepo.ErrStopping) {
		return nil, ErrShutdown
	} else if err != nil {
		if !errors.Is(err, context.Canceled) {
			slog.Error("a request failed", "error", err)
		}
		return nil, errorf(CodeInternal, "%v", err)
	}
	k, snapshot := s.k, s.k.registry.Snapshot()
	reply.Evidence = card.Evidence{Core: k.coreHash, Policy: snapshot.Policy, Checkpoint: k.log.Checkpoint().Note}
	reply.Narration = card.Visible(reply.Narration)
	// The route repeats words of the message, which may be a secret pasted by mistake.
	for i, term := range reply.Route.MatchedTerms {
		reply.Route.MatchedTerms[i] = snapshot.Secrets.RedactDistinctive(term)
	}
	for i, param := range reply.Route.Params {
		reply.Route.Params[i].Value = snapshot.Secrets.RedactDistinctive(param.Value)
	}
	reply.Route.Query = k.redacted(reply.Route.Query)
	if broken := k.log.Broken(); broken != nil {
		warned := make([]card.Card, len(reply.Cards))
		for i, c := range reply.Cards {
			warned[i] = view.Warn(c, broken.Problem)
		}
		reply.Cards = warned
	}
	return reply, nil
}

// structured returns the route of a protocol request, which has no words to route.
func structured(intent card.Intent, request string) card.Route {
	route := card.Route{
		Intent: intent, Reason: "A structured " + request + " request; no words were routed.", DecidedBy: "protocol",
		Confidence: 100, ExecutionAuthority: card.NoAuthority, MutationAuthority: card.NoAuthority,
	}
	if intent.IsAction() {
		route.ExecutionAuthority = card.Governed
	}
	if intent == card.MutationRequest {
		route.MutationAuthority = card.Governed
	}
	return route
}

func (s *Session) sees(a *action.Action) bool { return view.Sees(s.caller, a) }

// cards shows an action as the session may see it: with what it lacks, and
// with its review while that is open or, if approved is set, in force.
func (s *Session) cards(a *action.Action, approved bool) []card.Card {
	if !s.sees(a) {
		return nil
	}
	who := view.AudienceOf(s.caller, a)
	cards := []card.Card{s.k.cards.Action(a, s.k.ledger.Progress(a.ID), who)}
	if who == view.Observer {
		return cards
	}
	if a.Lacks != nil {
		cards = append(cards, a.Lacks.Card())
	}
	if a.State == card.AwaitingLich || approved && a.State.Open() && a.Review() != nil {
		cards = append(cards, s.reviewCard(a))
	}
	return cards
}

func (s *Session) reviewCard(a *action.Action) *card.Review {
	return s.k.cards.Review(a, a.Review(), view.AudienceOf(s.caller, a))
}

// outcome is the reply about an action, which may be nil, after a request that
// ended with err. A refusal is recorded as evidence.
func (s *Session) outcome(route card.Route, a *action.Action, err error) (*card.Reply, error) {
	reply := &card.Reply{Route: route}
	if refusal, ok := errors.AsType[*action.Refusal](err); ok {
		a = s.k.expireIfDue(a)
		s.recordRefusal(route, a, refusal)
		reply.Narration, reply.Cards = "Refused, and nothing ran.", []card.Card{view.Refusal(refusal)}
	} else if lacks := lacking(err); lacks != nil {
		reply.Narration, reply.Cards = "That cannot be done now, and nothing ran. This is not a denial.", []card.Card{lacks.Card()}
	} else if err != nil {
		return nil, err
	} else if reply.Narration = a.Standing() + "."; s.caller.Role != card.Observer {
		reply.Narration = view.Narrate(a)
	}
	reply.Cards = append(reply.Cards, s.cards(a, false)...)
	return reply, nil
}

// lacking returns what an error says is missing, or nil if it is of another kind.
func lacking(err error) *adapter.Unavailable {
	if lacks, ok := errors.AsType[*adapter.Unavailable](err); ok {
		return lacks
	}
	if _, ok := errors.AsType[*zeus.Break](err); ok {
		return adapter.Lacks(card.NeedsEvidence, "%v", err).
			Remedy("Restore a backup, or record the break and void the open approvals with `ancient evidence accept`.")
	}
	if errors.Is(err, store.ErrUnavailable) {
		return adapter.Lacks(card.NeedsEvidence, "%v", err).
			Remedy("Check that the disk has room and that ancient.db is in place, then restart Ancient if it was replaced. `ancient doctor` checks both.")
	}
	return nil
}

// expireIfDue ends an action whose review has lapsed or whose token was revoked.
// It returns a unchanged if that cannot be recorded.
func (k *Kernel) expireIfDue(a *action.Action) *action.Action {
	if a == nil || a.Revision == 0 {
		return a
	}
	a, _ = k.meepo.ExpireIfDue(a)
	return a
}

func (s *Session) recordRefusal(route card.Route, a *action.Action, refusal *action.Refusal) {
	refused := refusals.Refusal{Principal: s.caller.Principal, By: s.caller.ID, Code: refusal.Code, Channel: s.caller.Channel, Intent: route.Intent}
	if a != nil {
		refused.Action = a.ID
	}
	s.k.refusals.Record(refused)
}
