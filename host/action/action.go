// Package action is the record of one requested action: its immutable plan, its
// reviews, and the one table of the states that it can move through.
package action

import (
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

// The prefixes of ids.
const (
	Prefix       = "act_"
	ReviewPrefix = "lich_"
)

// Time is in Unix microseconds.
type Time int64

// At converts t.
func At(t time.Time) Time { return Time(t.UnixMicro()) }

// Add returns t plus d.
func (t Time) Add(d time.Duration) Time { return t + Time(d.Microseconds()) }

// Sub returns t minus u.
func (t Time) Sub(u Time) time.Duration { return time.Duration(t-u) * time.Microsecond }

// Unix returns t in seconds.
func (t Time) Unix() int64 { return int64(t) / 1e6 }

// String is RFC 3339 in UTC at a fixed width, so that times sort as text.
func (t Time) String() string {
	// Formatting with a layout of our own costs several times as much.
	b := time.Unix(t.Unix(), 0).UTC().AppendFormat(make([]byte, 0, 32), time.RFC3339)
	b = append(b[:len(b)-1], ".000000Z"...)
	for i, micros := len(b)-2, t%1e6; micros > 0; i, micros = i-1, micros/10 {
		b[i] += byte(micros % 10)
	}
	return string(b)
}

// clockSlack is how far the clock may be corrected backwards without notice.
const clockSlack = 5 * time.Minute

// Lapsed reports whether a wait from opened to expires is over. One that seems
// not to have begun is over too: the clock was set back, so its age is unknown.
func Lapsed(opened, expires, now Time) bool { return now >= expires || now.Add(clockSlack) < opened }

// Action is one state of an action. A stored one is shared and never changed:
// each change is made to a Clone.
type Action struct {
	ID string `json:"id"`
	// Revision counts the action's records; it is zero until it is stored.
	Revision int64 `json:"revision"`
	// Key is the requester's own name for the request, whose digest is Request.
	Key     string `json:"key,omitempty"`
	Request string `json:"request,omitempty"`
	// Token is the id of the credential that made the request.
	Token string `json:"token"`

	State   card.State           `json:"state"`
	Outcome card.Outcome         `json:"outcome,omitempty"`
	Detail  string               `json:"detail,omitempty"`
	Lacks   *adapter.Unavailable `json:"lacks,omitempty"`
	Result  string               `json:"result,omitempty"`
	// ResultDigest and ResultSize stand for the Result of a read, whose content is
	// not evidence: the results store holds it for a while.
	ResultDigest string `json:"result_digest,omitempty"`
	ResultSize   int    `json:"result_size,omitempty"`
	// Halt is the outcome that an executing action has been told to end with.
	Halt card.Outcome `json:"halt,omitempty"`
	// Pruned marks an ended action of which only its row is left: no steps, and no Request.
	Pruned bool `json:"pruned,omitempty"`

	Created Time `json:"created"`
	Updated Time `json:"updated"`

	// Step is the current step, which became current at StepSince. InFlight says
	// that it has been dispatched and has not ended.
	Step      int  `json:"step,omitempty"`
	StepSince Time `json:"step_since,omitempty"`
	InFlight  bool `json:"in_flight,omitempty"`
	// Steps has an entry for each step that has ended. It is only appended to, so
	// an action's states share it.
	Steps   []StepStatus `json:"steps,omitempty"`
	Reviews []Review     `json:"reviews,omitempty"`

	// PlanRecord is the record that holds the plan; it is left out of that record.
	PlanHash   string `json:"plan_hash"`
	PlanRecord int64  `json:"plan_record,omitempty"`
	Plan       *Plan  `json:"-"`
	// First and Record are the action's first record and that of this state.
	First  int64 `json:"-"`
	Record int64 `json:"-"`
	// Size is about how many bytes the state and its plan hold.
	Size, PlanSize int `json:"-"`
	// Encoded is the plan's canonical form, from SetPlan until a record holds it.
	Encoded []byte `json:"-"`
}

// StepStatus is what became of a dispatched step.
type StepStatus struct {
	State    card.StepState `json:"state"`
	Reported string         `json:"reported,omitempty"`
	Observed string         `json:"observed,omitempty"`
	// Digest and Size stand for what a read reported; see Action.ResultDigest.
	Digest string `json:"digest,omitempty"`
	Size   int    `json:"size,omitempty"`
	// Left is the adapter's, for an undo.
	Left []adapter.Fact `json:"left,omitempty"`
}

// Review is one request for a decision. It repeats what it was opened for, so
// that it cannot be applied to anything else.
type Review struct {
	ID    string           `json:"id"`
	Kind  card.ReviewKind  `json:"kind"`
	State card.ReviewState `json:"state"`
	// Revision is the action's when State last changed.
	Revision  int64  `json:"revision"`
	PlanHash  string `json:"plan_hash"`
	Objective string `json:"objective"` // a digest
	// BindingID is random; each decision's binding is derived from it.
	BindingID string `json:"binding_id"`
	Created   Time   `json:"created"`
	Expires   Time   `json:"expires"`
	// Token is the id of the credential that decided.
	Token string `json:"token,omitempty"`
	// By is the principal who decided, Device their token's name, and Decided when.
	By      string `json:"by,omitempty"`
	Device  string `json:"device,omitempty"`
	Decided Time   `json:"decided,omitempty"`
	// Reason is what they gave for a decline.
	Reason string `json:"reason,omitempty"`
}

// New returns an action that exists nowhere until the ledger stores it.
func New(id string, plan *Plan, token string, now Time) (*Action, error) {
	a := &Action{ID: id, Token: token, Created: now}
	return a, a.SetPlan(plan)
}

// NewID returns prefix and 12 random hex digits. The store refuses one that has been used.
func NewID(prefix string) string {
	var random [6]byte
	_, _ = rand.Read(random[:]) // it never fails
	return prefix + hex.EncodeToString(random[:])
}

// ValidID reports whether id is prefix and 6 to 16 hex digits.
func ValidID(prefix, id string) bool {
	digits, ok := strings.CutPrefix(id, prefix)
	return ok && len(digits) >= 6 && len(digits) <= 16 && strings.Trim(digits, "0123456789abcdef") == ""
}

// SetPlan makes plan the one that the next record carries.
func (a *Action) SetPlan(plan *Plan) error {
	encoded, err := plan.Encode()
	if err != nil {
		return fmt.Errorf("encode the plan: %w", err)
	}
	a.Plan, a.PlanHash, a.PlanRecord, a.PlanSize = plan, Hash(encoded), 0, len(encoded)
	a.Encoded = encoded
	return nil
}

// Clone returns a copy to change. The plan and the ended steps are shared.
func (a *Action) Clone() *Action {
	clone := *a
	clone.Reviews = slices.Clone(a.Reviews)
	return &clone
}

// Review returns the latest review, or nil.
func (a *Action) Review() *Review {
	if len(a.Reviews) == 0 {
		return nil
	}
	return &a.Reviews[len(a.Reviews)-1]
}

// Waiting reports whether the action waits for a person, and so can expire.
func (a *Action) Waiting() bool { return a.State == card.AwaitingLich || a.State == card.Approved }

// Lapsed reports whether the action has waited past its review's expiry.
func (a *Action) Lapsed(now Time) bool {
	review := a.Review()
	return a.Waiting() && review != nil && Lapsed(review.Created, review.Expires, now)
}

// Dispatched reports whether the current step may have reached its adapter.
func (a *Action) Dispatched() bool { return a.InFlight || len(a.Steps) > a.Step }

// EndStep records what became of the step in flight.
func (a *Action) EndStep(status StepStatus) { a.Steps, a.InFlight = append(a.Steps, status), false }

// SetReview changes the state of the latest review.
func (a *Action) SetReview(state card.ReviewState) {
	review := a.Review()
	review.State, review.Revision = state, a.Revision
}

// End gives the action a final state, and withdraws a review that is still pending.
func (a *Action) End(state card.State, outcome card.Outcome, detail string) {
	a.State, a.Outcome, a.Detail = state, outcome, detail
	if review := a.Review(); review != nil && review.State == card.ReviewPending {
		if state == card.Expired {
			a.SetReview(card.ReviewExpired)
		} else {
			a.SetReview(card.ReviewVoid)
		}
	}
	if a.InFlight {
		a.EndStep(StepStatus{State: card.StepUnknown})
	}
}
