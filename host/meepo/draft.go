package meepo

import (
	"cmp"
	"context"

	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/rubick"
	"github.com/ancientos/ancient/wasm/card"
)

// Extend plans calls after a draft's steps, and adds theirs. After an error,
// which is an *adapter.Unavailable, some may have been added.
func (m *Meepo) Extend(ctx context.Context, draft *action.Sequence, calls []rubick.Call) error {
	return (&planner{Meepo: m, sequence: draft}).addAll(ctx, calls)
}

// PlanDraft returns the plan of a draft's steps, which always needs a review.
// They are looked at again, and the plan lists what has changed since they joined.
func (m *Meepo) PlanDraft(ctx context.Context, caller access.Caller, id, objective string, steps []action.Step) (*action.Plan, error) {
	ctx, cancel := context.WithTimeout(ctx, planTimeout)
	defer cancel()
	drafted := m.newPlan(caller, objective, steps)
	first := newCall(id, drafted, 0, nil)
	first.Ahead = true // it must not wait
	found, err := m.look(ctx, drafted, first)
	if err != nil {
		return nil, m.lacking(err, 0, len(steps))
	}
	plan, err := m.lookAhead(ctx, id, drafted, 0, found)
	if err != nil {
		return nil, err
	}
	if len(plan.Changes) > 0 {
		plan.Note = "Things changed while this draft was being written. Its steps are shown as they would run now."
	}
	plan.Mode, plan.Objective = card.RequireLich, cmp.Or(plan.Objective, plan.Summary())
	return plan, nil
}
