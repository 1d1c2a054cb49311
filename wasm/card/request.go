package card

// Signature describes a capability to the matcher. It holds no secret.
type Signature struct {
	Name        string      `json:"name"`
	Description string      `json:"description,omitempty"`
	ReadOnly    bool        `json:"read_only,omitempty"`
	Parameters  []Parameter `json:"parameters,omitempty"`
}

// ValueType is the kind of value that a parameter takes.
type ValueType string

// The types of parameter. Words cannot give a value of type StructuredValue.
const (
	TextValue       ValueType = "text"
	PathValue       ValueType = "path"
	IntegerValue    ValueType = "integer"
	NumberValue     ValueType = "number"
	BooleanValue    ValueType = "boolean"
	StructuredValue ValueType = "structured"
)

// Parameter is one parameter of a Signature.
type Parameter struct {
	Name        string    `json:"name"`
	Description string    `json:"description,omitempty"`
	Type        ValueType `json:"type"`
	Required    bool      `json:"required,omitempty"`
	// Values are the listed values, if the parameter has any.
	Values []string `json:"values,omitempty"`
	// Min and Max are decimal numbers, or empty where there is no bound.
	Min string `json:"min,omitempty"`
	Max string `json:"max,omitempty"`
}

// Request is what a message asks to be done, as inferred from the registry.
// It has Calls, or Undo or Repeat, or else stages nothing and says why.
type Request struct {
	// Calls are the steps of one plan.
	Calls []Call `json:"calls,omitempty"`
	// Reading says how the words were read, for the review.
	Reading string `json:"reading,omitempty"`
	// Undo asks to take back the action in focus, or the last change to Target.
	Undo bool `json:"undo,omitempty"`
	// Repeat asks for the action in focus again.
	Repeat bool   `json:"repeat,omitempty"`
	Target string `json:"target,omitempty"`

	// Hold names why nothing is staged, and Note says it in a sentence.
	Hold Hold   `json:"hold,omitempty"`
	Note string `json:"note,omitempty"`
	// Candidates are up to three, best first.
	Candidates []Candidate `json:"candidates,omitempty"`
	// Cron is the crontab line that would do what was asked for later.
	Cron string `json:"cron,omitempty"`
}

// Hold is a reason to stage nothing.
type Hold string

// The reasons.
const (
	HoldNoMatch    Hold = "no_match"
	HoldUnsure     Hold = "unsure"
	HoldIncomplete Hold = "incomplete"
	HoldBadValue   Hold = "bad_value"
	HoldRemark     Hold = "remark"
	HoldNotAnOrder Hold = "not_an_order"
	HoldCondition  Hold = "condition"
	HoldSchedule   Hold = "schedule"
)

// Call is a capability with its values, as text.
type Call struct {
	Capability string  `json:"capability"`
	Params     []Param `json:"params,omitempty"`
}

// Candidate is a capability that a message may have meant.
type Candidate struct {
	Capability string `json:"capability"`
	// Label is its description with the values so far.
	Label   string    `json:"label"`
	Params  []Param   `json:"params,omitempty"`
	Missing []Missing `json:"missing,omitempty"`
	// Named is set if the message names what it acts on, and not only a verb of it.
	Named bool `json:"named,omitempty"`
	// Message, sent as an `ask`, picks this candidate. It stages it if nothing is missing.
	Message string `json:"message"`
}

// Missing is a parameter that a Candidate has no value for.
type Missing struct {
	Name string `json:"name"`
	// Hint says what would do: "a whole number from 10 to 28".
	Hint    string   `json:"hint"`
	Choices []Choice `json:"choices,omitempty"`
}

// Choice is a listed value, and the message that picks its candidate with it.
type Choice struct {
	Value   string `json:"value"`
	Message string `json:"message"`
}

// IsZero reports whether nothing was requested or held back.
func (r *Request) IsZero() bool { return r.Hold == "" && len(r.Calls) == 0 && !r.Undo && !r.Repeat }

// IsZero reports whether there is no call.
func (c *Call) IsZero() bool { return c.Capability == "" }
