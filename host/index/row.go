package index

import (
	"slices"
	"strings"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/history"
	"github.com/ancientos/ancient/wasm/card"
)

// row reads an action from the log, so nothing that is shown rests on the index.
func (x *Index) row(id string, filter history.Filter) (history.Row, error) {
	a, err := x.Ledger.Get(id)
	if err != nil {
		return history.Row{}, err
	}
	row := history.Row{
		ID: a.ID, Title: a.Summary(), Capability: a.Plan.Capability, Requester: a.Plan.Requester, Channel: a.Plan.Channel,
		Objective: a.Plan.StatedObjective(), State: a.State, Outcome: a.Outcome, ReadOnly: !a.Pruned && action.OnlyReads(a.Plan.Steps),
		Created: int64(a.Created), Updated: int64(a.Updated), StepCount: len(a.Plan.Steps), Pruned: a.Pruned,
		Undoable: a.Undoable(), Undoes: a.Plan.Undoes,
	}
	if a.Pruned {
		return row, nil
	}
	if row.Detail = a.Detail; a.Lapsed(x.Ledger.Now()) {
		row.State = card.Expired
	}
	row.Steps, row.StepsMatched = chooseSteps(a, filter)
	for _, review := range slices.Backward(a.Reviews) {
		if review.Token == "" {
			continue
		}
		if review.Decided == 0 { // format 1 has only the token, whose id begins with its name
			review.Device, _, _ = strings.Cut(review.Token, "#")
			review.Decided, err = x.Ledger.DecidedAt(a)
		}
		row.Decider, row.Device, row.Decided, row.Reason = a.Plan.Owner, review.Device, int64(review.Decided), review.Reason
		break
	}
	return row, err
}

// chooseSteps returns up to history.MaxSteps in the plan's order, preferring those that match.
func chooseSteps(a *action.Action, filter history.Filter) (steps []history.Step, matched int) {
	var chosen, others []int
	for i := range a.Plan.Steps {
		if stepMatches(a.Plan, i, filter) {
			matched++
			chosen = append(chosen, i)
		} else {
			others = append(others, i)
		}
	}
	chosen = append(chosen, others...)[:min(len(a.Plan.Steps), history.MaxSteps)]
	slices.Sort(chosen)
	for _, i := range chosen {
		step := describe(&a.Plan.Steps[i])
		step.Done = i < a.Step || a.State == card.Completed
		steps = append(steps, step)
	}
	return steps, matched
}

func stepMatches(plan *action.Plan, i int, filter history.Filter) bool {
	step, wanted := &plan.Steps[i], filter.Capabilities
	asked := func(name string) bool { return slices.Contains(wanted, name) }
	if len(wanted) > 0 && !asked(step.Capability) && !asked(step.Workflow) && (plan.Workflow == "" || !asked(plan.Capability)) {
		return false
	}
	if len(filter.Names) == 0 {
		return true
	}
	terms := names(describe(step))
	return !slices.ContainsFunc(filter.Names, func(name string) bool { return !slices.Contains(terms, name) })
}
