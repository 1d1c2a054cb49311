package action

import (
	"strings"

	"github.com/ancientos/ancient/wasm/card"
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
func (a *Action) Summary() string { return a.Plan.Summary() }

// Note is what the reader of review r must know beside the steps. A warning of
// drift is part of it only until r is decided.
func (a *Action) Note(r *Review) string {
	if r.State != card.ReviewPending {
		return a.Plan.Caution
	}
	return strings.TrimSpace(a.Plan.Caution + " " + a.Plan.Note)
}

// StepStatus returns where step i of the plan stands.
func (a *Action) StepStatus(i int) StepStatus {
	switch {
	case i < len(a.Steps):
		return a.Steps[i]
	case i == a.Step && a.InFlight:
		return StepStatus{State: card.StepRunning}
	case a.State.Open():
		return StepStatus{State: card.StepPending}
	}
	return StepStatus{State: card.StepSkipped}
}

// Undoable reports whether the action has ended after dispatching a step that
// an undo can take back. What was kept for that may have expired since.
func (a *Action) Undoable() bool {
	if a.State.Open() || a.Pruned {
		return false
	}
	for i := range a.Steps {
		if a.Plan.Steps[i].Undoable() {
			return true
		}
	}
	return false
}
