package action

import (
	"fmt"
	"slices"

	"github.com/ancientos/ancient/wasm/card"
)

// unstored is the state of an action that has no record yet.
const unstored card.State = ""

// transitions lists the states that each state may become. A state that is not
// a key is final.
var transitions = map[card.State][]card.State{
	unstored: {card.AwaitingLich, card.Executing},
	card.AwaitingLich: {
		card.AwaitingLich, // a plan review opens the authorization
		card.Approved, card.Declined, card.Expired,
	},
	card.Approved: {
		card.AwaitingLich, // drift
		card.Executing, card.Declined, card.Expired, card.StateUnavailable,
	},
	card.Executing: {
		card.AwaitingLich, // drift
		card.Executing,    // a step begins or ends
		card.Completed, card.Failed, card.StateUnavailable,
	},
}

// CheckTransition refuses a change that the table does not allow.
func CheckTransition(from, to *Action) error {
	if !slices.Contains(transitions[from.State], to.State) || to.State.Open() != (to.Outcome == "") {
		return fmt.Errorf("action %s cannot go from %q to %q with outcome %q", from.ID, from.State, to.State, to.Outcome)
	}
	return nil
}
