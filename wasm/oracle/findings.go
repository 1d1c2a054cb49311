package oracle

import "github.com/ancientos/ancient/wasm/card"

// Findings are the actions that a question about history matched.
type Findings struct {
	// Events are the latest matches and a few of each group, newest first.
	Events []Event `json:"events,omitempty"`
	Total  int     `json:"total,omitempty"`
	// Groups count all the matches.
	Groups []Group `json:"groups,omitempty"`
	// Loosened is set when nothing matched. The events are then the nearest
	// that do match, without the filter that it names.
	Loosened Loosened `json:"loosened,omitempty"`
	// Unknown is a name in the question that no action has.
	Unknown string `json:"unknown,omitempty"`
	// Approximate says that the events fit the question only loosely, so that "yes" would not be safe.
	Approximate bool `json:"approximate,omitempty"`
	// Stranger says that Unknown was named as the requester.
	Stranger bool `json:"stranger,omitempty"`
	// Asked are the capabilities that the question names, if they are few, with its values.
	Asked []Step `json:"asked,omitempty"`
	// Device is the token that the question names as having decided.
	Device string `json:"device,omitempty"`
	// From and Until are the period, in the asker's time zone.
	From  string `json:"from,omitempty"`
	Until string `json:"until,omitempty"`
	// PrunedUntil is set if the details of actions in that period were pruned.
	PrunedUntil string `json:"pruned_until,omitempty"`
	// Withheld says that the question names things that its asker may not know of.
	Withheld bool   `json:"withheld,omitempty"`
	Problem  string `json:"problem,omitempty"`
	// Listing asks for the events as a page, not as an answer. Cursor leads to the next.
	Listing bool   `json:"listing,omitempty"`
	Cursor  string `json:"cursor,omitempty"`
}

// Loosened names the filter that was dropped to find the nearest match.
type Loosened string

// The filters that may be dropped.
const (
	AnyOutcome    Loosened = "outcome"
	AnyCapability Loosened = "capability"
	AnyRequester  Loosened = "requester"
	AnyValue      Loosened = "value"
	AnyTime       Loosened = "time"
	// SimilarName keeps some words of the target; AnyName, none.
	SimilarName Loosened = "similar"
	AnyName     Loosened = "name"
)

// Group counts the matches that are alike.
type Group struct {
	Capability string     `json:"capability"`
	Requester  string     `json:"requester,omitempty"`
	State      card.State `json:"state"`
	Count      int        `json:"count"`
}

// Event is one action. Its times are in the asker's time zone.
type Event struct {
	card.HistoryRow
	// DaysAgo and Weekday (1 is Monday) place UpdatedAt in the calendar.
	DaysAgo int `json:"days_ago,omitempty"`
	Weekday int `json:"weekday,omitempty"`
	// Seconds is how long it took, or has been open.
	Seconds int64 `json:"seconds,omitempty"`
	// Steps are the first few of the Matched steps that the question is about.
	Steps     []Step `json:"steps,omitempty"`
	Matched   int    `json:"matched,omitempty"`
	StepCount int    `json:"step_count,omitempty"`
	// StepsDone says that those steps were done, though the plan did not complete.
	// Partly says that only some of them were.
	StepsDone bool `json:"steps_done,omitempty"`
	Partly    bool `json:"partly,omitempty"`
	ReadOnly  bool `json:"read_only,omitempty"`
	// Mended marks a failure after which the same call succeeded.
	Mended bool `json:"mended,omitempty"`
}

// Step is what one step does: a capability's description and its values, or,
// where Literal is set, words that already name its files.
type Step struct {
	Text    string       `json:"text,omitempty"`
	Literal bool         `json:"literal,omitempty"`
	Params  []card.Param `json:"params,omitempty"`
}

// Rule is one capability, with all that a question about the rules may need.
type Rule struct {
	card.Capability
	Parameters []card.Parameter `json:"parameters,omitempty"`
	// Waits is how many seconds its review waits.
	Waits int64 `json:"waits,omitempty"`
	// Down says why its provider is not ready.
	Down string `json:"down,omitempty"`
	// NotSetUp marks a built-in feature that the operator has never configured.
	NotSetUp bool `json:"not_set_up,omitempty"`
	// Barred says that the token of the principal in question does not cover it.
	Barred bool `json:"barred,omitempty"`
}

// Rulebook is the part of the registry that a question about the rules names.
type Rulebook struct {
	// Rules are the first of Total. Named says that the question chose them.
	Rules []Rule `json:"rules,omitempty"`
	Total int    `json:"total,omitempty"`
	Named bool   `json:"named,omitempty"`
}

// Sighting is what is known now of a thing that no observation covers.
type Sighting struct {
	// Name is empty if the question names no thing.
	Name string `json:"name,omitempty"`
	// Kind is what a capability calls such a thing: "lamp".
	Kind string `json:"kind,omitempty"`
	// Service says that a capability treats it as a program.
	Service bool `json:"service,omitempty"`
	// Searched says that the process list was read. It has Processes of the name Program.
	Searched  bool   `json:"searched,omitempty"`
	Program   string `json:"program,omitempty"`
	Processes int    `json:"processes,omitempty"`
	Memory    string `json:"memory,omitempty"`
}
