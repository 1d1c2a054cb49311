package view

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/lich"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/command"
)

// Review renders a review from its plan alone, in full.
func (v *Cards) Review(a *action.Action, r *action.Review, who Audience) *card.Review {
	plan := a.Plan
	c := &card.Review{
		ID: r.ID, Action: a.ID, ReviewKind: r.Kind, State: r.State, Capability: plan.Capability,
		Requester: plan.Requester, Channel: plan.Channel, Objective: card.Visible(plan.Objective),
		PlanHash: r.PlanHash, CreatedAt: r.Created.String(), ExpiresAt: r.Expires.String(),
		ApproveCommand: command.ApproveText(r.ID), DeclineCommand: command.DeclineText(r.ID),
	}
	c.OnApprove, c.Effect = effect(a, r)
	if r.PlanHash == a.PlanHash { // a superseded review's plan is in the evidence
		c.Note, c.StepsDone = card.Visible(plan.Note), plan.Done
		for _, change := range plan.Changes {
			c.Changes = append(c.Changes, card.Change{
				Subject: card.VisibleLine(change.Subject), Was: card.Visible(change.Was), Now: card.Visible(change.Now),
			})
		}
		for i, step := range plan.Steps[plan.Done:] {
			if i > 0 && continues(plan.Steps[plan.Done+i-1], step) {
				step.Params, step.Identity = nil, nil // they are shown just above
			}
			if who == Requester {
				step.Diff = ""
			}
			c.Steps = append(c.Steps, plannedStep(step))
		}
	}
	if who == Decider && r.State == card.ReviewPending {
		c.ApproveBinding, c.DeclineBinding = v.Bindings.For(a, r, lich.Approve), v.Bindings.For(a, r, lich.Decline)
	}
	title := "Review: "
	if r.Kind == card.PlanReview {
		title = "Plan review: "
	}
	c.Header = card.NewHeader(card.KindReview, title+card.Clip(card.VisibleLine(a.Summary()), 200), reviewText(c))
	return c
}

// continues reports whether step is a further part of the same call as the one before it.
func continues(before, step action.Step) bool {
	return step.Op != before.Op && step.Definition == before.Definition && bytes.Equal(step.Params, before.Params)
}

func effect(a *action.Action, r *action.Review) (onApprove, words string) {
	switch {
	case r.Kind == card.PlanReview:
		return card.OnApproveRecord, "Approving authorizes nothing: it opens the implementation authorization for this plan."
	case a.Plan.Release:
		return card.OnApproveRelease, "Approve releases exactly this plan: it starts at once, and is rechecked before each step."
	}
	return card.OnApproveRecord, "Approving records the decision. Nothing runs until: " + command.RunText(a.ID)
}

func plannedStep(step action.Step) card.PlannedStep {
	planned := card.PlannedStep{
		Summary: card.VisibleLine(step.Summary), Capability: step.Capability, Params: params(step.Params),
		Facts: facts(step.Facts), Via: facts(step.Identity), Diff: card.Visible(step.Diff), Undo: card.Visible(step.Undo),
	}
	for _, target := range step.Targets {
		planned.Targets = append(planned.Targets, card.VisibleLine(target))
	}
	if planned.Undo == "" && !step.ReadOnly {
		planned.Undo = "Ancient cannot undo this."
	}
	return planned
}

func facts(facts []adapter.Fact) (shown []card.Param) {
	for _, fact := range facts {
		shown = append(shown, card.Param{Name: card.VisibleLine(fact.Subject), Value: card.Visible(fact.Value)})
	}
	return shown
}

// params shows a string as itself, and anything else as JSON. So is a string
// whose emptiness or outer spaces could not otherwise be seen.
func params(encoded json.RawMessage) (shown []card.Param) {
	var values map[string]json.RawMessage
	_ = json.Unmarshal(encoded, &values) // Rubick made it an object
	for _, name := range slices.Sorted(maps.Keys(values)) {
		var text string
		if json.Unmarshal(values[name], &text) != nil || text == "" || strings.Trim(text, " \t") != text {
			text = string(values[name])
		}
		shown = append(shown, card.Param{Name: card.VisibleLine(name), Value: card.Visible(text)})
	}
	return shown
}

func reviewText(c *card.Review) string {
	var t Text
	t.Line("Requested by ", c.Requester, " in ", c.Channel, ", as ", c.Action, ".")
	t.Field("", "Objective", c.Objective)
	t.Field("", "Note", c.Note)
	for _, change := range c.Changes {
		t.Line("Changed: ", change.Subject)
		t.Field("   ", "was", change.Was)
		t.Field("   ", "now", change.Now)
	}
	for i, step := range c.Steps {
		t.Line()
		t.Line(strconv.Itoa(c.StepsDone+i+1), ". ", step.Summary, " (", step.Capability, ")")
		stepText(&t, step)
	}
	t.Line()
	if c.State != card.ReviewPending {
		t.Line("This review is ", string(c.State), ".")
		return t.String()
	}
	t.Line(c.Effect)
	t.Line("It expires at ", c.ExpiresAt[:len("2006-01-02T15:04")], " UTC. To decide, send exactly:")
	t.Line("  ", c.ApproveCommand)
	t.Line("  ", c.DeclineCommand)
	return t.String()
}

func stepText(t *Text, step card.PlannedStep) {
	const indent = "   "
	for _, param := range step.Params {
		t.Field(indent, param.Name, param.Value)
	}
	for _, fact := range step.Facts {
		t.Field(indent, "Checked, "+fact.Name, fact.Value)
	}
	for _, via := range step.Via {
		t.Field(indent, "Via "+via.Name, via.Value)
	}
	t.Field(indent, "Changes", strings.Join(step.Targets, ", "))
	t.Field(indent, "Diff", step.Diff)
	t.Field(indent, "Undo", step.Undo)
}
