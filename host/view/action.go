package view

import (
	"strconv"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/command"
)

// bareAction is the action as an observer sees it: its state, and no parameters.
func bareAction(a *action.Action) *card.Action {
	c := &card.Action{
		Header:     card.NewHeader(card.KindAction, a.Plan.Capability, a.Standing()+"."),
		ID:         a.ID,
		Capability: a.Plan.Capability,
		State:      a.State,
		Outcome:    a.Outcome,
		Mode:       a.Plan.Mode,
		Requester:  a.Plan.Requester,
		Channel:    a.Plan.Channel,
		CreatedAt:  a.Created.String(),
		UpdatedAt:  a.Updated.String(),
		Revision:   a.Revision,
	}
	if a.Waiting() {
		c.ExpiresAt = a.Review().Expires.String()
	}
	return c
}

// fullAction is the action in full.
func fullAction(a *action.Action, progress action.Progress) *card.Action {
	c := bareAction(a)
	c.Title = card.Clip(card.VisibleLine(a.Summary()), 200)
	c.Objective = card.Visible(a.Plan.Objective)
	c.Detail = card.Visible(a.Detail)
	c.Result = a.Result
	if review := a.Review(); review != nil {
		c.Review = review.ID
	}
	if a.State == card.Approved {
		c.RunCommand = command.RunText(a.ID)
	}
	c.Steps = make([]card.StepStatus, len(a.Plan.Steps))
	for i, step := range a.Plan.Steps {
		status := action.StepStatus{State: card.StepPending}
		if i < len(a.Steps) {
			status = a.Steps[i]
		}
		c.Steps[i] = card.StepStatus{
			Summary: card.VisibleLine(step.Summary), State: status.State,
			Reported: card.Visible(status.Reported), Observed: card.Visible(status.Observed),
		}
		if i == a.Step && a.State == card.Executing {
			c.Steps[i].Progress, c.Steps[i].Percent = card.VisibleLine(progress.Text), progress.Percent
		}
	}
	c.Text = actionText(c)
	return c
}

func actionText(c *card.Action) string {
	var t Text
	t.Line(c.Text)
	t.Field("", "Action", c.ID)
	t.Field("", "Why", c.Detail)
	for i, step := range c.Steps {
		indent := ""
		if len(c.Steps) > 1 {
			t.Line(strconv.Itoa(i+1), ". [", string(step.State), "] ", step.Summary)
			indent = "   "
		}
		t.Field(indent, "Progress", step.Progress)
		if i == len(c.Steps)-1 && c.Result != "" {
			step.Reported = card.Visible(c.Result)
		}
		t.Field(indent, "Reported by the tool", step.Reported)
		t.Field(indent, "Observed", step.Observed)
	}
	t.Field("", "To run it", c.RunCommand)
	return t.String()
}

// Narrate says where an action stands and what can be done next.
func Narrate(a *action.Action) string {
	switch a.State {
	case card.AwaitingLich:
		if a.Plan.Changes != nil || a.Detail != "" {
			return a.Detail + " Nothing more runs until " + a.Review().ID + " is decided."
		}
		if a.Review().Kind == card.PlanReview {
			return "This needs a plan review first. Nothing has run."
		}
		return "This needs an operator's approval. Nothing has run."
	case card.Approved:
		return "Approved. It has not run yet."
	case card.Executing:
		return "It is running."
	}
	if a.Detail != "" && a.State != card.Declined {
		return a.Standing() + ". " + a.Detail
	}
	return a.Standing() + "."
}
