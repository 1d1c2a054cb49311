package card

// The states of a step in an action that has stopped.
const (
	// StepSkipped was never dispatched, and never will be.
	StepSkipped StepState = "skipped"
	// StepUnknown was dispatched, and may or may not have taken effect.
	StepUnknown StepState = "unknown"
)
