package kernel

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/draft"
	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/host/rubick"
	"github.com/ancientos/ancient/host/view"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route"
)

var (
	errNoDraft      = errorf(CodeConflict, "this token has no open draft")
	errDraftExpired = errorf(CodeConflict, "this token's draft has expired, and nothing in it ran; nor did this request. Open another draft and make its calls again")
)

// OpenDraft opens the token's draft, which its later calls of Invoke join.
func (s *Session) OpenDraft(_ context.Context, objective string) (*card.Reply, error) {
	return s.serve(func() (*card.Reply, error) {
		r := structured(card.ExecutionRequest, "open_draft")
		if err := s.mayRequest(nil); err != nil {
			return nil, err
		}
		if len(objective) > route.MaxText {
			return nil, errorf(CodeOverLimit, "an objective has at most %d bytes", route.MaxText)
		}
		slot, err := s.lockDraft()
		if errors.Is(err, errDraftExpired) {
			slot, err = s.lockDraft()
		}
		if err != nil {
			return s.outcome(r, nil, err)
		}
		defer slot.Unlock()
		if d := slot.Draft; d != nil {
			return nil, errorf(CodeConflict, "this token has an open draft already, of %d steps (%q): go on with it, submit it or discard it",
				len(d.Sequence.Steps), card.Clip(d.Objective, 200))
		}
		objective = s.k.registry.Snapshot().Secrets.RedactDistinctive(strings.TrimSpace(objective))
		if err := slot.Open(draft.Header{ID: action.NewID(action.Prefix), Objective: objective, Opened: s.k.ledger.Now()}); err != nil {
			return s.outcome(r, nil, err)
		}
		return draftReply(r, view.DraftOpened(slot.Draft)), nil
	})
}

// SubmitDraft closes the draft and opens one review of its steps. The reply is
// that of an Invoke. If no review can be opened, the draft stays open.
func (s *Session) SubmitDraft(ctx context.Context) (*card.Reply, error) {
	r := structured(card.MutationRequest, "submit_draft")
	return s.serveDraft(r, func(slot *draft.Slot) (*card.Reply, error) {
		d := slot.Draft
		if len(d.Sequence.Steps) == 0 {
			return s.outcome(r, nil, adapter.Lacks(card.NeedsInvariant, "the draft is empty").Remedy("Make the calls that it is to hold, or discard it."))
		}
		reply, err := s.submit(ctx, request{route: r}, d.ID, func() (*action.Plan, error) {
			return s.k.meepo.PlanDraft(ctx, s.caller, d.ID, d.Objective, d.Sequence.Steps)
		})
		if err == nil && card.Find[*card.Action](reply.Cards) != nil {
			_ = slot.Discard() // or else lockDraft finds it submitted
		} else if err == nil {
			reply.Narration += " The draft is still open."
		}
		return reply, err
	})
}

// DiscardDraft forgets the draft.
func (s *Session) DiscardDraft(context.Context) (*card.Reply, error) {
	r := structured(card.ExecutionRequest, "discard_draft")
	return s.serveDraft(r, func(slot *draft.Slot) (*card.Reply, error) {
		discarded := view.DraftDiscarded(slot.Draft)
		if err := slot.Discard(); err != nil {
			return s.outcome(r, nil, err)
		}
		return draftReply(r, discarded), nil
	})
}

// DraftStatus shows the token's draft.
func (s *Session) DraftStatus(context.Context) (*card.Reply, error) {
	r := structured(card.WorkflowStateAnalysis, "draft")
	return s.serveDraft(r, func(slot *draft.Slot) (*card.Reply, error) { return draftReply(r, view.Draft(slot.Draft)), nil })
}

func (s *Session) serveDraft(r card.Route, answer func(*draft.Slot) (*card.Reply, error)) (*card.Reply, error) {
	return s.serve(func() (*card.Reply, error) {
		slot, err := s.lockDraft()
		if err != nil {
			return s.outcome(r, nil, err)
		}
		defer slot.Unlock()
		if slot.Draft == nil {
			return nil, errNoDraft
		}
		return answer(slot)
	})
}

// lockDraft returns the token's slot, empty if its draft has been submitted. The
// first request after a draft has expired fails, since it may rest on the draft.
func (s *Session) lockDraft() (*draft.Slot, error) {
	slot, err := s.k.drafts.Lock(s.caller.ID)
	if err != nil || slot.Draft == nil {
		return slot, err
	}
	d := slot.Draft
	switch _, err = s.k.ledger.Get(d.ID); {
	case err == nil:
		err = slot.Discard()
	case !errors.Is(err, ledger.ErrNotFound):
	case action.Lapsed(d.Opened, d.Expires(), s.k.ledger.Now()):
		if err = slot.Discard(); err == nil {
			err = errDraftExpired
		}
	default:
		err = nil
	}
	if err != nil {
		slot.Unlock()
		return nil, err
	}
	return slot, nil
}

// invoke makes a request, or adds it to the token's draft if that is open. An
// automatic read is made at once, and sees the draft's changes to files.
func (s *Session) invoke(ctx context.Context, r request) (*card.Reply, error) {
	slot, err := s.lockDraft()
	if err != nil {
		return s.outcome(r.route, nil, err)
	}
	if slot.Draft != nil && slices.ContainsFunc(r.Calls, s.k.joinsDraft) {
		defer slot.Unlock()
		return s.join(ctx, slot, r)
	}
	if slot.Draft != nil {
		r.Draft = action.NewSequence(slot.Draft.Sequence.Steps) // a copy, since the read may outlast the lock
	}
	slot.Unlock()
	return s.request(ctx, r)
}

func (k *Kernel) joinsDraft(call rubick.Call) bool {
	entry, err := k.registry.Snapshot().Lookup(call.Capability)
	return err != nil || !entry.ReadOnly || entry.Mode != card.AutoExecute || entry.PlanReview
}

func (s *Session) join(ctx context.Context, slot *draft.Slot, r request) (*card.Reply, error) {
	if err := s.mayRequest(r.Calls); err != nil {
		return nil, err
	}
	d := slot.Draft
	entry, repeated := d.ByKey(r.key)
	if repeated && entry.Request != r.digest {
		return nil, errorf(CodeConflict, "this key was used for a different request in the open draft")
	}
	if !repeated {
		size := d.Sequence.Size
		var err error
		entry, err = slot.Join(draft.Entry{Key: r.key, Request: r.digest}, func(steps *action.Sequence) error {
			return s.k.meepo.Extend(ctx, steps, r.Calls)
		})
		if err != nil {
			reply, err := s.outcome(r.route, nil, err)
			if err == nil {
				reply.Narration += " The draft is still open, without this call."
			}
			return reply, err
		}
		s.k.stored.Spend(s.caller.Principal, d.Sequence.Size-size)
	}
	return draftReply(r.route, view.DraftJoined(d, entry.Steps)), nil
}

func draftReply(r card.Route, report *card.Report) *card.Reply {
	return &card.Reply{Route: r, Narration: report.Summary, Cards: []card.Card{report}}
}
