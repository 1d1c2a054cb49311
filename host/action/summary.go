package action

import (
	"strconv"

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
func (a *Action) Summary() string {
	if steps := a.Plan.Steps; len(steps) == 1 {
		return steps[0].Summary
	} else if len(steps) > 1 {
		return steps[0].Summary + " (first of " + strconv.Itoa(len(steps)) + " steps)"
	}
	return a.Plan.Capability
}
