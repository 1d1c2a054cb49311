package kernel

import (
	"context"
	"math"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/history"
	"github.com/ancientos/ancient/host/lich"
	"github.com/ancientos/ancient/host/meepo"
	"github.com/ancientos/ancient/wasm/card"
)

// Undo opens a review of the steps that take an action back. The reply is that of an Invoke.
func (s *Session) Undo(ctx context.Context, id string) (*card.Reply, error) {
	return s.serve(func() (*card.Reply, error) {
		return s.undo(ctx, structured(card.MutationRequest, "undo"), id, "")
	})
}

// undo takes back the whole action or, given a file's path or name, the steps that changed that file.
func (s *Session) undo(ctx context.Context, r card.Route, id, file string) (*card.Reply, error) {
	if err := s.mayRequest(nil); err != nil {
		return nil, err
	}
	done, err := s.visible(id)
	if err != nil {
		return s.outcome(r, nil, err)
	}
	forbidden := errorf(CodeForbidden, "this token is not good for the capabilities that it takes to undo %s", done.ID)
	if !lich.MayUse(s.caller.Token, done.Plan) {
		return nil, forbidden
	}
	return s.submit(ctx, request{route: r}, action.NewID(action.Prefix), func() (*action.Plan, error) {
		undos, err := s.k.undosSince(done)
		if err != nil {
			return nil, err
		}
		plan, err := s.k.meepo.PlanUndo(ctx, s.caller, s.k.expireIfDue(done), undos, file)
		if err == nil && !lich.MayUse(s.caller.Token, plan) {
			return nil, forbidden
		}
		return plan, err
	})
}

// undosSince returns the undos that anyone has requested for a's owner since a was.
func (k *Kernel) undosSince(a *action.Action) (undos []*action.Action, err error) {
	if a.Pruned {
		return nil, nil
	}
	filter := history.Filter{Scope: history.Scope{Owner: a.Plan.Owner}, Capabilities: []string{meepo.UndoCapability}, Since: int64(a.Created)}
	page, err := k.history.Find(filter, "", math.MaxInt32)
	for _, row := range page.Rows {
		undo, err := k.ledger.Get(row.ID)
		if err != nil {
			return nil, err
		}
		if !undo.Pruned {
			undos = append(undos, k.expireIfDue(undo))
		}
	}
	return undos, err
}
