// Package lich holds the gate: it opens reviews, and records a decision only
// when it is exact. It runs nothing.
package lich

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/command"
)

// Decision is one of the two answers to a review.
type Decision string

// The decisions.
const (
	Approve Decision = "approve"
	Decline Decision = "decline"
)

// Lich decides reviews. It is safe for concurrent use.
type Lich struct {
	Ledger   *ledger.Ledger
	Tokens   *access.Tokens
	Bindings *Bindings
}

// OpenReview makes a, which is being updated, wait for a decision on its plan.
func OpenReview(a *action.Action, kind card.ReviewKind) {
	a.State = card.AwaitingLich
	a.Reviews = append(a.Reviews, action.Review{
		ID: action.NewID(action.ReviewPrefix), Kind: kind, State: card.ReviewPending, Revision: a.Revision,
		PlanHash: a.PlanHash, Objective: objectiveDigest(a), BindingID: action.NewID(""),
		Created: a.Updated, Expires: a.Updated.Add(a.Plan.ExpiresAfter),
	})
}

func objectiveDigest(a *action.Action) string { return action.Hash([]byte(a.Plan.Objective))[:16] }

// Submit stores a new action with its first review. It is durable on return.
func (l *Lich) Submit(unstored *action.Action, routing *ledger.Routing) (*action.Action, error) {
	return l.Ledger.Update(unstored, func(a *action.Action) (ledger.Change, error) {
		if a.Plan.PlanReview {
			OpenReview(a, card.PlanReview)
		} else {
			OpenReview(a, card.ImplementationAuthorization)
		}
		summary := a.Plan.Requester + " requested: " + card.Clip(a.Summary(), 200)
		return ledger.Change{Kind: ledger.Requested, Summary: summary, By: a.Token, Routing: routing}, nil
	})
}

// DeclineBecause declines a review, for a reason that holds no secret. It returns
// the action when there is one, also with an *action.Refusal, and is durable on return.
func (l *Lich) DeclineBecause(caller access.Caller, id, reason string) (*action.Action, error) {
	decline, err := l.Prepare(caller, id, Decline, reason)
	if err != nil {
		return nil, err
	}
	return l.Ledger.Update(decline.Action, decline.Edit)
}

// Prepared is a decision that has been neither checked nor recorded. Edit does
// both, in whichever update of Action it is given to. A second decision on the
// same review is refused.
type Prepared struct {
	Action *action.Action
	Edit   ledger.Edit
}

// Prepare finds the review of a typed command.
func (l *Lich) Prepare(caller access.Caller, id string, decision Decision, reason string) (Prepared, error) {
	return l.prepare(caller, id, reason, func(*action.Action, *action.Review) (Decision, error) { return decision, nil })
}

// PrepareBound finds the review of a binding.
func (l *Lich) PrepareBound(caller access.Caller, binding, reason string) (Prepared, error) {
	id, err := reviewOf(binding)
	if err != nil {
		return Prepared{}, err
	}
	return l.prepare(caller, id, reason, func(a *action.Action, r *action.Review) (Decision, error) {
		return l.Bindings.decision(a, r, binding)
	})
}

func (l *Lich) prepare(caller access.Caller, id, reason string, read func(*action.Action, *action.Review) (Decision, error)) (Prepared, error) {
	if err := l.Ledger.Check(); err != nil {
		return Prepared{}, err
	}
	seen, err := l.Ledger.ByReview(id)
	if errors.Is(err, ledger.ErrNotFound) {
		return Prepared{}, action.Refuse(action.Unknown, "There is no review %s.", id)
	} else if err != nil {
		return Prepared{}, err
	}
	return Prepared{seen, func(a *action.Action) (change ledger.Change, err error) {
		at := slices.IndexFunc(a.Reviews, func(r action.Review) bool { return r.ID == id })
		if at < 0 {
			return change, action.Refuse(action.Unknown, "There is no review %s.", id)
		}
		review := &a.Reviews[at]
		if err := MayDecide(caller, a); err != nil {
			return change, err
		}
		if a.Pruned {
			return change, action.Refuse(action.Stale, "Review %s is closed: its action has ended (%s).", id, a.State)
		}
		decision, err := read(a, review)
		if err != nil {
			return change, err
		}
		if err := Decidable(a, review, a.Updated); err != nil {
			return change, err
		}
		if !l.Tokens.Live(caller.ID) || !l.Tokens.Live(a.Token) {
			return change, action.Refuse(action.Revoked, "The token that requested or is deciding %s has been revoked.", id)
		}
		return record(a, decision, reason, caller), nil
	}}, nil
}

