package action

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strconv"
	"time"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

// Plan is everything that an approval covers. It never changes: drift makes a
// new plan, with a new review.
type Plan struct {
	Requester string `json:"requester"`
	// Owner is the operator who decides: the requester, or the agent's operator.
	Owner   string `json:"owner"`
	Channel string `json:"channel"`
	// Objective is the requester's, or else the plan's title; see StatedObjective.
	Objective string `json:"objective"`
	// Title says what the plan does, where its first step does not; see Summary.
	Title string `json:"title,omitempty"`
	// Capability is what was requested. When that is a workflow, Workflow is the
	// hash of its definition.
	Capability   string        `json:"capability"`
	Workflow     string        `json:"workflow,omitempty"`
	Mode         card.Mode     `json:"mode"`
	Release      bool          `json:"release,omitempty"`
	PlanReview   bool          `json:"plan_review,omitempty"`
	ExpiresAfter time.Duration `json:"expires_after"`
	// The first Done of the Steps were finished under earlier plans.
	Done  int    `json:"done,omitempty"`
	Steps []Step `json:"steps"`
	// Note and Changes tell the reviewer why there is this plan.
	Note    string        `json:"note,omitempty"`
	Changes []card.Change `json:"changes,omitempty"`
	// Caution says why the plan is reviewed whatever its capabilities' modes.
	// Unlike Note, it outlasts drift and the decision.
	Caution string `json:"caution,omitempty"`
	// Proposer names the model that chose the calls. Reading says how the
	// requester's words were read, when the calls were inferred from them.
	Proposer string `json:"proposer,omitempty"`
	Reading  string `json:"reading,omitempty"`
	// Undoes is the id of the action that this one takes back. Omitted says, a
	// line each, what of that action it leaves as it is, and why.
	Undoes  string   `json:"undoes,omitempty"`
	Omitted []string `json:"omitted,omitempty"`
}

// Step is an adapter's step, pinned to the capability that will run it.
type Step struct {
	Capability string `json:"capability"`
	// Definition is the hash of the capability's whole definition.
	Definition string          `json:"definition"`
	Identity   []adapter.Fact  `json:"identity,omitempty"`
	ReadOnly   bool            `json:"read_only,omitempty"`
	Params     json.RawMessage `json:"params"`
	// Title is the capability's description with its values, where Summary is a
	// command line or the like.
	Title string `json:"title,omitempty"`
	// Inverse names the capability that takes the step back.
	Inverse string `json:"inverse,omitempty"`
	// Reverses is the capability whose work a restoring step takes back.
	Reverses string `json:"reverses,omitempty"`
	// TakesBack is the step that a step of an undo reverses.
	TakesBack StepRef `json:"takes_back,omitzero"`
	// Workflow and WorkflowDefinition pin the workflow that the step is part of,
	// in a plan of several calls.
	Workflow           string `json:"workflow,omitempty"`
	WorkflowDefinition string `json:"workflow_definition,omitempty"`
	adapter.Step
}

// StepRef names a step of an action.
type StepRef struct {
	Action string `json:"action"`
	Index  int    `json:"index"`
}

// Label names the step in a list.
func (s *Step) Label() string { return cmp.Or(s.Title, s.Summary) }

// Undoable reports whether an undo can take the step back.
func (s *Step) Undoable() bool { return s.Restorable || s.Inverse != "" }

// OnlyReads reports whether none of the steps changes anything.
func OnlyReads(steps []Step) bool {
	return !slices.ContainsFunc(steps, func(step Step) bool { return !step.ReadOnly })
}

// Summary is what the plan does, in one line.
func (p *Plan) Summary() string {
	switch {
	case p.Title != "":
		return p.Title
	case len(p.Steps) == 1:
		return p.Steps[0].Label()
	case len(p.Steps) > 1:
		return p.Steps[0].Label() + " (first of " + strconv.Itoa(len(p.Steps)) + " steps)"
	}
	return p.Capability
}

// StatedObjective returns the objective if the requester wrote one, or else "".
func (p *Plan) StatedObjective() string {
	if p.Objective == p.Summary() {
		return ""
	}
	return p.Objective
}

// Encode returns the plan's canonical form: JSON with the fields in the order
// above and the keys of each parameter object sorted.
func (p *Plan) Encode() ([]byte, error) { return json.Marshal(p) }

// Hash is SHA-256 in hex.
func Hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Long reports whether the plan has too many steps for each to be announced, or
// named in the action's row.
func (p *Plan) Long() bool { return len(p.Steps) > 64 }

// Targets returns what the steps that remain will change; of a long plan, the first few.
func (p *Plan) Targets() (targets []string) {
	steps := p.Steps[p.Done:]
	if p.Long() {
		steps = steps[:min(len(steps), 4)]
	}
	for _, step := range steps {
		if !step.ReadOnly {
			targets = append(targets, step.Targets...)
		}
	}
	slices.Sort(targets)
	return slices.Compact(targets)
}
