// Package guest is all that a Go program needs to be an Ancient plugin. The
// program calls Register from an init function, has an empty main, and is
// compiled by `ancient plugin build`.
//
// It imports neither fmt nor encoding/json, which would double a module's size
// and the time that it takes to load. A plugin is free to use them.
package guest

// Plugin describes a plugin, and holds its code.
type Plugin struct {
	Description  string
	Capabilities []Capability
	Reads        []Read
	// Services, Folders and Store are the access that it asks the operator for.
	Services []Service
	Folders  []Folder
	Store    bool
}

// Capability is something that the plugin can be asked to do.
type Capability struct {
	Name        string
	Description string
	// Phrases select it when one matches a whole message: "add task {text}".
	Phrases []string
	Params  []Param
	// Seconds replaces the default time limit of each call.
	Seconds int
	// Plan, which is optional, says what Execute would do. It can only read. It
	// runs again just before Execute, and any difference opens a fresh review.
	Plan func(Call) (Step, error)
	// Execute does it, at most once, and returns what to tell the requester.
	Execute func(Call) (string, error)
	// Observe, which is optional, looks whether it took effect. It can only read.
	Observe func(Call) (Finding, error)
}

// Read answers questions, once the operator has named it as an observation.
type Read struct {
	Name        string
	Description string
	// Terms are suggested to the operator as the words that select it.
	Terms  []string
	Params []Param
	Read   func(Call) (Reading, error)
}

// Param is one parameter. The host checks arguments before the plugin sees them.
type Param struct {
	Name        string
	Description string
	// Type is a JSON Schema type; it defaults to "string".
	Type     string
	Enum     []string
	Optional bool
	// Verbatim marks free text in a phrase, whose words are only data.
	Verbatim bool
	// Schema, if set, replaces Description, Type and Enum.
	Schema JSON
}

// Call is what a plugin's function is given.
type Call struct {
	Params JSON
	// Action is the action's id, which suits as an idempotency key, and Facts
	// are those that were approved. Only Execute and Observe get them.
	Action string
	Facts  []Fact
}

// Text returns a parameter as text, or "" if it was left out.
func (c Call) Text(name string) string { return c.Params.Get(name).Text() }

// Fact returns the approved value of a subject, or "".
func (c Call) Fact(subject string) string {
	for _, fact := range c.Facts {
		if fact.Subject == subject {
			return fact.Value
		}
	}
	return ""
}

// Fact is something that must still hold when the step runs.
type Fact struct{ Subject, Value string }

// Step is what the operator reviews.
type Step struct {
	// Summary is one line in the imperative.
	Summary string
	Facts   []Fact
	// Effects are the facts as the step will leave them, for later steps of a plan.
	Effects []Fact
	// Targets name what the step changes.
	Targets []string
	Diff    string
	Undo    string
}

// Status is what Observe found.
type Status string

// The statuses. After Underway, Observe is called again.
const (
	Done     Status = "done"
	Underway Status = "underway"
	Absent   Status = "absent"
	Unknown  Status = "unknown"
)

// Finding is the result of Observe.
type Finding struct {
	Status Status
	Detail string
}

// Reading is the result of a Read.
type Reading struct {
	Summary string
	Rows    []Row
}

// Row is one line of a Reading.
type Row struct{ Label, Value string }

var registered Plugin

// Register makes p the program's plugin.
func Register(p Plugin) { registered = p }
