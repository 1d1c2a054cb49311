package action

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"time"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

// Plan is everything that an approval covers. It never changes: drift makes a
// new plan, with a new review.
type Plan struct {
	Requester string `json:"requester"`
	// Owner is the operator who decides: the requester, or the agent's operator.
	Owner     string `json:"owner"`
	Channel   string `json:"channel"`
	Objective string `json:"objective"`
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
}

// Step is an adapter's step, pinned to the capability that will run it.
type Step struct {
	Capability string `json:"capability"`
	// Definition is the hash of the capability's whole definition.
	Definition string          `json:"definition"`
	Identity   []adapter.Fact  `json:"identity,omitempty"`
	ReadOnly   bool            `json:"read_only,omitempty"`
	Params     json.RawMessage `json:"params"`
	adapter.Step
}

// Encode returns the plan's canonical form: JSON with the fields in the order
// above and the keys of each parameter object sorted.
func (p *Plan) Encode() ([]byte, error) { return json.Marshal(p) }

// Hash is SHA-256 in hex.
func Hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Targets returns what the steps that remain will change.
func (p *Plan) Targets() (targets []string) {
	for _, step := range p.Steps[p.Done:] {
		if !step.ReadOnly {
			targets = append(targets, step.Targets...)
		}
	}
	slices.Sort(targets)
	return slices.Compact(targets)
}
