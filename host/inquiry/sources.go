package inquiry

import (
	"context"
	"time"

	"github.com/ancientos/ancient/host/history"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/oracle"
)

// Asker is who asks, and the limits of what they may learn.
type Asker struct {
	card.Viewer
	// Token identifies the credential. May limits its capabilities, unless it is empty.
	Token string
	May   []string
	Scope history.Scope
	// Zone is that of the days and times in questions and answers.
	Zone *time.Location
}

// Sources are all that a question can reach.
type Sources struct {
	History  history.Reader
	Registry Registry
	Runtime  Runtime
	// Oracle words an answer, in the sandbox.
	Oracle func(*oracle.Inquiry) (*oracle.Answer, error)
}

// Registry describes what is registered, and gives no way to run a capability.
type Registry interface {
	Vocabulary() *card.Vocabulary
	// Readable reports whether the asker may read an observation.
	Readable(asker *Asker, observation string) bool
	// Observe reads an observation, with one of the listed values for each of its parameters.
	Observe(ctx context.Context, asker *Asker, observation string, values []card.Param) oracle.Reading
	// FindProgram looks in this machine's process list, if the asker may.
	FindProgram(ctx context.Context, asker *Asker, match func(name string) bool) oracle.Sighting
}

// Runtime is the state of the host, as one asker may see it.
type Runtime interface {
	Now() time.Time
	Host() oracle.Host
	Log() oracle.Log
	// Survey returns the same pointer for as long as nothing in it has changed.
	Survey(asker *Asker) *Survey
	// Open holds the first few actions that wait for a person. Unlike Survey it probes nothing.
	Open(asker *Asker) oracle.Work
	// Decidable holds the first few actions that the asker could decide or run in this channel.
	Decidable(asker *Asker) oracle.Work
	Peers(asker *Asker) []oracle.Peer
	Principals(asker *Asker) []oracle.Principal
}

// Survey is the open work and the readiness of the registry. It is shared, and must not be changed.
type Survey struct {
	Work oracle.Work
	// Recovered are the actions that a crash left executing.
	Recovered []oracle.Job
	Providers []oracle.Provider
	// Rules hold every capability, whatever the asker's limits.
	Rules []oracle.Rule
}
