package meepo

import (
	"cmp"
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

// maxChanges bounds the differences that a fresh review lists. Its steps show them all.
const maxChanges = 50

// recheck is what was found when a step was looked at again.
type recheck struct {
	step action.Step
	// workflow is the one that the step is part of, or nil.
	entry, workflow *rubick.Entry
	changes         []card.Change
	drifted         bool
}

// recheck looks at the current step again. Before an approved plan begins it looks
// at the later steps too, so that nothing is deleted for the sake of a step that
// already cannot follow.
func (j *Job) recheck(ctx context.Context) (recheck, error) {
	a := j.action()
	found, err := j.look(ctx, a.Plan, newCall(a.ID, a.Plan, a.Step, j.origin.Draft))
	found.drifted = len(found.changes) > 0 || j.drift != ""
	if err == nil && !found.drifted && a.State == card.Approved && a.Step+1 < len(a.Plan.Steps) {
		var plan *action.Plan
		plan, err = j.lookAhead(ctx, a.ID, a.Plan, a.Step, found)
		found.drifted = err == nil && len(plan.Changes) > 0
	}
	return found, err
}

// look returns a step of plan as it would have to be now. With an error, the step is as it was.
func (m *Meepo) look(ctx context.Context, plan *action.Plan, call adapter.Call) (found recheck, err error) {
	approved := plan.Steps[call.Index]
	found.step = approved
	workflow, pinned := approved.Workflow, approved.WorkflowDefinition
	if plan.Workflow != "" {
		workflow, pinned = plan.Capability, plan.Workflow
	}
	if workflow != "" {
		if found.workflow, err = m.lookup(ctx, workflow); err != nil {
			return found, err
		}
	}
	if found.entry, err = m.lookup(ctx, approved.Capability); err != nil {
		return found, err
	}
	if found.entry.Calls != nil {
		return found, reshaped(found.entry)
	}
	redefined := found.entry.Definition() != approved.Definition
	if redefined {
		if call.Params, err = m.bind(found.entry, approved.Params); err != nil {
			return found, err
		}
	}
	step, err := replan(ctx, found.entry, call)
	if err != nil {
		return found, err
	}
	if m.pin(&found.step, found.entry, call.Params, step); redefined {
		found.step.Title, found.step.Inverse = callTitle(found.entry, call.Params), found.entry.Inverse
	}
	found.changes = differences(&approved, &found.step)
	if found.workflow != nil && found.workflow.Definition() != pinned {
		found.changes = append(found.changes, card.Change{
			Subject: "the definition of " + workflow + " (the steps below are still those first planned)",
			Was:     pinned, Now: found.workflow.Definition(),
		})
	}
	return found, nil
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
func differences(was, now *action.Step) []card.Change {
	changes := slices.Concat(changedFacts(was.Identity, now.Identity), changedFacts(was.Facts, now.Facts))
	if len(changes) > 0 {
		return changes
	}
	// What follows usually changes because of the above, and would only repeat it.
	changes = changedFacts(was.Effects, now.Effects)
	for _, change := range [...]card.Change{
		{Subject: "the definition of " + was.Capability, Was: was.Definition, Now: now.Definition},
		{Subject: "the step", Was: was.Summary, Now: now.Summary},
		{Subject: "its operation", Was: was.Op, Now: now.Op},
		{Subject: "its targets", Was: strings.Join(was.Targets, "\n"), Now: strings.Join(now.Targets, "\n")},
		{Subject: "how it is undone", Was: was.Undo, Now: now.Undo},
		{Subject: "what is kept for an undo", Was: keeping(was), Now: keeping(now)},
	} {
		if change.Was != change.Now {
			change.Was, change.Now = cmp.Or(change.Was, "(nothing)"), cmp.Or(change.Now, "(nothing)")
			changes = append(changes, change)
		}
	}
	return changes
}

func keeping(step *action.Step) string {
	if !step.Restorable {
		return "nothing"
	}
	return "what it replaces"
}

func changedFacts(was, now []adapter.Fact) (changes []card.Change) {
	if slices.Equal(was, now) {
		return nil
	}
	before, after, listed := bySubject(was), bySubject(now), map[string]bool{}
	for _, fact := range slices.Concat(was, now) {
		if subject := fact.Subject; !listed[subject] && !slices.Equal(before[subject], after[subject]) {
			listed[subject] = true
			changes = append(changes, card.Change{Subject: subject, Was: valueOf(before, subject), Now: valueOf(after, subject)})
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

// lookAhead returns a plan as it would have to be now: the steps before from as
// they were, that one as it was found, and the later ones looked at again.
func (m *Meepo) lookAhead(ctx context.Context, id string, was *action.Plan, from int, found recheck) (*action.Plan, error) {
	plan := *was
	plan.Done, plan.Changes = from, nil
	rest, entries := action.NewSequence(nil), entrySet{}
	for i := from; i < len(was.Steps); i++ {
		if i > from {
			call := newCall(id, was, i, rest)
			call.Ahead = true
			var err error
			if found, err = m.look(ctx, was, call); err != nil && !errors.As(err, new(*adapter.Wait)) {
				return nil, m.lacking(err, i, len(was.Steps))
			}
		}
		for _, change := range found.changes {
			if len(plan.Changes) < maxChanges && !slices.Contains(plan.Changes, change) {
				plan.Changes = append(plan.Changes, change)
			}
		}
		if found.workflow != nil && was.Workflow != "" {
			plan.Workflow = found.workflow.Definition()
		} else if found.workflow != nil {
			found.step.WorkflowDefinition = found.workflow.Definition()
		}
		entries.add(found.entry, found.workflow)
		if rest.Add(found.step); was.Undoes == "" {
			if err := checkLimits(rest); err != nil {
				return nil, err
			}
		}
	}
	plan.Steps = slices.Concat(was.Steps[:from], rest.Steps)
	entries.gate(&plan)
	return &plan, nil
}

// revise returns the plan for a fresh review. One that was guessed at keeps its
// caution, and approving it still only records.
func (j *Job) revise(ctx context.Context, a *action.Action, found recheck) (*action.Plan, error) {
	plan, err := j.lookAhead(ctx, a.ID, a.Plan, a.Step, found)
	if err != nil {
		return nil, err
	}
	if strings.HasPrefix(plan.Note, proposalCaution) { // where format 1 has it
		forceReview(plan, plan.Note)
	}
	plan.Mode = card.RequireLich
	plan.Release = plan.Release && plan.Reading == "" && !strings.Contains(plan.Caution, proposalCaution)
	plan.Note = "Things changed after this was planned, so it was stopped. An earlier approval is spent."
	if a.Step > 0 {
		plan.Note += fmt.Sprintf(" %d of its %d steps are done, and this review covers the rest.", a.Step, len(plan.Steps))
	}
	if j.drift != "" {
		plan.Note += " " + j.detail(j.drift)
	}
	return plan, nil
}
