// Package history describes the searchable record of actions: a filter, the
// rows that match it, and the interface that reads them. It holds plain data
// only, so that the question path can import it.
package history

import "github.com/ancientos/ancient/wasm/card"

// Reader searches the history. It changes nothing.
type Reader interface {
	// Find returns up to limit matches, the latest change first. The cursor is
	// empty, or that of the page before; any other gives ErrCursor.
	Find(filter Filter, cursor string, limit int) (Page, error)
	// Tally counts the matches by capability, requester and state.
	Tally(filter Filter) ([]Group, error)
}

// Scope is the part of the history that a token may see.
type Scope struct {
	Owner string
	// Agent, if set, limits it to that principal's own requests.
	Agent string
	// Channels limit it unless they are empty.
	Channels []string
}

// Filter selects actions. Its fields combine, and an empty one selects all.
// Times are Unix microseconds.
type Filter struct {
	Scope
	ID string
	// Capabilities are alternatives: the one requested, or that of any step.
	Capabilities []string
	// Names must all be among the IndexTerms of an action's parameter values
	// and files. They come from Terms.
	Names []string
	// Words must each begin one of the IndexTerms of its names, title,
	// capability, requester, objective, error or reason.
	Words              []string
	Requester, Decider string
	Standing           card.Standing
	// Changes leaves out the actions that only read; Reads keeps only those.
	Changes, Reads bool
	// Unmended keeps the actions that went wrong, and whose failed step has not
	// succeeded since on the same files or values.
	Unmended bool
	// Since and Until bound Updated; Until is excluded.
	Since, Until int64
	// OldestFirst reverses the order.
	OldestFirst bool
}

// Page is some of the matches of a filter.
type Page struct {
	Rows  []Row
	Total int
	// Cursor is empty on the last page.
	Cursor string
	// PrunedUntil is the Updated of the latest action whose details were pruned, or zero.
	PrunedUntil int64
}

// Group counts the matches that are alike.
type Group struct {
	Capability, Requester string
	State                 card.State
	Count                 int
}

// MaxSteps is how many of an action's steps a row holds.
const MaxSteps = 8

// Row is one action. Times are Unix microseconds.
type Row struct {
	ID, Title, Capability string
	Requester, Channel    string
	Objective             string
	// State is expired for a review that has lapsed, even if that is not recorded yet.
	State    card.State
	Outcome  card.Outcome
	ReadOnly bool
	// Detail is the error of a failure; Reason is what the decider said in declining.
	Detail, Reason string

	Created, Updated int64
	// Decider and Device are the principal and the name of the token that
	// approved or declined it, at Decided. They are empty if nobody did.
	Decider, Device string
	Decided         int64

	// Steps are up to MaxSteps of the StepCount, in order. Those that match the
	// filter's Capabilities and Names are chosen first. StepsMatched counts all that do.
	Steps                   []Step
	StepCount, StepsMatched int

	Undoable bool
	// Undoes and UndoneBy are the ids of the action that this one takes back,
	// and of the completed action that took this one back.
	Undoes, UndoneBy string
	// Pruned marks an action of which only the capability, requester, state and times are left.
	Pruned bool
}

// Step is one step of a row's plan.
type Step struct {
	Capability, Summary string
	// Params are the values that name things, as text; a file's content and
	// other long or free text are left out.
	Params []card.Param
	// Files are the paths that the step changes. A move has its source, then its destination.
	Files []string
	Done  bool
}
