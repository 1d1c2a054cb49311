package card

// Status is a state and its outcome in a few words, in lower case, for every card that shows one.
func Status(state State, outcome Outcome) (string, Tone) {
	switch outcome {
	case OutcomeObserved:
		return "completed and observed", Good
	case OutcomeReported:
		return "completed, as reported", Good
	case OutcomeUnknown:
		return "outcome unknown", Warning
	case OutcomeRevoked:
		return "revoked", Warning
	case OutcomeDeadline:
		return "ran out of time", Bad
	case OutcomeCancelled:
		if state == Declined {
			return "declined (cancelled)", ""
		}
		return "cancelled", ""
	}
	switch state {
	case AwaitingLich:
		return "awaiting review", Warning
	case Approved:
		return "approved, not yet run", ""
	case Executing:
		return "running", ""
	case Completed:
		return "completed", Good
	case StateUnavailable:
		return "unavailable", Warning
	case Failed:
		return "failed", Bad
	}
	return string(state), ""
}
