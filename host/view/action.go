package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/results"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/command"
)

const (
	// maxSteps is how many steps an action's card lists. Its review has them all.
	maxSteps = 64
	// maxReported bounds a step's report. The last step's is the result, which is whole.
	maxReported = 2000
)

var stepWords = map[card.StepState]string{
	card.StepPending: "waiting", card.StepRunning: "running", card.StepDone: "done", card.StepFailed: "failed",
	card.StepSkipped: "not run", card.StepUnknown: "outcome unknown",
}

// Action returns the action's card, with its whole result.
func (v *Cards) Action(a *action.Action, progress action.Progress, who Audience) *card.Action {
	return v.action(a, progress, who, false)
}

// ActionEvent is Action without a large result.
func (v *Cards) ActionEvent(a *action.Action, progress action.Progress, who Audience) *card.Action {
	return v.action(a, progress, who, true)
}

func (v *Cards) action(a *action.Action, progress action.Progress, who Audience, event bool) *card.Action {
	plan := a.Plan
	c := &card.Action{
		ID: a.ID, Capability: plan.Capability, State: a.State, Outcome: a.Outcome, Mode: plan.Mode,
		Requester: plan.Requester, Channel: plan.Channel, CreatedAt: a.Created.String(), UpdatedAt: a.Updated.String(), Revision: a.Revision,
		ReadOnly: len(plan.Steps) > 0 && action.OnlyReads(plan.Steps),
	}
	if a.Waiting() {
		c.ExpiresAt = a.Review().Expires.String()
	}
	c.Status, c.Tone = status(a, c.ReadOnly)
	if who == Observer {
		c.Header = card.NewHeader(card.KindAction, plan.Capability, a.Standing()+".")
		return c
	}
	c.Objective, c.StatedObjective = card.Visible(plan.Objective), card.Visible(plan.StatedObjective())
	c.Detail, c.Undoes = card.Visible(a.Detail), plan.Undoes
	if review := a.Review(); review != nil {
		c.Review, c.Reason = review.ID, card.Visible(review.Reason)
	}
	if a.State == card.Approved {
		c.RunCommand = command.RunText(a.ID)
	}
	v.addResult(c, a, event)
	v.addStepStatuses(c, a, progress)
	v.addRows(c, a, who)
	c.Header = card.NewHeader(card.KindAction, title(a), actionText(c, a.Standing()+stoppedAfter(a)))
	return c
}

func title(a *action.Action) string { return card.Clip(card.VisibleLine(a.Summary()), 200) }

func status(a *action.Action, readOnly bool) (string, card.Tone) {
	switch {
	case a.State == card.AwaitingLich && a.Plan.Changes != nil:
		return "changed, review again", card.Warning
	case a.State == card.AwaitingLich && a.Review().Kind == card.PlanReview:
		return "awaiting plan review", card.Warning
	case a.State == card.Completed && readOnly: // a read has no effect to observe
		return card.Status(a.State, "")
	}
	words, tone := card.Status(a.State, a.Outcome)
	return words + stoppedAfter(a), tone
}

// stoppedAfter says how much of a plan had run when it ended early.
func stoppedAfter(a *action.Action) string {
	if a.State.Open() || a.State == card.Completed || a.Step == 0 || len(a.Plan.Steps) < 2 {
		return ""
	}
	return fmt.Sprintf(" after %d of %d steps had run", a.Step, len(a.Plan.Steps))
}

func (v *Cards) addResult(c *card.Action, a *action.Action, event bool) {
	kept := true
	switch {
	case event && max(len(a.Result), a.ResultSize) > maxEventResult:
		c.Partial = true
	case a.ResultDigest != "":
		c.Result, kept = v.Results.Get(a.ResultDigest)
	default:
		c.Result = a.Result
	}
	if !kept {
		c.Detail = strings.TrimSpace(c.Detail + " " + results.Lapsed)
	}
}

func (v *Cards) addStepStatuses(c *card.Action, a *action.Action, progress action.Progress) {
	if c.StepCount, c.StepsDone = len(a.Plan.Steps), a.Step; a.State == card.Completed {
		c.StepsDone = c.StepCount
	}
	c.FirstStep = max(0, min(a.Step-maxSteps/2, c.StepCount-maxSteps))
	c.Steps = make([]card.StepStatus, min(c.StepCount, maxSteps))
	for at := range c.Steps {
		i := c.FirstStep + at
		status := a.StepStatus(i)
		if status.Digest != "" {
			status.Reported, _ = v.Results.Get(status.Digest)
		}
		step := card.StepStatus{
			Summary: card.VisibleLine(a.Plan.Steps[i].Label()), State: status.State, Status: stepWords[status.State],
			Reported: card.Visible(card.Clip(status.Reported, maxReported)), Observed: card.Visible(status.Observed),
		}
		if i == a.Step && a.State == card.Executing {
			step.Progress, step.Percent = card.VisibleLine(progress.Text), progress.Percent
		}
		rows := rowList(nil)
		rows.add("Progress", step.Progress, "")
		if isResult := i == c.StepCount-1 && (c.Result != "" || c.Partial); !isResult && step.Reported != c.Result {
			rows.add("Reported by the tool", step.Reported, "")
		}
		rows.add("Observed", step.Observed, "")
		step.Rows = rows
		c.Steps[at] = step
	}
}

func (v *Cards) addRows(c *card.Action, a *action.Action, who Audience) {
	rows := make(rowList, 0, 4)
	rows.add("Objective", c.StatedObjective, "")
	rows = append(rows, card.Row{Label: "Requested by", Value: c.Requester, At: c.CreatedAt})
	began := a.Created
	for i := range a.Reviews {
		if r := &a.Reviews[i]; r.By != "" {
			began, rows = r.Decided, append(rows, decision(r, who))
		}
	}
	rows.add("Reason", c.Reason, "")
	rows.add("Undoes", c.Undoes, "")
	if a.Undoable() {
		kept := keptFor(a.Plan.Steps[:min(a.Step+1, len(a.Plan.Steps))])
		if c.Undoable = kept == 0 || v.Now() < began.Add(kept); c.Undoable && kept > 0 {
			rows = append(rows, card.Row{Label: undoableUntil, At: began.Add(kept).String()})
		}
	}
	c.Rows = rows
}

const undoableUntil = "Can be undone until"

// MarkUndone changes an action's card to say that the action with the id by, if there is one, took it back.
func MarkUndone(c *card.Action, by string) {
	if by == "" {
		return
	}
	c.Undoable, c.UndoneBy = false, by
	c.Rows = slices.DeleteFunc(c.Rows, func(r card.Row) bool { return r.Label == undoableUntil })
	c.Rows = append(c.Rows, card.Row{Label: "Undone by", Value: by})
	c.Status += ", then undone"
	c.Text += "\nUndone by: " + by
}

func decision(r *action.Review, who Audience) card.Row {
	row := card.Row{Label: "Approved by", Value: r.By, At: r.Decided.String()}
	if r.State == card.ReviewDeclined {
		row.Label = "Declined by"
	}
	if r.Device != "" && r.Device != r.By && who != Requester {
		row.Value += ", from " + card.VisibleLine(r.Device)
	}
	return row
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
	words := a.Standing() + stoppedAfter(a)
	if a.Detail != "" && a.State != card.Declined {
		return words + ". " + a.Detail
	}
	return words + "."
}
