package terminal

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
)

// Standing words an action's state and outcome, and picks their ink.
func Standing(a *card.Action) (string, Ink) {
	words := string(a.State)
	switch a.State {
	case card.AwaitingLich:
		return "awaiting review", Yellow
	case card.Approved:
		return "approved, not yet run", Yellow
	case card.Executing:
		return "running", Cyan
	case card.Completed:
		if a.Outcome == card.OutcomeReported {
			return "completed, as reported", Green
		}
		return "completed and observed", Green
	case card.Failed:
		if a.Outcome != card.OutcomeError && a.Outcome != "" {
			words += ", outcome " + string(a.Outcome)
		}
		return words, Red
	case card.StateUnavailable:
		return words, Yellow
	case card.Declined:
		if a.Outcome == card.OutcomeCancelled {
			words += " (cancelled)"
		}
	}
	return words, Bold
}

var (
	stepMarks = map[card.StepState]string{card.StepRunning: "▸ ", card.StepDone: "✓ ", card.StepFailed: "✗ "}
	stepInks  = map[card.StepState]Ink{card.StepRunning: Cyan, card.StepDone: Green, card.StepFailed: Red}
)

func (p *page) action(a *card.Action) {
	standing, ink := Standing(a)
	p.heading(ink, a.Capability+" "+a.ID+": "+standing)
	for _, step := range a.Steps {
		mark, started := stepMarks[step.State]
		if !started {
			mark = "· "
		}
		p.hang(p.Paint(stepInks[step.State], mark), "  ", Plain, card.VisibleLine(step.Summary))
		reported := step.Reported
		if reported == a.Result {
			reported = ""
		}
		p.rows(
			card.Row{Label: "progress", Value: progress(step)},
			card.Row{Label: "reported", Value: reported},
			card.Row{Label: "observed", Value: step.Observed},
		)
	}
	if !strings.Contains(p.narration, a.Detail) {
		p.text("", Plain, a.Detail)
	}
	if a.Result != "" {
		p.text("", Faint, "Result")
		p.quote("", a.Result, nil)
	}
}

func progress(step card.StepStatus) string {
	if step.Percent > 0 && step.State == card.StepRunning {
		return fmt.Sprintf("%d%% %s", step.Percent, step.Progress)
	}
	return step.Progress
}

// Progress is one safe line on what an action does or, while it runs, on the
// step that it has reached.
func Progress(a *card.Action) string {
	for i, step := range a.Steps {
		if a.State != card.Executing || step.State == card.StepDone && i < len(a.Steps)-1 {
			continue
		}
		line := step.Summary
		if len(a.Steps) > 1 {
			line = fmt.Sprintf("[%d/%d] %s", i+1, len(a.Steps), line)
		}
		if now := progress(step); now != "" {
			line += ": " + now
		}
		return clean(card.VisibleLine(line))
	}
	return card.VisibleLine(cmp.Or(a.Title, a.Capability))
}
