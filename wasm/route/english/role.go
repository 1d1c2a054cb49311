// Package english reads the structure of a message: its words, their roles,
// and its clauses with their moods. What it knows of the language is in three
// word lists, and it takes one pass and no allocation to apply them.
package english

// Role is the set of parts that a term can play. Each is a section of
// policy.txt or grammar.txt, where it is described.
type Role uint64

// The roles, in the order of roleNames.
const (
	Execution Role = 1 << iota
	Mutation
	Destructive
	Danger
	Sweeping
	Vital
	Weakening
	Safeguard
	Negation
	Retraction
	Condition
	Courtesy
	Request
	Wish
	Adverb
	Closing
	Joiner
	Wh
	Auxiliary
	Be
	Do
	Want
	Suggest
	Delegate
	Compose
	Prose
	Modal
	Show
	Determiner
	Pronoun
	Subject
	Particle
	Noun
	Report
	Idiom
	Assent
	Filler
	Measure
	Address
	Speech
	Hypothesis
	Remark
	Predicate
	Keeper
	KeeperState
	KeeperRecords
	Ontology
	Posture
	Focus
)

// Groups of roles.
const (
	// Action covers every verb that asks for an effect.
	Action = Execution | Mutation | Destructive | Danger | Weakening
	// LeadIn covers what may stand between the start of a clause and its verb.
	LeadIn = Courtesy | Request | Wish | Adverb | Joiner | Address
	// Function covers the words that say nothing of a message's subject.
	Function = LeadIn | Closing | Wh | Auxiliary | Modal | Determiner | Pronoun | Subject | Filler
)

var roleNames = [...]string{
	"execution", "mutation", "destructive", "danger", "sweeping", "vital", "weakening", "safeguard",
	"negation", "retraction", "condition", "courtesy", "request", "wish", "adverb", "closing", "joiner",
	"wh", "auxiliary", "be", "do", "want",
	"suggest", "delegate", "compose", "prose", "modal", "show", "determiner", "pronoun", "subject", "particle", "noun", "report",
	"idiom", "assent", "filler", "measure", "address", "speech", "hypothesis", "remark",
	"predicate", "keeper", "keeper_state", "keeper_records", "ontology",
	"posture", "focus",
}

// Names lists the roles in r.
func (r Role) Names() []string {
	var names []string
	for i, name := range roleNames {
		if r&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}
