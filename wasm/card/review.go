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

	// A client shows Heading, Summary, Lead, Tree, each of Steps as StepLayout
	// says, Effect and the controls, in that order. Rows identify the review.
	Heading string `json:"heading,omitempty"`
	// Summary is the net effect of a plan of several file changes, in one sentence.
	Summary    string    `json:"summary,omitempty"`
	Lead       []Section `json:"lead,omitempty"`
	Tree       []Folder  `json:"tree,omitempty"`
	StepLayout []Part    `json:"step_layout,omitempty"`
	Rows       []Row     `json:"rows,omitempty"`
	// Partial is set on an event whose plan is too large to be sent. It has no
	// steps and no approve_binding; a status request returns them.
	Partial bool `json:"partial,omitempty"`
}

// Folder lists what a plan leaves changed in one folder.
type Folder struct {
	// Path ends in a slash, or is empty for the top of the workspace.
	Path  string       `json:"path"`
	Label string       `json:"label"`
	Files []FileEffect `json:"files"`
}

// FileEffect is what a whole plan does to one file or folder.
type FileEffect struct {
	Name   string `json:"name"`
	Effect string `json:"effect"`
	Tone   Tone   `json:"tone,omitempty"`
	// Steps are the indexes, in the review's steps, of those that change it. Their diffs belong here.
	Steps []int `json:"steps"`
}

// Style says how to show a Part's value.
type Style string

// The styles.
const (
	// Prose is a sentence; Exact is to be shown character for character.
	Prose Style = "prose"
	Exact Style = "exact"
	Diff  Style = "diff"
)

// Part places one field of a PlannedStep: a string, a list of strings, or a list
// of names and values. A step without that field skips the part.
type Part struct {
	Field string `json:"field"`
	Label string `json:"label"`
	Style Style  `json:"style"`
	// Folded parts may be a tap away.
	Folded bool `json:"folded,omitempty"`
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
	// Title names the step in words, where Summary is a command line or the like.
	Title string `json:"title,omitempty"`
	// Call is the Summary of a step that has a Title.
	Call string `json:"call,omitempty"`
	// Preview is the output of a read-only look at what the step will do.
	Preview string `json:"preview,omitempty"`
	// Caution says what the recheck cannot cover.
	Caution string `json:"caution,omitempty"`
	// InDiff names a parameter whose changes Diff shows in full, and that may therefore be folded.
	InDiff string `json:"in_diff,omitempty"`
	// InTree says that the review's tree shows all that this step does.
	InTree bool `json:"in_tree,omitempty"`
	// DiffInTree says the same of a tree that shows Diff under the file that refers to this step.
	DiffInTree bool `json:"diff_in_tree,omitempty"`
}

// Values returns the field that a Part names. Only a list of names and values has names.
func (s *PlannedStep) Values(field string) (values []Param) {
	var text string
	switch field {
	case "params":
		return s.Params
	case "facts":
		return s.Facts
	case "via":
		return s.Via
	case "targets":
		for _, target := range s.Targets {
			values = append(values, Param{Value: target})
		}
	case "call":
		text = s.Call
	case "capability":
		text = s.Capability
	case "caution":
		text = s.Caution
	case "diff":
		text = s.Diff
	case "preview":
		text = s.Preview
	case "undo":
		text = s.Undo
	}
	if text != "" {
		return []Param{{Value: text}}
	}
	return values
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
	// Requesters group everything that matches an inbox request, not only this page.
	Requesters []Requester `json:"requesters,omitempty"`
}

// Requester is one principal's share of the inbox.
type Requester struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
	// Reviews are the ids of those that the viewer may decline from here, oldest first, up to a limit.
	Reviews []string `json:"reviews,omitempty"`
}
