package meepo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/rubick"
	"github.com/ancientos/ancient/wasm/card"
)

// look returns step i as it would have to be now, and the capability that would run it.
func (m *Meepo) look(ctx context.Context, a *action.Action, i int, expected adapter.Expected) (action.Step, *rubick.Entry, error) {
	approved := a.Plan.Steps[i]
	entry, err := m.lookup(ctx, approved.Capability)
	if err != nil {
		return approved, nil, err
	}
	if entry.Calls != nil {
		return approved, nil, reshaped(entry)
	}
	call := adapter.Call{
		Request: adapter.Request{Params: approved.Params, Expected: expected},
		Action:  a.ID, Step: approved.Step, Ahead: i > a.Step,
	}
	if entry.Definition() != approved.Definition {
		if call.Params, err = m.bind(entry, approved.Params); err != nil {
			return approved, entry, err
		}
	}
	step, err := replan(ctx, entry, call)
	if err != nil {
		return approved, entry, err
	}
	return m.pin(entry, call.Params, step), entry, nil
}

func replan(ctx context.Context, entry *rubick.Entry, call adapter.Call) (adapter.Step, error) {
	if rechecker, ok := entry.Handler.(adapter.Rechecker); ok {
		return rechecker.Recheck(ctx, call)
	}
	steps, err := entry.Handler.Plan(ctx, call.Request)
	if err != nil {
		return adapter.Step{}, err
	}
	if len(steps) != 1 {
		return adapter.Step{}, reshaped(entry)
	}
	return steps[0], nil
}

func reshaped(entry *rubick.Entry) error {
	return adapter.Lacks(card.NeedsInvariant, "%s no longer has the steps that were planned", entry.Name).
		Remedy("Request the action again.")
}

// differences lists how a step now differs from the one that was approved. It
// is empty only if they are the same in everything that the review covered.
func differences(was, now action.Step) []card.Change {
	changes := slices.Concat(changedFacts(was.Identity, now.Identity), changedFacts(was.Facts, now.Facts))
	if len(changes) > 0 {
		return changes
	}
	// What follows usually changes because of the above, and would only repeat it.
	changes = changedFacts(was.Effects, now.Effects)
	for _, change := range [...]card.Change{
		{Subject: "the definition of " + was.Capability, Was: was.Definition, Now: now.Definition},
		{Subject: "the step", Was: was.Op + " " + was.Summary, Now: now.Op + " " + now.Summary},
		{Subject: "its targets", Was: strings.Join(was.Targets, "\n"), Now: strings.Join(now.Targets, "\n")},
		{Subject: "how it is undone", Was: was.Undo, Now: now.Undo},
	} {
		if change.Was != change.Now {
			change.Was, change.Now = strings.TrimSpace(change.Was), strings.TrimSpace(change.Now)
			changes = append(changes, change)
		}
	}
	return changes
}

func changedFacts(was, now []adapter.Fact) (changes []card.Change) {
	if slices.Equal(was, now) {
		return nil
	}
	before, after := bySubject(was), bySubject(now)
	for _, fact := range slices.Concat(was, now) {
		change := card.Change{Subject: fact.Subject, Was: valueOf(before, fact.Subject), Now: valueOf(after, fact.Subject)}
		if !slices.Equal(before[fact.Subject], after[fact.Subject]) && !slices.Contains(changes, change) {
			changes = append(changes, change)
		}
	}
	return changes
}

func bySubject(facts []adapter.Fact) map[string][]string {
	values := map[string][]string{}
	for _, fact := range facts {
		values[fact.Subject] = append(values[fact.Subject], fact.Value)
	}
	return values
}

func valueOf(values map[string][]string, subject string) string {
	if values[subject] == nil {
		return "(nothing)"
	}
	return strings.Join(values[subject], "\n")
}

// revise returns the plan for a fresh review: the finished steps as they were,
// the current one as it was just found, and the later ones as they would be now.
func (m *Meepo) revise(ctx context.Context, a *action.Action, found recheck) (*action.Plan, error) {
	plan := *a.Plan
	plan.Steps, plan.Done, plan.Changes = slices.Clone(plan.Steps), a.Step, found.changes
	plan.Steps[a.Step] = found.step
	entries, expected := []*rubick.Entry{found.entry}, adapter.Expected{}
	for i := a.Step + 1; i < len(plan.Steps); i++ {
		expect(expected, plan.Steps[i-1].Step)
		step, entry, err := m.look(ctx, a, i, expected)
		if _, later := errors.AsType[*adapter.Wait](err); err != nil && !later {
			return nil, m.lacking(err, i, len(plan.Steps))
		}
		for _, change := range differences(plan.Steps[i], step) {
			if !slices.Contains(plan.Changes, change) {
				plan.Changes = append(plan.Changes, change)
			}
		}
		plan.Steps[i], entries = step, append(entries, entry)
		if err := checkSize(plan.Steps[a.Step:]); err != nil {
			return nil, err
		}
	}
	if found.workflow != nil {
		plan.Workflow, entries = found.workflow.Definition(), append(entries, found.workflow)
	}
	gate(&plan, entries)
	plan.Mode = card.RequireLich
	plan.Note = "Things changed after this was planned, so it was stopped. An earlier approval is spent."
	if a.Step > 0 {
		plan.Note += fmt.Sprintf(" %d of its %d steps are done, and this review covers the rest.", a.Step, len(plan.Steps))
	}
	if found.reason != "" {
		plan.Note += " " + found.reason
	}
	return &plan, nil
}
