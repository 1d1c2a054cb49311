package action

import (
	"strconv"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/command"
)

// Progress is how far the current step has come. It is not stored.
type Progress struct {
	Text    string
	Percent int
}

var stateWords = map[card.State]string{
	card.AwaitingLich:     "Waiting for a decision",
	card.Approved:         "Approved, not run yet",
	card.Executing:        "Running",
	card.Completed:        "Completed",
	card.Declined:         "Declined",
	card.Expired:          "Expired",
	card.StateUnavailable: "Unavailable",
	card.Failed:           "Failed",
}

// Standing says in a few words where the action stands.
func (a *Action) Standing() string {
	switch a.Outcome {
	case card.OutcomeObserved:
		return "Completed, and the result was observed"
	case card.OutcomeReported:
		return "Completed, as reported by the tool"
	case card.OutcomeUnknown:
		return "Failed: the outcome is unknown"
	case card.OutcomeCancelled:
		return "Cancelled"
	}
	return stateWords[a.State]
}

// Summary is what the action does, in one line.
func (a *Action) Summary() string {
	if steps := a.Plan.Steps; len(steps) == 1 {
		return steps[0].Summary
	} else if len(steps) > 1 {
		return steps[0].Summary + " (first of " + strconv.Itoa(len(steps)) + " steps)"
	}
	return a.Plan.Capability
}

// BareCard is the action as an observer sees it: its state, and no parameters.
func (a *Action) BareCard() *card.Action {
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

// Card is the action in full.
func (a *Action) Card(progress Progress) *card.Action {
	c := a.BareCard()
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
		status := StepStatus{State: card.StepPending}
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

// Text builds a card's plain text from words that are already Visible.
type Text struct{ b strings.Builder }

// Line adds a line.
func (t *Text) Line(parts ...string) {
	if t.b.Len() > 0 {
		t.b.WriteByte('\n')
	} else {
		t.b.Grow(256)
	}
	for _, part := range parts {
		t.b.WriteString(part)
	}
}

// Field adds a labelled value, unless it is empty. Each line of a longer value
// is set off by a bar, so that a value cannot pass for another field.
func (t *Text) Field(indent, label, value string) {
	if !strings.Contains(value, "\n") {
		if value != "" {
			t.Line(indent, label, ": ", value)
		}
		return
	}
	t.Line(indent, label, ":")
	for line := range strings.SplitSeq(strings.TrimSuffix(value, "\n"), "\n") {
		t.Line(indent, "  | ", line)
	}
}

func (t *Text) String() string { return t.b.String() }
