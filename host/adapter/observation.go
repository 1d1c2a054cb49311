package adapter

import (
	"context"

	"github.com/ancientos/ancient/wasm/card"
)

// Observation is a read that a question may select. The words of a question
// never reach it: it takes no arguments, or only values that it lists itself.
type Observation struct {
	card.Subject
	// Source says where the facts come from: "this machine", "plugin notes".
	Source string
	// Agents opens it to agents; otherwise only operators may read it.
	Agents bool
	Read   func(ctx context.Context) (Reading, error)
	// ReadFor replaces Read where the Subject has Params. It is given one listed
	// value for each, in their order.
	ReadFor func(ctx context.Context, values []card.Param) (Reading, error)
	// Find is set on the observation of this machine's processes. It looks for a program by its name.
	Find func(ctx context.Context, match func(name string) bool) (Program, error)
}

// Program is the running processes of one name, if there are any.
type Program struct {
	Name      string
	Processes int
	// Memory is in words, or empty where it may not be read.
	Memory string
}

// Reading is what an observation found.
type Reading struct {
	// Summary answers the question in a sentence.
	Summary string
	Rows    []card.Row
}

// Provider is an outside thing that capabilities rely on, for the reports.
type Provider struct {
	Name string
	// Adapter is the adapter that uses it; it is empty for a transport.
	Adapter string
	Detail  string
	// Probe returns why the provider is not ready, and changes nothing. Reports
	// call it, at most once a second; nil means always ready.
	Probe func(ctx context.Context) error
}
