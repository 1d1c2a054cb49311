package kernel

import (
	"context"
	"errors"
	"strings"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/host/lich"
	"github.com/ancientos/ancient/host/meepo"
	"github.com/ancientos/ancient/host/view"
	"github.com/ancientos/ancient/wasm/card"
)

// maxReason bounds what is kept of a decline's reason.
const maxReason = 500

// Decision is a press of a review's Approve or Decline button.
type Decision struct {
	Binding string
	// Run starts what an approval authorizes, in the same request.
	Run bool
	// Reason is kept with a decline.
	Reason string
}

// Decide records the decision that a review card's binding stands for. With Run, the reply is that of Execute.
func (s *Session) Decide(ctx context.Context, d Decision) (*card.Reply, error) {
	return s.serve(func() (*card.Reply, error) {
		r := structured(card.LichDecision, "decide")
		decision, err := s.k.lich.PrepareBound(s.caller, strings.TrimSpace(d.Binding), s.reason(d.Reason))
		if err != nil {
			return s.outcome(r, nil, err)
		}
		return s.decide(ctx, r, decision, d.Run)
	})
}

func (s *Session) decideTyped(ctx context.Context, r card.Route, review string, decision lich.Decision, reason string) (*card.Reply, error) {
	prepared, err := s.k.lich.Prepare(s.caller, review, decision, s.reason(reason))
	if err != nil {
		return s.outcome(r, nil, err)
	}
	return s.decide(ctx, r, prepared, false)
}

// reason redacts and shortens a decline's reason, which is kept as evidence.
func (s *Session) reason(text string) string {
	return card.Clip(s.k.registry.Snapshot().Secrets.RedactDistinctive(strings.TrimSpace(text)), maxReason)
}

func (s *Session) decide(ctx context.Context, r card.Route, decision lich.Prepared, run bool) (*card.Reply, error) {
	a, job, err := s.k.meepo.Decide(decision, s.caller.ID, run)
	if job == nil {
		if err == nil {
			s.k.decisions.Add(1)
		}
		return s.outcome(r, a, err)
	}
	status := job.Wait(ctx, replyWithin)
	if status.Err == nil {
		s.k.decisions.Add(1)
	}
	return s.jobReply(r, status, true)
}

// Execute runs an approved action. The reply comes when that has ended, or after a second.
func (s *Session) Execute(ctx context.Context, id string) (*card.Reply, error) {
	return s.serve(func() (*card.Reply, error) {
		return s.execute(ctx, structured(card.ExecutionRequest, "execute"), id)
	})
}

func (s *Session) execute(ctx context.Context, r card.Route, id string) (*card.Reply, error) {
	a, err := s.controlled(id)
	if err != nil {
		return s.outcome(r, a, err)
	}
	return s.run(ctx, r, a, meepo.Origin{By: s.caller.ID})
}

// Cancel ends an action that has not begun, and halts one that has.
func (s *Session) Cancel(ctx context.Context, id string) (*card.Reply, error) {
	return s.serve(func() (*card.Reply, error) {
		r := structured(card.ExecutionRequest, "cancel")
		a, err := s.controlled(id)
		if err != nil {
			return s.outcome(r, a, err)
		}
		a, job, err := s.k.meepo.Cancel(s.k.expireIfDue(a), s.caller.ID)
		if err == nil && job != nil && a.State == card.Executing {
			a = job.Wait(ctx, replyWithin).Action
		}
		return s.outcome(r, a, err)
	})
}

// Status shows an action, with its review while that is pending or in force.
func (s *Session) Status(_ context.Context, id string) (*card.Reply, error) {
	return s.serve(func() (*card.Reply, error) { return s.status(id) })
}

func (s *Session) status(id string) (*card.Reply, error) { return s.statusReply(s.visible(id)) }

// statusReply shows an action, or the error in finding it.
func (s *Session) statusReply(a *action.Action, err error) (*card.Reply, error) {
	r := structured(card.WorkflowStateAnalysis, "status")
	if refusal, ok := errors.AsType[*action.Refusal](err); ok { // a refused read is not recorded
		return &card.Reply{Route: r, Narration: refusal.Reason, Cards: []card.Card{view.Refusal(refusal)}}, nil
	}
	a = s.k.expireIfDue(a)
	reply, failure := s.outcome(r, a, err)
	if err == nil && a.State != card.AwaitingLich { // outcome has added a pending review
		reply.Cards = s.cards(a, true)
	}
	return reply, failure
}

// visible finds an action that the session may know of.
func (s *Session) visible(id string) (*action.Action, error) {
	a, err := s.find(id)
	if err == nil && !s.sees(a) {
		return nil, unknownAction(a.ID)
	}
	return a, err
}

// Await waits until the action satisfies until or ends, or ctx is done, and then replies as Status does.
func (s *Session) Await(ctx context.Context, id string, until func(*card.Action) bool) (*card.Reply, error) {
	return s.serve(func() (*card.Reply, error) {
		changed, stop := s.k.hub.Await(normalID(id))
		defer stop()
		for {
			a, err := s.visible(id)
			if err != nil || ctx.Err() != nil {
				return s.status(id)
			}
			// Only the action's card is made each time: a long plan's review takes a while.
			a = s.k.expireIfDue(a)
			if !a.State.Open() || until(s.k.cards.Action(a, s.k.ledger.Progress(a.ID), view.AudienceOf(s.caller, a))) {
				return s.statusReply(a, nil)
			}
			select {
			case <-changed:
			case <-ctx.Done():
			case <-s.ctx.Done():
				return nil, context.Cause(s.ctx)
			}
		}
	})
}

func normalID(id string) string { return strings.ToLower(strings.TrimSpace(id)) }

func unknownAction(id string) error {
	return action.Refuse(action.Unknown, "There is no action %s.", id)
}

func (s *Session) find(id string) (*action.Action, error) {
	id = normalID(id)
	if !action.ValidID(action.Prefix, id) {
		return nil, action.Refuse(action.Malformed, "%q is not an action's id, which is act_ and hex digits.", card.Clip(id, 80))
	}
	// An action is still shown while the log is broken, under the warning.
	if err := s.k.db.Check(); err != nil {
		return nil, err
	}
	a, err := s.k.ledger.Get(id)
	if errors.Is(err, ledger.ErrNotFound) {
		if err = s.k.ledger.Check(); err == nil {
			err = unknownAction(id)
		}
	}
	return a, err
}

// controlled finds an action that the session may run or cancel.
func (s *Session) controlled(id string) (*action.Action, error) {
	a, err := s.find(id)
	switch {
	case err != nil:
		return nil, err
	case s.caller.Role == card.Operator:
		return a, lich.MayDecide(s.caller, a)
	case s.caller.Role == card.Observer || !lich.MayUse(s.caller.Token, a.Plan):
		return a, action.Refuse(action.Unauthorized, "This token cannot run or cancel that action.")
	case !s.sees(a):
		return a, action.Refuse(action.WrongActor, "An agent runs and cancels only its own actions.")
	}
	return a, nil
}
