// Package adapter is the contract between the host and the things that it acts
// on or reads. An adapter describes what it can do and does it when Meepo says
// so. It holds no authority: gates, rechecks and evidence are the host's.
package adapter

import (
	"context"
	"encoding/json"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/ancientos/ancient/wasm/card"
)

// Set is what one source, such as the configuration or a plugin, registers.
type Set struct {
	Capabilities []Capability
	Observations []Observation
	Providers    []Provider
	Plugins      []card.Plugin
}

// Add appends other to s.
func (s *Set) Add(other Set) {
	s.Capabilities = append(s.Capabilities, other.Capabilities...)
	s.Observations = append(s.Observations, other.Observations...)
	s.Providers = append(s.Providers, other.Providers...)
	s.Plugins = append(s.Plugins, other.Plugins...)
}

// Capability is one thing that can be requested. All of it but the Handler is
// pinned by a plan, so any change between approval and execution is drift.
type Capability struct {
	Name        string
	Description string
	// Adapter is the kind of adapter: files, http, plugin, ...
	Adapter string
	// Provider names the Provider that it relies on, if any.
	Provider string
	Mode     card.Mode
	// Release makes Approve start the action; PlanReview puts a plan review first.
	Release    bool
	PlanReview bool
	// ReadOnly is the host's or the operator's word, never a plugin's or a tool's.
	ReadOnly bool
	Phrases  []string
	// Verbatim names the parameters that are free text in a phrase.
	Verbatim []string
	// Schema describes the parameters as an object; nil means that there are none.
	Schema *jsonschema.Schema
	// ExpiresAfter is how long a review waits; zero means a day.
	ExpiresAfter time.Duration
	// Identity is whatever else decides what a call does: a URL, an argv, a
	// plugin's hash and grants. Reviews show it, so it holds no secret.
	Identity []Fact
	// Inverse names the capability that takes this one's effect back. It is
	// given those of this one's parameters that its own schema has.
	Inverse string `json:",omitempty"`
	// Handler is nil for a record that nothing implements.
	Handler Handler `json:"-"`
}

// Handler does the work of one capability. Its methods may be called
// concurrently and must return soon after their context ends. It may also be a
// Checker, a Rechecker or an Observer.
type Handler interface {
	// Plan changes nothing. It looks at the world and returns the steps that
	// the request takes, or an *Unavailable that says what is lacking.
	Plan(ctx context.Context, request Request) ([]Step, error)
	// Run dispatches one approved step, exactly as given. An error means that
	// the step failed; an *Unavailable, a *Wait or ErrDrift, that nothing at all
	// was dispatched; one that wraps ErrUnknown, that nobody can tell. The Result
	// is kept even with an error.
	Run(ctx context.Context, call Call) (Result, error)
}

// Checker is a Handler that can lack something: a secret, a grant, a program.
type Checker interface {
	// Ready returns an *Unavailable or nil, at once and without the network.
	Ready() error
}

// Rechecker is a Handler whose Plan makes a choice or returns several steps.
// Any other is rechecked by planning again with the approved parameters. One
// call may have thousands of steps, so Recheck looks at its own step alone.
type Rechecker interface {
	// Recheck returns call.Step as it would have to be now, keeping the choices
	// that were approved. Any difference is drift, so Facts must say what
	// changed. Returning a *Wait delays the step.
	//
	// After drift it is also called for the later steps, in order, with
	// call.Ahead set: it then updates what it can already know, and never waits.
	Recheck(ctx context.Context, call Call) (Step, error)
}

// Observer is a Handler that can see whether a step took effect.
type Observer interface {
	// Observe changes nothing. It is called after Run, again while it finds the
	// step Underway, and after a restart, when call.Recovering is set.
	Observe(ctx context.Context, call Call) (Finding, error)
}

// Request is what Plan is asked for.
type Request struct {
	// Params is a JSON object that has passed the capability's schema.
	Params json.RawMessage
	// Expected is the world as the earlier steps of the plan will leave it.
	Expected Expected
	// Earlier holds those steps themselves. It is nil when none is still to run,
	// except that a read inside a draft gets the draft's steps in Plan, Recheck and Run.
	Earlier *Earlier
	// AfterChange says that an earlier step of the plan changes something, whether
	// or not it has run. A preview taken in planning would not hold for such a step.
	AfterChange bool
}

// Call is one step of one action.
type Call struct {
	Request
	// Action is the action's id, which stays the same across fresh reviews.
	Action string
	// Index is the step's place in the plan. With Action it names what the step
	// keeps for an undo, so that this can be found after a crash too. It is used
	// again only if Run changed nothing.
	Index int
	Step  Step
	// Ahead is set when earlier steps have not run yet.
	Ahead bool
	// Recovering is set when the host stopped after it may have called Run.
	Recovering bool
	// Progress reports on a Run or Observe that takes a while. It may be nil.
	Progress func(text string, percent int)
}

// Result is what the tool itself reported.
type Result struct {
	// Text is shown on the action's card, with secrets removed. Past MaxResult
	// bytes it is cut. It is kept as evidence, but of a read only its digest is.
	Text string
	// Left is the state in which the step left its files, where Effects could not
	// foretell it. It is kept as evidence and handed to the Restorer.
	Left []Fact
	// Trace is JSON from which the call can be replayed, for a sandboxed plugin.
	Trace json.RawMessage
}

// MaxResult bounds Result.Text.
const MaxResult = 1 << 20

// Status is what an Observer found.
type Status int

// The statuses.
const (
	// Unobservable: there is no telling, so only the tool's report stands.
	Unobservable Status = iota
	// Done: the effect is there.
	Done
	// Underway: it has begun; look again after Finding.After.
	Underway
	// Absent: the effect is not there, and is not coming.
	Absent
	// Drifted: the step cannot go on as approved, and Recheck will say how.
	// Approving the fresh review runs the step again.
	Drifted
)

// Finding is the result of observing a step.
type Finding struct {
	Status Status
	// Conclusive says that only the whole effect of this step could have given
	// Done. Without it, or Effects to compare with, Done does not complete a step
	// that was killed, cut off or lost in a crash.
	Conclusive bool
	// Detail says what was seen, or how far the step has come.
	Detail  string
	Percent int
	After   time.Duration
}
