package card

// ReviewKind says what approving a review does.
type ReviewKind string

// The two kinds of review.
const (
	// PlanReview authorizes nothing: approving it opens the other kind.
	PlanReview                  ReviewKind = "plan_review"
	ImplementationAuthorization ReviewKind = "implementation_authorization"
)

// ReviewState is where a review stands. Only a pending one can be decided.
type ReviewState string

// The states of a review.
const (
	ReviewPending  ReviewState = "pending"
	ReviewApproved ReviewState = "approved"
	ReviewDeclined ReviewState = "declined"
	ReviewExpired  ReviewState = "expired"
	// ReviewSuperseded was approved, and drift has since replaced it.
	ReviewSuperseded ReviewState = "superseded"
	// ReviewVoid was withdrawn: cancelled, revoked, or lost with the evidence.
	ReviewVoid ReviewState = "void"
)

// The values of Review.OnApprove.
const (
	OnApproveRecord  = "record"
	OnApproveRelease = "release"
)

// Review asks for one decision on one plan. Text holds the whole plan, and so
// do the fields; in both, control and direction characters are made visible.
// A surface that cannot show all of it must withhold Approve.
type Review struct {
	Header
	ID         string      `json:"id"`
	Action     string      `json:"action"`
	ReviewKind ReviewKind  `json:"review_kind"`
	State      ReviewState `json:"state"`
	Capability string      `json:"capability"`
	Requester  string      `json:"requester"`
	Channel    string      `json:"channel"`
	Objective  string      `json:"objective"`
	PlanHash   string      `json:"plan_hash"`
	CreatedAt  string      `json:"created_at"`
	ExpiresAt  string      `json:"expires_at"`
	OnApprove  string      `json:"on_approve"`
	// Effect says in words what Approve does.
	Effect string `json:"effect"`
	// Note says why this review exists, when drift or a model's proposal opened it.
	Note    string   `json:"note,omitempty"`
	Changes []Change `json:"changes,omitempty"`
	// StepsDone were finished under an earlier review; Steps are the rest.
	StepsDone      int           `json:"steps_done,omitempty"`
	Steps          []PlannedStep `json:"steps"`
	ApproveCommand string        `json:"approve_command"`
	DeclineCommand string        `json:"decline_command"`
	// The bindings are given only to those who may decide, while they may.
	ApproveBinding string `json:"approve_binding,omitempty"`
	DeclineBinding string `json:"decline_binding,omitempty"`
}

// PlannedStep is one step as the operator approves it.
type PlannedStep struct {
	Summary    string  `json:"summary"`
	Capability string  `json:"capability"`
	Params     []Param `json:"params,omitempty"`
	// Facts are rechecked before the step runs; Via is the adapter's identity.
	Facts   []Param  `json:"facts,omitempty"`
	Via     []Param  `json:"via,omitempty"`
	Targets []string `json:"targets,omitempty"`
	// Diff is a unified diff of what the step changes.
	Diff string `json:"diff,omitempty"`
	Undo string `json:"undo,omitempty"`
}

// Change is one difference between what was approved and what was found.
type Change struct {
	Subject string `json:"subject"`
	Was     string `json:"was"`
	Now     string `json:"now"`
}

// Queue heads a page of review cards. Available is false when the store cannot
// be read, which is not the same as an empty queue.
type Queue struct {
	Header
	Available bool   `json:"available"`
	Total     int    `json:"total"`
	Cursor    string `json:"cursor,omitempty"`
}
