package apptest

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
)

// User is a session whose requests fail the test if they end in an error.
type User struct {
	Session *kernel.Session
	t       testing.TB
}

// Operator connects the first operator to the main channel.
func (h *Host) Operator() *User { return h.Connect(h.Token, "") }

// Connect opens a session, which a restart ends.
func (h *Host) Connect(token, channel string) *User {
	h.t.Helper()
	return Connect(h.t, h.Kernel, token, channel)
}

// Reply is a reply with its first card of each type, or nil, picked out.
type Reply struct {
	*card.Reply
	Action      *card.Action
	Review      *card.Review
	Queue       *card.Queue
	Refusal     *card.Refusal
	Unavailable *card.Unavailable
}

// Pick picks a reply's cards out.
func Pick(r *card.Reply) Reply {
	return Reply{
		r, card.Find[*card.Action](r.Cards), card.Find[*card.Review](r.Cards), card.Find[*card.Queue](r.Cards),
		card.Find[*card.Refusal](r.Cards), card.Find[*card.Unavailable](r.Cards),
	}
}

// Text is all the words of the reply.
func (r Reply) Text() string {
	text := r.Narration
	for _, c := range r.Cards {
		text += "\n" + c.Head().Title + "\n" + c.Head().Text
	}
	return text
}

// Has reports whether the reply has a card of a kind.
func (r Reply) Has(kind card.Kind) bool {
	return slices.ContainsFunc(r.Cards, func(c card.Card) bool { return c.Head().Kind == kind })
}

func (u *User) reply(r *card.Reply, err error) Reply {
	u.t.Helper()
	must(u.t, err)
	return Pick(r)
}

// Ask sends a message.
func (u *User) Ask(text string) Reply {
	u.t.Helper()
	return u.reply(u.Session.Ask(u.t.Context(), kernel.Question{Text: text}))
}

// Invoke requests a capability, with parameters as JSON.
func (u *User) Invoke(capability, params string) Reply {
	u.t.Helper()
	return u.Submit(kernel.Invocation{Capability: capability, Params: json.RawMessage(params)})
}

// Submit sends any invocation.
func (u *User) Submit(invocation kernel.Invocation) Reply {
	u.t.Helper()
	return u.reply(u.Session.Invoke(u.t.Context(), invocation))
}

// Decide sends a binding.
func (u *User) Decide(binding string) Reply {
	u.t.Helper()
	return u.reply(u.Session.Decide(u.t.Context(), kernel.Decision{Binding: binding}))
}

// Execute asks for an action to run.
func (u *User) Execute(id string) Reply {
	u.t.Helper()
	return u.reply(u.Session.Execute(u.t.Context(), id))
}

// Status looks at an action.
func (u *User) Status(id string) Reply {
	u.t.Helper()
	return u.reply(u.Session.Status(u.t.Context(), id))
}

// Cancel cancels an action.
func (u *User) Cancel(id string) Reply {
	u.t.Helper()
	return u.reply(u.Session.Cancel(u.t.Context(), id))
}

// Settled waits until an action that was told to run has ended or needs a review.
func (u *User) Settled(id string) Reply {
	u.t.Helper()
	return u.reply(u.Session.Await(u.t.Context(), id, func(a *card.Action) bool { return a.State == card.AwaitingLich }))
}

// ApproveAndRun approves a review, runs its action, and waits until that has settled.
func (u *User) ApproveAndRun(review *card.Review) Reply {
	u.t.Helper()
	if decided := u.Decide(review.ApproveBinding); decided.Refusal != nil || decided.Action == nil {
		u.t.Fatalf("the approval was not accepted: %s", decided.Text())
	}
	if review.OnApprove == card.OnApproveRecord {
		if ran := u.Execute(review.Action); ran.Refusal != nil {
			u.t.Fatalf("the action was not run: %s", ran.Text())
		}
	}
	return u.Settled(review.Action)
}
