package adapter

import "context"

// Restore is the name of the capability whose Handler is the Restorer. It is
// not listed and cannot be requested: only an undo plans its steps.
const Restore = "files_restore"

// Restorer takes back Restorable steps, whichever adapter ran them.
type Restorer interface {
	Handler
	Rechecker
	// Reverse changes nothing. It returns the steps that take back what a step
	// did, each Restorable in its turn. It returns none if all is as it was before
	// that step, and an *Unavailable if a file has changed since or is no longer kept.
	Reverse(ctx context.Context, past Past) ([]Step, error)
}

// Past is a step that was dispatched, and may have taken effect in whole, in
// part or not at all.
type Past struct {
	// Request has the step's parameters, and the earlier steps of the undo.
	Request
	// Action and Index are those of the step's Call.
	Action string
	Index  int
	Step   Step
	// Finished says that the step is known to have succeeded.
	Finished bool
	// Left is the Result's. It is lost if the host stopped during the step.
	Left []Fact
}
