package terminal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
)

// Standing returns an action's status, and the ink to draw it in.
func Standing(a *card.Action) (string, Ink) {
	status := clean(card.VisibleLine(cmp.Or(a.Status, string(a.State))))
	if a.State.Open() && a.Tone == "" {
		return status, Cyan
	}
	return status, cmp.Or(toneInks[a.Tone], Bold)
}

var (
	stepMarks = map[card.StepState]string{card.StepRunning: "▸ ", card.StepDone: "✓ ", card.StepFailed: "✗ ", card.StepUnknown: "? "}
	stepInks  = map[card.StepState]Ink{card.StepRunning: Cyan, card.StepDone: Green, card.StepFailed: Red, card.StepUnknown: Yellow}
)

// maxQuietSteps is how many finished steps are listed when nothing went wrong.
const maxQuietSteps = 20

func (p *page) action(a *card.Action) {
	standing, ink := Standing(a)
	p.heading(ink, a.ID+": "+standing)
	if a.StepCount != 1 {
		p.text("", Plain, a.Title)
	}
	steps := a.Steps
	if a.StepCount > maxQuietSteps && !p.Full {
		p.text("", Plain, fmt.Sprintf("%d of %d steps are done.", a.StepsDone, a.StepCount))
		steps = slices.DeleteFunc(slices.Clone(steps), func(s card.StepStatus) bool { return stepMarks[s.State] == "" || s.State == card.StepDone })
	}
	for _, step := range steps {
		line := card.VisibleLine(step.Summary)
		if step.State == card.StepSkipped || step.State == card.StepUnknown {
			line += " (" + step.Status + ")"
		}
		p.hang(p.Paint(stepInks[step.State], cmp.Or(stepMarks[step.State], "· ")), "  ", Plain, line)
		p.rows(step.Rows...)
	}
	if !strings.Contains(p.narration, a.Detail) && (a.State != card.Declined || a.Outcome != card.OutcomeNotRun) {
		p.text("", Plain, a.Detail)
	}
	if !a.ReadOnly || a.Review != "" {
		p.gap()
		p.rows(a.Rows...)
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
		if a.StepCount > 1 {
			line = fmt.Sprintf("[%d/%d] %s", a.FirstStep+i+1, a.StepCount, line)
		}
		if now := progress(step); now != "" {
			line += ": " + now
		}
		return clean(card.VisibleLine(line))
	}
	return card.VisibleLine(cmp.Or(a.Title, a.Capability))
}