func record(a *action.Action, decision Decision, reason string, caller access.Caller) ledger.Change {
	review := a.Review()
	review.Token, review.By, review.Device, review.Decided = caller.ID, caller.Principal, caller.Name, a.Updated
	if decision == Decline {
		review.Reason = reason
		a.SetReview(card.ReviewDeclined)
		a.End(card.Declined, card.OutcomeNotRun, declined(a, caller.Principal))
	} else {
		a.SetReview(card.ReviewApproved)
		a.State, a.Detail = card.Approved, ""
		if review.Kind == card.PlanReview {
			OpenReview(a, card.ImplementationAuthorization)
		}
	}
	summary := fmt.Sprintf("%s %sd the %s %s", caller.Principal, decision, review.Kind, review.ID)
	return ledger.Change{Kind: ledger.Decided, Summary: summary, By: caller.ID}
}

func declined(a *action.Action, by string) string {
	if a.Step > 0 {
		return fmt.Sprintf("Declined by %s, after %d of its %d steps had run.", by, a.Step, len(a.Plan.Steps))
	}
	return "Declined by " + by + "."
}

// MayDecide refuses anyone but the plan's own operator, in the plan's channel.
func MayDecide(caller access.Caller, a *action.Action) error {
	switch {
	case caller.Role != card.Operator:
		return action.Refuse(action.Unauthorized, "Only an operator decides a review, and this is an %s's token.", caller.Role)
	case caller.Principal != a.Plan.Owner:
		return action.Refuse(action.WrongActor, "This review is another operator's to decide.")
	case caller.Channel != a.Plan.Channel:
		return action.Refuse(action.WrongChannel, "This review was raised in the channel %q, and is decided only there.", a.Plan.Channel)
	case !MayUse(caller.Token, a.Plan):
		return action.Refuse(action.Unauthorized, "This token is limited to other capabilities.")
	}
	return nil
}

// MayUse reports whether a token's limits allow a plan: its workflow, or each of
// its steps. A step that restores files counts as the capability that changed them.
func MayUse(token *access.Token, plan *action.Plan) bool {
	if plan.Workflow != "" {
		return token.MayUse(plan.Capability)
	}
	for i := range plan.Steps {
		if step := &plan.Steps[i]; !token.MayUse(cmp.Or(step.Workflow, step.Reverses, step.Capability)) {
			return false
		}
	}
	return true
}

// Decidable refuses a review that is not the pending review of the action's very plan.
func Decidable(a *action.Action, r *action.Review, now action.Time) error {
	switch {
	case r.State == card.ReviewSuperseded:
		return action.Refuse(action.Stale, "Review %s was replaced after things changed. The current one is %s.", r.ID, a.Review().ID)
	case r.State == card.ReviewVoid:
		return action.Refuse(action.Stale, "Review %s was withdrawn. %s", r.ID, a.Detail)
	case r.State == card.ReviewApproved || r.State == card.ReviewDeclined:
		return action.Refuse(action.Decided, "Review %s was already %s, and a review is decided once.", r.ID, r.State)
	case r.State == card.ReviewExpired || action.Lapsed(r.Created, r.Expires, now):
		return expired(r)
	case r.State != card.ReviewPending || a.State != card.AwaitingLich || r.ID != a.Review().ID:
		return action.Refuse(action.LifecycleMismatch, "Action %s is not waiting on review %s.", a.ID, r.ID)
	}
	return covers(a, r)
}

// Authorizes refuses to start or continue a gated action that lacks a live
// approval of its very plan.
func Authorizes(a *action.Action, now action.Time) error {
	r := a.Review()
	switch {
	case r != nil && (a.State == card.Expired || a.Lapsed(now)):
		return expired(r)
	case r != nil && a.State == card.AwaitingLich:
		return action.Refuse(action.NotApproved, "Action %s is not approved. To approve it, send: %s", a.ID, command.ApproveText(r.ID))
	case a.State != card.Approved && a.State != card.Executing:
		return action.Refuse(action.LifecycleMismatch, "Action %s has ended (%s), and never runs again.", a.ID, a.State)
	case r == nil || r.State != card.ReviewApproved || r.Kind != card.ImplementationAuthorization:
		return action.Refuse(action.NotApproved, "Action %s has no approved authorization.", a.ID)
	}
	return covers(a, r)
}

func covers(a *action.Action, r *action.Review) error {
	if r.Objective != objectiveDigest(a) {
		return action.Refuse(action.ObjectiveMismatch, "Review %s was opened for another objective.", r.ID)
	}
	if r.PlanHash != a.PlanHash {
		return action.Refuse(action.PlanHashMismatch, "Review %s was opened for another plan.", r.ID)
	}
	return nil
}

func expired(r *action.Review) error {
	return action.Refuse(action.Expired, "Review %s has expired. Request the action again for a new one.", r.ID)
}
