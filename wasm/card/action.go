package card

// State is where an action stands.
type State string

// The eight states.
const (
	AwaitingLich     State = "awaiting_lich"
	Approved         State = "approved"
	Executing        State = "executing"
	Completed        State = "completed"
	Declined         State = "declined"
	Expired          State = "expired"
	StateUnavailable State = "unavailable"
	Failed           State = "failed"
)

// Open reports whether anything can still happen to an action in this state.
func (s State) Open() bool { return s == AwaitingLich || s == Approved || s == Executing }

// Outcome says how an action ended. It is empty while the action is open.
type Outcome string

// The outcomes.
const (
	// OutcomeObserved: the result of every step was seen after it ran.
	OutcomeObserved Outcome = "observed"
	// OutcomeReported: the tool reported success, and nothing could check it.
	OutcomeReported Outcome = "reported"
	// OutcomeError: the tool reported a failure, or the check contradicted it.
	OutcomeError Outcome = "error"
	// OutcomeUnknown: a step was dispatched, and may or may not have taken effect.
	OutcomeUnknown   Outcome = "unknown"
	OutcomeCancelled Outcome = "cancelled"
	OutcomeRevoked   Outcome = "revoked"
	OutcomeDeadline  Outcome = "deadline"
	// OutcomeNotRun: the remaining steps were never dispatched.
	OutcomeNotRun Outcome = "not_run"
)

// Mode is a capability's one authority mode.
type Mode string

// The authority modes.
const (
	AutoExecute Mode = "auto_execute"
	RequireLich Mode = "require_lich"
)

// Action is the state of one requested action. An observer gets it without
// objective, steps, detail and result. Times are RFC 3339.
type Action struct {
	Header
	ID         string  `json:"id"`
	Capability string  `json:"capability"`
	State      State   `json:"state"`
	Outcome    Outcome `json:"outcome"`
	// Result is what the last step returned, exactly: pass it through Visible
	// before it reaches a terminal.
	Result    string `json:"result"`
	Detail    string `json:"detail,omitempty"`
	Mode      Mode   `json:"authority_mode"`
	Requester string `json:"requester"`
	Channel   string `json:"channel"`
	Objective string `json:"objective,omitempty"`
	// Review is the id of the latest review.
	Review string       `json:"review,omitempty"`
	Steps  []StepStatus `json:"steps,omitempty"`
	// RunCommand is set while the action is approved and waits to be run.
	RunCommand string `json:"run_command,omitempty"`
	CreatedAt  string `json:"created_at"`
	UpdatedAt  string `json:"updated_at"`
	ExpiresAt  string `json:"expires_at,omitempty"`
	// Revision is higher on each later durable state of the same action, so a
	// client can merge replies and events in any order.
	Revision int64 `json:"revision"`

	// Status is the state and outcome in words.
	Status string `json:"status,omitempty"`
	Tone   Tone   `json:"tone,omitempty"`
	// Rows say who asked, who decided and what followed, in the order to show them.
	Rows []Row `json:"rows,omitempty"`
	// StatedObjective is the objective, if the requester wrote one.
	StatedObjective string `json:"stated_objective,omitempty"`
	// Reason is what the operator gave for a decline.
	Reason   string `json:"reason,omitempty"`
	ReadOnly bool   `json:"read_only,omitempty"`
	// StepCount is the number of steps in the plan. Of a long plan, Steps holds
	// only those around the current one, from the index FirstStep.
	StepCount int `json:"step_count,omitempty"`
	StepsDone int `json:"steps_done,omitempty"`
	FirstStep int `json:"first_step,omitempty"`
	// Undoable says that an undo request can take it back. Undoes is the id of the action that this one takes back.
	Undoable bool   `json:"undoable,omitempty"`
	Undoes   string `json:"undoes,omitempty"`
	// UndoneBy is the id of the action that took this one back. Only a full status has it.
	UndoneBy string `json:"undone_by,omitempty"`
	// Partial is set on an event whose result is too large to be sent. A status request returns it.
	Partial bool `json:"partial,omitempty"`
}

// StepState is where one step stands.
type StepState string

// The states of a step.
const (
	StepPending StepState = "pending"
	StepRunning StepState = "running"
	StepDone    StepState = "done"
	StepFailed  StepState = "failed"
)

// StepStatus keeps what the tool said apart from what was seen afterwards.
type StepStatus struct {
	Summary  string    `json:"summary"`
	State    StepState `json:"state"`
	Reported string    `json:"reported,omitempty"`
	Observed string    `json:"observed,omitempty"`
	// Progress and Percent describe a running step, or what it waits for.
	Progress string `json:"progress,omitempty"`
	Percent  int    `json:"percent,omitempty"`
	// Status is the state in words, and Rows are the fields above with their labels.
	Status string `json:"status,omitempty"`
	Rows   []Row  `json:"rows,omitempty"`
}

// Refusal says why a decision or an execute lacked authority.
type Refusal struct {
	Header
	Code string `json:"code"`
}

// Requirement is the kind of thing that an execution path lacks.
type Requirement string

// The requirements.
const (
	NeedsCapability Requirement = "capability"
	NeedsAdapter    Requirement = "adapter"
	NeedsProvider   Requirement = "provider"
	NeedsEvidence   Requirement = "evidence"
	NeedsParameter  Requirement = "parameter"
	NeedsTarget     Requirement = "target"
	NeedsInvariant  Requirement = "invariant"
)

// Unavailable names what is lacking and how to supply it. It is never a denial.
type Unavailable struct {
	Header
	Requirement Requirement `json:"requirement"`
	Missing     string      `json:"missing"`
	Remediation string      `json:"remediation"`
}

// NewUnavailable returns the card for a lacking requirement.
func NewUnavailable(requirement Requirement, missing, remediation string) *Unavailable {
	missing, remediation = Visible(missing), Visible(remediation)
	return &Unavailable{
		Header: NewHeader(KindUnavailable, "Unavailable: "+string(requirement),
			"Missing: "+missing+"\nRemedy: "+remediation),
		Requirement: requirement,
		Missing:     string(requirement) + ": " + missing,
		Remediation: remediation,
	}
}
